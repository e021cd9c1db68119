"""Routes that list tool calls with their traces."""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query

from deskhand.actions import wait_traces
from deskhand.actions.wait_traces import Call
from deskhand.api.access import App, Staff
from deskhand.api.inputs import Paging, PathId
from deskhand.base.pagination import Page
from deskhand.base.validation import MAX_ID
from deskhand.conversations.entries import Outcome
from deskhand.tools.traces import TraceFilter

router = APIRouter(prefix="/calls", tags=["Calls"])


@router.get("")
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


@router.get("/{id}")
async def get_call(actor: Staff, app: App, id: PathId) -> Call:
    return await app.db.read(wait_traces.get_call, actor.account_id, id)
