"""The queue of approvals and unknown outcomes for staff. Its cost does not grow with history."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from datetime import datetime
from uuid import UUID

import sqlalchemy as sa
from pydantic import Field

from deskhand.accounts import audit
from deskhand.accounts.roles import Actor
from deskhand.actions import approvals, checks, ledger, waiting
from deskhand.actions.approvals import Approval
from deskhand.actions.calls import ValidCall
from deskhand.actions.checks import Facts, GatheredFacts
from deskhand.actions.ledger import Action
from deskhand.actions.outcome_notices import notice_for_action, tell, tell_other_conversations
from deskhand.actions.tables import actions
from deskhand.actions.verdicts import NO_LONGER_VALID, TOOL_UNAVAILABLE, Refuse
from deskhand.base.errors import Conflict, NotFound
from deskhand.base.jsontext import JsonObject
from deskhand.base.pagination import Page, PageRequest, fetch_page
from deskhand.base.validation import Input
from deskhand.conversations import inbox, log, store
from deskhand.conversations.contacts import lock_person
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import ModelStep, Outcome, Resolution, Settlement, ToolCall
from deskhand.conversations.ownership import flag_for_staff
from deskhand.conversations.tables import conversations
from deskhand.tools.arguments.validation import InvalidArguments, validate_arguments
from deskhand.tools.interface import Tool

_PAGE_SIZE = 200  # of each kind; more appear as these are decided
_SETTLED: dict[Resolution, Outcome] = {"done": "ok", "not_done": "failed"}

# Finds a tool by its id, if the conversation's assistant has it.
ToolFinder = Callable[[sa.Connection, Conversation, int], Tool | None]


class Finding(Input):
    resolution: Resolution
    call_seq: int | None = Field(None, description="Refuses if the action was sent again since.")


@dataclass(frozen=True)
class Write:
    id: int
    conversation_id: UUID
    call_seq: int
    tool: str
    title: str
    arguments: JsonObject
    outcome: Outcome | None  # None while it is under way
    idempotency_key: str
    resolution: Resolution | None
    settled_by: str | None
    created_at: datetime
    retry_at: datetime | None  # the next try of an end tool that failed
    needs_review: bool  # an end tool has failed for good, and staff can send it again


_COLUMNS = dict(actions.c.items()) | {"conversation_id": conversations.c.uuid}
_WRITES = sa.select(*(_COLUMNS[f.name] for f in fields(Write))).join_from(actions, conversations)


@dataclass(frozen=True)
class ReviewQueue:
    """The open decisions, oldest first, and the conversations that they belong to."""

    approvals: list[Approval]
    writes: list[Write]
    held: inbox.HeldConversations


@dataclass(frozen=True)
class ReviewCard:
    """A request, with what staff must know before they approve it."""

    approval: Approval
    obstacle: str | None
    written_since: list[str]  # by the customer
    seen_seq: int


def load_for_account(conn: sa.Connection, actor: Actor) -> ReviewQueue:
    """Return all that waits, without what comes from staff's own trials."""
    window = PageRequest(limit=_PAGE_SIZE)
    requests = approvals.list_approvals(conn, actor, window, status="pending", by="staff").items
    writes = _list_unsettled(conn, actor.account_id, None)
    moments = [(each.created_at, each.conversation_uuid) for each in requests]
    moments += [(each.created_at, each.conversation_id) for each in writes]
    oldest: dict[UUID, datetime] = {uuid: at for at, uuid in sorted(moments, reverse=True)}
    held = inbox.load_held(conn, oldest)
    return ReviewQueue(
        [each for each in requests if each.conversation_uuid in held],
        [each for each in writes if each.conversation_id in held],
        held,
    )


def load_for_conversation(conn: sa.Connection, conversation: Conversation) -> ReviewQueue:
    """Return what waits in one conversation, with the question that the customer has to answer."""
    writes = _list_unsettled(conn, conversation.account_id, conversation.uuid)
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
    """Return why a request would not be sent if staff approved it now, by running the checks."""
    if (approval.by, approval.status) != ("staff", "pending"):
        return None
    if (tool := find_tool(conn, conversation, approval.tool_id)) is None:
        return TOOL_UNAVAILABLE
    own = tool.policy.without_bound(approval.arguments)
    if tool.policy.revision != approval.revision:
        try:
            validate_arguments(tool.spec, own)
        except InvalidArguments:
            return NO_LONGER_VALID
    seq = conversation.last_seq
    entry = ToolCall("", tool.spec.name, own, ModelStep(seq), approval_id=approval.id)
    call = ValidCall(conversation.id, seq, entry, tool.spec, tool.policy, own)
    verdict = checks.judge(call, Facts(conn, conversation, call, GatheredFacts()))
    return verdict.for_staff if isinstance(verdict, Refuse) else None


def list_writes(
    conn: sa.Connection,
    account_id: int,
    window: PageRequest,
    outcome: Outcome | None = None,
    conversation: UUID | None = None,
) -> Page[Write]:
    query = _WRITES.where(actions.c.account_id == account_id)
    if outcome:
        query = query.where(actions.c.outcome == outcome)
    if conversation:
        query = query.where(conversations.c.uuid == conversation)
    page = fetch_page(conn, query, actions.c.id, window, newest_first=True)
    return page.map(lambda row: Write(*row))


def get_write(conn: sa.Connection, account_id: int, id: int) -> Write:
    query = _WRITES.where(actions.c.account_id == account_id, actions.c.id == id)
    if (row := conn.execute(query).first()) is None:
        raise NotFound(f"There is no action {id}.")
    return Write(*row)


def _list_unsettled(conn: sa.Connection, account_id: int, conversation: UUID | None) -> list[Write]:
    query = _WRITES.where(actions.c.account_id == account_id, actions.c.resolution.is_(None))
    if conversation:
        query = query.where(conversations.c.uuid == conversation)
    kinds = actions.c.outcome == "unknown", actions.c.needs_review == sa.true()
    oldest = (query.where(kind).order_by(actions.c.id).limit(_PAGE_SIZE) for kind in kinds)
    writes = (Write(*row) for each in oldest for row in conn.execute(each))
    return sorted(writes, key=lambda write: write.id)


def settle(conn: sa.Connection, actor: Actor, id: int, finding: Finding) -> Write:
    """Record what staff found in their own system, or send the write again at their order."""
    actor.require("operator")
    found = store.find(conn, actor, get_write(conn, actor.account_id, id).conversation_id)
    conversation = store.lock(conn, found.id)
    lock_person(conn, conversation)
    action, resolution = ledger.load(conn, id), finding.resolution
    outdated = action.conversation_id != found.id or finding.call_seq not in (None, action.call_seq)
    if not (action.outcome == "unknown" or action.needs_review) or action.resolution or outdated:
        raise Conflict("Only an unknown outcome can be settled, and only once.")
    tool_id = action.tool_id
    if resolution == "resend" and tool_id and not waiting.get_tool_slug(conn, tool_id):
        raise Conflict("Its tool was deleted, so this cannot be sent again.")
    ledger.update(conn, id, resolution=resolution, settled_by=actor.name, needs_review=False)
    log.append(conn, conversation.id, Settlement(id, action.tool, resolution, actor.name))
    if resolution == "resend":
        waiting.resume(conn, conversation.id, action.call_seq, action.tool_id, action_id=id)
    else:
        ledger.update(conn, id, outcome=_SETTLED[resolution], doubted=False)
        _tell_settled(conn, conversation, ledger.load(conn, id))
    where = {"action_id": id, "conversation_id": str(conversation.uuid)}
    audit.record(conn, actor, f"action.{resolution}", action.tool, **where)
    return get_write(conn, actor.account_id, id)


def _tell_settled(conn: sa.Connection, conversation: Conversation, action: Action) -> None:
    entry = log.entry_at(conn, conversation.id, action.call_seq)
    if isinstance(entry.body, ToolCall) and entry.body.trigger == "model":
        tell(conn, conversation, notice_for_action(conn, conversation, action))
        tell_other_conversations(conn, action)
        with_staff = conversation.owner == "staff" and conversation.status == "open"
        if action.outcome != "ok" and with_staff:
            flag_for_staff(conn, conversation)  # no assistant will offer another try
