"""Searches an account's documents for assistants and staff, and keeps the index in step."""

import asyncio
from dataclasses import dataclass

import sqlalchemy as sa

from deskhand.base.db import Database
from deskhand.base.errors import UpstreamError
from deskhand.base.files import files
from deskhand.base.logs import logger
from deskhand.base.pagination import Page, PageRequest
from deskhand.knowledge import store
from deskhand.knowledge.document import Document
from deskhand.knowledge.index import Hit, Index, live_sections
from deskhand.knowledge.readers.interface import SEARCH_ONLY
from deskhand.knowledge.tables import documents

_PAUSE_AFTER_FAILURE = 60  # seconds


@dataclass(frozen=True)
class Passage:
    document_id: int
    title: str
    text: str  # under its headings, without which an answer such as "Yes." means nothing
    score: float
    source: str | None  # a URL
    page: int | None
    is_image: bool


@dataclass(frozen=True)
class Excerpt:
    text: str  # under its headings, as in a passage
    page: int | None


@dataclass(frozen=True)
class Image:
    title: str
    description: str | None
    token: str
    content_type: str


class KnowledgeBase:
    def __init__(self, db: Database, index: Index) -> None:
        self._db = db
        self.index = index

    async def search(
        self, account_id: int, query: str, *, limit: int, assistant_id: int | None = None
    ) -> list[Passage]:
        """Return the passages that match, best first. The list is empty if nothing fits."""
        hidden: set[int] = set()
        if assistant_id is not None:
            hidden = await self._db.read(store.hidden_ids, account_id, assistant_id)
        hits = await self.index.search(account_id, query, limit=limit, excluding=hidden)
        return await self._db.read(_load_passages, hits) if hits else []

    async def read_text(self, document: Document, window: PageRequest) -> Page[Excerpt]:
        """Return a document's text as searches see it. The window counts chunks."""
        sections = await self._db.read(live_sections, document.account_id, document.id, window)
        return sections.map(
            lambda each: Excerpt(_under_headings(each.text, each.headings, document), each.page)
        )

    async def find_image(self, account_id: int, query: str, *, assistant_id: int) -> Image | None:
        images = await self._db.read(store.image_ids, account_id, assistant_id)
        hits = await self.index.search(account_id, query, limit=1, documents=images)
        return await self._db.read(_load_image, hits[0]) if hits else None

    async def reindex_stale(self) -> None:
        """Re-index the documents that were indexed with another embedder or `terms.VERSION`."""
        if await self._db.read(self._stale_documents):
            # Two servers would take a long document away from each other, for ever.
            await self._db.run_exclusively("reindex", self._reindex)

    async def _reindex(self) -> None:
        failure = None
        for account_id, id in await self._db.read(self._stale_documents):
            try:
                await self.index.reindex(account_id, id)
            except UpstreamError as error:
                failure = error
                if not error.permanent:  # a permanent one may concern this document alone
                    break
        if failure:
            logger.warning("re-indexing is paused", cause=failure.message)
            await asyncio.sleep(_PAUSE_AFTER_FAILURE)

    def _stale_documents(self, conn: sa.Connection) -> list[tuple[int, int]]:
        stale = self.index.stale_documents(conn)
        if not stale:
            return []
        pending = set(conn.scalars(sa.select(documents.c.id).filter_by(status="pending")))
        return [(account_id, id) for account_id, id in stale if id not in pending]


def _load_passages(conn: sa.Connection, hits: list[Hit]) -> list[Passage]:
    wanted = documents.c.id.in_({hit.document_id for hit in hits})
    found = {document.id: document for document in store.find_documents(conn, wanted)}
    return [_passage(hit, found[hit.document_id]) for hit in hits if hit.document_id in found]


def _under_headings(text: str, headings: tuple[str, ...], document: Document) -> str:
    path = " > ".join(heading for heading in headings if heading != document.title)
    return f"{path}\n{text.strip()}" if path else text.strip()


def _passage(hit: Hit, document: Document) -> Passage:
    headings = tuple(each for each in hit.headings if not each.startswith(SEARCH_ONLY))
    return Passage(
        document_id=document.id,
        title=document.title,
        text=_under_headings(hit.text, headings, document),
        score=hit.score,
        source=document.live_url,
        page=hit.page,
        is_image=document.live_image_token is not None,
    )


def _load_image(conn: sa.Connection, hit: Hit) -> Image | None:
    query = (
        sa.select(documents.c.title, documents.c.description, files.c.token, files.c.content_type)
        .join_from(documents, files, files.c.token == documents.c.live_image_token)
        .where(documents.c.id == hit.document_id)
    )
    row = conn.execute(query).first()
    return Image(*row) if row else None
