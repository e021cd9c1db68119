"""The database. A transaction is one plain function, run off the event loop."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Concatenate, ParamSpec, TypeVar

import sqlalchemy as sa
from sqlalchemy import Connection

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
        self._readers = ThreadPoolExecutor(readers, "db-read")
        self._writers = ThreadPoolExecutor(writers, "db-write")

    async def read(
        self, work: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """`work` sees one consistent state."""
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(
            self._readers,
            copy_context().run,
            self.read_now,
            lambda conn: work(conn, *args, **kwargs),
        )

    async def write(
        self, work: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """All of `work` is on disk when this returns, and none of it if `work` raises.

        It may be run again after a deadlock, so it must have no effect outside the database.
        """
        loop = asyncio.get_running_loop()
        topics: set[str] = set()

        def announcing(conn: Connection) -> T:
            conn.info["topics"] = topics
            return work(conn, *args, **kwargs)

        def transaction() -> T:
            outcome = self._write(announcing)
            if topics:
                loop.call_soon_threadsafe(self.signals.broadcast_all, topics)
            return outcome

        return await loop.run_in_executor(self._writers, copy_context().run, transaction)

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

    @abstractmethod
    async def run_alone(self, name: str, work: Callable[[], Awaitable[object]]) -> None:
        """Waits until no other server runs work of this name, and then runs it."""

    @abstractmethod
    async def drop_leftovers(self) -> None:
        """After an erasure: removes the old copies of rows, where that is ours to do."""

    def close(self) -> None:
        self._writers.shutdown()
        self._readers.shutdown()
        self.engine.dispose()
