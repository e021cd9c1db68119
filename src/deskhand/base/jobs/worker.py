"""Runs jobs in the one server process. A row goes only when its job is done."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import sqlalchemy as sa

from deskhand.base import clock
from deskhand.base.db import Database
from deskhand.base.jobs.queue import TOPIC, Job, RetryLater, jobs
from deskhand.base.jsontext import JsonObject
from deskhand.base.logs import log_bug

Handlers = Mapping[type[Job], Callable[[Any], Awaitable[None]]]

MAX_RUNNING = 4000  # more than the turns that are admitted, so that other work finds room
_POLL_SECONDS = 1  # finds delayed jobs, and those that another command enqueued
_RETRY_SECONDS = (1, 2, 5, 15, 60, 300)  # the last is repeated


@dataclass(frozen=True)
class _Due:
    id: int
    kind: str
    payload: JsonObject
    failures: int


class Worker:
    def __init__(self, db: Database, handlers: Handlers) -> None:
        self._db = db
        self._handlers = {shape.kind: (shape, handle) for shape, handle in handlers.items()}
        self._running: dict[int, asyncio.Task[None]] = {}

    async def run(self) -> None:
        """Until cancelled. Jobs that are cut short run again after the next start."""
        try:
            with self._db.signals.listen(TOPIC) as listener:
                while True:
                    await self._start_due_jobs()
                    await listener.take(_POLL_SECONDS)
        finally:
            for task in self._running.values():
                task.cancel()
            await asyncio.gather(*self._running.values(), return_exceptions=True)

    async def _start_due_jobs(self) -> None:
        # Forgotten only before the read, so that a row deleted meanwhile is not started again.
        self._running = {id: task for id, task in self._running.items() if not task.done()}
        try:
            due = await self._db.read(_first_of_each_key)
        except sa.exc.SQLAlchemyError as error:
            log_bug(error)
            return
        for job in due:
            if job.id not in self._running and len(self._running) < MAX_RUNNING:
                self._running[job.id] = task = asyncio.create_task(self._perform(job))
                task.add_done_callback(lambda _: self._db.signals.publish(TOPIC))

    async def _perform(self, job: _Due) -> None:
        try:
            shape, handle = self._handlers[job.kind]
            await handle(shape(**job.payload))
            await self._db.write(_delete, job)
        except Exception as error:
            pause = pause_after(error, job.failures)
            if not isinstance(error, RetryLater):
                # This also holds where the database is the fault, and nothing can be postponed.
                await asyncio.sleep(_RETRY_SECONDS[0])
            await self._db.write(_postpone, job, pause)


def pause_after(error: Exception, earlier_failures: int) -> float:
    if isinstance(error, RetryLater):
        return error.seconds
    log_bug(error)
    return _RETRY_SECONDS[min(earlier_failures, len(_RETRY_SECONDS) - 1)]


def _first_of_each_key(conn: sa.Connection) -> list[_Due]:
    firsts = sa.select(sa.func.min(jobs.c.id)).group_by(jobs.c.key)
    query = (
        sa.select(jobs.c.id, jobs.c.kind, jobs.c.payload, jobs.c.failures)
        .where(jobs.c.id.in_(firsts), jobs.c.run_at <= clock.now())
        .order_by(jobs.c.id)
        .limit(MAX_RUNNING)
    )
    return [_Due(*row) for row in conn.execute(query)]


def _delete(conn: sa.Connection, job: _Due) -> None:
    conn.execute(jobs.delete().where(jobs.c.id == job.id))


def _postpone(conn: sa.Connection, job: _Due, seconds: float) -> None:
    later = {"failures": job.failures + 1, "run_at": clock.now() + timedelta(seconds=seconds)}
    conn.execute(jobs.update().where(jobs.c.id == job.id).values(later))
