"""Runs database work in threads, in batches.

Python runs one thread at a time, and SQLite lets the others run at every row. Those switches cost
more than a short query. So one thread takes whatever is waiting, and the event loop blocks briefly
meanwhile. When a batch stalls, the loop goes on and another thread takes the rest.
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
_LOOP_WAIT_SECONDS = 0.015
_STALLED_SECONDS = 0.03

Work = Callable[[sa.Connection], Any]


@dataclass(eq=False)
class WorkItem:
    """One transaction function, and the future that receives its result."""

    work: Work
    future: asyncio.Future[Any]
    on_success: Callable[[], object] | None  # also if nobody waits for the result any more
    outcome: Any = None
    error: BaseException | None = None

    def attempt(self, run: Callable[[Work], Any]) -> "WorkItem":
        try:
            self.outcome = run(self.work)
        except BaseException as error:
            self.error = error
        return self

    def report(self) -> None:
        if self.error is None and self.on_success:
            self.on_success()
        if self.future.cancelled():
            return
        if self.error is None:
            self.future.set_result(self.outcome)
        elif isinstance(self.error, StopIteration):  # which a future refuses to carry
            self.future.set_exception(RuntimeError("The work raised StopIteration."))
        else:
            self.future.set_exception(self.error)


# Runs in a thread, and gives each item back once its outcome is final. If it raises, all that
# it took and did not give back have failed.
RunBatch = Callable[[Iterator[WorkItem]], Iterator[WorkItem]]


@dataclass(eq=False)
class _Batch:
    open: deque[WorkItem] = field(default_factory=deque)
    full: threading.Event = field(default_factory=threading.Event)  # at most a commit is left


class BatchExecutor:
    """A thread pool that takes waiting work in batches, and serves the accounts in turn.

    `remote` work mostly waits for the network. It gets all threads, and one item a batch.
    """

    def __init__(self, name: str, run_items: RunBatch, threads: int, remote: bool) -> None:
        self.threads = ThreadPoolExecutor(threads, name)
        self._run_items = run_items
        self._remote = remote
        self._idle = threads
        self._progressing: dict[_Batch, asyncio.TimerHandle] = {}  # those that have not stalled
        self._waiting: FairQueue[WorkItem] = FairQueue()
        self._finished: deque[WorkItem] = deque()

    async def run(self, work: Work, on_success: Callable[[], object] | None = None) -> Any:
        loop = asyncio.get_running_loop()
        item = WorkItem(work, loop.create_future(), on_success)
        self._waiting.put(item)
        loop.call_soon(self._start)  # so that other tasks that are ready can add theirs
        return await item.future

    def _start(self) -> None:
        if not (self._waiting and self._idle) or (self._progressing and not self._remote):
            return
        loop, batch = asyncio.get_running_loop(), _Batch()
        self.threads.submit(self._run_batch, loop, batch)
        self._idle -= 1
        self._progressing[batch] = loop.call_later(_STALLED_SECONDS, self._deliver_results, batch)
        if not self._remote:
            batch.full.wait(_LOOP_WAIT_SECONDS)

    def _run_batch(self, loop: asyncio.AbstractEventLoop, batch: _Batch) -> None:
        items = self._fill(batch)
        try:
            # The first is taken here, so that a failure to connect has somebody to tell.
            if first := next(items, None):
                for item in self._run_items(chain([first], items)):
                    batch.open.remove(item)
                    self._finished.append(item)
        except BaseException as error:
            for item in batch.open:
                item.error = item.error or error
            self._finished.extend(batch.open)
        batch.full.set()
        loop.call_soon_threadsafe(self._end, batch)

    def _fill(self, batch: _Batch) -> Iterator[WorkItem]:
        deadline = time.monotonic() + _BATCH_SECONDS
        while item := self._waiting.take():
            if not item.future.cancelled():
                batch.open.append(item)
                yield item
                if self._remote or time.monotonic() >= deadline:
                    break
        batch.full.set()

    def _end(self, batch: _Batch) -> None:
        self._idle += 1
        self._deliver_results(batch)

    def _deliver_results(self, batch: _Batch) -> None:
        if timer := self._progressing.pop(batch, None):
            timer.cancel()
        while self._finished:
            self._finished.popleft().report()
        if self._waiting:
            asyncio.get_running_loop().call_soon(self._start)
