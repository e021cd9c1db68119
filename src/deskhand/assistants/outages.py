"""Keeps the conversations that went to staff only because the model was down.

Each waits for a probe, which `assistants/probe.py` runs. An assistant's conversations share one
schedule and take turns, so that a long outage costs no more requests with many than with one.
"""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

import sqlalchemy as sa

from deskhand.assistants.handoff import hand_over
from deskhand.assistants.tables import model_outages
from deskhand.assistants.timers import SEEN_BY_STAFF
from deskhand.assistants.turn_state import is_phone_call, load_state
from deskhand.base import clock, retry
from deskhand.base.db import Database
from deskhand.base.jobs.queue import Job, enqueue, jobs
from deskhand.conversations import log, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.cover import update_cover
from deskhand.conversations.entries import Message, Note, OwnerChange
from deskhand.conversations.ownership import TurnDue, flag_for_staff, set_owner
from deskhand.conversations.tables import conversations
from deskhand.conversations.unanswered import asks_for_person

_MAX_RETURNS = 3  # for one message, since each handoff alerts staff and tells the customer again
_POLL_SECONDS = 0.1  # a probe that fails leaves no trace in the log
_IS_BACK = "The model answers again, so the assistant has taken the conversation back."
_o = model_outages.c


@dataclass(frozen=True)
class ProbeDue(Job):
    """The job that tries the model again. Each has its own key, so a stalled one delays nothing."""

    kind = "probe_due"
    conversation_id: int
    due_seq: int | None = None  # the customer's message that has caused it, if one has
    number: int = 0

    @property
    def key(self) -> str:
        return f"probe:{self.conversation_id}:{self.due_seq}:{self.number}"


@dataclass(frozen=True)
class Outage:
    handoff_seq: int  # the end of the log after the handoff
    needs_staff: bool  # for something else as well, such as a message that was not delivered


def hand_over_for_outage(
    conn: sa.Connection, conversation_id: int, note: Note, retry_after: float | None
) -> None:
    """Give the conversation to staff until the model is back."""
    conversation, state = store.lock(conn, conversation_id), load_state(conn, conversation_id)
    hand_over(conn, conversation_id, note, "fallback")
    has_left = conversation.origin == "terminal" or is_phone_call(conn, conversation)
    if not conversation.awaits_assistant or conversation.cover or state.asks_for_person or has_left:
        return
    # After a write that went wrong, an unasked reply could only add a false claim.
    by_itself = len(state.hand_backs) < _MAX_RETURNS and not state.reply_withheld
    forget_outage(conn, conversation_id)
    row = {
        "conversation_id": conversation_id,
        "assistant_id": conversation.assistant_id,
        "handoff_seq": store.load(conn, conversation_id).last_seq,
        "was_waiting": conversation.waiting_since is not None,
        "probe_at": _after(0, retry_after) if by_itself else None,
    }
    conn.execute(model_outages.insert(), row)
    update_cover(conn, store.load(conn, conversation_id))


def find_outage(conn: sa.Connection, conversation: Conversation) -> Outage | None:
    """Return the outage that a conversation waits out, unless it now belongs with staff."""
    query = model_outages.select().filter_by(conversation_id=conversation.id).join(conversations)
    row = conn.execute(query.where(conversations.c.owner == "staff", ~SEEN_BY_STAFF)).first()
    if row is None or conversation.waiting_since is None:
        return None
    needs_staff = row.was_waiting
    for entry in log.read_all(conn, conversation.id, row.handoff_seq):
        match entry.body:
            case OwnerChange() | Message(author="staff") | Note(author="staff"):
                return None
            case Message(author="customer", text=text) if asks_for_person(text):
                return None
            case Note(alarming=True) | Message(notice="not_done"):
                needs_staff = True
    return Outage(row.handoff_seq, needs_staff)


def forget_outage(conn: sa.Connection, conversation_id: int) -> bool:
    """Stop probing a conversation. Return whether it was waiting for a probe."""
    delete = model_outages.delete().filter_by(conversation_id=conversation_id)
    return bool(conn.execute(delete).rowcount)


def forget_if_with_staff(conn: sa.Connection, conversation_id: int) -> None:
    """Stop probing a conversation that stays with staff, and let another one have its turn."""
    conversation = store.lock(conn, conversation_id)
    if find_outage(conn, conversation) is None and forget_outage(conn, conversation_id):
        probe_others(conn, conversation.assistant_id, 1)


def postpone(conn: sa.Connection, conversation_id: int, retry_after: float) -> None:
    """Hold back an assistant's probes for as long as its provider has asked."""
    assistant_id, until = store.load(conn, conversation_id).assistant_id, _after(0, retry_after)
    sooner = model_outages.update().where(_o.assistant_id == assistant_id, _o.probe_at < until)
    conn.execute(sooner.values(probe_at=until))


def take_back(conn: sa.Connection, conversation: Conversation, outage: Outage) -> None:
    """Give the conversation to the assistant, to finish the turn that the outage broke off."""
    forget_outage(conn, conversation.id)
    conversation = set_owner(conn, conversation, "assistant", "auto")
    store.update(conn, conversation.id, due_seq=conversation.last_seq)
    log.append(conn, conversation.id, Note("system", _IS_BACK))
    if outage.needs_staff:
        flag_for_staff(conn, conversation)


def probe_others(conn: sa.Connection, assistant_id: int, count: int = 2) -> None:
    """Probe the next of an assistant's conversations ahead of the schedule.

    Each success comes here, so that the load on the model rises step by step.
    """
    waiting = sa.select(_o.conversation_id, _o.probes).filter_by(assistant_id=assistant_id)
    oldest = waiting.where(_o.probe_at.is_not(None), ~_o.released).order_by(_o.conversation_id)
    for id, probes in conn.execute(oldest.limit(count).with_for_update(skip_locked=True)).all():
        later = {"released": True, "probes": probes + 1, "probe_at": _after(probes + 1)}
        conn.execute(model_outages.update().filter_by(conversation_id=id).values(later))
        enqueue(conn, ProbeDue(id, number=probes))


async def schedule_probes(db: Database) -> None:
    """Enqueue one probe for each assistant whose turn it is."""
    due = sa.select(_o.assistant_id).where(_is_due()).distinct()
    for assistant_id in await db.read(lambda conn: conn.scalars(due).all()):
        await db.write(_schedule_probe, assistant_id)


def _schedule_probe(conn: sa.Connection, assistant_id: int) -> None:
    waiting = (_o.assistant_id == assistant_id) & _o.probe_at.is_not(None)
    query = (
        sa.select(model_outages, _is_due().label("is_due"))
        .where(waiting)
        .order_by(_o.conversation_id)
    )
    rows = conn.execute(query.with_for_update()).all()
    if not any(row.is_due for row in rows):
        return  # another server was quicker
    counts = [row.probes for row in rows]
    enqueue(conn, ProbeDue(rows[max(counts) % len(rows)].conversation_id, number=max(counts)))
    later = {"released": False, "probes": _o.probes + 1, "probe_at": _after(min(counts) + 1)}
    conn.execute(model_outages.update().where(waiting).values(later))


def _is_due() -> sa.ColumnElement[bool]:
    is_over = (_o.probe_at <= clock.now()) | (_o.scheduled_at > clock.horizon())
    return _o.probe_at.is_not(None) & is_over


def _after(probes: int, retry_after: float | None = None) -> datetime:
    return clock.now() + timedelta(seconds=retry.MODEL_PROBE.pause(probes, retry_after))


async def probe_on_message(db: Database, conversation_id: int) -> None:
    """Try the model at once for a customer who has written, if they wait out an outage."""
    waiting = sa.select(_o.conversation_id).filter_by(conversation_id=conversation_id)
    if await db.read(lambda conn: conn.scalar(waiting)):
        await db.write(_probe_now, conversation_id)


def _probe_now(conn: sa.Connection, conversation_id: int) -> None:
    restart = model_outages.update().filter_by(conversation_id=conversation_id)
    if conn.execute(restart.values(probes=0, probe_at=_after(0))).rowcount:
        enqueue(conn, ProbeDue(conversation_id, store.load(conn, conversation_id).due_seq))


async def wait_for_probe(db: Database, conversation_id: int, seq: int, seconds: float) -> None:
    """Wait while the probe that the message at `seq` has caused may still bring an answer."""
    keys = TurnDue(conversation_id).key, ProbeDue(conversation_id, seq).key
    is_under_way = sa.exists().where(jobs.c.key.in_(keys))
    query = sa.select(_o.conversation_id).where(_o.conversation_id == conversation_id, is_under_way)
    with db.signals.listen(store.state_topic(conversation_id)) as listener, suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while await db.read(lambda conn: conn.scalar(query)) and not db.signals.closed:
                await listener.take(_POLL_SECONDS)
