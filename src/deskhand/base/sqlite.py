"""The SQLite database: one file, for one server."""

import asyncio
import shutil
import sqlite3
import threading
from collections.abc import Awaitable, Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, cast

import sqlalchemy as sa

from deskhand.base.batches import Work, WorkItem
from deskhand.base.compiled_cache import COMPILED_CACHE
from deskhand.base.db import Database, T
from deskhand.base.jsontext import compact_json
from deskhand.base.statements import wrap_error

_READERS = 4
_NEARLY_FULL = 4 * 1024 * 1024  # bytes left on the disk
_LOCK_TIMEOUT = 30  # seconds to wait while another process writes
_PURGE_WAIT_MS = 50
_PURGE_PAUSE = 0.25  # seconds


class _Driver(sqlite3.Connection):
    """Closes its cursors with each transaction, as an unread one would keep the old snapshot."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._cursors: list[sqlite3.Cursor] = []

    def cursor(self) -> sqlite3.Cursor:  # type: ignore[override]
        self._cursors.append(cursor := super().cursor())
        return cursor

    def run(self, sql: str, values: Sequence[Any], returns_rows: bool) -> list[Any]:
        """Run a `Statement`."""
        return self.execute(sql, values).fetchall()

    def commit(self) -> None:
        self.close_cursors()
        super().commit()

    def rollback(self) -> None:
        self.close_cursors()
        super().rollback()

    def close_cursors(self) -> None:
        while self._cursors:
            self._cursors.pop().close()


class SqliteDatabase(Database):
    shared = False

    def __init__(self, file: Path) -> None:
        file.touch(mode=0o600)
        engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(file)),
            connect_args={"timeout": _LOCK_TIMEOUT, "isolation_level": None, "factory": _Driver},
            pool_size=_READERS + 2,
            json_serializer=compact_json,
            hide_parameters=True,
            execution_options={"compiled_cache": COMPILED_CACHE},
        )
        sa.event.listen(engine, "connect", _configure)
        # SQLite has one writer at a time. A queue is fairer and cheaper than its busy-waiting.
        super().__init__(engine, _READERS, writers=1)
        self._read_connections: dict[int, sa.Connection] = {}
        self._folder = str(file.parent)

    def is_in_doubt(self) -> bool:
        return self.write_failed or shutil.disk_usage(self._folder).free < _NEARLY_FULL

    def read_sync(self, work: Callable[[sa.Connection], T]) -> T:
        with self.engine.connect() as conn:
            conn.exec_driver_sql("BEGIN")
            return work(conn)

    def _write(self, work: Callable[[sa.Connection], T]) -> T:
        with self.engine.begin() as conn:
            conn.exec_driver_sql("BEGIN IMMEDIATE")
            return work(conn)

    def _own_connection(self) -> sa.Connection:
        # Kept for the thread's life, since the pool costs as much as a short read.
        thread = threading.get_ident()
        if thread not in self._read_connections or self._read_connections[thread].invalidated:
            self._read_connections[thread] = self.engine.connect()
        return self._read_connections[thread]

    async def _read_quickly(self, work: Work) -> Any:
        """Read in place. A reader never waits for the writer."""
        conn = self._own_connection()
        driver = _driver(conn)
        try:
            return work(conn)
        finally:
            driver.close_cursors()

    def _read_each(self, items: Iterator[WorkItem]) -> Iterator[WorkItem]:
        conn = self._own_connection()
        for item in items:
            _control(conn, "BEGIN")
            try:
                yield item.attempt(lambda work: work(conn))
            finally:
                _driver(conn).rollback()

    def _write_each(self, items: Iterator[WorkItem]) -> Iterator[WorkItem]:
        """Run the writes in one commit. One that raises is rolled back alone."""
        attempted = []
        with self.engine.begin() as conn:
            _control(conn, "BEGIN IMMEDIATE")
            for item in items:
                _control(conn, "SAVEPOINT item")
                attempted.append(item.attempt(lambda work: work(conn)))
                _driver(conn).close_cursors()
                # These fail if SQLite gave up the whole transaction, as it may on a full disk.
                if item.error is not None:
                    _control(conn, "ROLLBACK TO item")
                _control(conn, "RELEASE item")
        yield from attempted

    async def run_exclusively(self, name: str, work: Callable[[], Awaitable[object]]) -> None:
        await work()

    async def purge_erased_rows(self) -> None:
        """Empty the journal. That has to wait for readers, and writes go on in between."""
        loop = asyncio.get_running_loop()
        for _ in range(int(_LOCK_TIMEOUT / _PURGE_PAUSE)):
            if await loop.run_in_executor(self._writers.threads, self._try_to_empty_the_journal):
                return
            await asyncio.sleep(_PURGE_PAUSE)

    def _try_to_empty_the_journal(self) -> bool:
        with self.engine.connect() as conn:
            conn.exec_driver_sql(f"PRAGMA busy_timeout={_PURGE_WAIT_MS}")
            try:
                return not conn.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]
            finally:
                conn.exec_driver_sql(f"PRAGMA busy_timeout={_LOCK_TIMEOUT * 1000}")

    def _disconnect(self) -> None:
        while self._read_connections:
            self._read_connections.popitem()[1].close()
        super()._disconnect()


def _driver(conn: sa.Connection) -> _Driver:
    return cast(_Driver, conn.connection.dbapi_connection)


def _control(conn: sa.Connection, statement: str) -> None:
    """Run a statement directly on the driver. SQLAlchemy would cost several times as much."""
    try:
        _driver(conn).execute(statement)
    except sqlite3.Error as error:
        raise wrap_error(conn, statement, error) from error


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA journal_mode=WAL")
    connection.execute("PRAGMA synchronous=FULL")  # what we acknowledge survives a power cut
    connection.execute("PRAGMA foreign_keys=ON")
    connection.execute("PRAGMA secure_delete=ON")  # what is erased leaves the file
    connection.execute("PRAGMA temp_store=MEMORY")  # or each write's savepoint goes through a file
    connection.execute("PRAGMA cache_size=-8000")  # KB
    connection.execute("PRAGMA wal_autocheckpoint=4000")  # pages, each copied once at a checkpoint
