"""Changes a conversation's owner and status, and starts and ends its turns.

Callers must hold the conversation's lock. Jobs that subclass `TurnDue` do so to share its key.
"""

from dataclasses import dataclass, replace

import sqlalchemy as sa
from pydantic import Field

from deskhand.accounts.staff import get_member
from deskhand.base import clock
from deskhand.base.jobs.queue import Job, enqueue
from deskhand.base.validation import Id, Input
from deskhand.conversations import log, store, unanswered
from deskhand.conversations.conversation import Conversation, ConversationStatus, Owner, turn_key
from deskhand.conversations.cover import MailReplies, enqueue_mail_offer, update_cover
from deskhand.conversations.entries import Message, OwnerChange, OwnerReason, is_aside
from deskhand.conversations.events import emit_event


@dataclass(frozen=True)
class TurnDue(Job):
    """The job that runs the assistant's turn. Its key allows one at a time in a conversation."""

    kind = "turn_due"
    conversation_id: int

    @property
    def key(self) -> str:
        return turn_key(self.conversation_id)


@dataclass(frozen=True)
class HandoffAsked(Job):
    """The job that hands over to staff. It has its own key, so a hanging model cannot delay it."""

    kind = "handoff_asked"
    conversation_id: int

    @property
    def key(self) -> str:
        return f"handoff:{self.conversation_id}"


@dataclass(frozen=True)
class CheckWithdrawal(TurnDue):
    """The job that reads a message to staff for a withdrawal, and ends an outage that is over."""

    kind = "check_withdrawal"


@dataclass(frozen=True)
class RunEndTools(TurnDue):
    """The job that calls the tools with the trigger `conversation_end`."""

    kind = "end_came"
    last_seq: int


@dataclass(frozen=True)
class UpdateDue(TurnDue):
    """The job that passes the backend's update at `seq` on to the customer."""

    kind = "update_due"
    seq: int


class ConversationChange(Input):
    owner: Owner | None = None
    status: ConversationStatus | None = None
    assignee_id: Id | None = Field(None, description="A staff member. Null takes it away.")


def set_owner(
    conn: sa.Connection,
    conversation: Conversation,
    owner: Owner,
    reason: OwnerReason,
    echo: bool = False,
) -> Conversation:
    """Change the owner and log it. With `echo`, the platform made the change and is not told."""
    if conversation.owner == owner:
        return conversation
    if owner == "assistant":
        return _hand_back(conn, conversation, reason, echo)
    now = clock.now()
    is_handoff = reason == "auto"
    open_after = unanswered.find_start_at_handoff(conn, conversation) if is_handoff else None
    seq = log.append(conn, conversation.id, OwnerChange(owner, reason, echo, open_after))
    waiting = now if is_handoff or conversation.unanswered else None
    store.update(conn, conversation.id, owner=owner, waiting_since=waiting, staff_active_at=now)
    return replace(conversation, owner=owner, last_seq=seq, waiting_since=waiting)


def _hand_back(
    conn: sa.Connection, conversation: Conversation, reason: OwnerReason, echo: bool
) -> Conversation:
    """Give the assistant what nobody has answered.

    That is a new turn, so an earlier yes is no consent in it, and an earlier write is a past one.
    """
    id, open_after = conversation.id, unanswered.find_start_at_hand_back(conn, conversation)
    seq = log.append(conn, id, OwnerChange("assistant", reason, echo, open_after))
    if open_after is not None:
        store.update(conn, id, due_seq=seq)
    elif conversation.unanswered and unanswered.only_asked_for_person(conn, conversation):
        store.update(conn, id, answered_seq=seq)
    record_staff_activity(conn, id, owner="assistant", waiting_since=None)
    return store.load(conn, id)


def set_status(
    conn: sa.Connection, conversation: Conversation, status: ConversationStatus
) -> Conversation:
    if conversation.status == status:
        return conversation
    # Closing settles what was asked, so that reopening does not answer an old question.
    settled = conversation.last_seq
    changes = {"answered_seq": settled, "waiting_since": None, "updated_at": clock.now()}
    if status == "closed" and conversation.rating_check_at:
        changes["rating_check_at"] = clock.now()
    store.update(conn, conversation.id, status=status, started=False, cover=None, **changes)
    if status == "closed":
        emit_event(conn, conversation.id, "conversation_closed")
    if status == "closed" and conversation.due_seq > conversation.ended_seq:
        enqueue(conn, RunEndTools(conversation.id, settled))
    return replace(
        conversation, status=status, answered_seq=settled, waiting_since=None, cover=None
    )


def request_answer(conn: sa.Connection, conversation: Conversation, message: Message) -> None:
    """Enqueue the job that deals with the customer's message at `due_seq`."""
    if conversation.owner == "staff":
        flag_for_staff(conn, conversation)
        if not _answers_question_of_cover(conn, conversation):
            conversation = update_cover(conn, conversation)
    if not conversation.assistant_may_speak:
        enqueue(conn, CheckWithdrawal(conversation.id))
    elif unanswered.asks_for_person(message.text):
        enqueue(conn, HandoffAsked(conversation.id))
    else:
        enqueue_turn(conn, conversation)
        enqueue_mail_offer(conn, conversation)


def _answers_question_of_cover(conn: sa.Connection, conversation: Conversation) -> bool:
    """Return whether the message follows a request to confirm, which outlasts opening time."""
    if conversation.cover != "active":
        return False
    seq = conversation.due_seq - 1
    while is_aside(before := log.entry_at(conn, conversation.id, seq).body):
        seq -= 1
    return isinstance(before, Message) and before.approval_id is not None


def enqueue_turn(conn: sa.Connection, conversation: Conversation) -> None:
    # The terminal chat takes its turns itself, in its own process.
    if conversation.awaits_assistant and conversation.origin != "terminal":
        enqueue(conn, TurnDue(conversation.id))


def end_turn(conn: sa.Connection, conversation: Conversation, message: Message, saw: int) -> int:
    """End the turn with a message of the server's, unless the customer wrote after `saw`."""
    seq = log.append(conn, conversation.id, message)
    if conversation.due_seq <= saw:
        store.update(conn, conversation.id, answered_seq=seq)
    return seq


def flag_for_staff(conn: sa.Connection, conversation: Conversation) -> None:
    """Put the conversation among those that wait for staff, whoever owns it."""
    store.update(conn, conversation.id, waiting_since=conversation.waiting_since or clock.now())


def note_staff_activity(conn: sa.Connection, conversation: Conversation) -> None:
    """Record that staff are working on a conversation of theirs, which leaves no entry."""
    if conversation.owner == "staff":
        record_staff_activity(conn, conversation.id)


def record_staff_activity(conn: sa.Connection, conversation_id: int, **changes: object) -> None:
    """Restart the timer for handing back, and end the assistant's cover: staff have stepped in."""
    store.update(conn, conversation_id, staff_active_at=clock.now(), cover=None, **changes)


def record_staff_reply(conn: sa.Connection, conversation: Conversation, seq: int) -> None:
    """End the customer's wait with the reply at `seq`."""
    record_staff_activity(conn, conversation.id, answered_seq=seq, waiting_since=None)
    if conversation.reply_email:
        enqueue(conn, MailReplies(conversation.id))


def apply_change(
    conn: sa.Connection, conversation_id: int, change: ConversationChange
) -> Conversation:
    conversation = store.lock(conn, conversation_id)
    if "assignee_id" in change.model_fields_set:
        if change.assignee_id:
            get_member(conn, conversation.account_id, change.assignee_id, "assignee_id")
        store.update(conn, conversation_id, assignee_id=change.assignee_id)
    # A closed conversation that is opened again is the assistant's, unless an owner is named.
    reopened = conversation.status == "closed" and change.status == "open"
    conversation = set_status(conn, conversation, change.status or conversation.status)
    if change.owner:
        conversation = set_owner(conn, conversation, change.owner, "manual")
    elif reopened:
        conversation = set_owner(conn, conversation, "assistant", "auto")
    record_staff_activity(conn, conversation_id)
    enqueue_turn(conn, conversation := store.load(conn, conversation_id))
    return conversation
