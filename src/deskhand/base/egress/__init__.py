"""The one door for requests to any URL that staff or customers can set."""

from deskhand.base.egress.client import Egress, StreamedResponse
from deskhand.base.egress.interface import (
    EgressError,
    EgressErrorKind,
    InboundResponse,
    OutboundRequest,
)

__all__ = [
    "Egress",
    "EgressError",
    "EgressErrorKind",
    "InboundResponse",
    "OutboundRequest",
    "StreamedResponse",
]
