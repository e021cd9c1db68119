"""Copies every row from one database to another of the same schema, whatever their kinds."""

import sqlalchemy as sa

from deskhand.base.jobs.queue import enqueue_stored, jobs
from deskhand.base.schema import metadata
from deskhand.knowledge.index.postgres import index_new_chunks
from deskhand.operations.queued import unfinished_jobs

_SEQUENCE = "CAST(pg_get_serial_sequence(:name, 'id') AS regclass)"


def copy_rows(source: sa.Connection, target: sa.Connection) -> None:
    """Replace the target's rows with the source's. Either may be SQLite or PostgreSQL."""
    for conn in (source, target):
        if conn.dialect.name == "postgresql":  # each waits while the other works
            conn.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
    # A server that has run there has left rows, such as its link for the first admin.
    for table in reversed(metadata.sorted_tables):
        target.execute(table.delete())
    for table in metadata.sorted_tables:
        if table is jobs:
            continue
        batch = 1 if table.name.endswith("files") else 1000  # a file can have 50 MB
        query = table.select().order_by(*table.primary_key).execution_options(yield_per=batch)
        for rows in source.execute(query).mappings().partitions():
            target.execute(table.insert(), [dict(row) for row in rows])
        if table.dialect_options["sqlite"]["autoincrement"]:
            _set_last_id(target, table.name, _last_id(source, table.name))
    index_new_chunks(target, sa.true())
    for kind, key, payload in unfinished_jobs(source):
        enqueue_stored(target, kind, key, payload)


def _last_id(conn: sa.Connection, name: str) -> int:
    """Return the last id given out. An erased row's counts, since outside programs remember it."""
    if conn.dialect.name == "postgresql":
        query = f"SELECT pg_sequence_last_value({_SEQUENCE})"
    else:
        query = "SELECT seq FROM sqlite_sequence WHERE name = :name"
    return conn.scalar(sa.text(query), {"name": name}) or 0


def _set_last_id(conn: sa.Connection, name: str, last: int) -> None:
    values = {"name": name, "last": last}
    if last and conn.dialect.name == "postgresql":
        conn.execute(sa.text(f"SELECT setval({_SEQUENCE}, :last)"), values)
    elif last:
        conn.execute(sa.text("DELETE FROM sqlite_sequence WHERE name = :name"), values)
        conn.execute(sa.text("INSERT INTO sqlite_sequence VALUES (:name, :last)"), values)
