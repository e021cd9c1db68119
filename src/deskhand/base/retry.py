"""Backoff: how long to pause before trying again. Every backoff schedule is in one table here."""

import asyncio
import math
import random
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from datetime import UTC
from email.utils import parsedate_to_datetime
from itertools import count
from typing import TypeVar

from deskhand.base import clock
from deskhand.base.errors import UpstreamError

T = TypeVar("T")


@dataclass(frozen=True)
class Backoff:
    """A retry schedule. Times are in seconds, and retries are numbered from 0."""

    pauses: tuple[float, ...]
    max_retry_after: float = math.inf  # the most that the other side may ask for
    retry_after_may_shorten: bool = False  # otherwise it can only lengthen a pause
    within: float = math.inf  # no retry starts later than this after the first attempt
    jitter: float = 0  # the share by which a pause varies either way

    @property
    def retries(self) -> int:
        """The number of pauses. Work that never gives up repeats the last one."""
        return len(self.pauses)

    def pause(self, retry: int, retry_after: float | None = None) -> float:
        """Return the pause before a retry, given the other side's Retry-After."""
        usual = self.pauses[min(retry, self.retries - 1)]
        usual *= 1 + random.uniform(-self.jitter, self.jitter)
        if retry_after is None:
            return usual
        asked = min(retry_after, self.max_retry_after)
        return asked if self.retry_after_may_shorten else max(usual, asked)

    async def run(
        self,
        attempt: Callable[[], Awaitable[T]],
        before_retry: Callable[[], Awaitable[object]] | None = None,
    ) -> T:
        """Call `attempt`, and retry it on this schedule while its UpstreamError is temporary."""
        deadline, retries = time.monotonic() + self.within, count()
        while True:
            try:
                return await attempt()
            except UpstreamError as error:
                pause = self.pause(retry := next(retries), error.retry_after)
                if error.permanent or retry == self.retries or time.monotonic() + pause > deadline:
                    raise
            await asyncio.sleep(pause)
            if before_retry:
                await before_retry()


MINUTE, HOUR = 60, 3600

# While a customer waits.
MODEL_REQUEST = Backoff((0.5, 1, 2, 2, 4, 4, 8), jitter=0.2)  # for DESKHAND_MODEL_RETRY_SECONDS
MODEL_BREAKER = Backoff((10, 20, 30), max_retry_after=5 * MINUTE)  # the fallback model answers
HTTP_TOOL = Backoff((0.2, 0.6), jitter=0.25)
IDEMPOTENT_WRITE = Backoff((0.3, 1.5), within=40)
OVERLAPPING_WRITE = Backoff((0.1, 0.3, 1, 1, 2, 2, 4, 4, 8, 8, 8), jitter=0.5)
MEDIA_DOWNLOAD = Backoff((1, 4), max_retry_after=0)

# In the background, until the pauses run out.
DOCUMENT_INGEST = Backoff((2, 10), max_retry_after=MINUTE, retry_after_may_shorten=True)
END_TOOL = Backoff(
    (1, 10, MINUTE, 5 * MINUTE, 30 * MINUTE, 2 * HOUR, 6 * HOUR), max_retry_after=6 * HOUR
)
NOTIFICATION = Backoff(
    (1, 5, 30, 5 * MINUTE, 30 * MINUTE, 2 * HOUR, 5 * HOUR, 10 * HOUR, 10 * HOUR),
    max_retry_after=10 * HOUR,
)

# In the background, repeating the last pause.
MODEL_PROBE = Backoff(
    (5, 5, 10, 10, 15, 15, *[30] * 18, *[MINUTE] * 50, *[5 * MINUTE] * 60, 15 * MINUTE),
    max_retry_after=15 * MINUTE,
)
GAP_REGROUPING = Backoff((0, 5, 15, MINUTE, 5 * MINUTE, 15 * MINUTE), max_retry_after=HOUR)
JOB = Backoff((1, 2, 5, 15, MINUTE, 5 * MINUTE))
CHANNEL_CONNECTION = Backoff((1, 2, 5, 15, MINUTE))
CHANNEL_DELIVERY = Backoff(
    (1, 2, 5, 15, MINUTE, 5 * MINUTE, 15 * MINUTE), max_retry_after=24 * HOUR
)


def parse_retry_after(headers: Mapping[str, str], *, allow_date: bool = False) -> float | None:
    """Return the seconds that a response's Retry-After asks for, or None if it names none."""
    value = headers.get("Retry-After", "")
    if value.isdecimal():
        return float(value)
    if not allow_date:
        return None
    try:
        moment = parsedate_to_datetime(value)
    except (ValueError, OverflowError):
        return None
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - clock.now()).total_seconds()
