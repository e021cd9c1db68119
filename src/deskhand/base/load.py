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
_MEMORY_SECONDS = 0.05
_SPARE_BELOW = 0.55
_ACTIVE_SECONDS = 60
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
        self._last_turn: dict[int, float] = {}
        self._strain = 0.0

    @contextmanager
    def taking_turn(self, account_id: int) -> Iterator[None]:
        working_for.set(account_id)
        self._turns[account_id] += 1
        self._last_turn[account_id] = time.monotonic()
        try:
            yield
        finally:
            self._turns[account_id] -= 1

    def is_busy(self, account_id: int) -> bool:
        return self._turns[account_id] > BUSY

    async def wait_for_a_lull(self, account_id: int) -> None:
        """One turn at a time, and the accounts in turn.

        It goes by strain and not by a count, since turns that wait for a backend cost nothing.
        """
        async with self._lines[account_id], self._door:
            began = time.monotonic()
            shared = any(
                began - moment < _ACTIVE_SECONDS and not self.is_busy(other)
                for other, moment in self._last_turn.items()
                if other != account_id
            )
            while time.monotonic() - began < _LONGEST_PAUSE_SECONDS:
                if await self._look(shared) < _SPARE_BELOW:
                    return

    async def _look(self, shared: bool) -> float:
        """The share of recent time that we ran late or, where others need room, used a core."""
        began, used = time.monotonic(), time.process_time()
        await asyncio.sleep(_LOOK_SECONDS)
        took = max(time.monotonic() - began, _LOOK_SECONDS)
        taken = max(took - _LOOK_SECONDS, time.process_time() - used if shared else 0)
        self._strain += (taken / took - self._strain) * min(1, took / _MEMORY_SECONDS)
        return self._strain

    def admit(self, account_id: int) -> None:
        working_for.set(account_id)
        message = "Too many conversations wait for an answer. Try again in a moment."
        if self._turns[account_id] >= self._max_turns:
            raise RateLimited(message, retry_after=5)
        if self._turns.total() >= self._max_turns * _ACCOUNTS_AT_CAPACITY:
            raise Overloaded(message, retry_after=5)
