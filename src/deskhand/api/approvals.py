"""Routes that list and decide the requests that wait for a customer or for staff."""

from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any
from uuid import UUID

import sqlalchemy as sa
from fastapi import APIRouter

from deskhand.actions import approvals, decisions
from deskhand.actions.decisions import Decision
from deskhand.actions.review_queue import find_obstacle
from deskhand.api.dependencies import Anyone, App, Body, Paging, PathId, request_body
from deskhand.assistants.toolbox import tool_finder
from deskhand.base.jsontext import JsonObject
from deskhand.base.pagination import Page
from deskhand.base.validation import validated
from deskhand.conversations import store
from deskhand.conversations.entries import ApprovalStatus, Decider, LapseReason
from deskhand.services import Services

router = APIRouter(prefix="/approvals", tags=["Actions"])


@dataclass(frozen=True)
class ListedCall:
    tool: str
    arguments: JsonObject


# The module's name is part of this schema's name in the API, as entries.py has an Approval too.
@dataclass(frozen=True)
class Approval:
    id: int
    conversation_id: UUID
    by: Decider
    status: ApprovalStatus
    tool: str
    arguments: JsonObject
    summary: str
    created_at: datetime
    expires_at: datetime
    decided_by: str | None
    reason: LapseReason | None  # why it lapsed
    obstacle: str | None  # why staff cannot approve it now
    rules: list[str]  # the messages of the broken rules that staff would overrule
    calls: list[ListedCall]  # all that it approves. `tool` and `arguments` are one of them.


def _to_view(conn: sa.Connection, app: Services, approval: approvals.Approval) -> Approval:
    own = {field.name: getattr(approval, field.name, None) for field in fields(Approval)}
    if (approval.by, approval.status) == ("staff", "pending"):
        conversation = store.load(conn, approval.conversation_id)
        own["obstacle"] = find_obstacle(conn, tool_finder(app), conversation, approval)
    own["calls"] = [
        ListedCall(e.tool, e.arguments) for e in approvals.list_requests(conn, approval)
    ]
    values: dict[str, Any] = own | {"conversation_id": approval.conversation_uuid}
    return Approval(**values)


@router.get("")
async def list_approvals(
    actor: Anyone,
    app: App,
    window: Paging,
    conversation_id: UUID | None = None,
    status: ApprovalStatus | None = None,
    by: Decider | None = None,
) -> Page[Approval]:
    """List the requests for approval, oldest first."""
    page = await app.db.read(approvals.list_approvals, actor, window, conversation_id, status, by)
    return await app.db.read(lambda conn: page.map(lambda each: _to_view(conn, app, each)))


@router.get("/{id}")
async def get_approval(actor: Anyone, app: App, id: PathId) -> Approval:
    return await app.db.read(lambda conn: _to_view(conn, app, approvals.find(conn, actor, id)))


@router.post("/{id}", openapi_extra=request_body(Decision))
async def decide_approval(actor: Anyone, app: App, id: PathId, body: Body) -> Approval:
    """Approve or decline a request. Operators decide for staff, and backends for a customer.

    409 if it is over, or cannot be sent now. The latter stays pending, and `detail` says why.
    """
    decision, tool_for = validated(Decision, body), tool_finder(app)
    decided = await app.db.write(decisions.decide, tool_for, actor, id, decision)
    return await app.db.read(_to_view, app, decided)
