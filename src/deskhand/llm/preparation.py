"""Prepares a model or embedder on first use, once for all callers, and reports the progress."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from deskhand.base.errors import UpstreamError

_T = TypeVar("_T")


@dataclass(frozen=True)
class Progress:
    """How far a model's preparation is. `waiting` is for another process that prepares it."""

    stage: Literal["waiting", "downloading", "converting", "loading"]
    done_bytes: int = 0
    total_bytes: int = 0  # 0 for a stage that has no size


OnProgress = Callable[[Progress], None]


class Preparation(Generic[_T]):
    """Slow work whose callers share one attempt. After a failure, the next caller tries again."""

    def __init__(self, work: Callable[[OnProgress], Awaitable[_T]]) -> None:
        self.result: _T | None = None
        self.progress: Progress | None = None  # None unless an attempt is under way
        self._work = work
        self._attempt: asyncio.Task[_T] | None = None
        self._listeners: list[OnProgress] = []

    async def run(self, on_progress: OnProgress | None = None) -> _T:
        """Return the result. The attempt goes on if a caller gives up: only `aclose` ends it."""
        if self.result is not None:
            return self.result
        if self._attempt is None or self._attempt.done():
            self._attempt = asyncio.create_task(self._try())
            # A failure that nobody waits for is met again by the next attempt.
            self._attempt.add_done_callback(lambda task: task.cancelled() or task.exception())
        attempt, listener = self._attempt, on_progress or (lambda _: None)
        self._listeners.append(listener)
        try:
            if self.progress:
                listener(self.progress)
            await asyncio.wait([attempt])
        finally:
            self._listeners.remove(listener)
        if attempt.cancelled():
            raise UpstreamError("The local model was shut down before it was ready.")
        return attempt.result()

    async def aclose(self) -> None:
        if self._attempt and self._attempt.cancel():
            await asyncio.wait([self._attempt])

    async def _try(self) -> _T:
        try:
            self.result = await self._work(self._report)
            return self.result
        finally:
            self.progress = None

    def _report(self, progress: Progress) -> None:
        self.progress = progress
        for listener in list(self._listeners):
            listener(progress)


def readable_size(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{max(size / 1e6, 1):.0f} MB"
