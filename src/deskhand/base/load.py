"""The turns that this server has taken on.

A busy account's turns start only when there is time to spare. Past its capacity, the server
refuses what it has not stored.
"""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from deskhand.base.errors import RateLimited
from deskhand.base.fairness import working_for

_ACCOUNTS_AT_CAPACITY = 3  # so that one busy account leaves room for the others
BUSY = 64  # turns of one account, the waiting ones included
_LOOK_SECONDS = 0.005
_SPARE_LAG_SECONDS = 0.002
_LONGEST_PAUSE_SECONDS = 0.1  # so that a machine that always lags still answers


class Overloaded(RateLimited):
    code = "overloaded"
    status = 503


class Load:
    def __init__(self, max_turns: int) -> None:
        self._max_turns = max_turns
        self._turns: Counter[int] = Counter()
        self._lines: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._door = asyncio.Lock()
        self._lag = 0.0

    @contextmanager
    def taking_turn(self, account_id: int) -> Iterator[None]:
        working_for.set(account_id)
        self._turns[account_id] += 1
        try:
            yield
        finally:
            self._turns[account_id] -= 1

    def is_busy(self, account_id: int) -> bool:
        return self._turns[account_id] > BUSY

    async def wait_for_a_lull(self, account_id: int) -> None:
        """One turn at a time, and the accounts in turn.

        It goes by the event loop's lag, since turns that wait for a stalled backend cost nothing.
        """
        async with self._lines[account_id], self._door:
            began = time.monotonic()
            while (now := time.monotonic()) - began < _LONGEST_PAUSE_SECONDS:
                await asyncio.sleep(_LOOK_SECONDS)
                self._lag += (time.monotonic() - now - _LOOK_SECONDS - self._lag) / 4
                if self._lag < _SPARE_LAG_SECONDS:
                    return

    def admit(self, account_id: int) -> None:
        working_for.set(account_id)
        message = "Too many conversations wait for an answer. Try again in a moment."
        if self._turns[account_id] >= self._max_turns:
            raise RateLimited(message, retry_after=5)
        if self._turns.total() >= self._max_turns * _ACCOUNTS_AT_CAPACITY:
            raise Overloaded(message, retry_after=5)
