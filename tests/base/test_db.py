import asyncio
import threading
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa

from deskhand.base.db import publish_on_commit
from deskhand.base.fairness import current_account
from deskhand.base.sqlite import SqliteDatabase
from tests.support.server import PATIENCE


@pytest.fixture
def db(tmp_path):
    database = SqliteDatabase(tmp_path / "words.db")
    database.write_sync(lambda conn: conn.exec_driver_sql("CREATE TABLE words (word TEXT)"))
    yield database
    database.close()


def add(conn, word, then=lambda: None):
    conn.exec_driver_sql("INSERT INTO words VALUES (?)", (word,))
    publish_on_commit(conn, word)
    then()


def words(conn):
    return conn.exec_driver_sql("SELECT word FROM words ORDER BY rowid").scalars().all()


class Hold:
    def __init__(self):
        self.reached, self.released = threading.Event(), threading.Event()

    def __call__(self, *_):
        self.reached.set()
        assert self.released.wait(PATIENCE)


async def test_a_write_that_raises_is_undone_and_silent_and_its_neighbours_are_kept(db):
    with db.signals.listen("b") as of_b, db.signals.listen("c") as of_c:
        a, b, c = await asyncio.gather(
            db.write(add, "a"),
            db.write(add, "b", lambda: 1 / 0),
            db.write(add, "c"),
            return_exceptions=True,
        )
        assert (await of_b.take(0), await of_c.take(0)) == ([], [None])
    assert (a, type(b), c) == (None, ZeroDivisionError, None)
    assert await db.read(words) == ["a", "c"]


@pytest.mark.parametrize("fault", ["lost transaction", "failed commit"])
async def test_writes_that_share_a_commit_are_acknowledged_only_if_stored(db, fault):
    def spoil(conn):
        if fault == "lost transaction":
            conn.exec_driver_sql("ROLLBACK")  # as SQLite may on a full disk
        else:
            conn.exec_driver_sql("CREATE TABLE parents (id INTEGER PRIMARY KEY)")
            conn.exec_driver_sql(
                "CREATE TABLE orphans (id REFERENCES parents DEFERRABLE INITIALLY DEFERRED)"
            )
            conn.exec_driver_sql("INSERT INTO orphans VALUES (1)")

    before, spoiled, after = await asyncio.gather(
        db.write(add, "before"), db.write(spoil), db.write(add, "after"), return_exceptions=True
    )
    await db.write(add, "later")

    assert isinstance(spoiled, sa.exc.DBAPIError)
    acknowledged = [word for word, error in (("before", before), ("after", after)) if not error]
    assert await db.read(words) == [*acknowledged, "later"]


async def test_a_slow_read_holds_up_no_other_read_and_no_write(db):
    slow = Hold()
    before, held, after = (asyncio.create_task(db.read(work)) for work in (words, slow, words))
    assert (await before, await after) == ([], [])
    await db.write(add, "a")
    assert await db.read(words) == ["a"]
    assert not held.done()
    slow.released.set()
    await held


async def test_cancelling_drops_a_write_that_waits_and_not_one_under_way(db):
    hold = Hold()
    with db.signals.listen("begun") as listener:
        writes = [asyncio.create_task(db.write(add, word, hold)) for word in ("begun", "waiting")]
        await asyncio.to_thread(hold.reached.wait, PATIENCE)
        for write in writes:
            write.cancel()
        hold.released.set()
        assert await listener.take(PATIENCE) == [None]
    await db.write(add, "later")
    assert await db.read(words) == ["begun", "later"]


async def test_an_account_does_not_wait_behind_all_of_a_busy_ones_work(db):
    async def write(account_id, word):
        current_account.set(account_id)
        await db.write(add, word)

    await asyncio.gather(*(write(1, f"busy {n}") for n in range(3)), write(2, "calm"))
    assert await db.read(words) == ["busy 0", "calm", "busy 1", "busy 2"]


@pytest.mark.parametrize("way", ["read", "write"])
async def test_rows_left_unread_do_not_keep_a_later_transaction_in_the_past(db, way):
    for word in "abc":
        await db.write(add, word)
    # Kept here as a reference cycle would keep it, until the collector comes.
    _unread = await getattr(db, way)(lambda conn: conn.exec_driver_sql("SELECT * FROM words"))
    with closing(SqliteDatabase(Path(db.engine.url.database))) as another_process:
        another_process.write_sync(lambda conn: add(conn, "d"))
    assert await getattr(db, way)(words) == list("abcd")


async def test_writes_go_on_while_a_purge_waits_for_a_long_read(db, tmp_path):
    hold = Hold()
    reading = asyncio.create_task(db.read(lambda conn: hold(words(conn))))
    await asyncio.to_thread(hold.reached.wait)
    await db.write(add, "a")
    purging = asyncio.create_task(db.purge_erased_rows())
    await asyncio.sleep(0)

    await db.write(add, "b")

    assert not purging.done()
    hold.released.set()
    await asyncio.gather(reading, purging)
    assert (tmp_path / "words.db-wal").stat().st_size == 0
