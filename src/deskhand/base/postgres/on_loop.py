"""Runs quick transactions on the event loop, each in a greenlet that yields while it waits.

A thread would hand Python's lock back and forth at every round trip, which costs more than the
statements do.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, cast

import psycopg
import sqlalchemy as sa
from greenlet import getcurrent, greenlet
from psycopg.waiting import Ready, Wait

from deskhand.base.batches import Work, WorkItem
from deskhand.base.fairness import FairQueue
from deskhand.base.postgres.driver import PipelinedConnection
from deskhand.base.postgres.errors import Retries
from deskhand.base.statements import wrap_error


class LoopExecutor:
    """Runs work on up to `size` connections at once, and serves the accounts in turn."""

    def __init__(self, engine: sa.Engine, size: int, writes: bool) -> None:
        self._engine = engine
        self._size = size
        self._writes = writes
        self._waiting: FairQueue[WorkItem] = FairQueue()
        self._idle: list[sa.Connection] = []
        self._busy: dict[greenlet, Callable[[], object]] = {}  # with what ends its wait

    async def run(self, work: Work, on_success: Callable[[], object] | None = None) -> Any:
        item = WorkItem(work, asyncio.get_running_loop().create_future(), on_success)
        self._waiting.put(item)
        self._start_waiting()
        return await item.future

    def close(self) -> None:
        while self._busy:
            runner, stop_waiting = self._busy.popitem()
            stop_waiting()
            runner.throw()
        self._close_idle()

    def _start_waiting(self) -> None:
        while len(self._busy) < self._size and (item := self._waiting.take()):
            if not item.future.cancelled():
                self._advance(greenlet(item.attempt), self._transact)

    def _advance(self, runner: greenlet, value: object) -> None:
        """Run a greenlet until it waits or ends."""
        awaited, loop = runner.switch(value), asyncio.get_running_loop()
        if isinstance(awaited, WorkItem):
            awaited.report()
        elif isinstance(awaited, tuple):
            socket, wanted = awaited
            loop.add_reader(socket, self._wake, runner, Ready.R)
            if writes := wanted != Wait.R:
                loop.add_writer(socket, self._wake, runner, Ready.W)
            self._busy[runner] = partial(_unwatch, loop, socket, writes)
        else:
            in_thread, resume = loop.run_in_executor(None, awaited), partial(self._resume, runner)
            in_thread.add_done_callback(resume)
            self._busy[runner] = partial(in_thread.remove_done_callback, resume)

    def _wake(self, runner: greenlet, ready: Ready) -> None:
        """Resume a little later: while libuv polls, it points into stack that greenlets reuse."""
        self._busy[runner]()
        self._busy[runner] = (
            asyncio.get_running_loop().call_soon(self._resume, runner, ready).cancel
        )

    def _resume(self, runner: greenlet, value: object) -> None:
        if self._busy.pop(runner, None):
            self._advance(runner, value)
            self._start_waiting()

    def _transact(self, work: Work) -> Any:
        """Run a transaction, and retry what surely had no effect."""
        retries = Retries()
        while True:
            conn, is_committing = self._idle.pop() if self._idle else self._connect(), False
            retries.attempt_on(conn)
            driver = driver_of(conn)
            driver.wait_for_socket = _wait_for_socket
            try:
                if not self._writes:
                    return work(conn)
                driver.run("BEGIN", (), returns_rows=False)
                outcome, is_committing = work(conn), True
                _commit(conn, driver)
                return outcome
            except sa.exc.DBAPIError as error:
                retries.raise_unless_repeatable(conn, error, is_committing)
            finally:
                self._release(conn, driver)

    def _release(self, conn: sa.Connection, driver: PipelinedConnection) -> None:
        with suppress(psycopg.Error):
            if (
                not conn.invalidated
                and driver.pgconn.pipeline_status == psycopg.pq.PipelineStatus.OFF
            ):
                driver.abort()
                self._idle.append(conn)
                return
        _discard(conn)
        self._close_idle()  # they have probably gone the same way

    def _connect(self) -> sa.Connection:
        """Connect in a thread, since that blocks."""
        connecting: asyncio.Future[sa.Connection] = getcurrent().parent.switch(self._engine.connect)
        return connecting.result()

    def _close_idle(self) -> None:
        while self._idle:
            _discard(self._idle.pop())


def driver_of(conn: sa.Connection) -> PipelinedConnection:
    return cast(PipelinedConnection, conn.connection.dbapi_connection)


def _wait_for_socket(socket: int, wanted: Wait) -> Ready:
    ready: Ready = getcurrent().parent.switch((socket, wanted))
    return ready


def _unwatch(loop: asyncio.AbstractEventLoop, socket: int, writes: bool) -> None:
    loop.remove_reader(socket)
    if writes:
        loop.remove_writer(socket)


def _commit(conn: sa.Connection, driver: PipelinedConnection) -> None:
    try:
        driver.run("COMMIT", (), returns_rows=False)
        driver.flush()
    except psycopg.Error as error:
        raise wrap_error(conn, "COMMIT", error) from error


def _discard(conn: sa.Connection) -> None:
    conn.invalidate()  # which closes it without a word to the server
    conn.close()
