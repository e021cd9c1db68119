"""The one door for requests to any URL that staff or customers can set."""

from deskhand.base.egress.client import Egress, StreamedResponse
from deskhand.base.egress.errors import EgressError, EgressErrorKind
from deskhand.base.egress.messages import InboundResponse, OutboundRequest

__all__ = [
    "Egress",
    "EgressError",
    "EgressErrorKind",
    "InboundResponse",
    "OutboundRequest",
    "StreamedResponse",
]
