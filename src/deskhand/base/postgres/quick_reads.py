"""Runs all quick reads over one connection, so that those of many turns share a round trip."""

import asyncio
from collections.abc import Sequence
from contextvars import copy_context
from dataclasses import dataclass
from functools import partial
from typing import Any, NoReturn, cast

import sqlalchemy as sa
from greenlet import getcurrent, greenlet

from deskhand.base.batches import Work
from deskhand.base.db import NotQuick
from deskhand.base.postgres.driver import Query
from deskhand.base.postgres.on_loop import LoopExecutor, driver_of


@dataclass(frozen=True)
class _SharedConnection:
    """Stands in for a connection and its driver, as far as a `Statement` uses them."""

    dialect: sa.Dialect

    @property
    def connection(self) -> "_SharedConnection":
        return self

    dbapi_connection = connection

    def run(self, sql: str, values: Sequence[Any], returns_rows: bool) -> Any:
        return getcurrent().parent.switch((sql, values))

    def __getattr__(self, name: str) -> NoReturn:
        raise NotQuick


class QuickReader:
    def __init__(self, engine: sa.Engine) -> None:
        self._executor = LoopExecutor(engine, size=1, writes=False)
        self._conn = cast(sa.Connection, _SharedConnection(engine.dialect))
        self._waiting: list[tuple[Query, asyncio.Future[list[Any]]]] = []
        self._sender: asyncio.Task[None] | None = None

    async def run(self, work: Work) -> Any:
        """Run the work in a greenlet, which hands each of its queries out and gets the rows."""
        runner, loop = greenlet(work), asyncio.get_running_loop()
        runner.gr_context = copy_context()
        handed_out = runner.switch(self._conn)
        while not runner.dead:
            self._waiting.append((handed_out, rows := loop.create_future()))
            if self._sender is None or self._sender.done():
                self._sender = loop.create_task(self._send_waiting())
            handed_out = runner.switch(await rows)
        return handed_out

    def close(self) -> None:
        if self._sender:
            self._sender.cancel()
        self._executor.close()

    async def _send_waiting(self) -> None:
        while batch := self._waiting:
            self._waiting = []
            try:
                results = await self._executor.run(partial(_fetch, [query for query, _ in batch]))
            except Exception:  # each read finds out for itself whose fault that was
                results = None
            for index, (_, rows) in enumerate(batch):
                if rows.cancelled():
                    continue
                if results is None:
                    rows.set_exception(NotQuick())
                else:
                    rows.set_result(results[index])


def _fetch(queries: list[Query], conn: sa.Connection) -> list[list[Any]]:
    return driver_of(conn).fetch_all(queries)
