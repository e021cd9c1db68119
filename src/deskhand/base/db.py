"""The interface to either database. A transaction is one plain function of a connection."""

import asyncio
import math
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

import sqlalchemy as sa
from prometheus_client import Histogram
from sqlalchemy import Connection

from deskhand.base import metrics
from deskhand.base.batches import BatchExecutor, Work, WorkItem
from deskhand.base.jsontext import JsonObject
from deskhand.base.signals import Signals

P = ParamSpec("P")
T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

_reading_quickly = ContextVar("reading_quickly", default=False)


@dataclass
class _Transaction:
    topics: set[str] = field(default_factory=set)
    hints: list[tuple[str, JsonObject]] = field(default_factory=list)
    memo: dict[str, Any] = field(default_factory=dict)


def publish_on_commit(conn: Connection, topic: str) -> None:
    """Publish a signal on the topic once this transaction has committed."""
    conn.info["transaction"].topics.add(topic)


def hint_on_commit(conn: Connection, topic: str, payload: JsonObject) -> None:
    """Publish a signal with a payload, on this server alone, once this transaction is committed."""
    conn.info["transaction"].hints.append((topic, payload))


def transaction_memo(conn: Connection) -> dict[str, Any]:
    """Return a place for what need not be read again in this write, such as a locked row."""
    memo: dict[str, Any] = conn.info["transaction"].memo
    return memo


def quick(work: F) -> F:
    """Mark a transaction of every turn, which may then run on the event loop and save a thread.

    It must compute little and take no lock of Python's. A quick read gets no snapshot, so each of
    its statements may see a later state, and it may be run twice.
    """
    work.__dict__["is_quick"] = True
    return work


class NotQuick(Exception):
    """A quick read cannot go on as one, and begins again in a thread."""


def leave_quick_read() -> None:
    """Announce slow work. A quick read that comes to it begins again in a thread."""
    if _reading_quickly.get():
        raise NotQuick


def _is_quick(work: object) -> bool:
    return hasattr(work, "is_quick")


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
        # `write_probe.py` keeps these.
        self.write_failed, self.probed_at, self.probing = False, -math.inf, asyncio.Lock()
        self._readers = BatchExecutor("db-read", self._read_each, readers, remote=self.shared)
        self._writers = BatchExecutor("db-write", self._write_each, writers, remote=self.shared)

    async def read(
        self, work: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run `work` on one consistent snapshot, and return its result."""
        if _is_quick(work):
            token = _reading_quickly.set(True)
            try:
                with suppress(NotQuick):
                    return cast(T, await self._read_quickly(lambda c: work(c, *args, **kwargs)))
            finally:
                _reading_quickly.reset(token)
        return cast(T, await self._readers.run(_bind("read", work, args, kwargs)))

    async def write(
        self, work: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run `work` and commit it. All of it is on disk on return, and none if it raises.

        It may be run again after a deadlock, so it must have no effect outside the database.
        """
        bound = _bind("write", work, args, kwargs)
        pending = _Transaction()

        def announcing(conn: Connection) -> T:
            nonlocal pending
            conn.info["transaction"] = pending = _Transaction()  # an earlier attempt's is void
            return bound(conn)

        def publish() -> None:
            for topic in pending.topics:
                self.signals.broadcast(topic)
            for topic, payload in pending.hints:
                self.signals.publish(topic, payload)

        run = self._write_quickly if _is_quick(work) else self._writers.run
        try:
            return cast(T, await run(announcing, publish))
        except sa.exc.OperationalError:
            self.write_failed = True
            raise

    def is_in_doubt(self) -> bool:
        """Return whether there is a reason to think that the next write would fail."""
        return self.write_failed

    def write_sync(self, work: Callable[[Connection], T]) -> T:
        """Write in the calling thread, and publish no signal. This is for commands."""

        def unannounced(conn: Connection) -> T:
            conn.info["transaction"] = _Transaction()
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
    async def _read_quickly(self, work: Work) -> Any: ...

    async def _write_quickly(self, work: Work, on_success: Callable[[], object]) -> Any:
        return await self._writers.run(work, on_success)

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
