"""The PostgreSQL database: transactions, and locks that hold across servers."""

import asyncio
import math
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import count
from typing import Any, cast

import psycopg
import sqlalchemy as sa
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.types.string import StrDumperUnknown

from deskhand.base.batches import Work, WorkItem
from deskhand.base.db import Database, T
from deskhand.base.jsontext import compact_json
from deskhand.base.statements import wrap_error

_THREADS = 6  # for reading, and as many for writing
_ATTEMPTS = 4
_DEADLOCK, _READ_ONLY = "40P01", "25006"
_BEGIN_SNAPSHOT = "BEGIN ISOLATION LEVEL REPEATABLE READ"
_PING_SECONDS = 3
# A server whose machine vanished closes no socket, and must not keep its locks for that reason.
_IDLE_TIMEOUT = "20s"
_DEFAULTS = {
    "application_name": "deskhand",
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 3,
    "tcp_user_timeout": 20_000,
}


class _TextDumper(StrDumperUnknown):
    """Replaces NUL, which PostgreSQL's text cannot hold."""

    def dump(self, obj: str) -> Any:
        return super().dump(obj.replace("\0", "\ufffd"))


class PostgresDatabase(Database):
    shared = True

    def __init__(self, url: str) -> None:
        given: dict[str, Any] = _DEFAULTS | conninfo_to_dict(url)
        self.conninfo = make_conninfo(**given)
        engine = sa.create_engine(
            "postgresql+psycopg://",
            connect_args=given,
            pool_size=2 * _THREADS,
            json_serializer=compact_json,
            hide_parameters=True,
        )
        sa.event.listen(engine, "connect", _configure)
        self._snapshots = engine.execution_options(isolation_level="REPEATABLE READ")
        super().__init__(engine, _THREADS, _THREADS)

    def read_sync(self, work: Callable[[sa.Connection], T]) -> T:
        return _transact(self._snapshots, work)

    def _write(self, work: Callable[[sa.Connection], T]) -> T:
        return _transact(self.engine, work)

    def _connect(self) -> sa.Connection:
        # The threads begin and end their transactions themselves, to save round trips.
        return self.engine.connect().execution_options(isolation_level="AUTOCOMMIT")

    def _read_each(self, items: Iterator[WorkItem]) -> Iterator[WorkItem]:
        """Run the reads. Those that were waiting when a snapshot was taken share it."""
        taken_at = -math.inf

        def read(work: Work) -> Any:
            nonlocal taken_at
            conn = self._own_connection()
            if not _in_transaction(conn) or item.queued_at >= taken_at:
                taken_at = time.monotonic()
                _control(conn, "COMMIT AND CHAIN" if _in_transaction(conn) else _BEGIN_SNAPSHOT)
            return work(conn)

        for item in items:
            yield item.attempt(partial(self._retry, read))
        self._roll_back()

    def _write_each(self, items: Iterator[WorkItem]) -> Iterator[WorkItem]:
        """Run the writes, each in a transaction. One statement ends it and begins the next."""

        def write(work: Work) -> Any:
            conn = self._own_connection()
            if not _in_transaction(conn):
                _control(conn, "BEGIN")
            return work(conn)

        following = next(items, None)
        while item := following:
            item.attempt(partial(self._retry, write))
            following = next(items, None)
            if item.error is None:
                try:
                    _control(self._own_connection(), "COMMIT AND CHAIN" if following else "COMMIT")
                except sa.exc.DBAPIError as error:  # never retried, as it may have had an effect
                    item.error = error
                    self._roll_back()
            yield item

    def _retry(self, run: Callable[[Work], Any], work: Work) -> Any:
        """Run a transaction up to its commit, and again after a deadlock or a lost connection."""
        attempts = count(1)
        while True:
            try:
                return run(work)
            except BaseException as error:
                self._roll_back()
                if getattr(origin := getattr(error, "orig", None), "sqlstate", None) == _READ_ONLY:
                    # Hosted databases turn read-only when their disk is full, or in a failover.
                    self._own_connection().invalidate()
                    raise sa.exc.OperationalError(None, None, cast(Exception, origin)) from error
                if next(attempts) == _ATTEMPTS or not _had_no_effect(error):
                    raise

    def _roll_back(self) -> None:
        conn = self._connections.get(threading.get_ident())
        if conn and not conn.invalidated and _in_transaction(conn):
            with suppress(sa.exc.DBAPIError):
                _control(conn, "ROLLBACK")

    async def purge_erased_rows(self) -> None:
        """Do nothing, since autovacuum removes old rows."""

    async def connect(self) -> psycopg.AsyncConnection[Any]:
        return await psycopg.AsyncConnection.connect(self.conninfo, autocommit=True)

    async def run_exclusively(self, name: str, work: Callable[[], Awaitable[object]]) -> None:
        """Run the work under an advisory lock. Cancel it if the connection is lost."""
        async with await self.connect() as conn:
            await conn.execute(f"SET idle_session_timeout = '{_IDLE_TIMEOUT}'")
            take = "SELECT 1 WHERE pg_try_advisory_lock(hashtext(%s))"
            while True:
                if await (await conn.execute(take, [f"deskhand {name}"])).fetchone():
                    break
                await asyncio.sleep(_PING_SECONDS)
            working = asyncio.ensure_future(work())
            try:
                while not (await asyncio.wait([working], timeout=_PING_SECONDS))[0]:
                    await conn.execute("SELECT 1")
                working.result()
            finally:
                working.cancel()
                await asyncio.wait([working])


def _configure(connection: psycopg.Connection[Any], _: object) -> None:
    connection.adapters.register_dumper(str, _TextDumper)
    connection.execute(f"SET idle_in_transaction_session_timeout = '{_IDLE_TIMEOUT}'")
    connection.commit()


def _in_transaction(conn: sa.Connection) -> bool:
    driver = cast(psycopg.Connection[Any], conn.connection.dbapi_connection)
    return driver.pgconn.transaction_status != psycopg.pq.TransactionStatus.IDLE


def _control(conn: sa.Connection, statement: str) -> None:
    """Run a statement directly on libpq. A cursor would cost three times as much."""
    driver = cast(psycopg.Connection[Any], conn.connection.dbapi_connection)
    try:
        result = driver.pgconn.exec_(statement.encode())
        if result.status != psycopg.pq.ExecStatus.COMMAND_OK:
            lost = psycopg.OperationalError(driver.pgconn.get_error_message())
            raise lost if driver.closed else psycopg.errors.error_from_result(result)
    except psycopg.Error as error:
        raise wrap_error(conn, statement, error) from error


def _had_no_effect(error: BaseException) -> bool:
    if not isinstance(error, sa.exc.DBAPIError):
        return False
    return error.connection_invalidated or getattr(error.orig, "sqlstate", None) == _DEADLOCK


def _transact(engine: sa.Engine, work: Callable[[sa.Connection], T], attempt: int = 1) -> T:
    """Run a transaction, and retry what surely had no effect. A failed commit may have had one."""
    with engine.connect() as conn:
        try:
            conn.begin()
            outcome = work(conn)
        except sa.exc.DBAPIError as error:
            if attempt == _ATTEMPTS or not _had_no_effect(error):
                raise
        else:
            conn.commit()
            return outcome
    return _transact(engine, work, attempt + 1)
