"""What the platforms' HTTP clients share: sending a request, and the API address setting."""

import re
from typing import Annotated

from pydantic import AfterValidator

from deskhand.base.egress import Egress, EgressError, InboundResponse, OutboundRequest
from deskhand.base.errors import UpstreamError
from deskhand.base.validation import Line

MAX_MEDIA_BYTES = 50 * 1024 * 1024


async def send_request(egress: Egress, request: OutboundRequest) -> InboundResponse:
    """Send a request to a platform. Raise UpstreamError if no response comes."""
    try:
        return await egress.send(request)
    except EgressError as error:
        permanent = error.kind in ("refused", "too_large")
        raise UpstreamError(error.message, permanent=permanent) from None


def is_transient(status: int) -> bool:
    """Return whether a request that got this status is worth a retry."""
    return status in (408, 429) or status >= 500


def _check_api_url(address: str) -> str:
    """Refuse a query or a password, since paths are appended to the URL and staff see it."""
    if not re.fullmatch(r"https?://[^\s?#@/][^\s?#@]*", address, re.IGNORECASE):
        raise ValueError("Give an address such as https://proxy.example.com, without ?, # or @.")
    return address.rstrip("/")


ApiUrl = Annotated[Line, AfterValidator(_check_api_url)]
