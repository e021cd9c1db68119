"""Runs jobs in the one server process. A row goes only when its job is done."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import sqlalchemy as sa

from deskhand.base import clock, retry
from deskhand.base.db import Database
from deskhand.base.jobs.queue import TOPIC, Job, RetryLater, jobs
from deskhand.base.jsontext import JsonObject
from deskhand.base.logs import log_bug

Handlers = Mapping[type[Job], Callable[[Any], Awaitable[None]]]

MAX_RUNNING = 4000  # more than the turns that are admitted, so that other work finds room
_POLL_SECONDS = 1  # finds delayed jobs, and those that another command enqueued

_other = jobs.alias("other")
_FIRSTS = (
    sa.select(jobs.c.id, jobs.c.kind, jobs.c.key, jobs.c.payload, jobs.c.failures)
    .where(jobs.c.id > sa.bindparam("after"), jobs.c.run_at <= sa.bindparam("now"))
    .where(~sa.exists().where(_other.c.key == jobs.c.key, _other.c.id < jobs.c.id))
    .order_by(jobs.c.id)
    .limit(MAX_RUNNING)
)
_DELETE = sa.text(
    "DELETE FROM jobs WHERE id = :id"
    " RETURNING (SELECT min(id) FROM jobs WHERE key = :key AND id > :id)"
)


@dataclass(frozen=True)
class _Due:
    id: int
    kind: str
    key: str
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
                newest, next_poll = 0, 0.0
                while True:
                    if time.monotonic() >= next_poll:
                        newest, next_poll = 0, time.monotonic() + _POLL_SECONDS
                    newest = await self._start_due_jobs(newest)
                    hints = await listener.take(next_poll - time.monotonic())
                    newest = min([newest, *(hint["unblocked"] - 1 for hint in hints if hint)])
        finally:
            for task in self._running.values():
                task.cancel()
            await asyncio.gather(*self._running.values(), return_exceptions=True)

    async def _start_due_jobs(self, after: int) -> int:
        """Between polls, only jobs past `after` are read. Gives the newest id that it saw."""
        # Forgotten only before the read, so that a row deleted meanwhile is not started again.
        self._running = {id: task for id, task in self._running.items() if not task.done()}
        try:
            due = await self._db.read(_first_of_each_key, after)
        except sa.exc.SQLAlchemyError as error:
            log_bug(error)
            return after
        for job in due:
            if job.id not in self._running and len(self._running) < MAX_RUNNING:
                self._running[job.id] = asyncio.create_task(self._perform(job))
        return due[-1].id if due else after

    async def _perform(self, job: _Due) -> None:
        try:
            shape, handle = self._handlers[job.kind]
            await handle(shape(**job.payload))
            if following := await self._db.write(_delete, job):
                self._db.signals.publish(TOPIC, {"unblocked": following})
        except Exception as error:
            pause = pause_after(error, job.failures)
            if not isinstance(error, RetryLater):
                # This also holds where the database is the fault, and nothing can be postponed.
                await asyncio.sleep(retry.JOB.pause(0))
            await self._db.write(_postpone, job, pause)


def pause_after(error: Exception, earlier_failures: int) -> float:
    if isinstance(error, RetryLater):
        return error.seconds
    log_bug(error)
    return retry.JOB.pause(earlier_failures)


def _first_of_each_key(conn: sa.Connection, after: int) -> list[_Due]:
    return [_Due(*row) for row in conn.execute(_FIRSTS, {"after": after, "now": clock.now()}).all()]


def _delete(conn: sa.Connection, job: _Due) -> int | None:
    """Gives the id of the next job with its key."""
    following: int | None = conn.scalar(_DELETE, {"id": job.id, "key": job.key})
    return following


def _postpone(conn: sa.Connection, job: _Due, seconds: float) -> None:
    later = {"failures": job.failures + 1, "run_at": clock.now() + timedelta(seconds=seconds)}
    conn.execute(jobs.update().where(jobs.c.id == job.id).values(later))
