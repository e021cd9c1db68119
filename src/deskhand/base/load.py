"""How many turns this server is taking. Past its capacity, it refuses what it has not stored."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from deskhand.base.errors import RateLimited
from deskhand.base.fairness import working_for

_ACCOUNTS_AT_CAPACITY = 3  # so that one busy account leaves room for the others


class Overloaded(RateLimited):
    code = "overloaded"
    status = 503


class Load:
    def __init__(self, max_turns: int) -> None:
        self._max_turns = max_turns
        self._turns: Counter[int] = Counter()

    @contextmanager
    def taking_turn(self, account_id: int) -> Iterator[None]:
        working_for.set(account_id)
        self._turns[account_id] += 1
        try:
            yield
        finally:
            self._turns[account_id] -= 1

    def admit(self, account_id: int) -> None:
        working_for.set(account_id)
        message = "Too many conversations wait for an answer. Try again in a moment."
        if self._turns[account_id] >= self._max_turns:
            raise RateLimited(message, retry_after=5)
        if self._turns.total() >= self._max_turns * _ACCOUNTS_AT_CAPACITY:
            raise Overloaded(message, retry_after=5)
