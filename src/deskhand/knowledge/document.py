"""A stored document, and the job that makes it searchable."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from deskhand.base import clock, etags
from deskhand.base.jobs.queue import Job

DocumentKind = Literal["text", "file", "url", "sitemap"]
DocumentStatus = Literal["pending", "ready", "failed"]

_LANES = 2


@dataclass(frozen=True)
class Document:
    id: int
    account_id: int
    parent_id: int | None
    title: str
    given_title: str | None
    description: str | None
    assistant_ids: list[int] | None
    version: int
    revision: int
    kind: DocumentKind
    url: str | None
    max_pages: int | None
    refresh_hours: int | None
    refresh_at: datetime | None
    file_token: str | None
    file_name: str | None
    file_digest: str | None
    size: int | None
    status: DocumentStatus
    progress: float
    error: str | None
    starts: int
    readers_version: int
    live_digest: str | None
    live_url: str | None
    live_image_token: str | None
    live_warnings: list[str] | None
    created_at: datetime
    updated_at: datetime

    @property
    def etag(self) -> str:
        return etags.etag(self.id, self.version)

    @property
    def file_tokens(self) -> set[str]:
        return {token for token in (self.file_token, self.live_image_token) if token}

    def next_refresh(self) -> datetime | None:
        return clock.now() + timedelta(hours=self.refresh_hours) if self.refresh_hours else None


@dataclass(frozen=True)
class IngestDue(Job):
    kind = "ingest"

    account_id: int
    document_id: int
    revision: int
    source: DocumentKind

    @property
    def key(self) -> str:
        """One of a few queue keys, so that a thousand uploads leave the worker free for turns.

        Each kind has its own, so that a pasted text does not wait for a crawl.
        """
        return f"ingest:{self.source}:{self.document_id % _LANES}"
