"""The job queue in the database: what a job is, and how jobs are enqueued, listed and deleted."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import ClassVar

import sqlalchemy as sa

from deskhand.base.db import publish_on_commit
from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.base.schema import moment, table

TOPIC = "jobs"
TASK = "deskhand"  # Procrastinate's name for all of our jobs

_DEFER = sa.text(
    "SELECT procrastinate_defer_jobs_v1(ARRAY[ROW('default', :task, 0, :key, NULL,"
    " jsonb_build_object('kind', CAST(:kind AS text), 'payload', CAST(:payload AS text)), NULL)]"
    "::procrastinate_job_to_defer_v1[])"
).bindparams(task=TASK)

jobs = table(
    "jobs",
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("key", sa.Text, nullable=False),
    sa.Column("payload", sa.JSON, nullable=False),
    sa.Column("failures", sa.Integer, nullable=False, default=0),
    moment("run_at"),
    sa.Index(None, "key", "id"),
)
_INSERT = jobs.insert()
_UNFINISHED = sa.text(
    "SELECT args->>'kind', lock, args->>'payload' FROM procrastinate_jobs"
    " WHERE status IN ('todo', 'doing') ORDER BY id"
)
_DROP = sa.text("DELETE FROM procrastinate_jobs WHERE status = 'todo' AND lock = ANY(:keys)")


@dataclass(frozen=True)
class Job(ABC):
    """A job, whose fields are JSON values. It runs at least once, and may run twice."""

    kind: ClassVar[str]  # stored with each job, so it stays when its class is renamed

    @property
    @abstractmethod
    def key(self) -> str:
        """Jobs with the same key run one after the other, in the order of enqueuing."""


class RetryLater(Exception):
    """Raised by a handler to run its job again later. The jobs behind it keep waiting."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


def enqueue(conn: sa.Connection, job: Job) -> None:
    """Add a job in the caller's transaction, so that it exists only if that commits."""
    enqueue_stored(conn, job.kind, job.key, asdict(job))


def enqueue_stored(conn: sa.Connection, kind: str, key: str, payload: JsonObject) -> None:
    if conn.dialect.name == "postgresql":
        # As text, since jsonb cannot hold a NUL.
        conn.execute(_DEFER, {"kind": kind, "key": key, "payload": compact_json(payload)})
    else:
        conn.execute(_INSERT, {"kind": kind, "key": key, "payload": payload})
        publish_on_commit(conn, TOPIC)


def count_jobs(conn: sa.Connection) -> int:
    queue = sa.table("procrastinate_jobs") if conn.dialect.name == "postgresql" else jobs
    return conn.execute(sa.select(sa.func.count()).select_from(queue)).scalar_one()


def unfinished_jobs(conn: sa.Connection) -> Iterator[tuple[str, str, JsonObject]]:
    """Yield the kind, key and payload of each waiting or running job, in order."""
    if conn.dialect.name == "postgresql":
        return ((kind, key, json.loads(text)) for kind, key, text in conn.execute(_UNFINISHED))
    query = sa.select(jobs.c.kind, jobs.c.key, jobs.c.payload).order_by(jobs.c.id)
    return ((kind, key, payload) for kind, key, payload in conn.execute(query))


def delete_waiting_jobs(conn: sa.Connection, keys: list[str]) -> None:
    if conn.dialect.name == "postgresql":
        conn.execute(_DROP, {"keys": keys})
    else:
        conn.execute(jobs.delete().where(jobs.c.key.in_(keys)))
