"""What the platforms' HTTP clients share: sending a request, and the types of their settings."""

import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from deskhand.base.egress import Egress, EgressError, InboundResponse, OutboundRequest
from deskhand.base.errors import UpstreamError
from deskhand.base.validation import Line


class ResponseTooLarge(UpstreamError):
    """What was asked for, such as a customer's file, is over a limit."""

    def __init__(self, message: str) -> None:
        super().__init__(message, permanent=True)


async def send_request(egress: Egress, request: OutboundRequest) -> InboundResponse:
    """Send a request to a platform. Raise UpstreamError if no response comes."""
    try:
        return await egress.send(request)
    except EgressError as error:
        if error.kind == "too_large":
            raise ResponseTooLarge(error.message) from None
        raise UpstreamError(error.message, permanent=error.kind == "refused") from None


def is_transient(status: int) -> bool:
    """Return whether a request that got this status is worth a retry."""
    return status in (408, 429) or status >= 500


def matching(pattern: str, advice: str) -> AfterValidator:
    """Return a validator that trims a text, and answers with `advice` unless it matches."""

    def check(text: str) -> str:
        if not re.fullmatch(pattern, text.strip()):
            raise ValueError(advice)
        return text.strip()

    return AfterValidator(check)


INT_AS_STR = BeforeValidator(lambda value: str(value) if type(value) is int else value)
# Paths are appended to it and staff see it, so it holds no query and no password.
ApiUrl = Annotated[
    Line,
    matching(
        r"(?i)https?://[^\s?#@/][^\s?#@]*",
        "Give an address such as https://proxy.example.com, without ?, # or @.",
    ),
    AfterValidator(lambda url: url.rstrip("/")),
]
