"""Lists conversations for the inbox. Each view walks one index, so its cost does not grow."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Any, Literal
from uuid import UUID

import sqlalchemy as sa

from deskhand.accounts.roles import Actor
from deskhand.base import clock
from deskhand.base.pagination import Page
from deskhand.conversations import store
from deskhand.conversations.conversation import TRIAL_ORIGINS, Conversation
from deskhand.conversations.entries import Message, parse_body
from deskhand.conversations.tables import conversations, entries

View = Literal["waiting", "mine", "staff", "assistant", "closed", "all"]

PAGE_SIZE = 40
MAX_COUNT = 100
CURSOR = r"^\d{1,17}(-\d{1,17})?$"
_EXCERPT_LENGTH = 160
_MAX_NEW = 5
_FRESH = timedelta(minutes=5)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=1)

_OPEN = conversations.c.status == "open"
# As a range, since for IS NOT NULL SQLite would walk past all who do not wait.
_WAITING = conversations.c.waiting_since > _EPOCH
_NO_TRIAL = conversations.c.origin.not_in(TRIAL_ORIGINS)
_QUESTION = (
    sa.select(entries.c.body)
    .where(
        entries.c.conversation_id == conversations.c.id,
        entries.c.seq <= conversations.c.due_seq,
        entries.c.kind == "message",
        entries.c.body.startswith('{"author":"customer"'),
    )
    .order_by(entries.c.seq.desc())
    .limit(1)
)
_WITH_QUESTION = store.WITH_CONTACT.add_columns(_QUESTION.scalar_subquery().label("body"))


@dataclass(frozen=True)
class InboxItem:
    conversation: Conversation
    excerpt: str  # the customer's last words, or what a search found


# Conversations with an approval or an outcome for staff to decide, by their uuid. They count as
# waiting, whoever owns them, and even if closed.
UndecidedItems = Mapping[UUID, InboxItem]


def in_inbox(actor: Actor) -> sa.ColumnElement[bool]:
    """Match the conversations that the actor may see, without staff's own trials."""
    return store.visible_to(actor) & _NO_TRIAL


def load_undecided(conn: sa.Connection, moments: Mapping[UUID, datetime]) -> UndecidedItems:
    """Load conversations that wait for a decision since these moments. Access is not checked."""
    undecided = {}
    query = _WITH_QUESTION.where(conversations.c.uuid.in_(moments), _NO_TRIAL)
    for item in map(_item, conn.execute(query) if moments else ()):
        uuid, waiting = item.conversation.uuid, item.conversation.waiting_since
        since = min(moments[uuid], waiting or moments[uuid])
        undecided[uuid] = replace(
            item, conversation=replace(item.conversation, waiting_since=since)
        )
    return undecided


def list_view(
    conn: sa.Connection, actor: Actor, view: View, cursor: str | None, undecided: UndecidedItems
) -> Page[InboxItem]:
    """Return a page of a view: the longest wait first in "waiting", else the latest change."""
    wanted = {
        "waiting": _WAITING & conversations.c.uuid.not_in(undecided),
        "mine": _OPEN & (conversations.c.assignee_id == actor.staff_id),
        "staff": _OPEN & (conversations.c.owner == "staff"),
        "assistant": _OPEN & (conversations.c.owner == "assistant"),
        "closed": conversations.c.status == "closed",
        "all": sa.true(),
    }[view]
    ascending = view == "waiting"
    moment, id = conversations.c["waiting_since" if ascending else "updated_at"], conversations.c.id
    query = _WITH_QUESTION.where(in_inbox(actor), wanted)
    extra = list(undecided.values()) if ascending else []
    if cursor:
        ticks, _, last = cursor.partition("-")
        here, seen = sa.tuple_(moment, id), (_EPOCH + int(ticks) * _TICK, int(last or 0))
        query = query.where(here > seen if ascending else here < seen)
        extra = [item for item in extra if _queue_position(item) > seen]
    order = (moment, id) if ascending else (moment.desc(), id.desc())
    items = [_item(row) for row in conn.execute(query.order_by(*order).limit(PAGE_SIZE + 1))]
    if extra:
        items = sorted(items + extra, key=_queue_position)
    following = None
    if len(items) > PAGE_SIZE:
        end = items[PAGE_SIZE - 1].conversation
        following = f"{(getattr(end, moment.name) - _EPOCH) // _TICK}-{end.id}"
    return Page(
        [undecided.get(each.conversation.uuid, each) for each in items[:PAGE_SIZE]], following
    )


def load_items(conn: sa.Connection, ids: Sequence[int]) -> list[InboxItem]:
    rows = {row.id: row for row in conn.execute(_WITH_QUESTION.where(conversations.c.id.in_(ids)))}
    return [_item(rows[id]) for id in ids]


def count_waiting(conn: sa.Connection, actor: Actor, undecided: UndecidedItems) -> int:
    some = sa.select(conversations.c.uuid).where(in_inbox(actor), _WAITING).limit(MAX_COUNT)
    return min(len({*conn.scalars(some), *undecided}), MAX_COUNT)


def newly_waiting(conn: sa.Connection, actor: Actor, undecided: UndecidedItems) -> list[InboxItem]:
    """Return the last few conversations that began to wait for this person, or for anyone."""
    fresh = clock.now() - _FRESH
    since, assignee = conversations.c.waiting_since, conversations.c.assignee_id
    query = _WITH_QUESTION.where(
        in_inbox(actor), since > fresh, sa.func.coalesce(assignee, actor.staff_id) == actor.staff_id
    )
    items = map(_item, conn.execute(query.order_by(since.desc()).limit(_MAX_NEW)))
    found = {
        uuid: item
        for uuid, item in undecided.items()
        if _queue_position(item)[0] > fresh
        and item.conversation.assignee_id in (None, actor.staff_id)
    } | {item.conversation.uuid: item for item in items}
    return sorted(found.values(), key=_queue_position, reverse=True)[:_MAX_NEW]


def _queue_position(item: InboxItem) -> tuple[datetime, int]:
    return item.conversation.waiting_since or _EPOCH, item.conversation.id


def _item(row: sa.Row[*tuple[Any, ...]]) -> InboxItem:
    question = parse_body(row.body) if row.body else None
    text = question.preview if isinstance(question, Message) else ""
    return InboxItem(store.from_row(row), text[:_EXCERPT_LENGTH])
