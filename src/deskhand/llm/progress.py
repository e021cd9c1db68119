"""Tracks whether a request to a model makes progress, so that a stall can be told from slowness.

It goes by a context variable, because a local model's requests pass through several layers that
have no other use for it.
"""

import time
from contextvars import ContextVar


class ProgressClock:
    """Notes the progress that is reported within its `with` block. Times are monotonic."""

    def __init__(self) -> None:
        self.last = time.monotonic()
        self.first: float | None = None
        self.longest_gap = 0.0

    def __enter__(self) -> None:
        self._token = _current.set(self)

    def __exit__(self, *_: object) -> None:
        _current.reset(self._token)


_current: ContextVar[ProgressClock | None] = ContextVar("progress_clock", default=None)


def report_progress() -> None:
    """Report a piece of text, reasoning or a call. Headers and keep-alive pings are no progress."""
    if clock := _current.get():
        now = time.monotonic()
        clock.first = clock.first or now
        clock.longest_gap, clock.last = max(clock.longest_gap, now - clock.last), now
