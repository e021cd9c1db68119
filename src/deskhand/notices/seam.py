"""What every way of sending takes and gives. Failure is a value."""

from dataclasses import dataclass

from deskhand.base.jsontext import JsonObject

TIMEOUT_SECONDS = 15


@dataclass(frozen=True)
class Notice:
    id: int
    event_id: str
    payload: JsonObject


@dataclass(frozen=True)
class Sent:
    status: int | None = None
    error: str | None = None  # staff read it, so it holds no secret
    permanent: bool = False  # this notice will never arrive
    gone: bool = False  # nor will any other
    retry_after: float | None = None
