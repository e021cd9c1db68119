"""The queue of approvals and unknown outcomes for staff. Its cost does not grow with history."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

import sqlalchemy as sa

from deskhand.accounts.roles import Actor
from deskhand.actions import approvals, checks
from deskhand.actions.approvals import Approval
from deskhand.actions.calls import ValidCall
from deskhand.actions.checks import Facts
from deskhand.actions.facts import GatheredFacts
from deskhand.actions.unknown_outcomes import QUEUE_SIZE, Write, list_for_staff
from deskhand.actions.verdicts import NO_LONGER_VALID, TOOL_UNAVAILABLE, Refuse
from deskhand.base.pagination import PageRequest
from deskhand.conversations import inbox, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import ModelStep, ToolCall
from deskhand.tools.arguments.files import with_file_names
from deskhand.tools.arguments.validation import InvalidArguments, validate_arguments
from deskhand.tools.interface import Tool

# Finds a tool by its id, if the conversation's assistant has it.
ToolFinder = Callable[[sa.Connection, Conversation, int], Tool | None]


@dataclass(frozen=True)
class ReviewQueue:
    """The open decisions, oldest first, and the conversations that they belong to."""

    approvals: list[Approval]
    writes: list[Write]
    undecided: inbox.UndecidedItems


@dataclass(frozen=True)
class ReviewCard:
    """A request, with what staff must know before they approve it."""

    approval: Approval
    obstacle: str | None
    written_since: list[str]  # by the customer
    seen_seq: int


def load_for_account(conn: sa.Connection, actor: Actor) -> ReviewQueue:
    """Return all that waits, without what comes from staff's own trials."""
    window = PageRequest(limit=QUEUE_SIZE)
    requests = approvals.list_approvals(conn, actor, window, status="pending", by="staff").items
    writes = list_for_staff(conn, actor.account_id, None)
    moments = [(each.created_at, each.conversation_uuid) for each in requests]
    moments += [(each.created_at, each.conversation_id) for each in writes]
    oldest: dict[UUID, datetime] = {uuid: at for at, uuid in sorted(moments, reverse=True)}
    undecided = inbox.load_undecided(conn, oldest)
    return ReviewQueue(
        [each for each in requests if each.conversation_uuid in undecided],
        [each for each in writes if each.conversation_id in undecided],
        undecided,
    )


def load_for_conversation(conn: sa.Connection, conversation: Conversation) -> ReviewQueue:
    """Return what waits in one conversation, with the question that the customer has to answer."""
    writes = list_for_staff(conn, conversation.account_id, conversation.uuid)
    return ReviewQueue(approvals.list_pending(conn, conversation.id), writes, {})


def build_cards(
    conn: sa.Connection, find_tool: ToolFinder, requests: list[Approval]
) -> list[ReviewCard]:
    found = []
    for approval in requests:
        conversation = store.load(conn, approval.conversation_id)
        here, elsewhere = approvals.messages_since(conn, approval)
        said = [message.text for message in (*here, *elsewhere) if message.author == "customer"]
        reason = find_obstacle(conn, find_tool, conversation, approval)
        found.append(ReviewCard(approval, reason, said, conversation.last_seq))
    return found


def find_obstacle(
    conn: sa.Connection, find_tool: ToolFinder, conversation: Conversation, approval: Approval
) -> str | None:
    """Return why a request would not be sent if staff approved it now, by running the checks.

    The business's rules need lookups, so they are only judged when the call is about to leave.
    """
    if (approval.by, approval.status) != ("staff", "pending"):
        return None
    if (tool := find_tool(conn, conversation, approval.tool_id)) is None:
        return TOOL_UNAVAILABLE
    own = tool.policy.without_bound(approval.arguments)
    if tool.policy.revision != approval.revision:
        try:
            validate_arguments(tool.spec, with_file_names(own, tool.policy.files))
        except InvalidArguments:
            return NO_LONGER_VALID
    seq = conversation.last_seq
    entry = ToolCall("", tool.spec.name, own, ModelStep(seq), approval_id=approval.id)
    call = ValidCall(conversation.id, seq, entry, tool.spec, tool.policy, own)
    verdict = checks.judge(call, Facts(conn, conversation, call, GatheredFacts()))
    return verdict.for_staff if isinstance(verdict, Refuse) else None
