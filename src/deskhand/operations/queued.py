"""The stored jobs of either database, for backups and erasure."""

import json
from collections.abc import Iterator

import sqlalchemy as sa

from deskhand.base.jobs.queue import jobs
from deskhand.base.jsontext import JsonObject

_UNFINISHED = sa.text(
    "SELECT args->>'kind', lock, args->>'payload' FROM procrastinate_jobs"
    " WHERE status IN ('todo', 'doing') ORDER BY id"
)
_DROP = sa.text("DELETE FROM procrastinate_jobs WHERE status = 'todo' AND lock = ANY(:keys)")


def unfinished_jobs(conn: sa.Connection) -> Iterator[tuple[str, str, JsonObject]]:
    """Yield the kind, key and payload of each waiting or running job, in order."""
    if conn.dialect.name == "postgresql":
        return ((kind, key, json.loads(text)) for kind, key, text in conn.execute(_UNFINISHED))
    query = sa.select(jobs.c.kind, jobs.c.key, jobs.c.payload).order_by(jobs.c.id)
    return ((kind, key, payload) for kind, key, payload in conn.execute(query))


def drop_waiting(conn: sa.Connection, keys: list[str]) -> None:
    if conn.dialect.name == "postgresql":
        conn.execute(_DROP, {"keys": keys})
    else:
        conn.execute(jobs.delete().where(jobs.c.key.in_(keys)))
