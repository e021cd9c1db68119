"""The job that reads a document and makes it searchable. It is safe to run again."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import sqlalchemy as sa

from deskhand.base import clock, retry
from deskhand.base.db import Database
from deskhand.base.egress import Egress
from deskhand.base.errors import CallerError, Conflict, UpstreamError
from deskhand.base.files import files, save_file
from deskhand.base.logs import log_bug
from deskhand.base.write_probe import write_when_possible
from deskhand.knowledge import store
from deskhand.knowledge.content import Content, read_fetched, read_stored
from deskhand.knowledge.definition import DEFAULT_MAX_PAGES, as_title
from deskhand.knowledge.document import Document, IngestDue
from deskhand.knowledge.index import Index, StagedEdition, publish, withdraw
from deskhand.knowledge.manage import begin_revision, enqueue_revision, purge
from deskhand.knowledge.readers.interface import READERS_VERSION
from deskhand.knowledge.tables import documents
from deskhand.knowledge.web import fetch, is_sitemap, sitemap_pages

T = TypeVar("T")

MAX_STARTS = 5
STOPS_THE_SERVER = "The server stopped each time it read this. It may need more memory."
_CONCURRENT_PAGES = 2
_DROP_BATCH = 200
_READ = 0.1  # the share of the progress that reading stands for
_NOT_LIVE = dict.fromkeys(("live_digest", "live_url", "live_image_token", "live_warnings"))


class Outdated(Exception):
    """Raised by every transaction of an ingest whose document has been changed or deleted."""


@dataclass(frozen=True)
class Ingester:
    db: Database
    egress: Egress
    index: Index

    async def run(self, job: IngestDue) -> None:
        with suppress(Outdated):
            document = await self.db.write(_start, job.document_id, job.revision)
            if document.starts > MAX_STARTS:
                await self.db.write(record_failure, document, STOPS_THE_SERVER)
            else:
                await self._ingest(document)
        await self.index.sweep()

    async def _ingest(self, document: Document) -> None:
        """Leave the document ready or failed, or raise Outdated."""
        try:
            if document.kind == "sitemap":
                await self._crawl(document)
            elif document.url:
                await self._ingest_url(document, document.url)
            else:
                await self._publish(document, await read_stored(self.db, document))
        except (Outdated, sa.exc.OperationalError):  # the latter is no fault of the document
            raise
        except Exception as error:
            await self.db.write(record_failure, document, explain_failure(error))

    async def _ingest_url(self, document: Document, url: str) -> None:
        fetched = await self._with_retries(document, partial(fetch, self.egress, url))
        if document.parent_id is None and is_sitemap(fetched):
            await self.db.write(_turn_into_sitemap, document)
        else:
            await self._publish(document, await read_fetched(document, fetched))

    async def _publish(self, document: Document, content: Content) -> None:
        async def report(done: int, total: int) -> None:
            share = _READ + (1 - _READ) * done / total
            await write_when_possible(self.db, _record_progress, document, share)

        async def stage_and_publish() -> None:
            staged = await self.index.stage(
                document.account_id, document.id, content.title, content.sections, report
            )
            await write_when_possible(self.db, _publish_content, document, content, staged)

        if content.digest == document.live_digest:
            await self.db.write(_publish_content, document, content, None)
            return None
        while True:
            await self.db.write(_record_progress, document, _READ)
            # An older ingest or a re-index that starts just now supersedes this, but only once.
            with suppress(Conflict):
                return await self._with_retries(document, stage_and_publish)

    async def _crawl(self, sitemap: Document) -> None:
        assert sitemap.url
        assert sitemap.max_pages
        listing = partial(sitemap_pages, self.egress, sitemap.url, sitemap.max_pages)
        urls = await self._with_retries(sitemap, listing)
        known = {page.url: page.id for page in await self.db.read(store.list_pages, sitemap)}

        async def ingest_each(waiting: Iterator[tuple[int, str]]) -> None:
            with suppress(Outdated):
                for position, url in waiting:
                    await self.db.write(_record_progress, sitemap, position / len(urls))
                    page = await self.db.write(_begin_page, sitemap, url, known.get(url))
                    with suppress(Outdated):
                        await self._ingest(page)

        waiting = enumerate(urls)
        async with asyncio.TaskGroup() as group:
            for _ in range(_CONCURRENT_PAGES):
                group.create_task(ingest_each(waiting))
        await self._end_crawl(sitemap, urls)

    async def _end_crawl(self, sitemap: Document, urls: list[str]) -> None:
        """Finish a crawl. Pages that vanished are dropped only if some page could be read."""
        pages, listed = await self.db.read(store.list_pages, sitemap), set(urls)
        failed = [page for page in pages if page.url in listed and page.status == "failed"]
        error = None
        if failed:
            first = failed[0]
            error = f"{len(failed)} of {len(urls)} pages failed. {first.url}: {first.error}"
        if len(failed) == len(urls):
            await self.db.write(record_failure, sitemap, str(error))
            return
        vanished = [page.id for page in pages if page.url not in listed]
        for start in range(0, len(vanished), _DROP_BATCH):
            await self.db.write(_drop_pages, sitemap, vanished[start : start + _DROP_BATCH])
        size = sum(page.size or 0 for page in pages if page.url in listed)
        await self.db.write(_finish_sitemap, sitemap, size, error)

    async def _with_retries(self, document: Document, attempt: Callable[[], Awaitable[T]]) -> T:
        still_current = partial(self.db.read, _get_current, document.id, document.revision)
        return await retry.DOCUMENT_INGEST.run(attempt, before_retry=still_current)


def explain_failure(error: Exception) -> str:
    """Return the cause for an admin. An unexpected error goes to the log."""
    if isinstance(error, CallerError | UpstreamError):
        return error.message
    return f"Something went wrong. The server's log has it as {log_bug(error)}."


def _get_current(conn: sa.Connection, id: int, revision: int) -> Document:
    """Return the document if this revision is still pending, or raise Outdated."""
    for document in store.find_documents(conn, documents.c.id == id):
        if (document.revision, document.status) == (revision, "pending"):
            return document
    raise Outdated


def _start(conn: sa.Connection, id: int, revision: int) -> Document:
    store.lock_document(conn, id)
    document = _get_current(conn, id, revision)
    return store.set_columns(conn, document, starts=document.starts + 1)


def _record_progress(conn: sa.Connection, document: Document, progress: float) -> None:
    # Progress shows that it is not this document that stops the server.
    starts = 1 if progress > (now := _lock_current(conn, document)).progress else now.starts
    store.set_columns(conn, now, progress=max(progress, now.progress), starts=starts)


def record_failure(conn: sa.Connection, document: Document, error: str) -> None:
    _finish(conn, _lock_current(conn, document), status="failed", error=error)
    for page in store.list_pages(conn, document, documents.c.status == "pending"):
        enqueue_revision(conn, page)  # it was left behind by a crawl that was cut short


def _publish_content(
    conn: sa.Connection, stale: Document, content: Content, staged: StagedEdition | None
) -> None:
    """Make the content live and the document ready. Without `staged`, the index has it already."""
    document = _lock_current(conn, stale)
    live: dict[str, Any] = {"live_url": document.url, "size": content.size, "title": content.title}
    live["live_warnings"] = list(content.warnings)
    if staged:
        publish(conn, staged)
        live |= {"live_digest": content.digest, "updated_at": clock.now()}
    if staged or document.file_token:
        live["live_image_token"] = _store_image(conn, document, content)
    purge(conn, document.account_id, documents.c.parent_id == document.id)  # if it was a sitemap
    _finish(conn, document, status="ready", progress=1, **live)


def _turn_into_sitemap(conn: sa.Connection, stale: Document) -> None:
    document, cap = _lock_current(conn, stale), stale.max_pages or DEFAULT_MAX_PAGES
    enqueue_revision(conn, store.set_columns(conn, document, kind="sitemap", max_pages=cap))


def _begin_page(conn: sa.Connection, stale: Document, url: str, id: int | None) -> Document:
    sitemap = _lock_current(conn, stale)
    if id:
        store.lock_document(conn, id)
    for page in store.find_documents(conn, documents.c.id == id):
        return begin_revision(conn, page)
    columns = {"kind": "url", "url": url, "title": as_title(url), "parent_id": sitemap.id}
    shared = sitemap.assistant_ids is None
    return store.insert_document(conn, sitemap.account_id, shared=shared, **columns)


def _drop_pages(conn: sa.Connection, sitemap: Document, ids: list[int]) -> None:
    purge(conn, _lock_current(conn, sitemap).account_id, documents.c.id.in_(ids))


def _finish_sitemap(conn: sa.Connection, stale: Document, size: int, error: str | None) -> None:
    sitemap = _lock_current(conn, stale)
    withdraw(conn, sitemap.account_id, sitemap.id)  # it may have been a single page before
    live = _NOT_LIVE | {
        "live_digest": "",
        "title": sitemap.given_title or as_title(str(sitemap.url)),
    }
    _finish(conn, sitemap, status="ready", progress=1, error=error, size=size, **live)


def _lock_current(conn: sa.Connection, stale: Document) -> Document:
    store.lock_document(conn, stale.id)
    return _get_current(conn, stale.id, stale.revision)


def _finish(conn: sa.Connection, document: Document, **columns: Any) -> None:
    columns |= {"refresh_at": document.next_refresh(), "readers_version": READERS_VERSION}
    store.set_columns(conn, document, **columns)


def _store_image(conn: sa.Connection, document: Document, content: Content) -> str | None:
    if content.image is None:
        return None
    if document.file_token is None:
        return save_file(conn, document.account_id, content.image)
    # The type that an upload claimed gives way to the one that was found.
    upload = files.update().filter_by(token=document.file_token)
    conn.execute(upload.values(content_type=content.image.content_type))
    return document.file_token
