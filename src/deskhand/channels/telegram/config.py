"""The settings of a Telegram channel."""

import re
from typing import Literal

from pydantic import Field, field_validator

from deskhand.base.fields import Input, Line
from deskhand.channels.platform_http import ApiUrl

_TOKEN = re.compile(r"\d+:[\w-]+", re.ASCII)


class TelegramConfig(Input):
    bot_token: Line = Field(
        repr=False, title="Bot token", description="As @BotFather gave it to you."
    )
    mode: Literal["polling", "webhook"] = Field(
        "polling",
        title="How messages arrive",
        description="Polling works anywhere, even on a laptop. "
        "A webhook needs a public HTTPS address.",
    )
    api_url: ApiUrl = Field(
        "https://api.telegram.org",
        title="API address",
        description="Change it only for a proxy or a Bot API server of your own.",
    )

    @field_validator("bot_token")
    @classmethod
    def _check_token(cls, token: str) -> str:
        if not _TOKEN.fullmatch(token):
            raise ValueError("Copy the whole token from @BotFather. It looks like 123456:ABC-def.")
        return token
