"""The interface to either database. A transaction is one plain function, run off the event loop."""

import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterator
from contextvars import copy_context
from functools import cache, partial
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

import sqlalchemy as sa
from prometheus_client import Histogram
from sqlalchemy import Connection

from deskhand.base import metrics
from deskhand.base.batches import BatchExecutor, WorkItem
from deskhand.base.signals import Signals

P = ParamSpec("P")
T = TypeVar("T")


def publish_on_commit(conn: Connection, topic: str) -> None:
    """Publish a signal on the topic once this transaction has committed."""
    conn.info["topics"].add(topic)


def _bind(
    kind: str, work: Callable[..., T], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Callable[[Connection], T]:
    """Return the work as a function of the connection alone, timed and in the caller's context."""
    function = work.func if isinstance(work, partial) else work
    name = getattr(function, "__qualname__", type(function).__name__)
    context, duration = copy_context(), _duration(kind, function.__module__, name)

    def run(conn: Connection) -> T:
        began = time.perf_counter()
        try:
            return context.run(work, conn, *args, **kwargs)
        finally:
            duration.observe(time.perf_counter() - began)

    return run


@cache
def _duration(kind: str, module: str, function: str) -> Histogram:
    name = f"{module.removeprefix('deskhand.')}.{function.partition('.<')[0]}"
    return metrics.TRANSACTION_SECONDS.labels(kind, name)


class Database(ABC):
    """Runs functions that take a connection, each in a transaction of its own."""

    shared: bool  # whether several servers can use it at once

    def __init__(self, engine: sa.Engine, readers: int, writers: int) -> None:
        self.signals = Signals()
        self.engine = engine
        self._readers = BatchExecutor("db-read", self._read_each, readers, remote=self.shared)
        self._writers = BatchExecutor("db-write", self._write_each, writers, remote=self.shared)

    async def read(
        self, work: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run `work` on one consistent snapshot, and return its result."""
        return cast(T, await self._readers.run(_bind("read", work, args, kwargs)))

    async def write(
        self, work: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run `work` and commit it. All of it is on disk on return, and none if it raises.

        It may be run again after a deadlock, so it must have no effect outside the database.
        """
        bound = _bind("write", work, args, kwargs)
        topics: set[str] = set()

        def announcing(conn: Connection) -> T:
            conn.info["topics"] = topics
            return bound(conn)

        def publish() -> None:
            for topic in topics:
                self.signals.broadcast(topic)

        return cast(T, await self._writers.run(announcing, publish))

    def write_sync(self, work: Callable[[Connection], T]) -> T:
        """Write in the calling thread, and publish no signal. This is for commands."""

        def unannounced(conn: Connection) -> T:
            conn.info["topics"] = set()
            return work(conn)

        return self._write(unannounced)

    @abstractmethod
    def read_sync(self, work: Callable[[Connection], T]) -> T:
        """Read in the calling thread."""

    @abstractmethod
    def _write(self, work: Callable[[Connection], T]) -> T: ...

    def _read_each(self, items: Iterator[WorkItem]) -> Iterator[WorkItem]:
        return (item.attempt(self.read_sync) for item in items)

    def _write_each(self, items: Iterator[WorkItem]) -> Iterator[WorkItem]:
        return (item.attempt(self._write) for item in items)

    @abstractmethod
    async def run_exclusively(self, name: str, work: Callable[[], Awaitable[object]]) -> None:
        """Wait until no other server runs work of this name, and then run it."""

    @abstractmethod
    async def purge_erased_rows(self) -> None:
        """Remove the old copies of erased rows, unless the database does that itself."""

    def close(self) -> None:
        self._writers.threads.shutdown()
        self._readers.threads.shutdown()
        self._disconnect()

    def _disconnect(self) -> None:
        self.engine.dispose()
