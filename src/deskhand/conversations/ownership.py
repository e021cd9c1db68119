"""Who answers a conversation, and whether it is open. Each function wants a locked conversation."""

from dataclasses import dataclass, replace

import sqlalchemy as sa

from deskhand.base.fields import Input
from deskhand.base.jobs.queue import Job, enqueue
from deskhand.conversations import log, store
from deskhand.conversations.conversation import Conversation, Owner, Status
from deskhand.conversations.entries import OwnerChange, OwnerReason


@dataclass(frozen=True)
class TurnDue(Job):
    kind = "turn_due"
    conversation_id: int

    @property
    def key(self) -> str:
        return f"turn:{self.conversation_id}"


class ConversationChange(Input):
    owner: Owner | None = None
    status: Status | None = None


def set_owner(
    conn: sa.Connection, conversation: Conversation, owner: Owner, reason: OwnerReason
) -> Conversation:
    if conversation.owner == owner:
        return conversation
    seq = log.append(conn, conversation.id, OwnerChange(owner, reason))
    store.change(conn, conversation.id, owner=owner)
    return replace(conversation, owner=owner, last_seq=seq)


def set_status(conn: sa.Connection, conversation: Conversation, status: Status) -> Conversation:
    if conversation.status == status:
        return conversation
    # Closing settles what was asked, so that reopening does not answer an old question.
    settled = conversation.last_seq
    store.change(conn, conversation.id, status=status, answered_seq=settled)
    return replace(conversation, status=status, answered_seq=settled)


def wake_assistant(conn: sa.Connection, conversation: Conversation) -> None:
    # The terminal chat takes its turns itself, in its own process.
    if conversation.awaits_assistant and conversation.origin != "terminal":
        enqueue(conn, TurnDue(conversation.id))


def apply_change(
    conn: sa.Connection, conversation_id: int, change: ConversationChange
) -> Conversation:
    conversation = store.lock(conn, conversation_id)
    conversation = set_status(conn, conversation, change.status or conversation.status)
    conversation = set_owner(conn, conversation, change.owner or conversation.owner, "manual")
    wake_assistant(conn, conversation)
    return store.load(conn, conversation_id)
