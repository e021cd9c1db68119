from datetime import timedelta

import sqlalchemy as sa

from deskhand.base import clock
from deskhand.base.batch_delete import BATCH, until_done
from deskhand.base.rate_limits import delete_expired_counts, throttles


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
