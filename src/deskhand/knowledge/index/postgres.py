"""Finds candidates with pgvector and full-text search, so that no server holds the index."""

from collections import defaultdict
from heapq import nlargest

import numpy as np
import sqlalchemy as sa
from sqlalchemy import Connection

from deskhand.knowledge.index.scoring import Candidates, SearchQuery, TermStats
from deskhand.knowledge.index.tables import chunks, editions
from deskhand.llm.embedding import Vectors

_MAX_POSTINGS = 2000  # of one term. One that reaches this is common, and counts for little.

_INDEXED = sa.table("chunks_fts", sa.column("chunk_id"))
_INSERT = sa.text(
    "INSERT INTO chunks_fts VALUES"
    " (:id, :edition_id, CAST(:terms AS tsvector), CAST(:vector AS vector))"
)
_POSTINGS = sa.text(
    "SELECT found.* FROM unnest(CAST(:terms AS text[])) WITH ORDINALITY AS term (text, position),"
    " LATERAL (SELECT array_agg(chunk_id), array_agg(edition_id) FROM ("
    "   SELECT chunk_id, edition_id FROM chunks_fts"
    "   WHERE terms @@ CAST(term.text AS tsquery) AND edition_id = ANY(:live) LIMIT :most"
    " ) AS some_chunks) AS found ORDER BY term.position"
)
# An exact scan: the vectors' length depends on the embedder, and an approximate index needs one.
_COSINES = (
    "SELECT chunk_id, -(meaning <#> CAST(:vector AS vector)) AS cosine FROM chunks_fts"
    " WHERE edition_id = ANY(:editions) AND vector_dims(meaning) = :length"
)
_NEAREST = sa.text(f"{_COSINES} ORDER BY cosine DESC LIMIT :count")
_OF_CHUNKS = sa.text(f"{_COSINES} AND chunk_id = ANY(:ids)")


def index_new_chunks(conn: Connection, among: sa.ColumnElement[bool]) -> None:
    if conn.dialect.name != "postgresql":
        return
    new = sa.select(*chunks.c["id", "edition_id", "terms", "vector"]).where(
        among, ~sa.exists().where(_INDEXED.c.chunk_id == chunks.c.id)
    )
    last = 0
    while rows := conn.execute(new.where(chunks.c.id > last).order_by("id").limit(500)).all():
        values = [
            {
                "id": row.id,
                "edition_id": row.edition_id,
                "terms": " ".join(map(str, np.frombuffer(row.terms, "<u4").tolist())),
                "vector": row.vector and _vector_literal(np.frombuffer(row.vector, "<f4")),
            }
            for row in rows
        ]
        conn.execute(_INSERT, values)
        last = rows[-1].id


class PostgresCandidates:
    def __init__(self, account_id: int, embedder: str | None) -> None:
        self._embedder = embedder
        self._live = sa.select(*editions.c["id", "document_id", "size", "embedder"]).filter_by(
            account_id=account_id, state="live"
        )
        self.has_vectors = False

    def refresh(self, conn: Connection) -> None:
        comparable = self._live.where(editions.c.embedder == self._embedder)
        self.has_vectors = bool(self._embedder and conn.execute(comparable.limit(1)).first())

    def find(self, conn: Connection, search: SearchQuery, count: int) -> Candidates:
        live, keywords = conn.execute(self._live).all(), search.keywords
        allowed = [
            edition
            for edition in live
            if edition.document_id not in search.excluding
            and (search.documents is None or edition.document_id in search.documents)
        ]
        terms = [str(term) for term in keywords.terms.tolist()]
        args = {"terms": terms, "live": [each.id for each in live], "most": _MAX_POSTINGS}
        postings = [(row[0] or [], row[1] or []) for row in conn.execute(_POSTINGS, args)]
        size = sum(edition.size for edition in live)
        counts = np.array([len(ids) for ids, _ in postings], np.int64)
        counts = np.where(counts < _MAX_POSTINGS, counts, np.maximum(counts, size // 4))
        stats = TermStats(size, counts)
        weights = stats.idf / np.repeat(keywords.sizes, keywords.sizes)
        allowed_ids = {edition.id for edition in allowed}
        tallies: defaultdict[int, float] = defaultdict(float)
        for (ids, edition_ids), weight in zip(postings, weights.tolist(), strict=True):
            for id, edition_id in zip(ids, edition_ids, strict=True):
                if edition_id in allowed_ids:
                    tallies[id] += weight
        cosines = dict.fromkeys(nlargest(count, tallies, tallies.__getitem__), float("nan"))
        if search.vector is not None:
            near = {
                "vector": _vector_literal(search.vector),
                "length": len(search.vector),
                "editions": [each.id for each in allowed if each.embedder == self._embedder],
            }
            found = [
                *conn.execute(_OF_CHUNKS, near | {"ids": list(cosines)}),
                *conn.execute(_NEAREST, near | {"count": count}),
            ]
            cosines |= {row.chunk_id: row.cosine for row in found}
        return Candidates(cosines, stats)


def _vector_literal(vector: Vectors) -> str:
    return str(vector.tolist())
