"""Runs jobs. A row is deleted only when its job is done, so a crash loses none."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from deskhand.base import clock, retry
from deskhand.base.db import Database, quick
from deskhand.base.jobs.queue import TOPIC, Job, RetryLater, count_jobs, jobs
from deskhand.base.jsontext import JsonObject
from deskhand.base.logs import log_bug
from deskhand.base.schema import Moment
from deskhand.base.statements import Statement
from deskhand.base.write_probe import can_write

Handlers = Mapping[type[Job], Callable[[Any], Awaitable[None]]]

MAX_RUNNING = 4000  # more than the turns that are admitted, so that other work finds room
_POLL_SECONDS = 1  # finds postponed jobs, and those that another process enqueued

_other = jobs.alias("other")
COLUMNS = jobs.c["id", "kind", "key", "payload", "failures"]  # as in DueJob
# A worker that was given up must leave the job to the one that has it now.
_OWN = jobs.c.id == sa.bindparam("job"), jobs.c.worker_id.is_not_distinct_from(sa.bindparam("me"))
_DELETE = Statement(jobs.delete().where(*_OWN))


def select_due(now: sa.ColumnElement[datetime]) -> sa.Select[*tuple[Any, ...]]:
    """Select the first job of each key, unless it runs or its pause is not over.

    A clock that was set back makes a job wait no longer than its pause.
    """
    ahead = (_other.c.id < jobs.c.id) | _other.c.worker_id.is_not(None)
    return (
        sa.select(*COLUMNS)
        .where(jobs.c.postponed_at.is_(None) | (jobs.c.run_at <= now) | (now < jobs.c.postponed_at))
        .where(~sa.exists().where(_other.c.key == jobs.c.key, ahead))
        .order_by(jobs.c.id)
        .limit(sa.bindparam("room"))
    )


_DUE_NOW = select_due(sa.bindparam("now", type_=Moment))
_DUE, _DUE_BY_KEY = Statement(_DUE_NOW), Statement(_DUE_NOW.filter_by(key=sa.bindparam("key")))


@dataclass(frozen=True, eq=False)
class DueJob:
    id: int
    kind: str
    key: str
    payload: JsonObject
    failures: int


class Worker:
    """Runs the oldest job of each key, and retries one that fails. It is the only worker."""

    def __init__(self, db: Database, handlers: Handlers) -> None:
        self._db = db
        self._id: int | None = None  # only where there are several
        self._handlers = {
            job_class.kind: (job_class, handle) for job_class, handle in handlers.items()
        }
        self._running: dict[int, asyncio.Task[None]] = {}  # until their end is stored
        self._ended: dict[DueJob, float | None] = {}  # with the pause, if they are to run again

    async def run(self) -> None:
        """Run jobs until cancelled. Those that are cut short run again after the next start."""
        if await self._db.read(count_jobs):
            self._db.write_failed = True  # a full disk may be the reason why they are left
        try:
            with self._db.signals.listen(TOPIC) as listener:
                keys, next_poll = set[str](), 0.0
                while True:
                    if polls := time.monotonic() >= next_poll:
                        next_poll = time.monotonic() + _POLL_SECONDS
                    try:
                        await self._advance(None if polls else keys)
                    except sa.exc.SQLAlchemyError as error:
                        log_bug(error)
                        await asyncio.sleep(_POLL_SECONDS)
                    hints = await listener.take(next_poll - time.monotonic())
                    keys = {hint["key"] for hint in hints if hint}
        finally:
            for task in self._running.values():
                task.cancel()
            await asyncio.gather(*self._running.values(), return_exceptions=True)
            with suppress(sa.exc.SQLAlchemyError):
                await self._store_endings()
            self._running, self._ended = {}, {}

    async def _advance(self, keys: set[str] | None) -> None:
        """Store the jobs that have ended, and start the due ones with these keys, or with any."""
        # A job that cannot store what it did would do it again and again.
        if not await can_write(self._db):
            return
        unblocked = await self._store_endings()
        if keys is not None and not (keys := keys | unblocked):
            return
        for job in await self._take(keys):
            if job.id not in self._running and len(self._running) < MAX_RUNNING:
                self._running[job.id] = asyncio.create_task(self._perform(job))

    async def _take(self, keys: Collection[str] | None) -> list[DueJob]:
        return await self._db.read(_read_due, keys)

    def _now(self, conn: sa.Connection) -> datetime:
        return clock.now()

    async def _perform(self, job: DueJob) -> None:
        pause = None
        try:
            job_class, handle = self._handlers[job.kind]
            await handle(job_class(**job.payload))
        except RetryLater as later:
            pause = later.seconds
        except (Exception, asyncio.CancelledError) as error:
            if self._running[job.id].cancelling():
                raise
            log_bug(error)
            pause = retry.JOB.pause(job.failures)
        self._ended[job] = pause
        self._db.signals.publish(TOPIC)

    async def _store_endings(self) -> set[str]:
        """Delete or postpone the jobs that have ended. Return their keys."""
        if not (ended := dict(self._ended)):
            return set()
        await self._db.write(self._delete_or_postpone, ended)
        for job in ended:
            del self._running[job.id], self._ended[job]
        return {job.key for job in ended}

    @quick
    def _delete_or_postpone(self, conn: sa.Connection, ended: dict[DueJob, float | None]) -> None:
        for job, pause in ended.items():
            if pause is None:
                _DELETE.run(conn, job=job.id, me=self._id)
            else:
                now = self._now(conn)
                later = {"postponed_at": now, "run_at": now + timedelta(seconds=pause)}
                again = jobs.update().where(*_OWN).values(failures=job.failures + 1)
                conn.execute(again.values(worker_id=None, **later), {"job": job.id, "me": self._id})


@quick
def _read_due(conn: sa.Connection, keys: Collection[str] | None) -> list[DueJob]:
    now = clock.now()
    if keys is None:
        return [DueJob(*row) for row in _DUE.run(conn, now=now, room=MAX_RUNNING)]
    return [DueJob(*row) for key in keys for row in _DUE_BY_KEY.run(conn, now=now, key=key, room=1)]
