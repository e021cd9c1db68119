"""Routes that list tool calls and writes, and settle a write whose outcome is unknown."""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query

from deskhand.actions import call_history, unknown_outcomes
from deskhand.actions.call_history import Call
from deskhand.actions.unknown_outcomes import Finding, Write
from deskhand.api.dependencies import App, Body, Paging, PathId, Staff, request_body
from deskhand.base.pagination import Page
from deskhand.base.validation import MAX_ID, validated
from deskhand.conversations.entries import Outcome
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
    """List calls, newest first. `tool` is a slug, and also finds the tool's earlier slugs."""
    only = TraceFilter(tool, outcome, conversation_id, tool_id)
    return await app.db.read(call_history.list_calls, actor.account_id, only, window)


@router.get("/calls/{id}", tags=["Calls"])
async def get_call(actor: Staff, app: App, id: PathId) -> Call:
    return await app.db.read(call_history.get_call, actor.account_id, id)


@router.get("/actions", tags=["Actions"])
async def list_actions(
    actor: Staff,
    app: App,
    window: Paging,
    outcome: Outcome | None = None,
    conversation_id: UUID | None = None,
) -> Page[Write]:
    """List writes, newest first. `outcome=unknown` gives those that staff have to settle."""
    return await app.db.read(
        unknown_outcomes.list_writes, actor.account_id, window, outcome, conversation_id
    )


@router.get("/actions/{id}", tags=["Actions"])
async def get_action(actor: Staff, app: App, id: PathId) -> Write:
    return await app.db.read(unknown_outcomes.get_write, actor.account_id, id)


@router.post("/actions/{id}", tags=["Actions"], openapi_extra=request_body(Finding))
async def settle_action(actor: Staff, app: App, id: PathId, body: Body) -> Write:
    """Settle an unknown outcome. `resend` sends it again under the same Idempotency-Key."""
    finding = validated(Finding, body)
    return await app.db.write(unknown_outcomes.settle, actor, id, finding)
