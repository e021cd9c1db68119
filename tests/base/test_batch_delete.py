from datetime import timedelta

import pytest
import sqlalchemy as sa

from deskhand.base import clock
from deskhand.base.batch_delete import BATCH, until_done
from deskhand.base.rate_limits import delete_expired_counts, throttles
from deskhand.channels.messaging.intake import delete_old_arrivals
from deskhand.channels.messaging.tables import arrivals
from tests.support.work import sqlite_steps


def test_expired_rows_go_a_batch_at_a_time_and_the_others_stay(server):
    db, hour = server.app.db, timedelta(hours=1)
    rows = [{"key": str(n), "until": clock.now() - hour} for n in range(2 * BATCH + 1)]
    rows.append({"key": "current", "until": clock.now() + hour})

    def keys(conn):
        return conn.scalars(sa.select(throttles.c.key)).all()

    def fill_and_delete_once(conn):
        conn.execute(throttles.insert().values(used=1), rows)
        return delete_expired_counts(conn), len(keys(conn))

    assert server.run(db.write(fill_and_delete_once)) == (True, BATCH + 2)
    server.run(until_done(db, delete_expired_counts))
    assert server.run(db.read(keys)) == ["current"]


@pytest.mark.sqlite
def test_a_batch_reads_none_of_the_rows_that_stay(server, admin):
    assistant = admin.create("/assistants", name="Ada")["id"]
    channel = admin.create("/channels", kind="widget", assistant_id=assistant)["id"]

    def steps(conn):
        ages = [timedelta(days=30), *[timedelta()] * 2000]
        rows = [{"key": str(n), "at": clock.now() - age} for n, age in enumerate(ages)]
        conn.execute(arrivals.insert().values(channel_id=channel), rows)
        return sqlite_steps(conn, delete_old_arrivals)

    assert server.run(server.app.db.write(steps)) < 5
