"""Tracks which account the work is for, so that shared resources can serve accounts in turn."""

import threading
from collections import deque
from contextvars import ContextVar
from typing import Generic, TypeVar

T = TypeVar("T")

# An account's id, set for the rest of a request or job. It decides order alone, never access.
current_account: ContextVar[int | None] = ContextVar("working_for", default=None)


class FairQueue(Generic[T]):
    """A thread-safe round-robin queue: the accounts in turn, and each one's items in order."""

    def __init__(self) -> None:
        self._queues: dict[int | None, deque[T]] = {}
        self._lock = threading.Lock()

    def __bool__(self) -> bool:
        return bool(self._queues)

    def put(self, item: T) -> None:
        with self._lock:
            self._queues.setdefault(current_account.get(), deque()).append(item)

    def take(self) -> T | None:
        with self._lock:
            if not self._queues:
                return None
            queue = self._queues.pop(account := next(iter(self._queues)))
            item = queue.popleft()
            if queue:
                self._queues[account] = queue
            return item
