"""Keeps a gap's row in step with its questions: its count, wording, status and centroid."""

from collections.abc import Iterable

import sqlalchemy as sa

from deskhand.analytics.gaps.tables import gap_questions, gap_revisions, gaps
from deskhand.base.schema import upsert
from deskhand.conversations.tables import conversations

MAX_CONVERSATION_IDS = 50
_q = gap_questions.c


def lock_gaps(conn: sa.Connection, account_id: int) -> int:
    """Take the lock on an account's gaps, and return the revision that they had until now."""
    revision = gap_revisions.c.revision
    raising = upsert(conn, gap_revisions).values(account_id=account_id, revision=1)
    raising = raising.on_conflict_do_update(["account_id"], set_={"revision": revision + 1})
    return int(conn.execute(raising.returning(revision)).scalar_one()) - 1


def summarize(conn: sa.Connection, ids: Iterable[int]) -> None:
    """Work out these gaps' rows again, and delete those without a question. Needs the lock."""
    for id in ids:
        gap = conn.execute(sa.select(*gaps.c["closed_as", "closed_at"]).filter_by(id=id)).one()
        own = _q.gap_id == id
        latest = conn.execute(sa.select(_q.at, _q.text).where(own).order_by(_q.at.desc())).first()
        if latest is None:
            conn.execute(gaps.delete().filter_by(id=id))
            continue
        status = gap.closed_as or "open"
        if status == "answered" and latest.at > gap.closed_at:
            status, own = "open", own & (_q.at > gap.closed_at)
        newest = sa.select(conversations.c.uuid).join(gap_questions).where(own)
        uuids = list(dict.fromkeys(map(str, conn.scalars(newest.order_by(_q.at.desc())))))
        values = {
            "status": status,
            "count": len(uuids),
            "last_asked_at": latest.at,
            "question": latest.text,
            "conversation_ids": uuids[:MAX_CONVERSATION_IDS],
        }
        conn.execute(gaps.update().filter_by(id=id).values(values))
