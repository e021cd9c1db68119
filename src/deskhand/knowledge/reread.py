"""Reads stored documents again after an upgrade has brought better readers.

It is no new revision: a document stays ready throughout, and keeps its text if reading fails.
"""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import sqlalchemy as sa

from deskhand.base import retry
from deskhand.base.db import Database
from deskhand.base.egress import Egress
from deskhand.base.errors import Conflict, Invalid, NotFound, UpstreamError
from deskhand.base.logs import logger
from deskhand.base.pagination import PageRequest
from deskhand.knowledge import store
from deskhand.knowledge.content import Content, read_fetched, read_stored
from deskhand.knowledge.document import Document
from deskhand.knowledge.index import Index, StagedEdition, live_sections, publish
from deskhand.knowledge.index.store import Superseded
from deskhand.knowledge.ingest import MAX_STARTS, STOPS_THE_SERVER, explain_failure
from deskhand.knowledge.manage import enqueue_revision
from deskhand.knowledge.readers.interface import READERS_VERSION, Section
from deskhand.knowledge.tables import documents
from deskhand.knowledge.web import fetch
from deskhand.language.terms import split_words

_BATCH = 100
_PAUSE_AFTER_FAILURE = 60  # seconds
_IS_OUTDATED = sa.and_(
    documents.c.readers_version < READERS_VERSION,
    documents.c.status != "pending",
    documents.c.kind != "sitemap",  # a crawl would add and drop pages; each is fetched by itself
    documents.c.live_image_token.is_(None),
)


@dataclass(frozen=True)
class Rereader:
    db: Database
    egress: Egress
    index: Index

    async def run(self) -> None:
        if await self.db.read(_outdated_ids):
            await self.db.run_exclusively("reread", self._reread_batch)

    async def _reread_batch(self) -> None:
        try:
            for id in await self.db.read(_outdated_ids):
                found = await self.db.read(store.find_documents, documents.c.id == id, _IS_OUTDATED)
                for document in found:
                    with suppress(Conflict, NotFound):  # it was changed or deleted meanwhile
                        await self._reread(document)
        except UpstreamError as error:
            logger.warning("reading documents again is paused", cause=error.message)
            await asyncio.sleep(_PAUSE_AFTER_FAILURE)
        await self.index.sweep()

    async def _reread(self, document: Document) -> None:
        """Raise UpstreamError only if the embedder is down, which would stop all others too."""
        if document.status == "failed":
            return await self.db.write(_try_again, document)
        if document.starts > MAX_STARTS:
            return await self.db.write(_keep_text, document, STOPS_THE_SERVER)
        await self.db.write(_set_columns, document, starts=document.starts + 1)
        try:
            content = await self._read(document)
        except Exception as error:
            return await self.db.write(_keep_text, document, explain_failure(error))
        if content.image:
            return await self.db.write(_try_again, document)
        staged = None
        if content.digest != document.live_digest:
            try:
                staged = await self.index.stage(
                    document.account_id, document.id, content.title, content.sections
                )
            except UpstreamError as error:
                if not error.permanent:
                    await self.db.write(_set_columns, document, starts=document.starts)
                    raise
                return await self.db.write(_keep_text, document, error.message)
        return await self.db.write(_replace_text, document, content, staged)

    async def _read(self, document: Document) -> Content:
        if not document.url:
            return await read_stored(self.db, document)
        fetched = await retry.DOCUMENT_INGEST.run(partial(fetch, self.egress, document.url))
        content = await read_fetched(document, fetched)
        before = await self.db.read(live_sections, document.account_id, document.id, PageRequest())
        # No one asked for this fetch, so a maintenance notice must not replace the page.
        if not await asyncio.to_thread(_is_same_page, before.items, content.sections):
            raise Invalid("The page has another text now. To take that, fetch it again.")
        return content


def _is_same_page(before: list[Section], now: list[Section]) -> bool:
    old, new = (set(split_words(" ".join(s.text for s in each))) for each in (before, now))
    return 2 * len(old & new) >= len(old)


def _outdated_ids(conn: sa.Connection) -> list[int]:
    """Return the next documents. Files come first, since a site may be slow or down."""
    query = sa.select(documents.c.id).where(_IS_OUTDATED)
    return list(conn.scalars(query.order_by(documents.c.kind == "url", "id").limit(_BATCH)))


def _try_again(conn: sa.Connection, document: Document) -> None:
    enqueue_revision(conn, _mark_read(conn, document))


def _keep_text(conn: sa.Connection, document: Document, cause: str) -> None:
    warning = f"This text is from before an upgrade, and reading it again failed: {cause}"
    _mark_read(conn, document, live_warnings=[*(document.live_warnings or []), warning])


def _replace_text(
    conn: sa.Connection, document: Document, content: Content, staged: StagedEdition | None
) -> None:
    live = {"live_digest": content.digest, "live_warnings": list(content.warnings)}
    _mark_read(conn, document, title=content.title, size=content.size, **live)
    if staged:
        publish(conn, staged)


def _mark_read(conn: sa.Connection, document: Document, **columns: Any) -> Document:
    return _set_columns(conn, document, readers_version=READERS_VERSION, starts=1, **columns)


def _set_columns(conn: sa.Connection, /, before: Document, **columns: Any) -> Document:
    document = store.locked_document(conn, before.account_id, before.id)
    if document.revision != before.revision:
        raise Superseded
    return store.set_columns(conn, document, **columns)
