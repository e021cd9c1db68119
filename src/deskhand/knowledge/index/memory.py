"""Finds the few chunks that are worth scoring in an index in memory, for SQLite."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray
from sqlalchemy import Connection

from deskhand.knowledge.index.scoring import Candidates, SearchQuery, TermStats
from deskhand.knowledge.index.tables import chunks, editions
from deskhand.language.terms import Terms
from deskhand.llm.embedding import Vectors

SHARD_SIZE = 8192  # chunks
_MAX_POSTINGS = 50_000  # rare terms find the candidates; common ones only help to score them
_LIVE = (editions.c.account_id == sa.bindparam("account_id")) & (editions.c.state == "live")
_FINGERPRINT = sa.select(
    sa.func.count(), sa.func.sum(editions.c.id), sa.func.max(editions.c.changed_at)
).where(_LIVE)


class MemoryCandidates:
    """Holds one account's shards, and searches them. Use it from one thread at a time."""

    def __init__(self, account_id: int, embedder: str | None) -> None:
        self._account = {"account_id": account_id}
        self._embedder = embedder
        self._fingerprint: object = None
        self._shards: list[Shard] = []
        self.has_vectors = False

    def refresh(self, conn: Connection) -> None:
        """Reload what changed. It asks the database each time: another process may write."""
        fingerprint = tuple(conn.execute(_FINGERPRINT, self._account).one())
        if fingerprint == self._fingerprint:
            return
        query = sa.select(*editions.c["id", "document_id", "size", "embedder"]).where(_LIVE)
        live = {
            Edition(edition_id, document_id, size, bool(embedder) and embedder == self._embedder)
            for edition_id, document_id, size, embedder in conn.execute(query, self._account)
            if size
        }
        self._shards, self._fingerprint = _update_shards(conn, self._shards, live), fingerprint
        self.has_vectors = any(edition.comparable for edition in live)

    def find(self, conn: Connection, search: SearchQuery, count: int) -> Candidates:
        """Return up to `count` chunks by meaning, and as many by keywords."""
        self.refresh(conn)
        keywords = search.keywords
        if not self._shards:
            return Candidates({}, TermStats(0, np.zeros(len(keywords.terms), np.int64)))
        spans = [shard.spans(keywords.terms) for shard in self._shards]
        counts = np.sum([span[:, 1] - span[:, 0] for span in spans], axis=0)
        stats = TermStats(sum(shard.size for shard in self._shards), counts)
        rarest = np.argsort(counts)[np.count_nonzero(counts == 0) :]
        if search.documents is None and not search.excluding:  # else common ones may be all it has
            rarest = rarest[np.cumsum(counts[rarest]) - counts[rarest] < _MAX_POSTINGS]
        weights = (stats.idf / np.repeat(keywords.sizes, keywords.sizes))[rarest]
        tallies = np.concatenate(
            [s.tally(span[rarest], weights) for s, span in zip(self._shards, spans, strict=True)]
        )
        cosines = np.concatenate([shard.cosines(search.vector) for shard in self._shards])
        allowed = self._allowed(search)
        rows = np.union1d(
            _top(cosines, allowed & ~np.isnan(cosines), count),
            _top(tallies, allowed & (tallies > 0), count),
        )
        ids = np.concatenate([shard.chunk_ids for shard in self._shards])[rows]
        return Candidates(dict(zip(ids.tolist(), cosines[rows].tolist(), strict=True)), stats)

    def _allowed(self, search: SearchQuery) -> NDArray[np.bool_]:
        documents = np.concatenate([shard.document_ids for shard in self._shards])
        allowed = np.ones(len(documents), bool)
        if search.documents is not None:
            allowed &= np.isin(documents, list(search.documents))
        if search.excluding:
            allowed &= ~np.isin(documents, list(search.excluding))
        return allowed


def _top(values: NDArray[np.floating], among: NDArray[np.bool_], count: int) -> NDArray[np.intp]:
    rows = np.flatnonzero(among)
    return rows if len(rows) <= count else rows[np.argpartition(-values[rows], count)[:count]]


@dataclass(frozen=True)
class Edition:
    id: int
    document_id: int
    size: int
    comparable: bool  # its vectors are from the embedder in use


class Shard:
    """Some editions' vectors and terms, in arrays. A change reloads only the shard it touches."""

    def __init__(self, conn: Connection, editions: Sequence[Edition]) -> None:
        self.editions = frozenset(editions)
        self.size = sum(edition.size for edition in editions)
        self.chunk_ids = np.zeros(self.size, np.int64)
        self.document_ids = np.zeros(self.size, np.int64)
        self._vectors: Vectors = np.zeros((self.size, 0), np.float32)
        self._has_vector = np.zeros(self.size, bool)
        by_id = {edition.id: edition for edition in editions}
        query = sa.select(*chunks.c["id", "edition_id", "terms", "vector"])
        stored = conn.execute(query.where(chunks.c.edition_id.in_(by_id)))
        terms = []
        for row, (chunk_id, edition_id, its_terms, vector) in enumerate(stored):
            self.chunk_ids[row], self.document_ids[row] = chunk_id, by_id[edition_id].document_id
            terms.append(its_terms)
            if by_id[edition_id].comparable:
                self._keep_vector(row, np.frombuffer(vector, "<f4"))
        self._invert(terms)

    def _keep_vector(self, row: int, vector: Vectors) -> None:
        if not self._vectors.size:
            self._vectors = np.zeros((self.size, len(vector)), np.float32)
        if len(vector) == self._vectors.shape[1]:
            self._vectors[row], self._has_vector[row] = vector, True

    def _invert(self, terms: list[bytes]) -> None:
        """Build the inverted index: sort pairs of term and row, to group each term's rows."""
        pairs = np.empty((sum(map(len, terms)) // 4, 2), "<u4")
        pairs[:, 0] = np.repeat(np.arange(self.size, dtype="<u4"), [len(t) // 4 for t in terms])
        pairs[:, 1] = np.frombuffer(b"".join(terms), "<u4")
        pairs.view("<u8").sort(axis=0)
        self._rows = pairs[:, 0].astype(np.min_scalar_type(self.size))
        first = np.ones(len(pairs), bool)
        first[1:] = pairs[1:, 1] != pairs[:-1, 1]
        self._terms = pairs[first, 1]
        self._starts = np.append(np.flatnonzero(first), len(pairs))

    def cosines(self, query: Vectors | None) -> Vectors:
        """Return each chunk's similarity to the query, or NaN if it has no comparable vector."""
        if query is None or len(query) != self._vectors.shape[1]:
            return np.full(self.size, np.nan, np.float32)
        # Not `@`: its threads wait for each other, for milliseconds when the machine is busy.
        return np.where(self._has_vector, np.vecdot(self._vectors, query), np.float32("nan"))

    def spans(self, terms: Terms) -> NDArray[np.int64]:
        """Return where each term's rows start and end."""
        left, right = self._terms.searchsorted(terms), self._terms.searchsorted(terms, "right")
        return np.stack([self._starts[left], self._starts[right]], axis=1)

    def tally(self, spans: NDArray[np.int64], weights: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return for each chunk the sum of the weights of the terms that it has."""
        if not len(spans):
            return np.zeros(self.size)
        rows = np.concatenate([self._rows[start:end] for start, end in spans.tolist()])
        each = np.repeat(weights, spans[:, 1] - spans[:, 0])
        return np.asarray(np.bincount(rows, each, self.size), np.float64)


def _update_shards(conn: Connection, shards: Sequence[Shard], live: set[Edition]) -> list[Shard]:
    kept = [shard for shard in shards if shard.size >= SHARD_SIZE and shard.editions <= live]
    missing = live.difference(*(shard.editions for shard in kept))
    return kept + [Shard(conn, group) for group in _batches(sorted(missing, key=lambda e: e.id))]


def _batches(editions: list[Edition]) -> Iterator[list[Edition]]:
    group, size = [], 0
    for edition in editions:
        group.append(edition)
        size += edition.size
        if size >= SHARD_SIZE:
            yield group
            group, size = [], 0
    if group:
        yield group
