"""Lists writes as staff see them, and settles those whose outcome is unknown."""

from dataclasses import dataclass, fields
from datetime import datetime
from uuid import UUID

import sqlalchemy as sa
from pydantic import Field

from deskhand.accounts import audit
from deskhand.accounts.roles import Actor
from deskhand.actions import ledger, restore_points, waiting
from deskhand.actions.ledger import Action
from deskhand.actions.outcome_notices import notice_for_action, tell, tell_other_conversations
from deskhand.actions.tables import actions
from deskhand.base.errors import Conflict, NotFound
from deskhand.base.jsontext import JsonObject
from deskhand.base.pagination import Page, PageRequest, fetch_page
from deskhand.base.validation import Input
from deskhand.conversations import log, store
from deskhand.conversations.contacts import lock_person
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Outcome, Resolution, Settlement, ToolCall
from deskhand.conversations.ownership import flag_for_staff
from deskhand.conversations.tables import conversations

QUEUE_SIZE = 200  # of each kind; more appear as these are decided
_SETTLED: dict[Resolution, Outcome] = {"done": "ok", "not_done": "failed"}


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
    restore_note: str | None  # why a restore held it back, and what the backup does not show


_COLUMNS = dict(actions.c.items()) | {"conversation_id": conversations.c.uuid}
_WRITES = sa.select(*(_COLUMNS[f.name] for f in fields(Write))).join_from(actions, conversations)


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


def list_for_staff(conn: sa.Connection, account_id: int, conversation: UUID | None) -> list[Write]:
    """Return the oldest writes that staff have to settle."""
    query = _WRITES.where(actions.c.account_id == account_id, actions.c.resolution.is_(None))
    if conversation:
        query = query.where(conversations.c.uuid == conversation)
    kinds = actions.c.outcome == "unknown", actions.c.needs_review == sa.true()
    oldest = (query.where(kind).order_by(actions.c.id).limit(QUEUE_SIZE) for kind in kinds)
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
    if action.restore_note:
        restore_points.unblock_writes(conn, conversation.id)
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
