"""What staff have to decide. Its cost follows the open decisions, and not the history."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

import sqlalchemy as sa

from deskhand.accounts.roles import Actor
from deskhand.actions.approvals import Approval, list_approvals, pending
from deskhand.actions.unknown_outcomes import Write, list_writes
from deskhand.base.paging import Window
from deskhand.conversations import inbox
from deskhand.conversations.conversation import Conversation

_AT_A_TIME = Window(limit=200)  # of each kind; more appear as these are decided


@dataclass(frozen=True)
class Undecided:
    """Oldest first."""

    approvals: list[Approval]
    writes: list[Write]
    held: inbox.Held


def in_account(conn: sa.Connection, actor: Actor) -> Undecided:
    """Without those of staff's own trials."""
    approvals = list_approvals(conn, actor, _AT_A_TIME, status="pending", by="staff").items
    writes = _unknown(conn, actor.account_id, None)
    moments = [(each.created_at, each.conversation_uuid) for each in approvals]
    moments += [(each.created_at, each.conversation_id) for each in writes]
    oldest: dict[UUID, datetime] = {uuid: at for at, uuid in sorted(moments, reverse=True)}
    held = inbox.held_since(conn, oldest)
    return Undecided(
        [each for each in approvals if each.conversation_uuid in held],
        [each for each in writes if each.conversation_id in held],
        held,
    )


def in_conversation(conn: sa.Connection, conversation: Conversation) -> Undecided:
    """With the question that the customer has to answer."""
    writes = _unknown(conn, conversation.account_id, conversation.uuid)
    return Undecided(pending(conn, conversation.id), writes, {})


def _unknown(conn: sa.Connection, account_id: int, conversation: UUID | None) -> list[Write]:
    writes = list_writes(conn, account_id, _AT_A_TIME, "unknown", conversation).items
    return [each for each in reversed(writes) if each.resolution is None]
