"""Records what was sent to a platform, part by part, and what has not reached the customer."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

import sqlalchemy as sa

from deskhand.actions.restore_points import NOT_SENT_AGAIN
from deskhand.base import clock
from deskhand.base.errors import Invalid
from deskhand.base.files import File
from deskhand.base.schema import upsert
from deskhand.base.secrets import digest
from deskhand.channels.messaging.tables import deliveries, threads
from deskhand.channels.store import record_health
from deskhand.channels.tables import channels
from deskhand.conversations import log, store
from deskhand.conversations.conversation import PHONE, Conversation
from deskhand.conversations.entries import Message, Note, is_about_rating
from deskhand.conversations.messages import NewMessage, post_message
from deskhand.conversations.ownership import flag_for_staff

SWITCHED_OFF = "The channel is switched off."
DELETED = "The channel was deleted."
NOT_DELIVERED = "A message was not delivered."  # stored notes are known by it, so it must stay
_d = deliveries.c
_ECHO_WINDOW = timedelta(minutes=10)
Outage = Literal["switched_off", "deleted"]
_CAUSES = {"switched_off": SWITCHED_OFF, "deleted": DELETED}


@dataclass(frozen=True)
class PartKey:
    """Identifies one part of one entry of the log."""

    conversation_id: int
    seq: int
    part: int


@dataclass(frozen=True)
class DeliveryProblem:
    retrying: bool
    cause: str


def begin_attempt(conn: sa.Connection, key: PartKey, text: str) -> int | None:
    """Mark a part as being sent. Return the attempt's number, or None if the part is done with."""
    values = {"status": "sending", "digest": digest(text.strip()), "at": clock.now()}
    first = upsert(conn, deliveries).values(attempts=1, **vars(key), **values)
    again = first.on_conflict_do_update(
        index_elements=list(vars(key)),
        set_={"attempts": _d.attempts + 1, **values},
        where=_d.status.in_(("sending", "retrying")),
    )
    attempt: int | None = conn.scalar(again.returning(_d.attempts))
    return attempt


def end_attempt(conn: sa.Connection, /, key: PartKey, status: str, **values: str | None) -> None:
    conn.execute(deliveries.update().filter_by(**vars(key)).values(status=status, **values))


def fail_part(conn: sa.Connection, key: PartKey, cause: str, *, of_file: bool = False) -> None:
    """Give up on a part. Staff see it in the conversation, their queue and the channel.

    A file that a platform does not take says nothing of the channel's health.
    """
    conversation = store.lock(conn, key.conversation_id)
    end_attempt(conn, key, "failed", cause=cause)
    entry = log.entry_at(conn, conversation.id, key.seq)
    if is_about_rating(entry.body):
        return  # the customer misses nothing
    if not of_file:
        record_health(conn, conversation.channel_id or 0, cause)
    if isinstance(entry.body, Note):
        return  # a note about a note would never end
    note = Note("system", f"{NOT_DELIVERED} {cause}", alarming=True)
    log.append(conn, conversation.id, note)
    flag_for_staff(conn, conversation)


def fail_entry(conn: sa.Connection, conversation_id: int, seq: int, cause: str) -> None:
    """Fail an entry whose parts will never be sent, however far they had come."""
    query = sa.select(sa.func.max(_d.part)).filter_by(conversation_id=conversation_id, seq=seq)
    key = PartKey(conversation_id, seq, conn.scalar(query) or 0)
    if begin_attempt(conn, key, ""):
        fail_part(conn, key, cause)


def hold_pending(conn: sa.Connection, conversation_id: int) -> int:
    """Give up on all that has yet to go out, and return how many replies that is."""
    thread = threads.c.conversation_id == conversation_id
    cursor, count = conn.scalar(sa.select(threads.c.delivered_seq).where(thread)), 0
    while cursor is not None and (entries := log.read(conn, conversation_id, cursor)):
        for entry in entries:
            if isinstance(entry.body, Message) and log.is_outbound(entry.body):
                _hold_entry(conn, conversation_id, entry.seq)
                count += not entry.body.rating
        cursor = entries[-1].seq
        conn.execute(threads.update().where(thread).values(delivered_seq=cursor))
    return count


def _hold_entry(conn: sa.Connection, conversation_id: int, seq: int) -> None:
    parts = sa.select(sa.func.count()).where(_d.conversation_id == conversation_id, _d.seq == seq)
    key = PartKey(conversation_id, seq, conn.scalar(parts.where(_d.status == "sent")) or 0)
    if begin_attempt(conn, key, ""):
        end_attempt(conn, key, "failed", cause=NOT_SENT_AGAIN)


def find_sent_part(conn: sa.Connection, conversation_id: int, message_id: str) -> PartKey | None:
    query = sa.select(_d.conversation_id, _d.seq, _d.part).filter_by(
        conversation_id=conversation_id
    )
    row = conn.execute(query.filter_by(message_id=message_id, status="sent")).first()
    return PartKey(*row) if row else None


def is_own_message(conn: sa.Connection, conversation_id: int, message_id: str, text: str) -> bool:
    """Return whether an echo is of a message that we sent.

    The text is compared too, because a send that timed out or met a crash never gave us its id.
    """
    without_id = (_d.attempts > 1) | (_d.message_id.is_(None) & (_d.status != "failed"))
    same_text = (_d.digest == digest(text.strip())) & (_d.at > clock.now() - _ECHO_WINDOW)
    ours = (_d.message_id == message_id) | (without_id & same_text)
    query = sa.exists().where(_d.conversation_id == conversation_id, ours)
    return bool(conn.scalar(sa.select(query)))


def last_sent_seq(conn: sa.Connection, conversation_id: int, by: datetime | None) -> int:
    """Return the seq of the last entry that was sent by that time, or 0.

    One that is being sent counts, since its answer can overtake the platform's receipt.
    """
    out = _d.conversation_id == conversation_id, _d.status.in_(("sending", "sent"))
    in_time = _d.at <= by if by else sa.true()
    return conn.scalar(sa.select(sa.func.max(_d.seq)).where(*out, in_time)) or 0


def is_sending(conn: sa.Connection, conversation_id: int) -> bool:
    """Return whether any part is being sent, or waits for a retry."""
    open_parts = _d.conversation_id == conversation_id, _d.status.in_(("sending", "retrying"))
    return bool(conn.scalar(sa.select(sa.exists().where(*open_parts))))


def get_outage(conn: sa.Connection, conversation: Conversation) -> Outage | None:
    """Return why the conversation's channel cannot carry a reply, or None if it can."""
    query = sa.select(channels.c.enabled, channels.c.deleted_at)
    channel = conn.execute(query.filter_by(id=conversation.channel_id)).first()
    if channel is None or channel.enabled:
        return None
    return "deleted" if channel.deleted_at else "switched_off"


def has_outbox(conn: sa.Connection, conversation_id: int) -> bool:
    return bool(
        conn.scalar(sa.select(sa.exists().where(threads.c.conversation_id == conversation_id)))
    )


def carries_files(conn: sa.Connection, conversation: Conversation) -> bool:
    return store.channel_kind(conn, conversation) != PHONE


def post_reply(
    conn: sa.Connection,
    conversation_id: int,
    new: NewMessage,
    sender: str,
    files: Sequence[File] = (),
) -> int:
    """Store a reply, and record it as held if the customer cannot fetch it.

    On a messaging platform, the outbox records how the sending went.
    """
    if files and not carries_files(conn, store.load(conn, conversation_id)):
        raise Invalid("A phone call cannot carry files.", field="file")
    seq = post_message(conn, conversation_id, new, sender, files)
    if get_outage(conn, store.load(conn, conversation_id)) and not has_outbox(
        conn, conversation_id
    ):
        key = PartKey(conversation_id, seq, 0)
        begin_attempt(conn, key, new.text)
        end_attempt(conn, key, "held")
    return seq


def list_undelivered(conn: sa.Connection, conversation: Conversation) -> dict[int, DeliveryProblem]:
    """Return what has not reached the customer, by seq. Held replies count during an outage."""
    query = sa.select(_d.seq, _d.status, _d.cause).filter_by(conversation_id=conversation.id)
    rows = conn.execute(query.where(_d.status.in_(("retrying", "failed"))))
    found = {seq: DeliveryProblem(status == "retrying", cause) for seq, status, cause in rows}
    if outage := get_outage(conn, conversation):
        held = conn.scalars(query.where(_d.status == "held", _d.seq > conversation.due_seq))
        found |= dict.fromkeys(held, DeliveryProblem(False, _CAUSES[outage]))
    return found
