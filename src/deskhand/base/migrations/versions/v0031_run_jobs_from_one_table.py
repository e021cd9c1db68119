"""Run the jobs of both databases from the table `jobs`, and add a table for probing writes."""

from datetime import UTC, datetime

import sqlalchemy as sa
from alembic import op

from deskhand.base.schema import BigInt

revision = "0031"
down_revision = "0030"

_MOVE_JOBS = """
    INSERT INTO jobs (kind, key, payload, failures, run_at)
    SELECT args->>'kind', lock, CAST(args->>'payload' AS json), attempts,
        timezone('UTC', coalesce(scheduled_at, now()))
    FROM procrastinate_jobs WHERE task_name = 'deskhand' AND status IN ('todo', 'doing') ORDER BY id
"""
_FUNCTIONS = """
    SELECT CAST(CAST(oid AS regprocedure) AS text) FROM pg_proc
    WHERE starts_with(proname, 'procrastinate_') AND pg_function_is_visible(oid)
"""


def upgrade() -> None:
    op.add_column("jobs", sa.Column("postponed_at", sa.DateTime))
    op.add_column("jobs", sa.Column("worker_id", BigInt))
    claimed = sa.text("worker_id IS NOT NULL")
    op.create_index(
        "uq_jobs_running",
        "jobs",
        ["key"],
        unique=True,
        sqlite_where=claimed,
        postgresql_where=claimed,
    )
    op.create_table(
        "workers",
        sa.Column("id", BigInt, nullable=False),
        sa.Column("seen_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_workers"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "write_probes",
        sa.Column("id", BigInt, nullable=False),
        sa.Column("filler", sa.LargeBinary),
        sa.PrimaryKeyConstraint("id", name="pk_write_probes"),
        sqlite_autoincrement=True,
    )
    if sa.inspect(conn := op.get_bind()).has_table("procrastinate_jobs"):
        _leave_procrastinate(conn)
    jobs = sa.table("jobs", sa.column("failures"), sa.column("postponed_at", sa.DateTime))
    now = datetime.now(UTC).replace(tzinfo=None)
    op.execute(jobs.update().where(jobs.c.failures > 0).values(postponed_at=now))


def _leave_procrastinate(conn: sa.Connection) -> None:
    op.execute(_MOVE_JOBS)
    op.execute("DELETE FROM procrastinate_jobs WHERE task_name = 'deskhand'")
    if conn.scalar(sa.text("SELECT count(*) FROM procrastinate_jobs")):
        return  # another program uses it too
    for function in conn.scalars(sa.text(_FUNCTIONS)).all():
        op.execute(f"DROP FUNCTION {function} CASCADE")
    op.execute(
        "DROP TABLE procrastinate_events, procrastinate_periodic_defers, procrastinate_jobs,"
        " procrastinate_workers"
    )
    op.execute(
        "DROP TYPE procrastinate_job_to_defer_v1, procrastinate_job_event_type,"
        " procrastinate_job_status"
    )
