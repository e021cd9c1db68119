"""The request, response and error types of Egress."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from multidict import CIMultiDict, CIMultiDictProxy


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
