"""Conversations by who must act. Each view walks one index, and so costs the same at any size."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

import sqlalchemy as sa

from deskhand.accounts.roles import Actor
from deskhand.base import clock
from deskhand.base.paging import Page
from deskhand.conversations import store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import BODY, Message
from deskhand.conversations.tables import conversations, entries

View = Literal["waiting", "mine", "staff", "assistant", "closed", "all"]

PAGE_SIZE = 40
MAX_COUNT = 100
CURSOR = r"^\d{1,17}(-\d{1,17})?$"
_EXCERPT_LENGTH = 160
_FRESH = timedelta(minutes=5)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=1)

_OPEN = conversations.c.status == "open"
# As a range, since for IS NOT NULL SQLite would walk past all who do not wait.
_WAITING = conversations.c.waiting_since > _EPOCH
_WITH_QUESTION = store.WITH_CONTACT.add_columns(entries.c.body).outerjoin_from(
    conversations,
    entries,
    (entries.c.conversation_id == conversations.c.id) & (entries.c.seq == conversations.c.due_seq),
)


@dataclass(frozen=True)
class Item:
    conversation: Conversation
    excerpt: str  # the customer's last words, or what a search found


def in_inbox(actor: Actor) -> sa.ColumnElement[bool]:
    """Staff's own trials are nobody's work."""
    return store.visible_to(actor) & conversations.c.origin.not_in(("playground", "terminal"))


def list_view(conn: sa.Connection, actor: Actor, view: View, cursor: str | None) -> Page[Item]:
    """Who has waited longest comes first. In the other views, the latest change does."""
    wanted = {
        "waiting": _WAITING,
        "mine": _OPEN & (conversations.c.assignee_id == actor.staff_id),
        "staff": _OPEN & (conversations.c.owner == "staff"),
        "assistant": _OPEN & (conversations.c.owner == "assistant"),
        "closed": conversations.c.status == "closed",
        "all": sa.true(),
    }[view]
    rising = view == "waiting"
    moment, id = conversations.c["waiting_since" if rising else "updated_at"], conversations.c.id
    query = _WITH_QUESTION.where(in_inbox(actor), wanted)
    if cursor:
        ticks, _, last = cursor.partition("-")
        here, seen = sa.tuple_(moment, id), (_EPOCH + int(ticks) * _TICK, int(last or 0))
        query = query.where(here > seen if rising else here < seen)
    order = (moment, id) if rising else (moment.desc(), id.desc())
    rows = conn.execute(query.order_by(*order).limit(PAGE_SIZE + 1)).all()
    following = None
    if len(rows) > PAGE_SIZE:
        end = rows[PAGE_SIZE - 1]
        following = f"{(end._mapping[moment] - _EPOCH) // _TICK}-{end.id}"
    return Page([_item(row) for row in rows[:PAGE_SIZE]], following)


def items_of(conn: sa.Connection, ids: Sequence[int]) -> list[Item]:
    rows = {row.id: row for row in conn.execute(_WITH_QUESTION.where(conversations.c.id.in_(ids)))}
    return [_item(rows[id]) for id in ids]


def count_waiting(conn: sa.Connection, actor: Actor) -> int:
    """Stops at MAX_COUNT."""
    some = sa.select(conversations.c.id).where(in_inbox(actor), _WAITING).limit(MAX_COUNT)
    return conn.execute(sa.select(sa.func.count()).select_from(some.subquery())).scalar_one()


def newly_waiting(conn: sa.Connection, actor: Actor) -> list[Item]:
    """The last few who began to wait for this person, or for anyone."""
    since, assignee = conversations.c.waiting_since, conversations.c.assignee_id
    query = _WITH_QUESTION.where(
        in_inbox(actor),
        since > clock.now() - _FRESH,
        sa.func.coalesce(assignee, actor.staff_id) == actor.staff_id,
    )
    return [_item(row) for row in conn.execute(query.order_by(since.desc()).limit(5))]


def _item(row: sa.Row[*tuple[Any, ...]]) -> Item:
    question = BODY.validate_json(row.body) if row.body else None
    text = question.text if isinstance(question, Message) else ""
    return Item(store.from_row(row), text[:_EXCERPT_LENGTH])
