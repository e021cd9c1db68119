"""Runs jobs on SQLite, in the one server process. A row is deleted only when its job is done."""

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
_FIRST_OF_EACH_KEY = (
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
class _DueJob:
    id: int
    kind: str
    key: str
    payload: JsonObject
    failures: int


class Worker:
    """Runs the oldest job of each key, and retries one that fails."""

    def __init__(self, db: Database, handlers: Handlers) -> None:
        self._db = db
        self._handlers = {
            job_class.kind: (job_class, handle) for job_class, handle in handlers.items()
        }
        self._running: dict[int, asyncio.Task[None]] = {}

    async def run(self) -> None:
        """Run jobs until cancelled. Those that are cut short run again after the next start."""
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
        """Start the due jobs with an id above `after`, and return the newest id seen."""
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

    async def _perform(self, job: _DueJob) -> None:
        try:
            job_class, handle = self._handlers[job.kind]
            await handle(job_class(**job.payload))
            if following := await self._db.write(_delete, job):
                self._db.signals.publish(TOPIC, {"unblocked": following})
        except Exception as error:
            pause = pause_after(error, job.failures)
            if not isinstance(error, RetryLater):
                # This also holds where the database is the fault, and nothing can be postponed.
                await asyncio.sleep(retry.JOB.pause(0))
            await self._db.write(_postpone, job, pause)


def pause_after(error: Exception, earlier_failures: int) -> float:
    """Return the seconds until a failed job's next attempt, and log an unexpected error."""
    if isinstance(error, RetryLater):
        return error.seconds
    log_bug(error)
    return retry.JOB.pause(earlier_failures)


def _first_of_each_key(conn: sa.Connection, after: int) -> list[_DueJob]:
    return [
        _DueJob(*row)
        for row in conn.execute(_FIRST_OF_EACH_KEY, {"after": after, "now": clock.now()}).all()
    ]


def _delete(conn: sa.Connection, job: _DueJob) -> int | None:
    """Delete a finished job, and return the id of the next one with its key."""
    following: int | None = conn.scalar(_DELETE, {"id": job.id, "key": job.key})
    return following


def _postpone(conn: sa.Connection, job: _DueJob, seconds: float) -> None:
    later = {"failures": job.failures + 1, "run_at": clock.now() + timedelta(seconds=seconds)}
    conn.execute(jobs.update().where(jobs.c.id == job.id).values(later))
