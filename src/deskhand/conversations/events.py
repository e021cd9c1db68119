"""Emits the events of conversations that webhooks and alerts subscribe to, as jobs."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal
from uuid import uuid4

import sqlalchemy as sa

from deskhand.base import clock
from deskhand.base.jobs.queue import Job, enqueue
from deskhand.base.jsontext import JsonObject
from deskhand.base.schema import metadata, reference, upsert
from deskhand.conversations.entries import ApprovalChange, EntryBody, Message, OwnerChange, Rating
from deskhand.conversations.tables import conversations

EventName = Literal[
    "message",
    "handoff",
    "approval_waiting",
    "unknown_outcome",
    "conversation_closed",
    "conversation_rated",
]

wanted_events = sa.Table(
    "wanted_events",
    metadata,
    reference("account_id", "accounts"),
    sa.Column("names", sa.Text, nullable=False),  # separated by spaces
    sa.PrimaryKeyConstraint("account_id"),
)

# A column for any statement on `conversations`, so that asking costs no query of its own.
SUBSCRIBED_EVENTS = sa.literal_column(
    "(SELECT names FROM wanted_events WHERE wanted_events.account_id = conversations.account_id"
    " AND conversations.origin IN ('api', 'backend', 'channel', 'preview'))",
    sa.Text,
)


@dataclass(frozen=True)
class EventRaised(Job):
    """The job that passes an event on. It holds no customer's words: erasure skips jobs."""

    kind = "event_raised"
    id: str
    at: str
    event: EventName
    conversation_id: int
    seq: int | None  # the entry that it is about
    details: JsonObject
    held: bool = False  # it comes from a backup, and may have been sent since

    @property
    def key(self) -> str:
        return f"events:{self.conversation_id}"


def set_subscribed_events(
    conn: sa.Connection, account_id: int, events: Iterable[EventName]
) -> None:
    names = {"names": " ".join(sorted(set(events)))}
    insert = upsert(conn, wanted_events).values(account_id=account_id, **names)
    conn.execute(insert.on_conflict_do_update(index_elements=["account_id"], set_=names))


def emit_for_entry(
    conn: sa.Connection, conversation_id: int, seq: int, body: EntryBody, wanted: str
) -> None:
    match body:
        case Message():
            event: EventName = "message"
        case OwnerChange(owner="staff"):
            event = "handoff"
        case ApprovalChange(status="pending"):
            event = "approval_waiting"
        case Rating():
            event = "conversation_rated"
        case _:
            return
    if event in wanted.split():
        _enqueue(conn, conversation_id, event, seq, {})


def emit_event(
    conn: sa.Connection, conversation_id: int, event: EventName, **details: object
) -> None:
    """Emit one of the rare events that no entry stands for, if the account subscribes to it."""
    query = sa.select(SUBSCRIBED_EVENTS).where(conversations.c.id == conversation_id)
    if event in (conn.scalar(query) or "").split():
        _enqueue(conn, conversation_id, event, None, details)


def _enqueue(
    conn: sa.Connection,
    conversation_id: int,
    event: EventName,
    seq: int | None,
    details: JsonObject,
) -> None:
    id, at = f"evt_{uuid4().hex}", clock.now().isoformat()
    enqueue(conn, EventRaised(id, at, event, conversation_id, seq, details))
