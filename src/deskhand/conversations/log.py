"""Appends to and reads the ordered log of a conversation. Entries are never changed."""

from collections.abc import Iterable
from dataclasses import dataclass

import sqlalchemy as sa

from deskhand.base import clock
from deskhand.base.jobs.queue import Job, enqueue
from deskhand.base.statements import Statement
from deskhand.conversations import store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import (
    Entry,
    EntryBody,
    Message,
    Note,
    OwnerChange,
    ToolCall,
    ToolResult,
    dump_body,
    is_about_rating,
    parse_body,
)
from deskhand.conversations.events import emit_for_entry
from deskhand.conversations.rating_checks import SHORTEST_QUIET
from deskhand.conversations.tables import entries

PAGE_SIZE = 200
_TRANSCRIPT_SIZE = 100
# More than the longest turn can write, and the reason why a long log costs no more than a short.
MAX_ENTRIES_READ = 3000

_INSERT = Statement(entries.insert())
_OF_CONVERSATION = entries.c.conversation_id == sa.bindparam("conversation")
_AFTER = Statement(
    sa.select(entries.c.seq, entries.c.at, entries.c.body)
    .where(_OF_CONVERSATION, entries.c.seq > sa.bindparam("after"))
    .order_by(entries.c.seq)
    .limit(sa.bindparam("limit"))
)
_SIZE = Statement(
    sa.select(sa.func.sum(sa.func.length(entries.c.body))).where(
        _OF_CONVERSATION,
        entries.c.seq > sa.bindparam("after"),
        entries.c.kind == sa.bindparam("kind"),
    )
)
_SEQ_BY_ONCE = Statement(
    sa.select(entries.c.seq).where(_OF_CONVERSATION, entries.c.once == sa.bindparam("once"))
)


@dataclass(frozen=True)
class DeliveryDue(Job):
    """The job that sends a conversation's new entries to its messaging platform."""

    kind = "delivery_due"
    conversation_id: int

    @property
    def key(self) -> str:
        return f"delivery:{self.conversation_id}"


def is_outbound(body: EntryBody) -> bool:
    """Return whether an entry may have to be sent to a messaging platform."""
    if isinstance(body, Message):
        return body.author != "customer" and not body.echo
    return isinstance(body, Note | OwnerChange) and not body.echo


def append(
    conn: sa.Connection,
    /,
    conversation_id: int,
    body: EntryBody,
    once: str | None = None,
    **changes: object,
) -> int:
    """Append an entry, wake its followers, enqueue its jobs, and return its position.

    `once` is a key against duplicates: the database refuses a second entry with the same one.
    `changes` are made to the conversation in the same statement.
    """
    now, head = clock.now(), store.log_head(conn, conversation_id)
    # A message or a note comes with each call, and the inbox's indexes need not move twice more.
    # A rating is no activity, so it does not put off the closing.
    if not isinstance(body, ToolCall | ToolResult) and not is_about_rating(body):
        changes["updated_at"] = now
        if head.rating_check_at and head.rating_check_at > now + SHORTEST_QUIET:
            changes.setdefault("rating_check_at", now + SHORTEST_QUIET)
    changes["counted_as"] = ""
    store.update(conn, conversation_id, last_seq=(seq := head.last_seq + 1), **changes)
    row = {"conversation_id": conversation_id, "seq": seq, "at": now, "once": once}
    _INSERT.run(conn, **row, kind=body.kind, body=dump_body(body).decode())
    if head.has_outbox and is_outbound(body):
        enqueue(conn, DeliveryDue(conversation_id))
    if wanted := head.subscribed_events:
        emit_for_entry(conn, conversation_id, seq, body, wanted)
    return seq


def find_seq(conn: sa.Connection, conversation_id: int, once: str) -> int | None:
    """Return the position of the entry that was appended with this `once`, if there is one."""
    seq: int | None = _SEQ_BY_ONCE.scalar(conn, conversation=conversation_id, once=once)
    return seq


def size_after(conn: sa.Connection, conversation_id: int, kind: str, after: int) -> int:
    return _SIZE.scalar(conn, conversation=conversation_id, after=after, kind=kind) or 0


def read(
    conn: sa.Connection, conversation_id: int, after: int = 0, limit: int = PAGE_SIZE
) -> list[Entry]:
    rows = _AFTER.run(conn, conversation=conversation_id, after=after, limit=limit)
    return [Entry(seq, at, parse_body(body)) for seq, at, body in rows]


def read_all(conn: sa.Connection, conversation_id: int, after: int) -> list[Entry]:
    return read(conn, conversation_id, after, MAX_ENTRIES_READ)


def entry_at(conn: sa.Connection, conversation_id: int, seq: int) -> Entry:
    """Return the entry at a position that is known to exist."""
    (entry,) = read(conn, conversation_id, seq - 1, 1)
    return entry


def customer_texts_after(
    conn: sa.Connection, conversation: Conversation, after: int
) -> dict[int, str]:
    """Return what the customer wrote past a position, by position."""
    found = customer_messages_after(conn, conversation, after)
    return {seq: each.text for seq, each in found.items()}


def customer_messages_after(
    conn: sa.Connection, conversation: Conversation, after: int
) -> dict[int, Message]:
    if conversation.due_seq <= after:
        return {}
    return customer_messages(read_all(conn, conversation.id, after))


def customer_messages(some: Iterable[Entry]) -> dict[int, Message]:
    messages = {entry.seq: entry.body for entry in some if isinstance(entry.body, Message)}
    return {seq: each for seq, each in messages.items() if each.author == "customer"}


def latest_messages(conn: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[Message]:
    """Return the latest messages whose entries meet the conditions, oldest first."""
    query = sa.select(entries.c.body).where(entries.c.kind == "message", *conditions)
    bodies = conn.scalars(query.order_by(entries.c.at.desc()).limit(PAGE_SIZE)).all()
    return [body for body in map(parse_body, bodies[::-1]) if isinstance(body, Message)]


def start_of_recent(conversation: Conversation) -> int:
    """Return the position after which the model's history begins."""
    return max(conversation.history_from - 1, conversation.last_seq - MAX_ENTRIES_READ)


def read_recent(conn: sa.Connection, conversation: Conversation, after: int = 0) -> list[Entry]:
    after = max(after, start_of_recent(conversation))
    count = conversation.last_seq - after
    return read(conn, conversation.id, after, count) if count > 0 else []


@dataclass(frozen=True)
class TranscriptLine:
    entry: Entry
    result: ToolResult | None = None  # of a call that has ended


@dataclass(frozen=True)
class TranscriptPage:
    """The entries past `after` up to `last`, for staff. Each result stands beside its call."""

    lines: list[TranscriptLine]
    after: int
    last: int


def read_transcript(
    conn: sa.Connection, conversation: Conversation, after: int | None, until: int | None
) -> TranscriptPage:
    """Read the page that follows `after`, or else the one that ends at `until` or the log's end."""
    size = _TRANSCRIPT_SIZE
    if after is None:
        until = conversation.last_seq if until is None else min(until, conversation.last_seq)
        size = min(size, until)
        after = until - size
    entries = read(conn, conversation.id, after, size)
    lines: dict[int, TranscriptLine] = {}
    for entry in entries:
        if isinstance(entry.body, ToolResult):
            seq = entry.body.call_seq
            call = lines[seq].entry if seq in lines else entry_at(conn, conversation.id, seq)
            lines[seq] = TranscriptLine(call, entry.body)
        else:
            lines[entry.seq] = TranscriptLine(entry)
    return TranscriptPage(list(lines.values()), after, entries[-1].seq if entries else after)
