"""Whose work this is, so that what all accounts share can serve them in turn."""

import threading
from collections import deque
from contextvars import ContextVar
from typing import Generic, TypeVar

T = TypeVar("T")

# An account's id, set for the rest of a request or job. It decides order alone, never access.
working_for: ContextVar[int | None] = ContextVar("working_for", default=None)


class FairQueue(Generic[T]):
    """Gives one item of each account in turn, and an account's own in order. Thread-safe."""

    def __init__(self) -> None:
        self._lines: dict[int | None, deque[T]] = {}
        self._lock = threading.Lock()

    def __bool__(self) -> bool:
        return bool(self._lines)

    def put(self, item: T) -> None:
        with self._lock:
            self._lines.setdefault(working_for.get(), deque()).append(item)

    def take(self) -> T | None:
        with self._lock:
            if not self._lines:
                return None
            line = self._lines.pop(account := next(iter(self._lines)))
            item = line.popleft()
            if line:
                self._lines[account] = line
            return item
