"""Routes that list tool calls with their traces."""

from dataclasses import dataclass, fields
from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

import sqlalchemy as sa
from fastapi import APIRouter, Query

from deskhand.actions import approvals, decisions, review_queue, wait_traces
from deskhand.actions.decisions import Decision
from deskhand.actions.review_queue import Finding, Write, find_obstacle
from deskhand.actions.wait_traces import Call
from deskhand.api.dependencies import Anyone, App, Body, Paging, PathId, Staff, request_body
from deskhand.assistants.toolbox import tool_finder
from deskhand.base.jsontext import JsonObject
from deskhand.base.pagination import Page
from deskhand.base.validation import MAX_ID, validated
from deskhand.conversations import store
from deskhand.conversations.entries import ApprovalStatus, Decider, LapseReason, Outcome
from deskhand.services import Services
from deskhand.tools.traces import TraceFilter

router = APIRouter()


@router.get("/calls", tags=["Calls"])
async def list_calls(
    actor: Staff,
    app: App,
    window: Paging,
    tool: str | None = None,
    tool_id: Annotated[int | None, Query(ge=1, le=MAX_ID)] = None,
    outcome: Outcome | None = None,
    conversation_id: UUID | None = None,
) -> Page[Call]:
    """Newest first. `tool` is a slug, and also finds that tool's calls under earlier slugs."""
    only = TraceFilter(tool, outcome, conversation_id, tool_id)
    return await app.db.read(wait_traces.list_calls, actor.account_id, only, window)


@router.get("/calls/{id}", tags=["Calls"])
async def get_call(actor: Staff, app: App, id: PathId) -> Call:
    return await app.db.read(wait_traces.get_call, actor.account_id, id)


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


def _to_view(conn: sa.Connection, app: Services, approval: approvals.Approval) -> Approval:
    own = {field.name: getattr(approval, field.name, None) for field in fields(Approval)}
    if (approval.by, approval.status) == ("staff", "pending"):
        conversation = store.load(conn, approval.conversation_id)
        own["obstacle"] = find_obstacle(conn, tool_finder(app), conversation, approval)
    values: dict[str, Any] = own | {"conversation_id": approval.conversation_uuid}
    return Approval(**values)


@router.get("/approvals", tags=["Actions"])
async def list_approvals(
    actor: Anyone,
    app: App,
    window: Paging,
    conversation_id: UUID | None = None,
    status: ApprovalStatus | None = None,
    by: Decider | None = None,
) -> Page[Approval]:
    """Oldest first."""
    page = await app.db.read(approvals.list_approvals, actor, window, conversation_id, status, by)
    return await app.db.read(lambda conn: page.map(lambda each: _to_view(conn, app, each)))


@router.get("/approvals/{id}", tags=["Actions"])
async def get_approval(actor: Anyone, app: App, id: PathId) -> Approval:
    return await app.db.read(lambda conn: _to_view(conn, app, approvals.find(conn, actor, id)))


@router.post("/approvals/{id}", tags=["Actions"], openapi_extra=request_body(Decision))
async def decide_approval(actor: Anyone, app: App, id: PathId, body: Body) -> Approval:
    """Operators decide staff approvals, and backends pass on a customer's.

    409 once it is over, and while it cannot be sent. It then stays pending, and `detail` says why.
    """
    decision, tool_for = validated(Decision, body), tool_finder(app)
    decided = await app.db.write(decisions.decide, tool_for, actor, id, decision)
    return await app.db.read(_to_view, app, decided)


@router.get("/actions", tags=["Actions"])
async def list_actions(
    actor: Staff,
    app: App,
    window: Paging,
    outcome: Outcome | None = None,
    conversation_id: UUID | None = None,
) -> Page[Write]:
    """Writes, newest first. `outcome=unknown` gives those that staff have to settle."""
    return await app.db.read(
        review_queue.list_writes, actor.account_id, window, outcome, conversation_id
    )


@router.get("/actions/{id}", tags=["Actions"])
async def get_action(actor: Staff, app: App, id: PathId) -> Write:
    return await app.db.read(review_queue.get_write, actor.account_id, id)


@router.post("/actions/{id}", tags=["Actions"], openapi_extra=request_body(Finding))
async def settle_action(actor: Staff, app: App, id: PathId, body: Body) -> Write:
    """`resend` sends the stored request once more, under the same Idempotency-Key."""
    finding = validated(Finding, body)
    return await app.db.write(review_queue.settle, actor, id, finding)
