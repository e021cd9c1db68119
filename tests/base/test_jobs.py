import asyncio
from contextlib import asynccontextmanager
from dataclasses import dataclass

import pytest

from deskhand.base.installation import open_installation
from deskhand.base.jobs.queue import Job, enqueue
from deskhand.base.jobs.worker import Worker
from deskhand.base.settings import Settings
from tests.support.server import PATIENCE


@dataclass(frozen=True)
class SampleJob(Job):
    kind = "sample"
    room: str
    number: int = 0

    @property
    def key(self):
        return self.room


@pytest.fixture
def db(tmp_path):
    database, _ = open_installation(Settings(data_dir=tmp_path))
    yield database
    database.close()


@asynccontextmanager
async def working(db, handle):
    task = asyncio.create_task(Worker(db, {SampleJob: handle}).run())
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
