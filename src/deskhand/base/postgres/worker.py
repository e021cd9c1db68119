"""Shares the jobs among several servers. A worker claims a job, and keeps it while it is alive.

No two clocks are compared: a worker is dead once another has watched its heartbeat stand still.
"""

import asyncio
import time
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from functools import partial

import sqlalchemy as sa

from deskhand.base.db import Database, T, quick
from deskhand.base.jobs.queue import jobs, workers
from deskhand.base.jobs.worker import (
    COLUMNS,
    MAX_RUNNING,
    DueJob,
    Handlers,
    Worker,
    select_due,
)
from deskhand.base.logs import logger
from deskhand.base.schema import Moment
from deskhand.base.statements import Statement

_HEARTBEAT_SECONDS = 3
_DEAD_AFTER_SECONDS = 12  # counted from when another worker saw the last beat

_NOW = sa.func.timezone(sa.literal_column("'UTC'"), sa.func.now(), type_=Moment)
_ME = sa.bindparam("me", type_=workers.c.id.type)
_UNCLAIMED = (
    select_due(_NOW)
    .with_only_columns(jobs.c.id)
    .where(jobs.c.worker_id.is_(None), sa.exists().where(workers.c.id == _ME))
    .with_for_update(of=jobs, skip_locked=True)
    .correlate(None)
)
_HAS_KEY = jobs.c.key == sa.any_(sa.bindparam("keys", type_=sa.ARRAY(sa.Text)))
_CLAIM, _CLAIM_BY_KEY = (
    Statement(
        jobs.update()
        .where(jobs.c.id == sa.any_(sa.func.array(due.scalar_subquery())))
        .values(worker_id=_ME)
        .returning(*COLUMNS)
    )
    for due in (_UNCLAIMED, _UNCLAIMED.where(_HAS_KEY))
)
_RELEASE = jobs.update().values(worker_id=None)


class PostgresWorker(Worker):
    """Runs jobs together with the workers of the other servers."""

    _id: int

    def __init__(self, db: Database, handlers: Handlers) -> None:
        super().__init__(db, handlers)
        self._heart = ThreadPoolExecutor(1, "heartbeat")
        self._claim_failed = False
        self._watched: dict[int, tuple[datetime, float]] = {}  # a last beat, and since when

    async def run(self) -> None:
        """Run jobs until cancelled, or until the others have given this worker up."""
        self._id = await self._db.write(_register)
        working, beating = asyncio.create_task(super().run()), asyncio.create_task(self._beat())
        try:
            await asyncio.wait([working, beating], return_when=asyncio.FIRST_COMPLETED)
        finally:
            working.cancel()
            await asyncio.wait([working])  # with a heartbeat, or others would take over its writes
            beating.cancel()
            await asyncio.wait([beating])
            with suppress(sa.exc.SQLAlchemyError):
                await self._db.write(_remove, [self._id])
        for task in (working, beating):
            if not task.cancelled():
                task.result()

    async def _take(self, keys: Collection[str] | None) -> list[DueJob]:
        if self._claim_failed:  # its commit may have gone through all the same
            await self._db.write(_release_others, self._id, list(self._running))
        self._claim_failed = True
        claimed = []
        # Two jobs of one key can commit out of order, and two servers then claim one each.
        with suppress(sa.exc.IntegrityError):
            claimed = await self._db.write(_claim, self._id, keys, MAX_RUNNING - len(self._running))
        self._claim_failed = False
        return claimed

    def _now(self, conn: sa.Connection) -> datetime:
        now: datetime = conn.execute(sa.select(_NOW)).scalar_one()
        return now

    async def _beat(self) -> None:
        """Report that this worker is alive, and give the jobs of dead ones to the living."""
        while True:
            began = time.monotonic()
            try:
                beats = await self._write_apart(partial(_exchange_heartbeats, me=self._id))
                if self._id not in beats:
                    logger.warning("another server has taken over this one's jobs")
                    return
                if time.monotonic() - began > _HEARTBEAT_SECONDS:
                    self._watched = {}  # the others may be waiting for the database too
                if dead := self._find_dead(beats):
                    await self._write_apart(partial(_remove, ids=dead))
            except sa.exc.SQLAlchemyError:
                self._watched = {}
            await asyncio.sleep(_HEARTBEAT_SECONDS)

    async def _write_apart(self, work: Callable[[sa.Connection], T]) -> T:
        """Write in a thread that waits behind nothing, or a busy server would pass for dead."""
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._heart, self._db.write_sync, work)

    def _find_dead(self, beats: dict[int, datetime]) -> list[int]:
        now, before = time.monotonic(), self._watched
        self._watched = {
            id: before[id] if id in before and before[id][0] == beat else (beat, now)
            for id, beat in beats.items()
        }
        return [id for id, (_, since) in self._watched.items() if now - since > _DEAD_AFTER_SECONDS]


def has_running_workers(conn: sa.Connection) -> bool:
    beats = conn.execute(sa.select(workers.c.seen_at, _NOW))
    return any((now - beat).total_seconds() < _DEAD_AFTER_SECONDS for beat, now in beats)


def _register(conn: sa.Connection) -> int:
    id: int = conn.execute(
        workers.insert().values(seen_at=_NOW).returning(workers.c.id)
    ).scalar_one()
    return id


def _exchange_heartbeats(conn: sa.Connection, me: int) -> dict[int, datetime]:
    conn.execute(workers.update().filter_by(id=me).values(seen_at=_NOW))
    # A worker can claim a job in the very moment in which it is removed.
    orphaned = jobs.c.worker_id.is_not(None), jobs.c.worker_id.not_in(sa.select(workers.c.id))
    conn.execute(_RELEASE.where(*orphaned))
    return dict(conn.execute(sa.select(workers.c.id, workers.c.seen_at)).all())


def _remove(conn: sa.Connection, ids: list[int]) -> None:
    conn.execute(workers.delete().where(workers.c.id.in_(ids)))
    conn.execute(_RELEASE.where(jobs.c.worker_id.in_(ids)))


@quick
def _claim(conn: sa.Connection, me: int, keys: Collection[str] | None, room: int) -> list[DueJob]:
    if keys is None:
        rows = _CLAIM.run(conn, me=me, room=room)
    else:
        rows = _CLAIM_BY_KEY.run(conn, me=me, room=room, keys=list(keys))
    return sorted((DueJob(*row) for row in rows), key=lambda job: job.id)


def _release_others(conn: sa.Connection, me: int, running: list[int]) -> None:
    conn.execute(_RELEASE.where(jobs.c.worker_id == me, jobs.c.id.not_in(running)))
