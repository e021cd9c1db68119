"""Stages, re-indexes and searches documents. The caller publishes a staged edition."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Sequence
from typing import Any, TypeVar

from sqlalchemy import Connection

from deskhand.base.db import Database
from deskhand.base.errors import UpstreamError
from deskhand.base.logs import logger
from deskhand.base.write_probe import wait_until_writable, write_when_possible
from deskhand.knowledge.index import store
from deskhand.knowledge.index.chunking import WITHOUT_EMBEDDER, Chunk, TokenBudget, chunk_sections
from deskhand.knowledge.index.hits import Hit, best_hits
from deskhand.knowledge.index.memory import MemoryCandidates
from deskhand.knowledge.index.postgres import PostgresCandidates
from deskhand.knowledge.index.scoring import MAX_QUERY_CHARACTERS, Keywords, SearchQuery
from deskhand.knowledge.index.store import StagedEdition, Superseded
from deskhand.knowledge.readers.interface import Section
from deskhand.knowledge.readers.markup import without_addresses
from deskhand.knowledge.store import lock_document
from deskhand.language.terms import text_terms
from deskhand.llm.embedding import Embedder, Vectors

T = TypeVar("T")

_BATCH = 32  # chunks in one transaction
_EMBED_TIMEOUT = 10  # seconds that a customer waits for the embedder, before keywords must do


OnIndexProgress = Callable[[int, int], Awaitable[None] | None]  # chunks done, and in all


class Index:
    def __init__(self, db: Database, embedder: Embedder | None) -> None:
        self._db = db
        self.embedder = embedder
        self._identity = embedder.identity if embedder else None
        self._sources: dict[int, MemoryCandidates | PostgresCandidates] = {}
        # Also keeps searches that wait for an index to load from taking all database readers.
        self._locks: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def stage(
        self,
        account_id: int,
        document_id: int,
        title: str,
        sections: Sequence[Section],
        on_progress: OnIndexProgress | None = None,
    ) -> StagedEdition:
        """Chunk, embed and store a new edition, which stays hidden until it is published.

        Raise UpstreamError if the embedder fails, and Conflict if the document is withdrawn or
        staged again meanwhile. For a download's progress, call `embedder.prepare` first.
        """
        chunks = await self._chunk(title, sections)
        staged = await self._db.write(
            store.begin_edition, account_id, document_id, title, self._identity, len(chunks)
        )
        await self._store_chunks(staged, title, chunks, on_progress)
        return staged

    async def sweep(self) -> None:
        """Delete replaced and withdrawn chunks, in small transactions."""
        while await self._db.write(store.sweep_batch):
            pass

    def stale_documents(self, conn: Connection) -> list[tuple[int, int]]:
        return store.stale_documents(conn, self._identity)

    async def reindex(self, account_id: int, document_id: int) -> None:
        """Index the live text again, unless it is replaced or withdrawn meanwhile."""
        content = await self._db.read(store.live_content, account_id, document_id)
        if content is None:
            return
        source_id, title, sections = content
        chunks = await self._chunk(title, sections)

        def begin(conn: Connection) -> StagedEdition:
            lock_document(conn, document_id)  # or an edition published now would miss this copy
            if store.live_id(conn, account_id, document_id) != source_id:
                raise Superseded
            return store.begin_edition(
                conn, account_id, document_id, title, self._identity, len(chunks), "restaged"
            )

        try:
            staged = await self._db.write(begin)
            await self._store_chunks(staged, title, chunks, None)
            await self._db.write(store.publish, staged)
        except Superseded:
            return
        await self.sweep()

    async def search(
        self,
        account_id: int,
        query: str,
        *,
        limit: int,
        documents: Collection[int] | None = None,
        excluding: Collection[int] = (),
    ) -> list[Hit]:
        """Return the hits, best first. The list is empty if nothing fits."""
        query = query.strip()[:MAX_QUERY_CHARACTERS].encode(errors="replace").decode()
        keywords = Keywords(query)
        if not keywords.words or (documents is not None and not documents):
            return []
        kind = PostgresCandidates if self._db.shared else MemoryCandidates
        source = self._sources.setdefault(account_id, kind(account_id, self._identity))
        if self.embedder and not source.has_vectors:
            await self._read_locked(account_id, source.refresh)
        vector, unrelated = await self._embed(query) if source.has_vectors else (None, 0.0)
        search = SearchQuery(keywords, vector, documents, excluding)

        def find(conn: Connection) -> list[Hit]:
            candidates = source.find(conn, search, count=max(40, 4 * limit))
            return best_hits(conn, keywords, candidates, unrelated, limit)

        return await self._read_locked(account_id, find)

    async def _read_locked(self, account_id: int, work: Callable[[Connection], T]) -> T:
        if self._db.shared:
            return await self._db.read(work)

        async def read() -> T:
            async with self._locks[account_id]:
                return await self._db.read(work)

        # The thread goes on if the caller is cancelled, and must hold the lock until it ends.
        return await asyncio.shield(read())

    async def _embed(self, query: str) -> tuple[Vectors | None, float]:
        assert self.embedder
        try:
            async with asyncio.timeout(_EMBED_TIMEOUT):
                vector = await self.embedder.embed_query(query)
                return vector, await self.embedder.unrelated_similarity()
        except (UpstreamError, TimeoutError) as error:
            cause = str(error).partition("\n")[0] or "The embedder is slow."
            logger.warning("searching by keywords alone", cause=cause)
            return None, 0.0

    async def _chunk(self, title: str, sections: Sequence[Section]) -> list[Chunk]:
        budget = WITHOUT_EMBEDDER
        if self.embedder:
            await self.embedder.prepare()
            budget = TokenBudget(self.embedder.window, self.embedder.count_tokens)
        return await asyncio.to_thread(lambda: list(chunk_sections(title, sections, budget)))

    async def _store_chunks(
        self,
        staged: StagedEdition,
        title: str,
        chunks: list[Chunk],
        on_progress: OnIndexProgress | None,
    ) -> None:
        await self.sweep()
        try:
            for start in range(0, len(chunks), _BATCH):
                batch, vectors = chunks[start : start + _BATCH], None
                if self.embedder:
                    await wait_until_writable(self._db)
                    vectors = await self.embedder.embed_passages([c.passage for c in batch])
                rows = await asyncio.to_thread(_chunk_rows, title, batch, start, vectors)
                await write_when_possible(self._db, store.add_chunks, staged, rows)
                if on_progress and (reporting := on_progress(start + len(batch), len(chunks))):
                    await reporting
        except Exception:
            await self._db.write(store.abandon, staged)
            await self.sweep()
            raise


def _terms(title: str, chunk: Chunk) -> bytes:
    words = without_addresses("\n".join((title, *chunk.headings, chunk.text)))
    return text_terms(words).tobytes()


def _chunk_rows(
    title: str, chunks: list[Chunk], start: int, vectors: Vectors | None
) -> list[dict[str, Any]]:
    return [
        {
            "position": start + at,
            "section": chunk.section,
            "headings": chunk.headings,
            "page": chunk.page,
            "text": chunk.text,
            "terms": _terms(title, chunk),
            "vector": None if vectors is None else vectors[at].astype("<f4").tobytes(),
        }
        for at, chunk in enumerate(chunks)
    ]
