"""The database. A transaction is one plain function, run off the event loop."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterator
from contextvars import copy_context
from typing import Concatenate, ParamSpec, TypeVar, cast

import sqlalchemy as sa
from sqlalchemy import Connection

from deskhand.base.batches import Batches, Errand
from deskhand.base.signals import Signals

P = ParamSpec("P")
T = TypeVar("T")


def announce(conn: Connection, topic: str) -> None:
    """Publishes the topic once this transaction has committed."""
    conn.info["topics"].add(topic)


class Database(ABC):
    shared: bool  # whether several servers can use it at once

    def __init__(self, engine: sa.Engine, readers: int, writers: int) -> None:
        self.signals = Signals()
        self.engine = engine
        self._readers = Batches("db-read", self._read_each, readers, remote=self.shared)
        self._writers = Batches("db-write", self._write_each, writers, remote=self.shared)

    async def read(
        self, work: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """`work` sees one consistent state."""
        context = copy_context()
        return cast(T, await self._readers.run(lambda c: context.run(work, c, *args, **kwargs)))

    async def write(
        self, work: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """All of `work` is on disk when this returns, and none of it if `work` raises.

        It may be run again after a deadlock, so it must have no effect outside the database.
        """
        context = copy_context()
        topics: set[str] = set()

        def announcing(conn: Connection) -> T:
            conn.info["topics"] = topics
            return context.run(work, conn, *args, **kwargs)

        return cast(
            T, await self._writers.run(announcing, lambda: self.signals.broadcast_all(topics))
        )

    def write_now(self, work: Callable[[Connection], T]) -> T:
        """Blocks, and wakes nobody. For commands."""

        def unannounced(conn: Connection) -> T:
            conn.info["topics"] = set()
            return work(conn)

        return self._write(unannounced)

    @abstractmethod
    def read_now(self, work: Callable[[Connection], T]) -> T:
        """Blocks."""

    @abstractmethod
    def _write(self, work: Callable[[Connection], T]) -> T: ...

    def _read_each(self, errands: Iterator[Errand]) -> Iterator[Errand]:
        return (errand.attempt(self.read_now) for errand in errands)

    def _write_each(self, errands: Iterator[Errand]) -> Iterator[Errand]:
        return (errand.attempt(self._write) for errand in errands)

    @abstractmethod
    async def run_alone(self, name: str, work: Callable[[], Awaitable[object]]) -> None:
        """Waits until no other server runs work of this name, and then runs it."""

    @abstractmethod
    async def drop_leftovers(self) -> None:
        """After an erasure: removes the old copies of rows, where that is ours to do."""

    def close(self) -> None:
        self._writers.threads.shutdown()
        self._readers.threads.shutdown()
        self._disconnect()

    def _disconnect(self) -> None:
        self.engine.dispose()
