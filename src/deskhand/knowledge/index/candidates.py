"""Finds the few chunks that are worth scoring, in an account's index in memory."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray
from sqlalchemy import Connection

from deskhand.knowledge.index import shards
from deskhand.knowledge.index.scoring import Census, Keywords
from deskhand.knowledge.index.shards import Edition, Shard
from deskhand.knowledge.index.tables import editions
from deskhand.llm.embedding import Vectors

_MOST_POSTINGS = 50_000  # rare terms find the candidates; common ones only help to score them
_LIVE = (editions.c.account_id == sa.bindparam("account_id")) & (editions.c.state == "live")
_MARK = sa.select(
    sa.func.count(), sa.func.sum(editions.c.id), sa.func.max(editions.c.changed_at)
).where(_LIVE)


@dataclass(frozen=True)
class Search:
    keywords: Keywords
    vector: Vectors | None
    documents: Collection[int] | None
    excluding: Collection[int]


@dataclass(frozen=True)
class Candidates:
    cosines: dict[int, float]  # by chunk id; NaN where there is no comparable vector
    census: Census


class MemoryCandidates:
    """For one thread at a time."""

    def __init__(self, account_id: int, embedder: str | None) -> None:
        self._account = {"account_id": account_id}
        self._embedder = embedder
        self._mark: object = None
        self._shards: list[Shard] = []
        self.has_vectors = False

    def refresh(self, conn: Connection) -> None:
        """Asks the database each time, because another process may have written."""
        mark = tuple(conn.execute(_MARK, self._account).one())
        if mark == self._mark:
            return
        query = sa.select(*editions.c["id", "document_id", "size", "embedder"]).where(_LIVE)
        live = {
            Edition(edition_id, document_id, size, bool(embedder) and embedder == self._embedder)
            for edition_id, document_id, size, embedder in conn.execute(query, self._account)
            if size
        }
        self._shards, self._mark = shards.updated(conn, self._shards, live), mark
        self.has_vectors = any(edition.comparable for edition in live)

    def find(self, conn: Connection, search: Search, count: int) -> Candidates:
        """Up to `count` by meaning, and as many by keywords."""
        self.refresh(conn)
        keywords = search.keywords
        if not self._shards:
            return Candidates({}, Census(0, np.zeros(len(keywords.terms), np.int64)))
        spans = [shard.spans(keywords.terms) for shard in self._shards]
        holding = np.sum([span[:, 1] - span[:, 0] for span in spans], axis=0)
        census = Census(sum(shard.size for shard in self._shards), holding)
        rarest = np.argsort(holding)[np.count_nonzero(holding == 0) :]
        if search.documents is None and not search.excluding:  # else common ones may be all it has
            rarest = rarest[np.cumsum(holding[rarest]) - holding[rarest] < _MOST_POSTINGS]
        weights = (census.rarity / np.repeat(keywords.sizes, keywords.sizes))[rarest]
        tallies = np.concatenate(
            [s.tally(span[rarest], weights) for s, span in zip(self._shards, spans, strict=True)]
        )
        cosines = np.concatenate([shard.cosines(search.vector) for shard in self._shards])
        allowed = self._allowed(search)
        rows = np.union1d(
            _best(cosines, allowed & ~np.isnan(cosines), count),
            _best(tallies, allowed & (tallies > 0), count),
        )
        ids = np.concatenate([shard.chunk_ids for shard in self._shards])[rows]
        return Candidates(dict(zip(ids.tolist(), cosines[rows].tolist(), strict=True)), census)

    def _allowed(self, search: Search) -> NDArray[np.bool_]:
        documents = np.concatenate([shard.document_ids for shard in self._shards])
        allowed = np.ones(len(documents), bool)
        if search.documents is not None:
            allowed &= np.isin(documents, list(search.documents))
        if search.excluding:
            allowed &= ~np.isin(documents, list(search.excluding))
        return allowed


def _best(values: NDArray[np.floating], among: NDArray[np.bool_], count: int) -> NDArray[np.intp]:
    rows = np.flatnonzero(among)
    return rows if len(rows) <= count else rows[np.argpartition(-values[rows], count)[:count]]
