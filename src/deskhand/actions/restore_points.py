"""Marks where a restore has cut each conversation off, and calls staff to those that need them.

Whatever came past that point on the earlier server is lost, and anything may have been sent in it.
"""

from datetime import datetime

import sqlalchemy as sa

from deskhand.actions.tables import restore_points
from deskhand.base import clock
from deskhand.base.schema import Moment, upsert
from deskhand.conversations import log, store
from deskhand.conversations.contacts import conversations_of_person
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Message, Note
from deskhand.conversations.ownership import flag_for_staff, set_owner, set_status
from deskhand.conversations.phrasebook import load_phrasebook
from deskhand.conversations.tables import conversations

MAY_HAVE_LEFT = "A backup was restored, and this may have been sent after that backup was made."
NOT_SENT_AGAIN = f"{MAY_HAVE_LEFT} Deskhand does not send it again by itself."
_MAY_BE_ANSWERED = (
    "A backup was restored. This conversation may have gone on after that backup was made, with "
    "replies and actions that are missing here. Check in your system before you answer or hand "
    "it back."
)

_c, _p = conversations.c, restore_points.c


def mark_all(conn: sa.Connection) -> None:
    """Give a point to each conversation that is open, or that its end tools have yet to get."""
    now = sa.literal(clock.now(), Moment)
    at = sa.case((_c.waiting_since > now, _c.waiting_since), else_=now)  # as in `hand_to_staff`
    unended = sa.select(_c.id, _c.last_seq, at, sa.false()).where(
        (_c.status == "open") | (_c.due_seq > _c.ended_seq)
    )
    insert = upsert(conn, restore_points).from_select(restore_points.c.keys(), unended)
    later = {"seq": insert.excluded.seq, "at": insert.excluded.at}
    conn.execute(insert.on_conflict_do_update(index_elements=["conversation_id"], set_=later))


def find_seq(conn: sa.Connection, conversation_id: int) -> int:
    """Return the last position that a restore brought back, or 0 if there was none."""
    return conn.scalar(sa.select(_p.seq).filter_by(conversation_id=conversation_id)) or 0


def may_have_closed_before(conn: sa.Connection, conversation_id: int, closed_at: datetime) -> bool:
    """Return whether a timer closed a conversation whose customer is silent since a restore."""
    by_timer = _c.staff_active_at.is_(None) | (_c.staff_active_at < closed_at)
    silent = _p.conversation_id == _c.id, _c.due_seq <= _p.seq
    query = sa.exists().where(_c.id == conversation_id, by_timer, *silent)
    return bool(conn.scalar(sa.select(query)))


def leave_to_staff(conn: sa.Connection, conversation_id: int) -> None:
    """Keep the assistant from answering a message that the earlier server may have answered."""
    conversation = store.lock(conn, conversation_id)
    if conversation.assistant_may_speak or conversation.status == "closed":
        hand_to_staff(conn, conversation_id)
    elif conn.scalar(sa.select(_c.staff_active_at).filter_by(id=conversation_id)):
        warn_staff(conn, conversation)  # without that time, their last warning is still unread


def hand_to_staff(conn: sa.Connection, conversation_id: int) -> None:
    """Take a conversation from the assistant, and block the person's writes until staff act."""
    conversation = set_status(conn, store.lock(conn, conversation_id), "open")
    warn_staff(conn, conversation)
    set_owner(conn, conversation, "staff", "auto")
    # "It was not carried out" may no longer be true, so the notices that are due stay unsaid.
    store.update(conn, conversation_id, untold_from=None, staff_active_at=None)
    seq = tell_customer(conn, conversation_id)
    if conversation.assistant_may_speak:
        store.update(conn, conversation_id, answered_seq=seq)
    # The backup's clock may have been ahead of this one.
    now, waiting_since = clock.now(), store.load(conn, conversation_id).waiting_since
    held = {"at": max(now, waiting_since or now), "blocks_writes": True}
    insert = upsert(conn, restore_points).values(conversation_id=conversation_id, seq=0, **held)
    conn.execute(insert.on_conflict_do_update(index_elements=["conversation_id"], set_=held))


def warn_staff(conn: sa.Connection, conversation: Conversation) -> None:
    """Tell staff that a part may be missing, and stop the timer that would hand it back."""
    log.append(conn, conversation.id, Note("system", _MAY_BE_ANSWERED, alarming=True))
    flag_for_staff(conn, conversation)
    store.update(conn, conversation.id, staff_active_at=None, cover=None)


def tell_customer(conn: sa.Connection, conversation_id: int) -> int:
    text = load_phrasebook(conn, conversation_id).say("restored")
    return log.append(conn, conversation_id, Message("system", text))


def blocks_writes(conn: sa.Connection, conversation: Conversation) -> bool:
    """Return whether one of this person's conversations waits for staff because of a restore."""
    theirs = _p.conversation_id.in_(conversations_of_person(conversation)), _p.blocks_writes
    unseen = _c.staff_active_at.is_(None), _c.waiting_since <= _p.at
    query = sa.select(_p.seq).join_from(restore_points, conversations).where(*theirs, *unseen)
    return conn.execute(query.limit(1)).first() is not None


def unblock_writes(conn: sa.Connection, conversation_id: int) -> None:
    point = restore_points.update().filter_by(conversation_id=conversation_id)
    conn.execute(point.values(blocks_writes=False))
