import asyncio
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass

import pytest

from deskhand.base.installation import open_installation
from deskhand.base.jobs.queue import Job, enqueue, jobs, workers
from deskhand.base.jobs.worker import Worker
from deskhand.base.postgres.worker import PostgresWorker
from deskhand.base.schema import metadata
from deskhand.base.settings import Settings
from tests.support.postgres import new_database
from tests.support.server import PATIENCE


@dataclass(frozen=True)
class SampleJob(Job):
    kind = "sample"
    room: str
    number: int = 0

    @property
    def key(self):
        return self.room


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.full)])
async def db(request, tmp_path):
    with new_database() if request.param == "postgres" else nullcontext({}) as settings:
        database, _ = open_installation(Settings(data_dir=tmp_path, **settings))
        yield database
        database.close()


@asynccontextmanager
async def working(db, handle):
    worker = (PostgresWorker if db.shared else Worker)(db, {SampleJob: handle})
    task = asyncio.create_task(worker.run())
    async with asyncio.timeout(PATIENCE):
        yield
    task.cancel()
    await asyncio.wait([task])


async def test_one_key_runs_in_order_and_does_not_hold_up_another(db):
    done, other_room = asyncio.Queue(), asyncio.Event()

    async def handle(job):
        if job == SampleJob("a", 1):
            await other_room.wait()
        done.put_nowait(job)
        other_room.set()

    queued = [SampleJob("a", 1), SampleJob("a", 2), SampleJob("b")]
    for job in queued:
        await db.write(enqueue, job)
    async with working(db, handle):
        assert [await done.get() for _ in queued] == [
            SampleJob("b"),
            SampleJob("a", 1),
            SampleJob("a", 2),
        ]


async def test_the_next_job_of_a_key_does_not_wait_for_a_poll(db):
    """At one poll a second, these would outlast the test's patience."""
    done, queued = (
        asyncio.Queue(),
        [SampleJob("a", n) for n in range(2 * PATIENCE)] + [SampleJob("b")],
    )
    await db.write(lambda conn: [enqueue(conn, job) for job in queued])
    async with working(db, done.put):
        handled = [await done.get() for _ in queued]
    assert sorted(handled, key=lambda job: job.room) == queued


async def test_a_job_that_failed_runs_again_and_one_rolled_back_never(db):
    tries = asyncio.Queue()
    failures = [RuntimeError()]

    async def handle(job):
        tries.put_nowait(job.number)
        if failures:
            raise failures.pop()

    def give_up(conn):
        enqueue(conn, SampleJob("a", 1))
        raise LookupError

    with pytest.raises(LookupError):
        await db.write(give_up)
    await db.write(enqueue, SampleJob("a", 2))
    async with working(db, handle):
        assert [await tries.get(), await tries.get()] == [2, 2]


@pytest.mark.full
@pytest.mark.parametrize("db", ["postgres"], indirect=True)
async def test_several_workers_run_each_job_once_and_never_two_of_a_key(db):
    running, overlaps, done = set(), [], asyncio.Queue()

    async def handle(job):
        overlaps.append(job.room in running)
        running.add(job.room)
        await asyncio.sleep(0.002)
        running.discard(job.room)
        done.put_nowait(job)

    queued = [SampleJob(room, number) for number in range(30) for room in "abcde"]
    async with working(db, handle), working(db, handle), working(db, handle):
        await asyncio.gather(*(db.write(enqueue, job) for job in queued))
        handled = [await done.get() for _ in queued]
    assert set(handled) == set(queued) and done.empty()
    assert not any(overlaps)


@pytest.mark.full
@pytest.mark.parametrize("db", ["postgres"], indirect=True)
@pytest.mark.parametrize("fate", ["stops", "is given up"])
async def test_a_workers_job_is_cancelled_there_and_passes_on(db, fate):
    began, cancelled, done = asyncio.Event(), asyncio.Event(), asyncio.Queue()

    async def hang(_):
        began.set()
        try:
            await asyncio.Event().wait()
        finally:
            cancelled.set()

    await db.write(enqueue, SampleJob("a"))
    async with working(db, hang):
        await began.wait()
        if fate == "is given up":
            await db.write(lambda conn: conn.execute(workers.delete()))
            await cancelled.wait()
    assert await db.read(lambda conn: conn.execute(jobs.select()).one().worker_id) is None
    async with working(db, done.put):
        assert await done.get() == SampleJob("a")


def test_every_table_has_the_primary_key_that_logical_replication_needs():
    assert [table.name for table in metadata.sorted_tables if not table.primary_key] == []
