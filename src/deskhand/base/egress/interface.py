"""The request, response and error types of Egress."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from multidict import CIMultiDict, CIMultiDictProxy

EgressErrorKind = Literal[
    "refused", "dns", "connect", "tls", "timeout", "dropped", "too_large", "protocol"
]


@dataclass(frozen=True)
class OutboundRequest:
    """A request to send. Its URL is already encoded, and is sent unchanged.

    `timeout` is in seconds, from the name lookup to the last byte. `max_bytes` counts the body
    after decompression. Only a `repeatable` request uses a kept-alive connection, and it is sent
    once more if that turns out to be dead.
    """

    method: str
    url: str = field(repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    body: bytes | None = field(default=None, repr=False)
    timeout: float = 30
    max_bytes: int = 1_048_576
    repeatable: bool = False


@dataclass(frozen=True)
class InboundResponse:
    """A whole, decompressed response. `content_type` is the bare media type, or ""."""

    status: int
    reason: str
    headers: Mapping[str, str] = field(repr=False)
    body: bytes = field(repr=False)
    charset: str | None
    content_type: str

    def __post_init__(self) -> None:
        object.__setattr__(self, "headers", CIMultiDictProxy(CIMultiDict(self.headers)))


class EgressError(Exception):
    """A request got no complete response.

    Staff read the message. It may name the host, but no other part of the request. `sent` is False
    only when it is certain that no byte of the request left. `status` is set if the head of the
    response had arrived.
    """

    def __init__(
        self, message: str, *, kind: EgressErrorKind, sent: bool, status: int | None = None
    ) -> None:
        super().__init__(message)
        self.message = message
        self.kind = kind
        self.sent = sent
        self.status = status
