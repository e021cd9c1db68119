"""Copies every row from one database to another of the same schema, whatever their kinds."""

import json
from collections.abc import Iterator

import sqlalchemy as sa

from deskhand.base.installation import key_check
from deskhand.base.jobs.queue import enqueue_stored, jobs
from deskhand.base.jsontext import JsonObject
from deskhand.base.schema import metadata
from deskhand.knowledge.index.postgres import index_new_chunks

_WAITING_JOBS = sa.text(
    "SELECT args->>'kind', lock, args->>'payload' FROM procrastinate_jobs"
    " WHERE status IN ('todo', 'doing') ORDER BY id"
)
_SEQUENCE = "CAST(pg_get_serial_sequence(:name, 'id') AS regclass)"


def copy_rows(source: sa.Connection, target: sa.Connection) -> None:
    for conn in (source, target):
        if conn.dialect.name == "postgresql":  # each waits while the other works
            conn.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
    target.execute(key_check.delete())
    for table in metadata.sorted_tables:
        if table is jobs:
            continue
        batch = 1 if table.name == "files" else 1000  # a file can have 50 MB
        query = table.select().order_by(*table.primary_key).execution_options(yield_per=batch)
        for rows in source.execute(query).mappings().partitions():
            target.execute(table.insert(), [dict(row) for row in rows])
        if table.dialect_options["sqlite"]["autoincrement"]:
            _count_on_from(target, table.name, _last_id(source, table.name))
    index_new_chunks(target, sa.true())
    for kind, key, payload in _jobs(source):
        enqueue_stored(target, kind, key, payload)


def _jobs(conn: sa.Connection) -> Iterator[tuple[str, str, JsonObject]]:
    if conn.dialect.name == "postgresql":
        return ((kind, key, json.loads(text)) for kind, key, text in conn.execute(_WAITING_JOBS))
    query = sa.select(jobs.c.kind, jobs.c.key, jobs.c.payload).order_by(jobs.c.id)
    return ((kind, key, payload) for kind, key, payload in conn.execute(query))


def _last_id(conn: sa.Connection, name: str) -> int:
    """That of an erased row counts too, since outside programs remember ids."""
    if conn.dialect.name == "postgresql":
        query = f"SELECT pg_sequence_last_value({_SEQUENCE})"
    else:
        query = "SELECT seq FROM sqlite_sequence WHERE name = :name"
    return conn.scalar(sa.text(query), {"name": name}) or 0


def _count_on_from(conn: sa.Connection, name: str, last: int) -> None:
    values = {"name": name, "last": last}
    if last and conn.dialect.name == "postgresql":
        conn.execute(sa.text(f"SELECT setval({_SEQUENCE}, :last)"), values)
    elif last:
        conn.execute(sa.text("DELETE FROM sqlite_sequence WHERE name = :name"), values)
        conn.execute(sa.text("INSERT INTO sqlite_sequence VALUES (:name, :last)"), values)
