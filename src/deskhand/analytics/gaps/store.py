"""Reads gaps and their questions, and closes and reopens gaps."""

from dataclasses import dataclass, fields
from datetime import datetime
from typing import Literal
from uuid import UUID

import sqlalchemy as sa

from deskhand.analytics.gaps.grouping import catch_up
from deskhand.analytics.gaps.summary import lock_gaps, summarize
from deskhand.analytics.gaps.tables import gap_questions, gaps
from deskhand.analytics.outcomes import GapReason
from deskhand.base import clock
from deskhand.base.errors import NotFound
from deskhand.base.pagination import Page, PageRequest
from deskhand.conversations import log
from deskhand.conversations.entries import Message
from deskhand.conversations.tables import conversations
from deskhand.services import Services

GapStatus = Literal["open", "answered", "dismissed"]
_IDS_A_COUNT = 10**11  # a position holds a gap's count and its id


@dataclass(frozen=True)
class Gap:
    """Questions that mean the same, and that the assistant did not settle.

    An open gap with a `document_id` has failed again since it was answered at `closed_at`. It then
    counts only the conversations since. `conversation_ids` has the newest 50.
    """

    id: int
    question: str
    count: int
    conversation_ids: list[str]
    status: GapStatus
    last_asked_at: datetime
    closed_at: datetime | None
    document_id: int | None


@dataclass(frozen=True)
class GapPage(Page[Gap]):
    """A page of gaps. `complete` is false while many questions wait, as after an upgrade."""

    complete: bool


@dataclass(frozen=True)
class GapQuestion:
    conversation_id: UUID
    display_id: int
    seq: int
    at: datetime
    text: str
    reason: GapReason
    staff_replies: list[str]


_GAPS = sa.select(*(gaps.c[field.name] for field in fields(Gap)))


async def list_gaps(
    app: Services, account_id: int, window: PageRequest, status: GapStatus = "open"
) -> GapPage:
    """Group what is new, and return a page of gaps, the most asked first."""
    complete = await catch_up(app, account_id)
    page = await app.db.read(_read_page, account_id, window, status)
    return GapPage(page.items, page.next, complete)


def _read_page(
    conn: sa.Connection, account_id: int, window: PageRequest, status: GapStatus
) -> Page[Gap]:
    count, id = gaps.c["count"], gaps.c.id
    query = _GAPS.filter_by(account_id=account_id, status=status)
    if window.cursor is not None:
        query = query.where(sa.tuple_(count, id) < divmod(window.cursor, _IDS_A_COUNT))
    rows = conn.execute(query.order_by(count.desc(), id.desc()).limit(window.limit + 1)).all()
    shown = [Gap(*row) for row in rows[: window.limit]]
    is_last = len(rows) == len(shown)
    return Page(shown, None if is_last else str(shown[-1].count * _IDS_A_COUNT + shown[-1].id))


def get_gap(conn: sa.Connection, account_id: int, id: int) -> Gap:
    """Return a gap, or the one that it was merged into."""
    current = sa.select(sa.func.coalesce(gaps.c.merged_into, gaps.c.id))
    found = conn.scalar(current.where(gaps.c.account_id == account_id, gaps.c.id == id))
    if found is None:
        raise NotFound(f"There is no gap {id}.")
    return Gap(*conn.execute(_GAPS.filter_by(id=found)).one())


def locked_gap(conn: sa.Connection, account_id: int, id: int) -> Gap:
    """Return a gap that nobody else can change until this transaction ends."""
    lock_gaps(conn, account_id)
    return get_gap(conn, account_id, id)


def list_questions(
    conn: sa.Connection, account_id: int, gap_id: int, window: PageRequest
) -> Page[GapQuestion]:
    """Return a page of a gap's questions with staff's replies, the newest first."""
    q, c = gap_questions.c, conversations.c
    query = sa.select(c.uuid, c.display_id, *q["seq", "at", "text", "reason"])
    query = query.add_columns(*q["id", "conversation_id", "staff_reply_seqs"])
    query = query.join_from(gap_questions, conversations)
    query = query.where(q.gap_id == get_gap(conn, account_id, gap_id).id)
    order = q["at", "conversation_id", "id"]
    if window.cursor is not None:
        last = sa.select(*order).filter_by(account_id=account_id, id=window.cursor)
        if (position := conn.execute(last).first()) is None:
            return Page([], None)
        query = query.where(q.at <= position.at, sa.tuple_(*order) < tuple(position))
    query = query.order_by(*(column.desc() for column in order))
    rows = conn.execute(query.limit(window.limit + 1)).all()
    shown = rows[: window.limit]
    questions = [
        GapQuestion(uuid, number, seq, at, text, reason, _texts(conn, conversation_id, replies))
        for uuid, number, seq, at, text, reason, _, conversation_id, replies in shown
    ]
    return Page(questions, str(shown[-1].id) if len(rows) > len(shown) else None)


def _texts(conn: sa.Connection, conversation_id: int, seqs: list[int]) -> list[str]:
    bodies = (log.entry_at(conn, conversation_id, seq).body for seq in seqs)
    return [body.text for body in bodies if isinstance(body, Message) and body.text]


def close_gap(conn: sa.Connection, account_id: int, id: int, document_id: int | None) -> Gap:
    """Close a gap as answered by that document, or without one as dismissed.

    An answered gap opens again when its question fails again, or its document is deleted. A
    dismissed one stays closed, and goes on collecting its questions.
    """
    closed_as = "dismissed" if document_id is None else "answered"
    gap = locked_gap(conn, account_id, id)
    closed_at = max(clock.now(), gap.last_asked_at)  # another server's clock may be ahead
    return _change(
        conn, account_id, gap, closed_as=closed_as, closed_at=closed_at, document_id=document_id
    )


def reopen_gap(conn: sa.Connection, account_id: int, id: int) -> Gap:
    """Take back the closing of a gap. A document that answered it stays in the knowledge."""
    gap = locked_gap(conn, account_id, id)
    return _change(conn, account_id, gap, closed_as=None, closed_at=None, document_id=None)


def _change(conn: sa.Connection, account_id: int, gap: Gap, **values: object) -> Gap:
    conn.execute(gaps.update().filter_by(id=gap.id).values(values))
    summarize(conn, [gap.id])
    return get_gap(conn, account_id, gap.id)
