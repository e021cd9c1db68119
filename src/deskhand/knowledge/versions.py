"""The transactions of an ingest. Each holds only if its revision is still the latest."""

from typing import Any

import sqlalchemy as sa

from deskhand.base import clock
from deskhand.base.files import files, save_file
from deskhand.knowledge import store
from deskhand.knowledge.content import Content
from deskhand.knowledge.definition import DEFAULT_MAX_PAGES
from deskhand.knowledge.document import Document
from deskhand.knowledge.index import Index, Staged
from deskhand.knowledge.manage import remove_document, reopen, revise
from deskhand.knowledge.tables import documents
from deskhand.knowledge.titles import as_title

_NOT_LIVE = dict.fromkeys(("live_digest", "live_url", "live_image_token", "live_warnings"))


class Outdated(Exception):
    """The document was changed or deleted since this ingest was asked for."""


def current(conn: sa.Connection, id: int, revision: int) -> Document:
    """Return the document if this revision is still pending, or raise Outdated."""
    for document in store.find_documents(conn, documents.c.id == id):
        if (document.revision, document.status) == (revision, "pending"):
            return document
    raise Outdated


def start(conn: sa.Connection, id: int, revision: int) -> Document:
    store.lock_document(conn, id)
    document = current(conn, id, revision)
    return store.set_columns(conn, document, starts=document.starts + 1)


def advance(conn: sa.Connection, document: Document, progress: float) -> None:
    # Progress shows that it is not this document that stops the server.
    starts = 1 if progress > (now := _lock_current(conn, document)).progress else now.starts
    store.set_columns(conn, now, progress=max(progress, now.progress), starts=starts)


def fail(conn: sa.Connection, document: Document, error: str) -> None:
    _finish(conn, _lock_current(conn, document), status="failed", error=error)
    for page in store.pages_of(conn, document):
        if page.status == "pending":  # left behind by a crawl that was cut short
            revise(conn, page)


def publish(
    conn: sa.Connection, index: Index, stale: Document, content: Content, staged: Staged | None
) -> None:
    """Make the content live and the document ready. Without `staged`, the index has it already."""
    document = _lock_current(conn, stale)
    live: dict[str, Any] = {"live_url": document.url, "size": content.size, "title": content.title}
    live["live_warnings"] = list(content.warnings)
    if staged:
        index.publish(conn, staged)
        live |= {"live_digest": content.digest(), "updated_at": clock.now()}
    if staged or document.file_token:
        live["live_image_token"] = _store_image(conn, document, content)
    for page in store.pages_of(conn, document):  # it was a sitemap before
        remove_document(conn, index, page)
    _finish(conn, document, status="ready", progress=1, **live)


def turn_into_sitemap(conn: sa.Connection, stale: Document) -> None:
    cap = stale.max_pages or DEFAULT_MAX_PAGES
    revise(conn, store.set_columns(conn, _lock_current(conn, stale), kind="sitemap", max_pages=cap))


def open_page(conn: sa.Connection, stale: Document, url: str, id: int | None) -> Document:
    sitemap = _lock_current(conn, stale)
    if id:
        store.lock_document(conn, id)
    for page in store.find_documents(conn, documents.c.id == id):
        return reopen(conn, page)
    columns = {"kind": "url", "url": url, "title": as_title(url), "parent_id": sitemap.id}
    shared = sitemap.assistant_ids is None
    return store.insert_document(conn, sitemap.account_id, shared=shared, **columns)


def close_sitemap(conn: sa.Connection, index: Index, stale: Document, urls: list[str]) -> None:
    """Finish a crawl. Pages that vanished are dropped only if some page could be read."""
    sitemap, listed = _lock_current(conn, stale), set(urls)
    pages = store.pages_of(conn, sitemap)
    failed = [page for page in pages if page.url in listed and page.status == "failed"]
    error = None
    if failed:
        error = f"{len(failed)} of {len(urls)} pages failed. {failed[0].url}: {failed[0].error}"
    if len(failed) == len(urls):
        fail(conn, sitemap, str(error))
        return
    for page in pages:
        if page.url not in listed:
            remove_document(conn, index, page)
    index.withdraw(conn, sitemap.account_id, sitemap.id)  # it may have been a single page before
    size = sum(page.size or 0 for page in pages if page.url in listed)
    live = _NOT_LIVE | {
        "live_digest": "",
        "title": sitemap.given_title or as_title(str(sitemap.url)),
    }
    _finish(conn, sitemap, status="ready", progress=1, error=error, size=size, **live)


def _lock_current(conn: sa.Connection, stale: Document) -> Document:
    store.lock_document(conn, stale.id)
    return current(conn, stale.id, stale.revision)


def _finish(conn: sa.Connection, document: Document, **columns: Any) -> None:
    store.set_columns(conn, document, refresh_at=document.next_refresh(), **columns)


def _store_image(conn: sa.Connection, document: Document, content: Content) -> str | None:
    if content.image is None:
        return None
    if document.file_token is None:
        return save_file(conn, document.account_id, content.image)
    # The type that an upload claimed gives way to the one that was found.
    upload = files.update().filter_by(token=document.file_token)
    conn.execute(upload.values(content_type=content.image.content_type))
    return document.file_token
