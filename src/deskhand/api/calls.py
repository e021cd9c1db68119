from uuid import UUID

from fastapi import APIRouter

from deskhand.api.access import App, Staff
from deskhand.api.inputs import Paging, PathId
from deskhand.base.paging import Page
from deskhand.conversations.entries import Outcome
from deskhand.tools import traces
from deskhand.tools.traces import Trace, TraceFilter

router = APIRouter(prefix="/calls", tags=["Calls"])


@router.get("")
async def list_calls(
    actor: Staff,
    app: App,
    window: Paging,
    tool: str | None = None,
    outcome: Outcome | None = None,
    conversation_id: UUID | None = None,
) -> Page[Trace]:
    """Newest first. `tool` is a slug."""
    only = TraceFilter(tool, outcome, conversation_id)
    return await app.db.read(traces.list_calls, actor.account_id, only, window)


@router.get("/{id}")
async def get_call(actor: Staff, app: App, id: PathId) -> Trace:
    return await app.db.read(traces.get_call, actor.account_id, id)
