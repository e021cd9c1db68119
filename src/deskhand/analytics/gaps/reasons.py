"""Sums up why a gap's newest questions stayed open, at a cost that does not grow with the gap."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import sqlalchemy as sa

from deskhand.analytics.gaps.store import Gap
from deskhand.analytics.gaps.tables import gap_questions
from deskhand.analytics.outcomes import GapReason

_NEWEST = (
    sa.select(*gap_questions.c["reason", "staff_reply_seqs"])
    .where(gap_questions.c.gap_id == sa.bindparam("gap_id"))
    .order_by(gap_questions.c.at.desc())
    .limit(20)
)


@dataclass(frozen=True)
class Reasons:
    most_common: list[GapReason]
    staff_replied: bool


def read_reasons(conn: sa.Connection, gaps: Iterable[Gap]) -> dict[int, Reasons]:
    found = {}
    for gap in gaps:
        rows = conn.execute(_NEWEST, {"gap_id": gap.id}).all()
        ranked = [reason for reason, _ in Counter(row.reason for row in rows).most_common()]
        found[gap.id] = Reasons(ranked, any(row.staff_reply_seqs for row in rows))
    return found
