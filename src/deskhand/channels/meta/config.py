"""The settings that channels on Meta's platforms share."""

import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from deskhand.base.validation import Input, Line
from deskhand.channels.platform_http import ApiUrl


def _matching(pattern: str, advice: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text.strip(), re.ASCII):
            raise ValueError(advice)
        return text.strip()

    return AfterValidator(check)


GraphId = Annotated[
    str,
    BeforeValidator(lambda value: str(value) if type(value) is int else value),
    _matching(r"[\w-]{1,64}", "Give the ID that Meta shows, such as 106540352242922."),
]
_Token = Annotated[str, _matching(r"[!-~]{1,2048}", "Paste the token alone, without spaces.")]
_Version = Annotated[str, _matching(r"v\d{1,3}\.\d", "Give a version such as v26.0.")]


class MetaConfig(Input):
    access_token: _Token = Field(
        title="Access token", description="Lets Deskhand send messages.", repr=False
    )
    app_secret: Line = Field(
        title="App secret", description="Proves that a message comes from Meta.", repr=False
    )
    verify_token: Line = Field(
        title="Verify token",
        description="Any phrase. Enter the same one with the webhook at Meta.",
        repr=False,
    )
    graph_version: _Version = Field(
        "v26.0", title="Graph API version", description="Change it when Meta retires this one."
    )
    api_url: ApiUrl | None = Field(
        None, title="API address", description="Only for a proxy or a test server."
    )
