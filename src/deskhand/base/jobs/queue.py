"""What a job is, and how one is enqueued."""

from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass
from typing import ClassVar

import sqlalchemy as sa

from deskhand.base.db import announce
from deskhand.base.schema import moment, table

TOPIC = "jobs"

jobs = table(
    "jobs",
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("key", sa.Text, nullable=False),
    sa.Column("payload", sa.JSON, nullable=False),
    sa.Column("failures", sa.Integer, nullable=False, default=0),
    moment("run_at"),
    sa.Index(None, "key", "id"),
)


@dataclass(frozen=True)
class Job(ABC):
    """Its fields are JSON values. It runs at least once, so its handler must bear a repeat."""

    kind: ClassVar[str]

    @property
    @abstractmethod
    def key(self) -> str:
        """Jobs with the same key run one after the other, in the order of enqueuing."""


def enqueue(conn: sa.Connection, job: Job) -> None:
    conn.execute(jobs.insert(), {"kind": job.kind, "key": job.key, "payload": asdict(job)})
    announce(conn, TOPIC)


class RetryLater(Exception):
    """Raised by a handler that met a passing fault. The jobs behind it keep waiting."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
