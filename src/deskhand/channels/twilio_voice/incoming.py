"""Verifies and parses what Twilio sends: signed forms, and frames on the socket."""

import base64
import hmac
from collections.abc import Iterable, Mapping
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from deskhand.base.errors import Unauthenticated
from deskhand.base.logs import logger
from deskhand.base.validation import Line
from deskhand.channels.store import Channel
from deskhand.conversations.messages import MAX_MESSAGE_BYTES

_Speech = Annotated[str, Field(max_length=MAX_MESSAGE_BYTES)]


def verify(
    channel: Channel, url: str, headers: Mapping[str, str], form: Iterable[tuple[str, str]] = ()
) -> None:
    """Check Twilio's signature. Build `url` from our settings: a proxy changes the request's."""
    shared = "HMAC_SHA256" in headers.get("x-twilio-webhooks-signature-settings", "")
    key = channel.config.get("signing_key" if shared else "auth_token")
    values = "".join(name + value for name, value in sorted(set(form)))
    given = headers.get("x-twilio-signature", "").encode()
    for variant in _url_variants(url) if key else ():
        signed = (variant + values).encode()
        digest = hmac.digest(str(key).encode(), signed, "sha256" if shared else "sha1")
        if hmac.compare_digest(base64.b64encode(digest), given):
            return
    raise Unauthenticated("The signature is wrong. Check the auth token and DESKHAND_PUBLIC_URL.")


def _url_variants(url: str) -> list[str]:
    """Return the URL without and with its port, since Twilio signs either."""
    parts = urlsplit(url)
    host = parts.netloc.removesuffix(f":{parts.port}")
    port = parts.port or (443 if parts.scheme in ("https", "wss") else 80)
    return [parts._replace(netloc=netloc).geturl() for netloc in (host, f"{host}:{port}")]


class CallForm(BaseModel):
    sid: Line = Field(alias="CallSid")
    caller: str = Field("", alias="From")
    status: str = Field("", alias="CallStatus")
    dial_status: str = Field("", alias="DialCallStatus")

    @property
    def is_over(self) -> bool:
        return self.status in ("completed", "canceled", "failed")


class SetupFrame(BaseModel):
    type: Literal["setup"]
    sid: str = Field(alias="callSid")
    parameters: dict[str, str] = Field({}, alias="customParameters")


class PromptFrame(BaseModel):
    type: Literal["prompt"]
    text: _Speech = Field(alias="voicePrompt")
    last: bool = True


class InterruptFrame(BaseModel):
    type: Literal["interrupt"]
    heard: _Speech = Field("", alias="utteranceUntilInterrupt")


class KeyFrame(BaseModel):
    type: Literal["dtmf"]
    digit: str = Field(pattern=r"^[0-9*#]$")


class ErrorFrame(BaseModel):
    type: Literal["error"]
    description: str = ""


Frame = SetupFrame | PromptFrame | InterruptFrame | KeyFrame | ErrorFrame
_FRAME: TypeAdapter[Frame] = TypeAdapter(Annotated[Frame, Field(discriminator="type")])


def parse_frame(text: str) -> Frame | None:
    """Parse a frame. An unknown one gives None, and never ends a call."""
    try:
        return _FRAME.validate_json(text)
    except ValidationError as error:
        logger.debug("phone frame ignored", cause=error.errors()[0]["type"])
        return None
