"""What happens to an assistant's conversations when nobody writes."""

from datetime import datetime

import sqlalchemy as sa

from deskhand.conversations import store
from deskhand.conversations.open_question import was_given_back_in_vain
from deskhand.conversations.ownership import set_owner, set_status, wake_assistant
from deskhand.conversations.tables import conversations

_BATCH = 200
_c = conversations.c

Idleness = sa.ColumnElement[bool]


def quiet_since(assistant_id: int, moment: datetime) -> Idleness:
    """A customer who waits for an answer is not idle."""
    return sa.and_(
        _c.assistant_id == assistant_id,
        _c.status == "open",
        _c.owner.in_(("assistant", "staff")),  # lets the index reach the time
        _c.updated_at < moment,
        _c.waiting_since.is_(None),
        _c.due_seq <= _c.answered_seq,
    )


def left_by_staff_since(assistant_id: int, moment: datetime) -> Idleness:
    return sa.and_(
        _c.assistant_id == assistant_id,
        _c.status == "open",
        _c.owner == "staff",
        _c.staff_active_at < moment,
    )


def seen_by_staff() -> Idleness:
    """A handoff sets both times to one moment, and whatever staff do parts them."""
    return _c.waiting_since.is_distinct_from(_c.staff_active_at)


def any_is(conn: sa.Connection, idle: Idleness) -> bool:
    return conn.scalar(sa.select(_c.id).where(idle).limit(1)) is not None


def close(conn: sa.Connection, idle: Idleness) -> None:
    for id in _locked(conn, idle):
        set_status(conn, store.load(conn, id), "closed")


def give_back(conn: sa.Connection, idle: Idleness) -> None:
    for id in _locked(conn, idle):
        conversation = store.load(conn, id)
        if was_given_back_in_vain(conn, conversation):
            store.change(conn, id, staff_active_at=None)  # which stops the timer
        else:
            wake_assistant(conn, set_owner(conn, conversation, "assistant", "auto"))


def _locked(conn: sa.Connection, idle: Idleness) -> list[int]:
    query = sa.select(_c.id).where(idle).limit(_BATCH).with_for_update(skip_locked=True)
    return list(conn.scalars(query))
