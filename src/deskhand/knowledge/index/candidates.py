"""Finds the few chunks that are worth scoring in an index in memory, for SQLite."""

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray
from sqlalchemy import Connection

from deskhand.knowledge.index import shards
from deskhand.knowledge.index.scoring import Candidates, Census, Search
from deskhand.knowledge.index.shards import Edition, Shard
from deskhand.knowledge.index.tables import editions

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
        self._shards, self._fingerprint = shards.updated(conn, self._shards, live), fingerprint
        self.has_vectors = any(edition.comparable for edition in live)

    def find(self, conn: Connection, search: Search, count: int) -> Candidates:
        """Return up to `count` chunks by meaning, and as many by keywords."""
        self.refresh(conn)
        keywords = search.keywords
        if not self._shards:
            return Candidates({}, Census(0, np.zeros(len(keywords.terms), np.int64)))
        spans = [shard.spans(keywords.terms) for shard in self._shards]
        counts = np.sum([span[:, 1] - span[:, 0] for span in spans], axis=0)
        stats = Census(sum(shard.size for shard in self._shards), counts)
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

    def _allowed(self, search: Search) -> NDArray[np.bool_]:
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
