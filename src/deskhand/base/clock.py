"""The one source of the current time."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime, timedelta

_shift: ContextVar[timedelta] = ContextVar("shift", default=timedelta())
_SKEW = timedelta(seconds=30)  # between servers, and between reading the clock and committing


def now() -> datetime:
    return datetime.now(UTC) + _shift.get()


def horizon() -> datetime:
    """Return the latest time that can have been recorded, unless the clock was set back since.

    Whatever was scheduled past it would wait for the clock to catch up, and so is due at once.
    """
    return now() + _SKEW


@contextmanager
def starting_at(moment: datetime) -> Iterator[None]:
    """Shift the time for this task alone, so that a scenario can take place on another day."""
    token = _shift.set(moment - datetime.now(UTC))
    try:
        yield
    finally:
        _shift.reset(token)
