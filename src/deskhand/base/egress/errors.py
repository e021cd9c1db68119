"""How an exchange can fail."""

from typing import Literal

EgressErrorKind = Literal[
    "refused", "dns", "connect", "tls", "timeout", "dropped", "too_large", "protocol"
]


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
