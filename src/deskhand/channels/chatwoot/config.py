"""The settings of a Chatwoot channel."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from deskhand.base.fields import Input, Line


def _base_url(address: str) -> str:
    """Return the base URL of whatever page of Chatwoot was copied out of the address bar."""
    return re.sub(r"(?<!/)/(app|api/v1)(/.*)?$", "", address).rstrip("/")


class ChatwootConfig(Input):
    base_url: Annotated[Line, AfterValidator(_base_url)] = Field(
        title="Address of your Chatwoot", description="Such as https://chatwoot.example.com."
    )
    access_token: Line = Field(
        repr=False,
        title="The bot's access token",
        description="Chatwoot shows it when you add the bot. A person's token will not do.",
    )
    secret: Line | None = Field(
        None,
        repr=False,
        title="The bot's webhook secret",
        description="Chatwoot signs with it since version 4.13. "
        "Without it, whoever knows the webhook URL can pose as any customer.",
    )
    trust_claimed_details: bool = Field(
        False,
        title="Trust unsigned e-mail addresses and phone numbers",
        description="As Chatwoot does. A signed-in visitor can then give someone else's e-mail "
        "address, and your tools receive it as verified.",
    )
