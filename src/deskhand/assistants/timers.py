"""Closes idle conversations, hands back those that staff have left, and times the night's cover."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta

import sqlalchemy as sa

from deskhand.assistants.definition import AssistantFields
from deskhand.assistants.tables import assistants, model_outages
from deskhand.base import clock
from deskhand.base.db import Database
from deskhand.base.schema import Moment
from deskhand.conversations import store
from deskhand.conversations.cover import enqueue_mail_offer
from deskhand.conversations.opening_hours import is_closed
from deskhand.conversations.ownership import enqueue_turn, set_owner, set_status
from deskhand.conversations.tables import conversations
from deskhand.conversations.unanswered import was_handed_back_before

_BATCH = 20
_COVER_LINGERS = timedelta(minutes=5)  # so that a question asked just before opening stays open
_STILL_THERE = timedelta(hours=1)  # after that, the cover begins only if the customer writes
_c = conversations.c
# A handoff sets both times to the same moment, and anything that staff do makes them differ.
SEEN_BY_STAFF = _c.waiting_since.is_distinct_from(_c.staff_active_at)

_Condition = sa.ColumnElement[bool]
_Timer = tuple[Callable[[sa.Connection, _Condition], None], _Condition]


async def run_timers(db: Database) -> None:
    while due := await db.read(_due):
        for act, idle in due:
            await db.write(act, idle)


def _due(conn: sa.Connection) -> list[_Timer]:
    any_one = sa.select(_c.id).limit(1)
    return [(act, idle) for act, idle in _timers(conn) if conn.scalar(any_one.where(idle))]


def _timers(conn: sa.Connection) -> Iterator[_Timer]:
    now = clock.now()
    query = sa.select(assistants.c.id, assistants.c.definition, assistants.c.deleted_at)
    for id, definition, deleted in conn.execute(query).all():
        fields = AssistantFields.model_validate(definition)
        if (minutes := fields.hand_back_after_minutes) and not deleted:
            since = now - timedelta(minutes=minutes)
            left = _with_staff(id) & (_c.staff_active_at < since)
            if _is_away(fields, since) or _is_away(fields, now):
                left &= SEEN_BY_STAFF  # the others were told when to expect a person
            yield _hand_back, left
            yield _restart, _with_staff(id) & (_c.staff_active_at > clock.horizon())
        if _is_away(fields, now) and not deleted:
            recent = (_c.updated_at > now - _STILL_THERE) & (_c.cover == "ready")
            is_probed = sa.exists().where(model_outages.c.conversation_id == _c.id)
            yield _start_cover, _with_staff(id) & recent & ~is_probed
        elif fields.opening_hours:
            quiet = (_c.updated_at < now - _COVER_LINGERS) & (_c.due_seq <= _c.answered_seq)
            yield _pause_cover, _with_staff(id) & quiet & (_c.cover == "active")
        if minutes := fields.close_after_minutes:
            yield _close, _quiet_since(id, now - timedelta(minutes=minutes))


def _is_away(fields: AssistantFields, moment: datetime) -> bool:
    return is_closed(fields.opening_hours, moment.astimezone(fields.zone))


def _quiet_since(assistant_id: int, moment: datetime) -> _Condition:
    """Match open conversations without activity. A customer who waits for an answer is not idle."""
    return sa.and_(
        _c.assistant_id == assistant_id,
        _c.status == "open",
        _c.owner.in_(("assistant", "staff")),  # lets the index reach the time
        _c.updated_at < moment,
        _c.waiting_since.is_(None),
        _c.due_seq <= _c.answered_seq,
    )


def _with_staff(assistant_id: int) -> _Condition:
    return sa.and_(_c.assistant_id == assistant_id, _c.status == "open", _c.owner == "staff")


def _restart(conn: sa.Connection, ahead: _Condition) -> None:
    """Start the wait for staff anew after the clock was set back, or it would last that longer."""
    now = sa.literal(clock.now(), Moment)
    waiting_since = sa.case((SEEN_BY_STAFF, _c.waiting_since), else_=now)
    batch = conversations.update().where(_c.id.in_(_lock_batch(conn, ahead)))
    conn.execute(batch.values(staff_active_at=now, waiting_since=waiting_since))


def _start_cover(conn: sa.Connection, waiting: _Condition) -> None:
    for id in _lock_batch(conn, waiting):
        store.update(conn, id, cover="active")
        enqueue_turn(conn, conversation := store.load(conn, id))
        enqueue_mail_offer(conn, conversation)


def _pause_cover(conn: sa.Connection, idle: _Condition) -> None:
    for id in _lock_batch(conn, idle):
        store.update(conn, id, cover="ready")


def _close(conn: sa.Connection, idle: _Condition) -> None:
    for id in _lock_batch(conn, idle):
        set_status(conn, store.load(conn, id), "closed")


def _hand_back(conn: sa.Connection, idle: _Condition) -> None:
    for id in _lock_batch(conn, idle):
        conversation = store.load(conn, id)
        if was_handed_back_before(conn, conversation):
            store.update(conn, id, staff_active_at=None)  # which stops the timer
        else:
            enqueue_turn(conn, set_owner(conn, conversation, "assistant", "auto"))


def _lock_batch(conn: sa.Connection, idle: _Condition) -> list[int]:
    query = sa.select(_c.id).where(idle).limit(_BATCH).with_for_update(skip_locked=True)
    return list(conn.scalars(query))
