"""The settings of a widget."""

import re
import secrets
from typing import Annotated

from pydantic import AfterValidator, Field
from yarl import URL

from deskhand.base.validation import Input, Line

_HOST = re.compile(r"(\*\.)?[a-z0-9-]+(\.[a-z0-9-]+)*")


def _origin(text: str) -> str:
    """Return the origin, as browsers write it, of whatever was copied out of the address bar."""
    if text == "*":
        return text
    refusal = ValueError(f"{text} is no website address. Write it like https://shop.example.com.")
    try:
        url = URL(text if "://" in text else f"https://{text}")
    except ValueError:
        raise refusal from None
    if url.scheme not in ("http", "https") or url.user or not _HOST.fullmatch(url.raw_host or ""):
        raise refusal
    return f"{url.scheme}://{url.raw_host}" + ("" if url.is_default_port() else f":{url.port}")


class WidgetConfig(Input):
    allowed_origins: list[Annotated[Line, AfterValidator(_origin)]] = Field(
        [],
        max_length=100,
        title="Allowed websites",
        description="One on each line, such as https://shop.example.com or https://*.example.com. "
        "No other website can show the widget.",
    )
    hmac_token: Line = Field(
        default_factory=lambda: secrets.token_urlsafe(32),
        repr=False,
        title="HMAC token",
        description="Your website's server signs with it who is signed in. One is made for you. "
        "If you come from Chatwoot, enter your inbox's token.",
    )
    trust_claimed_details: bool = Field(
        False,
        title="Trust unsigned e-mail addresses and phone numbers",
        description="As Chatwoot does. A signed-in visitor can then give someone else's e-mail "
        "address, and your tools receive it as verified.",
    )
