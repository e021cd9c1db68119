"""Works out which gaps some questions belong to, and stores that.

The small gaps near them are clustered afresh with them, so that the order of arrival hardly
matters. A gap that is large, or that staff have closed, keeps its questions. The plan is made
outside of a write, and is stored only if nobody has changed the account's gaps since.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import sqlalchemy as sa

from deskhand.analytics.gaps.clustering import SMALL, Item, cluster
from deskhand.analytics.gaps.summary import lock_gaps, lock_gaps_at, summarize
from deskhand.analytics.gaps.tables import gap_questions, gap_revisions, gaps
from deskhand.analytics.gaps.vectors import (
    BY_WORDS,
    Encoding,
    pack,
    unpack,
    weigh_by_rarity,
    word_vectors,
)
from deskhand.llm.embedding import Vectors

_NEAR_ALL = 80  # gaps that are clustered with the questions
_NEAR_EACH = 3  # and beside those, for each question
_MAX_STAND_INS = 200

_Row = sa.Row[*tuple[Any, ...]]
_q = gap_questions.c
_GAPS = sa.select(gaps.c.id, gaps.c["count"].label("size"), gaps.c.closed_as)
_UPDATE_QUESTION = gap_questions.update().where(_q.id == sa.bindparam("question"))


@dataclass
class _Group:
    """What is to be one gap."""

    gap_id: int | None = None  # None for a new one
    questions: dict[int, int | None] = field(default_factory=dict)  # with their gaps until now
    whole_gaps: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Plan:
    account_id: int
    revision: int
    method: str
    vectors: Mapping[int, bytes]  # of the questions that have no gap yet
    groups: list[_Group]


def plan_places(
    conn: sa.Connection, account_id: int, ids: Sequence[int], encoding: Encoding
) -> Plan:
    """Cluster these questions with the gaps that are near them."""
    revision = conn.scalar(sa.select(gap_revisions.c.revision).filter_by(account_id=account_id))
    waiting = set(conn.scalars(sa.select(_q.id).where(_q.id.in_(ids), _q.method == "")))
    new = {id: vector for id, vector in zip(ids, encoding.vectors, strict=True) if id in waiting}
    # Each item is a question with its id, or a whole gap with None.
    items: list[tuple[int | None, Item]] = [
        (id, Item(vector, 1, None, is_new=True)) for id, vector in new.items()
    ]
    known, centroids = _load_gaps(conn, account_id, encoding)
    near = _nearest(encoding.vectors, centroids)
    small = [known[at].id for at in near if known[at].size <= SMALL and not known[at].closed_as]
    items += (loose := _load_questions(conn, small, encoding, ids))
    split = {item.gap_id for _, item in loose}
    for at in near:
        if (gap := known[at]).id not in split:
            items.append((None, Item(centroids[at], gap.size, gap.id, bool(gap.closed_as))))
    groups = []
    if items:
        vectors = np.stack([item.vector for _, item in items])
        if encoding.method == BY_WORDS:
            vectors = weigh_by_rarity(vectors, centroids)
        plain = [replace(item, vector=v) for (_, item), v in zip(items, vectors, strict=True)]
        found = cluster(plain, encoding.unrelated, encoding.thresholds)
        groups = [_as_group([items[at] for at in members]) for members in found]
        _hand_down_ids(groups)
    packed = {id: pack(vector) for id, vector in new.items()}
    return Plan(account_id, revision or 0, encoding.method, packed, groups)


def _load_gaps(
    conn: sa.Connection, account_id: int, encoding: Encoding
) -> tuple[list[_Row], Vectors]:
    """Return the gaps that the questions can be compared with, and their centroids."""
    own, size = _GAPS.where(gaps.c.account_id == account_id), len(pack(encoding.vectors[0]))
    alike = own.add_columns(gaps.c.centroid).where(gaps.c.method == encoding.method)
    # Another model may have come to answer to the embedder's name.
    rows = [row for row in conn.execute(alike).all() if len(row[-1]) == size]
    centroids = unpack([row[-1] for row in rows], size)
    if encoding.method == BY_WORDS:
        # While the embedder fails, its most asked gaps are known by their wording.
        rest = own.add_columns(gaps.c.question).where(gaps.c.method.not_in([BY_WORDS, ""]))
        if more := conn.execute(rest.order_by(sa.desc("size")).limit(_MAX_STAND_INS)).all():
            stand_ins = word_vectors([row.question for row in more])
            return [*rows, *more], np.vstack([centroids, stand_ins])
    return rows, centroids


def _nearest(vectors: Vectors, centroids: Vectors) -> list[int]:
    similarity = vectors @ centroids.T
    to_any = np.argsort(-similarity.max(axis=0))[:_NEAR_ALL]
    to_each = np.argsort(-similarity, axis=1)[:, :_NEAR_EACH]
    return [int(at) for at in np.union1d(to_any, to_each)]


def _load_questions(
    conn: sa.Connection, gap_ids: list[int], encoding: Encoding, new_ids: Sequence[int]
) -> list[tuple[int, Item]]:
    """Return the questions of those of these gaps in which all can be compared."""
    query = sa.select(*_q["id", "gap_id", "method", "vector"]).where(_q.gap_id.in_(gap_ids))
    rows, size = conn.execute(query).all(), len(pack(encoding.vectors[0]))
    mixed = {row.gap_id for row in rows if (row.method, len(row.vector)) != (encoding.method, size)}
    rows = [row for row in rows if row.gap_id not in mixed]
    return [
        (row.id, Item(vector, 1, row.gap_id, is_new=row.id in new_ids))
        for row, vector in zip(rows, unpack([row.vector for row in rows], size), strict=True)
    ]


def _as_group(members: list[tuple[int | None, Item]]) -> _Group:
    """Of several whole gaps in a cluster, a closed one or else the largest takes the others."""
    whole = [item for id, item in members if id is None]
    whole.sort(key=lambda item: (item.is_closed, item.size))
    gap_ids = [item.gap_id for item in whole if item.gap_id]
    questions = {id: item.gap_id for id, item in members if id}
    return _Group(gap_ids[-1] if gap_ids else None, questions, gap_ids[:-1])


def _hand_down_ids(groups: list[_Group]) -> None:
    """Give each small gap's id to the group that has most of its questions, unless that has one."""
    shares = Counter(
        (gap_id, at) for at, group in enumerate(groups) for gap_id in group.questions.values()
    )
    seen: set[int | None] = {None}
    for gap_id, at in sorted(shares, key=lambda key: (-shares[key], key[0] or 0)):
        if gap_id not in seen and groups[at].gap_id is None:
            seen.add(gap_id)
            groups[at].gap_id = gap_id


def store_places(conn: sa.Connection, plan: Plan) -> bool:
    """Carry a plan out. Return False if it is out of date."""
    if not lock_gaps_at(conn, plan.account_id, plan.revision):
        return False
    _set_vectors(conn, plan.method, plan.vectors)
    moves, changed = [], set()
    heirs: dict[int, int] = {}  # where the questions of a gap went
    for group in plan.groups:
        adding = gaps.insert().values(account_id=plan.account_id).returning(gaps.c.id)
        gap_id = group.gap_id or conn.execute(adding).scalar_one()
        moved = {id: former for id, former in group.questions.items() if former != gap_id}
        moves += [{"question": id, "gap_id": gap_id} for id in moved]
        if group.whole_gaps:
            theirs = gap_questions.update().where(_q.gap_id.in_(group.whole_gaps))
            conn.execute(theirs.values(gap_id=gap_id))
        if left := [*group.whole_gaps, *moved.values()]:
            changed.add(gap_id)
            heirs |= {former: gap_id for former in left if former}
    if moves:
        conn.execute(_UPDATE_QUESTION, moves)
    kept = {group.gap_id for group in plan.groups}
    for gap_id in heirs.keys() - kept:
        _leave_pointer(conn, gap_id, heirs[gap_id])
    # Words only stand in for an embedder, and do not replace its centroids.
    method = None if plan.method == BY_WORDS else plan.method
    summarize(conn, changed | (heirs.keys() & kept), method)
    return True


def replace_vectors(
    conn: sa.Connection, account_id: int, ids: Sequence[int], encoding: Encoding
) -> None:
    """Give questions that have a gap the vectors of another method."""
    lock_gaps(conn, account_id)
    _set_vectors(conn, encoding.method, dict(zip(ids, map(pack, encoding.vectors), strict=True)))
    theirs = sa.select(_q.gap_id).where(_q.id.in_(ids))
    summarize(conn, set(conn.scalars(theirs)), encoding.method)


def _set_vectors(conn: sa.Connection, method: str, vectors: Mapping[int, bytes]) -> None:
    if rows := [{"question": id, "method": method, "vector": v} for id, v in vectors.items()]:
        conn.execute(_UPDATE_QUESTION, rows)


def _leave_pointer(conn: sa.Connection, gap_id: int, heir: int) -> None:
    """Empty a gap of all that came from its questions, and let its id lead to another."""
    empty = {"count": 0, "question": "", "conversation_ids": [], "method": "", "centroid": None}
    pointers = gaps.update().where((gaps.c.id == gap_id) | (gaps.c.merged_into == gap_id))
    conn.execute(pointers.values(status="merged", merged_into=heir, last_asked_at=None, **empty))
