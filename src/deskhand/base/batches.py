"""Hands blocking work to threads, in batches.

Python runs one thread at a time, and SQLite offers the others a go at every row. Those switches
cost more than a short query. So one thread takes whatever is waiting, and the event loop stands
back for that moment. When a batch is held up, the loop goes on and another thread takes the rest.
"""

import asyncio
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import sqlalchemy as sa

from deskhand.base.fairness import FairQueue

_BATCH_SECONDS = 0.01  # after this, a batch takes no more work
_STAND_BACK_SECONDS = 0.015
_HELD_UP_SECONDS = 0.03

Work = Callable[[sa.Connection], Any]


@dataclass(eq=False)
class Errand:
    work: Work
    answer: asyncio.Future[Any]
    on_success: Callable[[], object] | None  # also if nobody waits for the answer any more
    outcome: Any = None
    error: BaseException | None = None

    def attempt(self, run: Callable[[Work], Any]) -> "Errand":
        try:
            self.outcome = run(self.work)
        except BaseException as error:
            self.error = error
        return self

    def report(self) -> None:
        if self.error is None and self.on_success:
            self.on_success()
        if self.answer.cancelled():
            return
        if self.error is None:
            self.answer.set_result(self.outcome)
        elif isinstance(self.error, StopIteration):  # which a future refuses to carry
            self.answer.set_exception(RuntimeError("The work raised StopIteration."))
        else:
            self.answer.set_exception(self.error)


# Runs in a thread, and gives each errand back once its outcome is final. If it raises, all that
# it took and did not give back have failed.
Perform = Callable[[Iterator[Errand]], Iterator[Errand]]


@dataclass(eq=False)
class _Batch:
    open: deque[Errand] = field(default_factory=deque)
    full: threading.Event = field(default_factory=threading.Event)  # at most a commit is left


class Batches:
    """`remote` work mostly waits for the network. It gets all threads, and one errand a batch."""

    def __init__(self, name: str, perform: Perform, threads: int, remote: bool) -> None:
        self.threads = ThreadPoolExecutor(threads, name)
        self._perform = perform
        self._remote = remote
        self._idle = threads
        self._moving: dict[_Batch, asyncio.TimerHandle] = {}  # those that are not held up
        self._waiting: FairQueue[Errand] = FairQueue()
        self._finished: deque[Errand] = deque()

    async def run(self, work: Work, on_success: Callable[[], object] | None = None) -> Any:
        loop = asyncio.get_running_loop()
        errand = Errand(work, loop.create_future(), on_success)
        self._waiting.put(errand)
        loop.call_soon(self._start)  # so that other tasks that are ready can add theirs
        return await errand.answer

    def _start(self) -> None:
        if not (self._waiting and self._idle) or (self._moving and not self._remote):
            return
        loop, batch = asyncio.get_running_loop(), _Batch()
        self.threads.submit(self._work_off, loop, batch)
        self._idle -= 1
        self._moving[batch] = loop.call_later(_HELD_UP_SECONDS, self._move_on, batch)
        if not self._remote:
            batch.full.wait(_STAND_BACK_SECONDS)

    def _work_off(self, loop: asyncio.AbstractEventLoop, batch: _Batch) -> None:
        errands = self._fill(batch)
        try:
            # The first is taken here, so that a failure to connect has somebody to tell.
            if first := next(errands, None):
                for errand in self._perform(chain([first], errands)):
                    batch.open.remove(errand)
                    self._finished.append(errand)
        except BaseException as error:
            for errand in batch.open:
                errand.error = errand.error or error
            self._finished.extend(batch.open)
        batch.full.set()
        loop.call_soon_threadsafe(self._end, batch)

    def _fill(self, batch: _Batch) -> Iterator[Errand]:
        deadline = time.monotonic() + _BATCH_SECONDS
        while errand := self._waiting.take():
            if not errand.answer.cancelled():
                batch.open.append(errand)
                yield errand
                if self._remote or time.monotonic() >= deadline:
                    break
        batch.full.set()

    def _end(self, batch: _Batch) -> None:
        self._idle += 1
        self._move_on(batch)

    def _move_on(self, batch: _Batch) -> None:
        if timer := self._moving.pop(batch, None):
            timer.cancel()
        while self._finished:
            self._finished.popleft().report()
        if self._waiting:
            asyncio.get_running_loop().call_soon(self._start)
