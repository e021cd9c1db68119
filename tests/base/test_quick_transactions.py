"""Transactions that run on the event loop, and the statements that they use."""

import asyncio
import threading
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from uuid import uuid4

import psycopg
import pytest
import sqlalchemy as sa
from psycopg.conninfo import conninfo_to_dict

from deskhand.base.db import leave_quick_read, publish_on_commit, quick, transaction_memo
from deskhand.base.postgres.database import PostgresDatabase
from deskhand.base.schema import Moment
from deskhand.base.sqlite import SqliteDatabase
from deskhand.base.statements import Statement
from tests.support.full_disk import read_only_postgres
from tests.support.postgres import new_database
from tests.support.server import PATIENCE

things = sa.Table(
    "things",
    sa.MetaData(),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("count", sa.Integer, nullable=False, default=7),
    sa.Column("at", Moment, default=lambda: datetime(2030, 1, 2, 3, 4, 5, 6, UTC)),
    sa.Column("data", sa.JSON(none_as_null=True)),
    sa.Column("uuid", sa.Uuid),
    sa.Column("flag", sa.Boolean),
)
NAMED = things.c.name == sa.bindparam("named")
INSERT, GET = Statement(things.insert()), Statement(things.select().where(NAMED))
COUNT_UP = Statement(
    things.update().where(NAMED).values(count=things.c.count + 1).returning(things.c.count)
)
on_postgres = pytest.mark.parametrize(
    "db", [pytest.param("pg", marks=pytest.mark.full)], indirect=True
)


@pytest.fixture(params=["sqlite", pytest.param("pg", marks=pytest.mark.full)])
async def db(request, tmp_path):
    if request.param == "sqlite":
        with closing(SqliteDatabase(tmp_path / "things.db")) as database:
            database.write_sync(things.create)
            yield database
        return
    with (
        new_database() as settings,
        closing(PostgresDatabase(settings["database_url"])) as database,
    ):
        database.write_sync(things.create)
        yield database


@quick
def add(conn, name, **values):
    INSERT.run(conn, name=name, **values)
    publish_on_commit(conn, name)


@quick
def get(conn, name):
    return GET.first(conn, named=name)


def names(conn):
    return sorted(conn.scalars(sa.select(things.c.name)))


def run_sql(db, statement):
    with psycopg.connect(db.conninfo, autocommit=True) as conn:
        conn.execute(statement)


def cut_connections(db):
    others = "datname = current_database() AND pid != pg_backend_pid()"
    run_sql(db, f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {others}")


@pytest.mark.parametrize(
    "values",
    [
        {},
        {"data": None, "uuid": None, "flag": None, "at": None},
        {"data": {"a": ["ü\0", 1.5, None], "%s": "$1"}, "uuid": uuid4(), "flag": False, "count": 0},
        {
            "data": "x" * 9_000_000,
            "flag": True,
            "at": datetime.fromisoformat("2030-06-01T12:00+02:00"),
        },
    ],
    ids=["defaults", "nulls", "values", "large"],
)
async def test_a_statement_stores_and_reads_what_sqlalchemy_does(db, values):
    def plain(conn):
        conn.execute(things.insert(), {"name": "plain", **values})
        return conn.execute(things.select().filter_by(name="plain")).one()[1:]

    expected = await db.write(plain)
    await db.write(add, "it's 100% $1", **values)
    await db.write(lambda conn: add(conn, "in a thread", **values))

    for name in ("plain", "it's 100% $1", "in a thread"):
        assert tuple((await db.read(get, name))[1:]) == expected
        assert tuple(db.read_sync(lambda conn, name=name: get(conn, name))[1:]) == expected


@pytest.mark.parametrize("then", ["commit", "statement", "other query", "raise"])
async def test_a_write_that_fails_late_is_undone_whole_and_silent(db, then):
    await db.write(add, "taken")

    @quick
    def work(conn):
        add(conn, "new")
        if then == "raise":
            raise LookupError
        add(conn, "taken")
        return {"commit": id, "statement": lambda c: get(c, "new"), "other query": names}[then](
            conn
        )

    with db.signals.listen("new") as listener:
        with pytest.raises(LookupError if then == "raise" else sa.exc.IntegrityError):
            await db.write(work)
        assert await listener.take(0) == []
    await db.write(add, "later")
    assert await db.read(names) == ["later", "taken"]


async def test_any_query_sees_what_its_transaction_wrote_before(db):
    assert await db.write(quick(lambda conn: add(conn, "a") or names(conn))) == ["a"]
    assert await db.read(quick(lambda conn: (get(conn, "a")[0], names(conn)))) == ("a", ["a"])


async def test_reads_at_the_same_moment_each_get_their_own_rows_or_error(db):
    await asyncio.gather(*(db.write(add, str(number), count=number) for number in range(40)))
    broken = Statement(sa.select(sa.table("missing", sa.column("a"))))

    reads = [asyncio.ensure_future(db.read(get, str(number))) for number in range(40)]
    await asyncio.sleep(0)
    reads[0].cancel()
    failing = db.read(quick(lambda conn: broken.run(conn)))
    error, *rows = await asyncio.gather(failing, *reads[1:], return_exceptions=True)

    assert isinstance(error, sa.exc.DBAPIError)
    assert [row[1] for row in rows] == list(range(1, 40))


async def test_a_read_that_comes_to_slow_work_leaves_the_event_loop(db):
    here = threading.get_ident()
    assert await db.read(quick(lambda _: threading.get_ident())) == here
    assert await db.read(quick(lambda _: leave_quick_read() or threading.get_ident())) != here


@on_postgres
async def test_a_read_of_a_locked_table_holds_up_no_other(db):
    await db.write(add, "a")
    one = Statement(sa.select(sa.literal(1)))
    with psycopg.connect(db.conninfo) as other:
        other.execute("LOCK TABLE things")
        waiting = asyncio.ensure_future(db.read(get, "a"))
        await asyncio.sleep(0)
        async with asyncio.timeout(PATIENCE):
            assert await db.read(quick(lambda conn: one.scalar(conn))) == 1
    assert (await waiting)[0] == "a"


async def test_writes_that_deadlock_each_count_once(db):
    for name in "ab":
        await db.write(add, name, count=0)

    @quick
    def count_up(conn, order):
        assert not transaction_memo(conn)
        transaction_memo(conn)["attempted"] = True
        return [COUNT_UP.scalar(conn, named=name) for name in order]

    await asyncio.gather(*(db.write(count_up, order) for order in ("ab", "ab")))  # to connect
    await asyncio.gather(*(db.write(count_up, order) for order in ("ab", "ba")))

    assert [(await db.read(get, name))[1] for name in "ab"] == [4, 4]


@on_postgres
async def test_a_write_that_waits_for_a_lock_holds_up_nothing_else(db):
    await db.write(add, "a")
    with psycopg.connect(db.conninfo) as other:
        other.execute("UPDATE things SET count = 10")
        waiting = asyncio.ensure_future(db.write(quick(lambda c: COUNT_UP.scalar(c, named="a"))))
        async with asyncio.timeout(PATIENCE):
            await db.write(add, "b")
            assert (await db.read(get, "a"))[1] == 7
        assert not waiting.done()
    assert await waiting == 11


@on_postgres
async def test_connections_that_were_cut_are_replaced_and_no_write_is_made_twice(db):
    count_up = quick(lambda conn: COUNT_UP.scalar(conn, named="a"))
    await asyncio.gather(*(db.write(add, name, count=0) for name in "abcdefgh"))
    await db.read(get, "a")

    cut_connections(db)

    assert sorted(await asyncio.gather(*(db.write(count_up) for _ in range(3)))) == [1, 2, 3]
    assert (await db.read(get, "a"))[1] == 3


@on_postgres
async def test_a_pool_full_of_cut_connections_fails_no_transaction(db):
    await db.write(add, "a")
    with ExitStack() as stack:
        for _ in range(db.engine.pool.size()):
            stack.enter_context(db.engine.connect())
    cut_connections(db)

    assert (await db.read(lambda conn: get(conn, "a")))[0] == "a"


@on_postgres
async def test_statements_that_the_database_forgot_are_prepared_again(db):
    await db.write(add, "a")
    await db.write(quick(lambda conn: conn.exec_driver_sql("DEALLOCATE ALL").close()))
    await db.write(add, "b")
    assert await db.read(names) == ["a", "b"]


@on_postgres
@pytest.mark.parametrize("mark", [quick, lambda work: work], ids=["on the loop", "in a thread"])
async def test_no_session_stays_read_only_after_the_database_has_recovered(db, mark):
    def wait_for_the_others(conn):
        conn.exec_driver_sql("SELECT pg_sleep(0.2)").close()

    with read_only_postgres(conninfo_to_dict(db.conninfo)["dbname"]):
        with pytest.raises(sa.exc.OperationalError):
            await db.write(mark(lambda conn: add(conn, "refused")))
        idle = mark(wait_for_the_others)
        await asyncio.gather(*(run(idle) for run in [db.read, db.write] * 5))

    for name in "abc":
        await db.write(mark(lambda conn, name=name: add(conn, name)))
    assert await db.read(names) == ["a", "b", "c"]
