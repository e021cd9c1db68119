"""Holds back the work that a backup shows as unfinished, since it may have been done after all.

Each job and periodic task that can send something is stopped here, or later by a restore point:

- A turn, also one that waits out a model's outage: its conversation goes to staff, and its open
  writes become unknown outcomes.
- A waiting request, and an end tool's retry: an unknown outcome. An e-mail code: as a turn.
- A reply in the outbox, and a backend's update: a note for staff.
- A notification: a failed attempt in its log, from where it can be resent.
- The timer that hands a waiting customer back is stopped.
- A question for a rating is not asked.
- Later: end tools (`actions/triggers.py`), the event of an idle conversation's closing
  (`notifications/fanout.py`), and a message that a platform delivers again (`intake.py`).

All other jobs only read or store, and go on.
"""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from deskhand.actions import approvals, held_writes, restore_points, tables
from deskhand.actions.challenges import NO_CALL, OFFER_LIFETIME
from deskhand.actions.held_writes import WriteHolder
from deskhand.actions.triggers import call_start_tools
from deskhand.assistants.handoff import hand_over
from deskhand.assistants.outages import find_outage
from deskhand.assistants.store import get_assistant_fields
from deskhand.assistants.tables import model_outages
from deskhand.assistants.turn_state import load_state
from deskhand.base import clock
from deskhand.base.jobs.queue import enqueue, enqueue_stored
from deskhand.base.jsontext import JsonObject
from deskhand.base.secrets import Vault
from deskhand.channels.messaging import deliveries
from deskhand.channels.messaging.intake import IntakeDue, TypingDue
from deskhand.channels.tables import channels
from deskhand.conversations import log, rating_checks, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.cover import MailReplies
from deskhand.conversations.entries import Note, Update
from deskhand.conversations.events import EventRaised
from deskhand.conversations.ownership import TurnDue, UpdateDue
from deskhand.conversations.tables import ASSISTANT_MAY_SPEAK, conversations
from deskhand.notifications.outbox import hold_waiting
from deskhand.tools.compiled import StoredTool
from deskhand.tools.store import enabled_tools

StoredJob = tuple[str, str, JsonObject]  # its kind, key and payload

_UPDATE_HELD = (
    "A backup was restored, and the customer may already have been told your system's news. "
    "Deskhand does not pass it on again."
)
_c = conversations.c


@dataclass
class HeldWork:
    """How much of each kind was held back."""

    writes: int = 0
    conversations: int = 0
    replies: int = 0
    updates: int = 0
    notifications: int = 0
    transcripts: int = 0  # conversations whose end tools will wait for staff


def hold_unfinished_work(
    conn: sa.Connection, vault: Vault, jobs: list[StoredJob], made_at: datetime, is_old: bool
) -> HeldWork:
    """Hold back what may have been sent since `made_at`, and enqueue the jobs that are safe."""
    held = HeldWork(notifications=hold_waiting(conn))
    held_writes.hold_recorded(conn)
    jobs_of: dict[int, list[StoredJob]] = defaultdict(list)
    for kind, key, payload in jobs:
        jobs_of[payload.get("conversation_id", 0)].append((kind, key, payload))
        if kind == EventRaised.kind:
            enqueue_stored(conn, kind, key, payload | {"held": True})
            held.notifications += 1
        elif kind not in (UpdateDue.kind, TypingDue.kind, MailReplies.kind):
            enqueue_stored(conn, kind, key, payload)
    tools = _ToolCache(conn, vault)
    paused = _list_awaiting_code(conn, made_at) | _end_outages(conn)
    for id in _list_unfinished(conn, {*jobs_of, *paused}):
        conversation = store.lock(conn, id)
        zone = get_assistant_fields(conn, conversation.assistant_id).zone
        own = tools.of(conversation.account_id, conversation.assistant_id)
        holder = WriteHolder(conn, own, zone, hand_over, is_old)
        _hold_conversation(holder, conversation, jobs_of[id], id in paused, held)
    restore_points.mark_all(conn)
    rating_checks.cancel_all(conn)
    conn.execute(channels.update().values(restored_at=clock.now()))
    held.writes = held_writes.count_held(conn)
    held.transcripts = _count_transcripts(conn, tools)
    return held


def _hold_conversation(
    holder: WriteHolder,
    conversation: Conversation,
    jobs: list[StoredJob],
    is_paused: bool,  # its turn would go on with a code, or when the model is back
    held: HeldWork,
) -> None:
    conn, id = holder.conn, conversation.id
    # First, as the notices that follow are new, and have to go out.
    replies = deliveries.hold_pending(conn, id) + any(job[0] == MailReplies.kind for job in jobs)
    due = [payload["seq"] for kind, _, payload in jobs if kind == UpdateDue.kind]
    updates = sum(_hold_update(conn, id, seq) for seq in due)
    has_message = any(kind == IntakeDue.kind for kind, _, _ in jobs)
    is_with_staff = (conversation.owner, conversation.status) == ("staff", "open")
    was_due = conversation.awaits_assistant or (has_message and not is_with_staff)
    _hold_calls(holder, id, was_due)
    # A request for a write gets a notice of its own. One for a read ends without.
    told = [holder.hold_approval(each) for each in approvals.list_undecided(conn, id)]
    if told and not conversation.unanswered:
        # The notices end a turn of their own, or a later "yes" would count as answered by them.
        store.update(conn, id, answered_seq=store.load(conn, id).last_seq)
    held.replies += replies
    held.updates += updates
    if was_due or is_paused or conversation.untold_from is not None:
        restore_points.hand_to_staff(conn, id)
    elif replies or updates or not all(told):
        restore_points.warn_staff(conn, conversation)
        if not any(told):
            restore_points.tell_customer(conn, id)
    elif is_with_staff and (conversation.waiting_since or has_message):
        restore_points.warn_staff(conn, conversation)
    else:
        return
    held.conversations += 1


def _hold_calls(holder: WriteHolder, id: int, was_due: bool) -> None:
    """Hold the open calls, and those of the start tools with which a due turn would begin."""
    conn = holder.conn
    at_start = [tool for tool in holder.tools if tool.policy.safety.trigger == "conversation_start"]
    if was_due and any(tool.spec.writes for tool in at_start):
        call_start_tools(conn, id, at_start)
        enqueue(conn, TurnDue(id))  # for those that only read
    for call in load_state(conn, id).open_calls:
        holder.hold_call(call)


def _hold_update(conn: sa.Connection, conversation_id: int, seq: int) -> bool:
    """Leave a backend's update to staff. Return False if it had been passed on."""
    if log.find_seq(conn, conversation_id, once := Update.passed_on(seq)):
        return False
    log.append(conn, conversation_id, Note("system", _UPDATE_HELD, alarming=True), once)
    return True


def _list_awaiting_code(conn: sa.Connection, made_at: datetime) -> set[int]:
    challenge = tables.challenges.c
    has_call = (challenge.call_seq != NO_CALL) & (challenge.since > made_at - OFFER_LIFETIME)
    live = has_call, ASSISTANT_MAY_SPEAK, _c.status == "open"
    return set(conn.scalars(sa.select(_c.id).join(tables.challenges).where(*live)))


def _end_outages(conn: sa.Connection) -> set[int]:
    """Leave with staff the conversations that wait for their model, and return their ids."""
    ids = conn.scalars(sa.select(model_outages.c.conversation_id)).all()
    waiting = {id for id in ids if find_outage(conn, store.load(conn, id))}
    conn.execute(model_outages.delete())
    return waiting


def _list_unfinished(conn: sa.Connection, known: set[int]) -> list[int]:
    """Return the known conversations that still exist, and all others in which something waits."""
    action, approval = tables.actions.c, tables.approvals.c
    waits = sa.or_(
        (_c.status == "open") & ((_c.due_seq > _c.answered_seq) | _c.waiting_since.is_not(None)),
        _c.untold_from.is_not(None),
        _c.id.in_(sa.select(action.conversation_id).where(action.outcome.is_(None))),
        _c.id.in_(sa.select(approval.conversation_id).where(approval.status == "pending")),
    )
    rows = conn.execute(sa.select(_c.id, waits).order_by(_c.id))
    return [id for id, is_waiting in rows if is_waiting or id in known]


class _ToolCache:
    """The tools that each assistant has. Compiling them for each conversation would be slow."""

    def __init__(self, conn: sa.Connection, vault: Vault) -> None:
        self._conn, self._vault = conn, vault
        self._known: dict[int, list[StoredTool]] = {}

    def of(self, account_id: int, assistant_id: int) -> list[StoredTool]:
        if assistant_id not in self._known:
            ids = get_assistant_fields(self._conn, assistant_id).tool_ids
            tools = enabled_tools(self._conn, self._vault, account_id)
            self._known[assistant_id] = [tool for tool in tools if ids is None or tool.id in ids]
        return self._known[assistant_id]


def _count_transcripts(conn: sa.Connection, tools: _ToolCache) -> int:
    unended = sa.select(_c.account_id, _c.assistant_id, sa.func.count())
    query = unended.where(_c.due_seq > _c.ended_seq).group_by(_c.account_id, _c.assistant_id)
    return sum(
        count
        for account_id, assistant_id, count in conn.execute(query).all()
        if any(
            tool.spec.writes and tool.policy.safety.trigger == "conversation_end"
            for tool in tools.of(account_id, assistant_id)
        )
    )
