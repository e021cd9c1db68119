"""Ranks candidates, and adds their neighbours so that each hit is enough to answer from."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import sqlalchemy as sa
from sqlalchemy import Connection

from deskhand.knowledge.index.scoring import Candidates, Keywords, hybrid_scores, keyword_shares
from deskhand.knowledge.index.tables import chunks, editions

MAX_HIT_CHARACTERS = 1500  # neighbours are added up to here
_RADIUS = 2  # chunks on each side
_SHORT_SECTION = 10  # chunks: a table of opening hours comes whole

Row = sa.Row[*tuple[Any, ...]]

_TERMS = sa.select(*chunks.c["id", "terms"]).where(
    chunks.c.id.in_(sa.bindparam("ids", expanding=True))
)
_centre = chunks.alias("centre")
_AROUND = (
    sa.select(*chunks.c["id", "position", "text", "headings", "page"], editions.c.document_id)
    .add_columns(_centre.c.id.label("centre"))
    .select_from(_centre)
    .join(editions, editions.c.id == _centre.c.edition_id)
    .join(chunks, chunks.c.edition_id == _centre.c.edition_id)
    .where(
        _centre.c.id.in_(sa.bindparam("ids", expanding=True)),
        chunks.c.section == _centre.c.section,
        chunks.c.position.between(
            _centre.c.position - _SHORT_SECTION, _centre.c.position + _SHORT_SECTION
        ),
    )
)


@dataclass(frozen=True)
class Hit:
    document_id: int
    text: str
    headings: tuple[str, ...]
    page: int | None
    score: float  # from 0 to 1


def best_hits(
    conn: Connection, keywords: Keywords, candidates: Candidates, unrelated: float, limit: int
) -> list[Hit]:
    hits: dict[tuple[tuple[str, ...], str], Hit] = {}
    shown: set[int] = set()
    ranked = _rank(conn, keywords, candidates, unrelated)
    while scores := dict(islice(ranked, max(limit - len(hits), 0))):
        nearby = conn.execute(_AROUND, {"ids": list(scores)}).all()
        for chunk_id, score in scores.items():
            if chunk_id not in shown:
                around = [row for row in nearby if row.centre == chunk_id]
                rows = _with_neighbours(chunk_id, around, shown)
                shown.update(row.id for row in rows)
                text, first = "".join(row.text for row in rows).strip(), rows[0]
                hit = Hit(first.document_id, text, tuple(first.headings), first.page, score)
                hits.setdefault((hit.headings, text), hit)  # web pages repeat each other
    return list(hits.values())


def _rank(
    conn: Connection, keywords: Keywords, candidates: Candidates, unrelated: float
) -> Iterator[tuple[int, float]]:
    stored = conn.execute(_TERMS, {"ids": list(candidates.cosines)}).all()
    found = keywords.found_in([np.frombuffer(terms, "<u4") for _, terms in stored])
    cosines = np.array([candidates.cosines[chunk_id] for chunk_id, _ in stored])
    shares = keyword_shares(keywords, found, candidates.stats)
    scores = hybrid_scores(shares, (cosines - unrelated) / (1 - unrelated))
    for at in np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]:
        yield stored[at].id, min(float(scores[at]), 1.0)


def _with_neighbours(chunk_id: int, around: list[Row], shown: set[int]) -> list[Row]:
    if len(around) <= _SHORT_SECTION and sum(len(r.text) for r in around) <= MAX_HIT_CHARACTERS:
        return sorted(around, key=lambda row: row.position)
    by_position = {row.position: row for row in around if row.id not in shown}
    rows = [row for row in around if row.id == chunk_id]
    room = MAX_HIT_CHARACTERS - len(rows[0].text)
    for after in (True, False) * _RADIUS:
        row = by_position.get(rows[-1].position + 1 if after else rows[0].position - 1)
        if row and len(row.text) <= room:
            rows.insert(len(rows) if after else 0, row)
            room -= len(row.text)
    return rows
