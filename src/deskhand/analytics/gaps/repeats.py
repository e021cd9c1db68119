"""Puts a question that was asked before in the same words into the gap of the earlier one.

Clustering cannot promise that: it compares a question with the middle of a large or closed gap,
and by its words while the embedder fails. A repeat also needs no embedder and no other gap.
"""

from collections.abc import Collection
from hashlib import blake2b

import sqlalchemy as sa

from deskhand.analytics.gaps.summary import lock_gaps, summarize
from deskhand.analytics.gaps.tables import gap_questions

_q, _earlier = gap_questions.c, gap_questions.alias("earlier").c
_ORIGINAL = (
    sa.select(_earlier.id)
    .where(_earlier.account_id == _q.account_id, _earlier.fingerprint == _q.fingerprint)
    .where(_earlier.gap_id > 0)  # as a range, so that the index skips those that wait
    .limit(1)
    .scalar_subquery()
)


def fingerprint(text: str) -> int:
    """Hash a question, whatever its case, its spacing and the mark at its end."""
    plain = " ".join(text.casefold().split()).rstrip("?!. ")
    return int.from_bytes(blake2b(plain.encode(), digest_size=8).digest(), signed=True)


def find_originals(conn: sa.Connection, ids: Collection[int]) -> list[int]:
    """Return one of these questions for each wording that no gap has yet."""
    query = sa.select(_q.id, _q.fingerprint).where(_q.id.in_(ids), _ORIGINAL.is_(None))
    rows = conn.execute(query.order_by(_q.id.desc()))
    return list({row.fingerprint or row.id: row.id for row in rows}.values())


def place_repeats(conn: sa.Connection, account_id: int, ids: Collection[int]) -> None:
    """Give those of these questions that have no gap the gap and the vector of their original."""
    lock_gaps(conn, account_id)
    waiting = sa.select(_q.id, _ORIGINAL).where(_q.id.in_(ids), _q.gap_id.is_(None))
    changed = set()
    for id, original_id in conn.execute(waiting).all():
        place = sa.select(*_q["gap_id", "method", "vector"]).filter_by(id=original_id)
        if original := conn.execute(place).first():
            conn.execute(gap_questions.update().filter_by(id=id).values(original._asdict()))
            changed.add(original.gap_id)
    summarize(conn, changed)
