"""Stores the state of a conversation's e-mail verification: the offer, the code and the tries."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import sqlalchemy as sa

from deskhand.actions.calls import ValidCall
from deskhand.actions.tables import challenges
from deskhand.base import clock
from deskhand.conversations import log
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Verification

CODE_LIFETIME = timedelta(minutes=10)
OFFER_LIFETIME = timedelta(minutes=30)
MAX_TRIES = 5
_ONE_NIGHT = timedelta(hours=16)
NO_CALL = 0


@dataclass(frozen=True)
class Challenge:
    conversation_id: int
    call_seq: int
    checked_seq: int
    email: str | None
    code: str | None
    tries: int
    since: datetime
    tool_id: int | None
    for_replies: bool

    @property
    def has_valid_code(self) -> bool:
        fresh = clock.now() - CODE_LIFETIME < self.since < clock.horizon()
        return self.code is not None and fresh and self.tries < MAX_TRIES

    @property
    def has_call(self) -> bool:
        return self.call_seq != NO_CALL

    @property
    def accepts_address(self) -> bool:
        return clock.now() < self.since + OFFER_LIFETIME


def offer(conn: sa.Connection, call: ValidCall) -> str | None:
    """Make a call wait for a code. If a valid one was already sent, return its address."""
    id, known = call.conversation_id, load(conn, call.conversation_id)
    waiting = {"call_seq": call.seq, "tool_id": call.policy.tool_id}
    log.append(conn, id, Verification("offered"))
    if known and known.has_valid_code:
        update(conn, id, **waiting)
        return known.email
    if known is None:
        row = {"conversation_id": id, "call_seq": call.seq, "checked_seq": call.entry.step.saw}
        conn.execute(challenges.insert(), row)
    update(conn, id, **waiting, since=clock.now(), tries=MAX_TRIES)
    return None


def offer_for_replies(conn: sa.Connection, conversation: Conversation) -> bool:
    """Begin to take an address for staff's replies. Return False if one was asked for lately."""
    id, known = conversation.id, load(conn, conversation.id)
    is_asked = known and known.call_seq > conversation.due_seq and known.accepts_address
    if known and (is_asked or known.has_valid_code):
        update(conn, id, for_replies=True)
        return False
    if known and known.for_replies and clock.now() < known.since + _ONE_NIGHT:
        return False
    remove(conn, id)
    seq = log.append(conn, id, Verification("offered"))
    row = {"conversation_id": id, "call_seq": NO_CALL, "checked_seq": seq, "for_replies": True}
    conn.execute(challenges.insert(), row | {"tries": MAX_TRIES})
    return True


def load(conn: sa.Connection, conversation_id: int) -> Challenge | None:
    row = conn.execute(challenges.select().filter_by(conversation_id=conversation_id)).first()
    return Challenge(*row) if row else None


def update(conn: sa.Connection, conversation_id: int, /, **values: object) -> None:
    conn.execute(challenges.update().filter_by(conversation_id=conversation_id).values(values))


def remove(conn: sa.Connection, conversation_id: int) -> None:
    conn.execute(challenges.delete().filter_by(conversation_id=conversation_id))
