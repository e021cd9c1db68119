"""The database. A transaction is one plain function, run off the event loop."""

import asyncio
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

import sqlalchemy as sa
from sqlalchemy import Connection

from deskhand.base.jsontext import compact_json
from deskhand.base.signals import Signals

P = ParamSpec("P")
T = TypeVar("T")

_READERS = 4
_LOCK_PATIENCE = 30  # seconds to wait while another process writes


def announce(conn: Connection, topic: str) -> None:
    """Publishes the topic once this transaction has committed."""
    conn.info["topics"].add(topic)


class Database:
    def __init__(self, file: Path) -> None:
        file.touch(mode=0o600)
        self.signals = Signals()
        self.engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(file)),
            connect_args={"timeout": _LOCK_PATIENCE, "isolation_level": None},
            pool_size=_READERS + 1,
            json_serializer=compact_json,
            hide_parameters=True,
        )
        sa.event.listen(self.engine, "connect", _configure_sqlite)
        self._readers = ThreadPoolExecutor(_READERS, "db-read")
        # SQLite has one writer at a time. A queue is fairer and cheaper than its busy-waiting.
        self._writer = ThreadPoolExecutor(1, "db-write")

    async def read(
        self, work: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """`work` sees one consistent state."""

        def transaction() -> T:
            with self.engine.connect() as conn:
                conn.exec_driver_sql("BEGIN")
                return work(conn, *args, **kwargs)

        return await asyncio.get_running_loop().run_in_executor(
            self._readers, copy_context().run, transaction
        )

    async def write(
        self, work: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """All of `work` is on disk when this returns, and none of it if `work` raises."""
        loop = asyncio.get_running_loop()

        def transaction() -> T:
            topics: set[str] = set()
            with self.engine.begin() as conn:
                conn.exec_driver_sql("BEGIN IMMEDIATE")
                conn.info["topics"] = topics
                outcome = work(conn, *args, **kwargs)
            for topic in topics:
                loop.call_soon_threadsafe(self.signals.publish, topic)
            return outcome

        return await loop.run_in_executor(self._writer, copy_context().run, transaction)

    def close(self) -> None:
        self._writer.shutdown()
        self._readers.shutdown()
        self.engine.dispose()


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA journal_mode=WAL")
    connection.execute("PRAGMA synchronous=FULL")  # what we acknowledge survives a power cut
    connection.execute("PRAGMA foreign_keys=ON")
