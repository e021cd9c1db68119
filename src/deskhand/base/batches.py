"""Hands blocking work to threads, in batches.

Python runs one thread at a time, and a switch between threads costs more than a short query. So
one thread takes whatever is waiting, and another joins it only when it is held up.
"""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain
from typing import Any

import sqlalchemy as sa

from deskhand.base.fairness import FairQueue

_BATCH_SECONDS = 0.005  # after this, a batch takes no more work
_HELD_UP_SECONDS = 0.03


@dataclass(eq=False)
class Errand:
    work: Callable[[sa.Connection], Any]
    answer: asyncio.Future[Any]
    on_success: Callable[[], object] | None  # also if nobody waits for the answer any more
    outcome: Any = None
    error: BaseException | None = None

    def attempt(self, run: Callable[[Callable[[sa.Connection], Any]], Any]) -> "Errand":
        try:
            self.outcome = run(self.work)
        except BaseException as error:
            self.error = error
        return self


# Runs in a thread. Gives each errand back once its outcome is final. If it raises, all that it
# took and did not give back have failed.
Perform = Callable[[Iterator[Errand]], Iterator[Errand]]


class Batches:
    """With `overlap`, every thread is used at once: for work that waits on the network."""

    def __init__(self, name: str, perform: Perform, threads: int, overlap: bool) -> None:
        self.threads = ThreadPoolExecutor(threads, name)
        self._perform = perform
        self._idle = threads
        self._at_once = threads if overlap else 1
        self._seconds = 0 if overlap else _BATCH_SECONDS
        self._moving: dict[object, asyncio.TimerHandle] = {}  # batches that are not held up
        self._waiting: FairQueue[Errand] = FairQueue()
        self._finished: deque[Errand] = deque()

    async def run(
        self, work: Callable[[sa.Connection], Any], on_success: Callable[[], object] | None = None
    ) -> Any:
        errand = Errand(work, asyncio.get_running_loop().create_future(), on_success)
        self._waiting.put(errand)
        self._start()
        return await errand.answer

    def _start(self) -> None:
        if self._waiting and self._idle and len(self._moving) < self._at_once:
            loop, batch = asyncio.get_running_loop(), object()
            self.threads.submit(self._work_off, loop, batch)
            self._idle -= 1
            self._moving[batch] = loop.call_later(_HELD_UP_SECONDS, self._move_on, batch)

    def _work_off(self, loop: asyncio.AbstractEventLoop, batch: object) -> None:
        taken: deque[Errand] = deque()
        errands = self._take(taken)
        try:
            # The first is taken here, so that a failure to connect has somebody to tell.
            if first := next(errands, None):
                for errand in self._perform(chain([first], errands)):
                    taken.remove(errand)
                    self._finished.append(errand)
        except BaseException as error:
            for errand in taken:
                errand.error = errand.error or error
            self._finished.extend(taken)
        loop.call_soon_threadsafe(self._end, batch)

    def _take(self, taken: deque[Errand]) -> Iterator[Errand]:
        deadline = time.monotonic() + self._seconds
        while errand := self._waiting.take():
            if not errand.answer.cancelled():
                taken.append(errand)
                yield errand
                if time.monotonic() >= deadline:
                    return

    def _end(self, batch: object) -> None:
        self._idle += 1
        self._move_on(batch)

    def _move_on(self, batch: object) -> None:
        if timer := self._moving.pop(batch, None):
            timer.cancel()
        while self._finished:
            _answer(self._finished.popleft())
        self._start()


def _answer(errand: Errand) -> None:
    if errand.error is None and errand.on_success:
        errand.on_success()
    if errand.answer.cancelled():
        return
    if errand.error is None:
        errand.answer.set_result(errand.outcome)
    elif isinstance(errand.error, StopIteration):  # which a future refuses to carry
        errand.answer.set_exception(RuntimeError("The work raised StopIteration."))
    else:
        errand.answer.set_exception(errand.error)
