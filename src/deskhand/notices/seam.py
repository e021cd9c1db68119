"""What each way of sending takes and returns. A failure is returned, not raised."""

from dataclasses import dataclass

from deskhand.base.jsontext import JsonObject

TIMEOUT_SECONDS = 15


@dataclass(frozen=True)
class Notification:
    """One event, to be sent to one subscription."""

    id: int
    event_id: str
    payload: JsonObject


@dataclass(frozen=True)
class SendResult:
    status: int | None = None
    error: str | None = None  # staff read it, so it holds no secret
    permanent: bool = False  # this notification will never arrive
    gone: bool = False  # nor will any other
    retry_after: float | None = None
