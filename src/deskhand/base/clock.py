"""The one source of the current time."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime, timedelta

_shift: ContextVar[timedelta] = ContextVar("shift", default=timedelta())


def now() -> datetime:
    return datetime.now(UTC) + _shift.get()


@contextmanager
def starting_at(moment: datetime) -> Iterator[None]:
    """Shift the time for this task alone, so that a scenario can take place on another day."""
    token = _shift.set(moment - datetime.now(UTC))
    try:
        yield
    finally:
        _shift.reset(token)
