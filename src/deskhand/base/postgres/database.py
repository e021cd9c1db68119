"""The PostgreSQL database: transactions, and locks that hold across servers."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Any

import psycopg
import sqlalchemy as sa
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.types.json import set_json_dumps
from psycopg.types.string import StrDumperUnknown

from deskhand.base.batches import Work
from deskhand.base.compiled_cache import COMPILED_CACHE
from deskhand.base.db import Database, T
from deskhand.base.jsontext import compact_json
from deskhand.base.postgres.driver import PipelinedConnection
from deskhand.base.postgres.errors import Retries
from deskhand.base.postgres.on_loop import LoopExecutor
from deskhand.base.postgres.quick_reads import QuickReader

_THREADS = 5  # for reading, and as many for writing
_QUICK_WRITERS = 8
# Each statement is planned once, and a plan for an empty queue must suit a full one.
_BY_KEY = "plan_cache_mode = force_generic_plan", "enable_seqscan = off", "jit = off"
_NO_WAITING = "lock_timeout = '100ms'"  # or one read of a locked table would hold up all others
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
        engine = _create_engine(self.conninfo, pool_size=2 * _THREADS + 1)
        self._quick_readers = QuickReader(_engine_on_loop(self.conninfo, *_BY_KEY, _NO_WAITING))
        for_writes = _engine_on_loop(self.conninfo, *_BY_KEY)
        self._quick_writers = LoopExecutor(for_writes, _QUICK_WRITERS, writes=True)
        self._snapshots = engine.execution_options(isolation_level="REPEATABLE READ")
        super().__init__(engine, _THREADS, _THREADS)

    def read_sync(self, work: Callable[[sa.Connection], T]) -> T:
        return _transact(self._snapshots, work)

    def _write(self, work: Callable[[sa.Connection], T]) -> T:
        return _transact(self.engine, work)

    async def _read_quickly(self, work: Work) -> Any:
        return await self._quick_readers.run(work)

    async def _write_quickly(self, work: Work, on_success: Callable[[], object]) -> Any:
        return await self._quick_writers.run(work, on_success)

    def close(self) -> None:
        self._quick_writers.close()
        self._quick_readers.close()
        super().close()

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


def _create_engine(conninfo: str, **options: Any) -> sa.Engine:
    engine = sa.create_engine(
        "postgresql+psycopg://",
        creator=lambda: PipelinedConnection.connect(conninfo),
        hide_parameters=True,
        execution_options={"compiled_cache": COMPILED_CACHE},
        **options,
    )
    sa.event.listen(engine, "connect", _configure)
    return engine


def _configure(connection: psycopg.Connection[Any], entry: sa.pool.ConnectionPoolEntry) -> None:
    entry.info["opened_at"] = time.monotonic()
    connection.adapters.register_dumper(str, _TextDumper)
    set_json_dumps(compact_json, connection)
    connection.execute(f"SET idle_in_transaction_session_timeout = '{_IDLE_TIMEOUT}'")
    connection.commit()


def _engine_on_loop(conninfo: str, *settings: str) -> sa.Engine:
    def apply(connection: psycopg.Connection[Any], _: object) -> None:
        connection.execute("; ".join(f"SET {setting}" for setting in settings))
        connection.commit()

    engine = _create_engine(conninfo, poolclass=sa.NullPool, isolation_level="AUTOCOMMIT")
    sa.event.listen(engine, "connect", apply)
    return engine


def _transact(engine: sa.Engine, work: Callable[[sa.Connection], T]) -> T:
    """Run a transaction, and retry what surely had no effect. A failed commit may have had one."""
    retries = Retries()
    while True:
        with engine.connect() as conn:
            retries.attempt_on(conn)
            try:
                conn.begin()
                outcome = work(conn)
            except sa.exc.DBAPIError as error:
                retries.raise_unless_repeatable(conn, error)
            else:
                conn.commit()
                return outcome
