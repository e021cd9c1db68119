"""Some editions' vectors and terms, held in arrays. A change reloads only the shard it touches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray
from sqlalchemy import Connection

from deskhand.knowledge.index.tables import chunks
from deskhand.knowledge.index.terms import Terms
from deskhand.llm.embedding import Vectors

FULL = 8192  # chunks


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


def updated(conn: Connection, shards: Sequence[Shard], live: set[Edition]) -> list[Shard]:
    kept = [shard for shard in shards if shard.size >= FULL and shard.editions <= live]
    missing = live.difference(*(shard.editions for shard in kept))
    return kept + [Shard(conn, group) for group in _batches(sorted(missing, key=lambda e: e.id))]


def _batches(editions: list[Edition]) -> Iterator[list[Edition]]:
    group, size = [], 0
    for edition in editions:
        group.append(edition)
        size += edition.size
        if size >= FULL:
            yield group
            group, size = [], 0
    if group:
        yield group
