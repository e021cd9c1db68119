from typing import Annotated, Literal, get_args

from fastapi import APIRouter, Path, Query, Response

from deskhand.base.fields import MAX_ID
from deskhand.base.paging import Window
from deskhand.console.shell.visit import Staff
from deskhand.conversations.entries import Outcome
from deskhand.tools import traces
from deskhand.tools.slugs import BUILT_IN
from deskhand.tools.views import show_all_tools

router = APIRouter(prefix="/calls")
_PAGE_SIZE = 50


@router.get("")
async def list_calls(
    visit: Staff,
    tool: str = "",
    outcome: Literal[Outcome, ""] = "",
    cursor: Annotated[int | None, Query(ge=0, le=MAX_ID)] = None,
) -> Response:
    only = traces.TraceFilter(tool or None, outcome or None)
    db = visit.app.db
    page = await db.read(traces.list_calls, visit.account_id, only, Window(cursor, _PAGE_SIZE))
    tools = await db.read(show_all_tools, visit.app.vault, visit.actor)
    titles = {each.slug: each.title for each in tools} | {name: name for name in sorted(BUILT_IN)}
    if tool:
        titles.setdefault(tool, tool)  # one that has been deleted
    return visit.page(
        "calls/list.html", page=page, only=only, titles=titles, outcomes=get_args(Outcome)
    )


@router.get("/{id}")
async def show_call(visit: Staff, id: Annotated[int, Path(ge=0, le=MAX_ID)]) -> Response:
    call = await visit.app.db.read(traces.get_call, visit.account_id, id)
    tools = await visit.app.db.read(show_all_tools, visit.app.vault, visit.actor)
    tool = next((each for each in tools if each.slug == call.tool), None)
    return visit.page("calls/call.html", call=call, tool=tool)
