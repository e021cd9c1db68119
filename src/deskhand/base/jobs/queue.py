"""The job queue in the database: what a job is, and how jobs are enqueued, listed and deleted."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import ClassVar

import sqlalchemy as sa

from deskhand.base.db import hint_on_commit
from deskhand.base.jsontext import JsonObject
from deskhand.base.schema import BigInt, Moment, moment, table
from deskhand.base.statements import Statement

TOPIC = "jobs"

_CLAIMED = sa.text("worker_id IS NOT NULL")
jobs = table(
    "jobs",
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("key", sa.Text, nullable=False),
    sa.Column("payload", sa.JSON, nullable=False),
    sa.Column("failures", sa.Integer, nullable=False, default=0),
    sa.Column("postponed_at", Moment),
    moment("run_at"),  # it counts only for a job that was postponed
    sa.Column("worker_id", BigInt),  # who runs it, where there can be several servers
    sa.Index(None, "key", "id"),
    sa.Index(
        "uq_jobs_running", "key", unique=True, sqlite_where=_CLAIMED, postgresql_where=_CLAIMED
    ),
)
workers = table("workers", moment("seen_at"))
_INSERT = Statement(jobs.insert().inline())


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
    _INSERT.run(conn, kind=kind, key=key, payload=payload)
    hint_on_commit(conn, TOPIC, {"key": key})


def count_jobs(conn: sa.Connection) -> int:
    return conn.execute(sa.select(sa.func.count()).select_from(jobs)).scalar_one()


def unfinished_jobs(conn: sa.Connection) -> Iterator[tuple[str, str, JsonObject]]:
    """Yield the kind, key and payload of each waiting or running job, in order."""
    query = sa.select(jobs.c.kind, jobs.c.key, jobs.c.payload).order_by(jobs.c.id)
    return ((kind, key, payload) for kind, key, payload in conn.execute(query))


def delete_waiting_jobs(conn: sa.Connection, keys: list[str]) -> None:
    conn.execute(jobs.delete().where(jobs.c.key.in_(keys), jobs.c.worker_id.is_(None)))
