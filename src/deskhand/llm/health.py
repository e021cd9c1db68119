"""What a server remembers of a model between turns: whether it is down, and how slow it is."""

import time
from dataclasses import dataclass

from deskhand.base import retry

_MARGIN = 1.5
_DECAY = 0.8  # with each reply, so that one slow reply is soon forgotten


@dataclass
class ModelHealth:
    """A circuit breaker, which matters only where a fallback model can answer instead."""

    _trials: int = 0  # since it last answered
    _down_until: float | None = None
    _usual_gap: float = 0

    def admit(self) -> bool:
        """Return whether to ask the model first. Once it is down, one request a pause may."""
        if self._down_until is None:
            return True
        if time.monotonic() < self._down_until:
            return False
        self._trials += 1
        self._down_until = time.monotonic() + retry.MODEL_BREAKER.pause(self._trials)
        return True

    def record_failure(self, retry_after: float | None = None) -> None:
        self._down_until = time.monotonic() + retry.MODEL_BREAKER.pause(self._trials, retry_after)

    def record_stall(self) -> None:
        """Take the longest pause at once: trying a model that stalls makes a customer wait."""
        self._trials = retry.MODEL_BREAKER.retries
        self.record_failure()

    def record_success(self, longest_gap: float) -> None:
        self._trials, self._down_until = 0, None
        self._usual_gap = max(longest_gap, self._usual_gap * _DECAY)

    def stall_limit(self, at_least: float) -> float:
        """Return the seconds without progress that count as a stall for this model."""
        return max(at_least, self._usual_gap * _MARGIN)
