"""Admission control: counts the turns under way, paces busy accounts and sheds overload.

A busy account's turns start only when there is time to spare. Past its capacity, the server refuses
messages before it stores them.
"""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from deskhand.base.errors import RateLimited
from deskhand.base.fairness import current_account

_ACCOUNTS_AT_CAPACITY = 3  # so that one busy account leaves room for the others
BUSY = 64  # turns of one account, the waiting ones included
_BUSY_BESIDE_OTHERS = 16  # while a quieter account has a turn under way
_SAMPLE_SECONDS = 0.005
_SMOOTHING_SECONDS = 0.05
_MAX_UTILIZATION = 0.55
_ACTIVE_SECONDS = 60
_LONGEST_PAUSE_SECONDS = 0.1  # so that a machine that always lags still answers


class Overloaded(RateLimited):
    code = "overloaded"
    status = 503


class AdmissionControl:
    def __init__(self, max_turns: int) -> None:
        self._max_turns = max_turns
        self._turns: Counter[int] = Counter()
        self._account_locks: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._start_lock = asyncio.Lock()
        self._last_turn: dict[int, float] = {}
        self._utilization = 0.0

    @contextmanager
    def track_turn(self, account_id: int) -> Iterator[None]:
        """Count a turn as under way for the length of the block."""
        current_account.set(account_id)
        self._turns[account_id] += 1
        self._last_turn[account_id] = time.monotonic()
        try:
            yield
        finally:
            self._turns[account_id] -= 1

    def is_busy(self, account_id: int) -> bool:
        own = self._turns[account_id]
        quiet_ones = (0 < turns <= _BUSY_BESIDE_OTHERS for turns in self._turns.values())
        return own > BUSY or (own > _BUSY_BESIDE_OTHERS and any(quiet_ones))

    async def wait_for_capacity(self, account_id: int) -> None:
        """Wait until the server has time to spare. Waiters go one by one, accounts in turn.

        It goes by utilization and not by a count, since turns that wait for a backend cost nothing.
        """
        async with self._account_locks[account_id], self._start_lock:
            began = time.monotonic()
            shared = any(
                began - moment < _ACTIVE_SECONDS and not self.is_busy(other)
                for other, moment in self._last_turn.items()
                if other != account_id
            )
            while time.monotonic() - began < _LONGEST_PAUSE_SECONDS:
                if await self._sample_utilization(shared) < _MAX_UTILIZATION:
                    return

    async def _sample_utilization(self, shared: bool) -> float:
        """Return the share of recent time that the event loop ran late.

        When other accounts need room (`shared`), time on the CPU counts too.
        """
        began, used = time.monotonic(), time.process_time()
        await asyncio.sleep(_SAMPLE_SECONDS)
        took = max(time.monotonic() - began, _SAMPLE_SECONDS)
        taken = max(took - _SAMPLE_SECONDS, time.process_time() - used if shared else 0)
        self._utilization += (taken / took - self._utilization) * min(1, took / _SMOOTHING_SECONDS)
        return self._utilization

    def admit(self, account_id: int) -> None:
        """Raise if the account, or the whole server, has no room for another turn."""
        current_account.set(account_id)
        message = "Too many conversations wait for an answer. Try again in a moment."
        if self._turns[account_id] >= self._max_turns:
            raise RateLimited(message, retry_after=5)
        if self._turns.total() >= self._max_turns * _ACCOUNTS_AT_CAPACITY:
            raise Overloaded(message, retry_after=5)
