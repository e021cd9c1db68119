from typing import Annotated, Literal, get_args

from fastapi import APIRouter, Path, Query, Response

from deskhand.actions import wait_log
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
    outcome: Literal[Outcome, "waited", ""] = "",
    cursor: Annotated[int | None, Query(ge=0, le=MAX_ID)] = None,
) -> Response:
    """`tool` is an id or a name. No slug begins with a digit."""
    db, account_id = visit.app.db, visit.account_id
    tools = await db.read(show_all_tools, visit.app.vault, visit.actor)
    deleted = await db.read(traces.deleted_tools, account_id)
    ids = {each.slug: each.id for each in tools}
    ids |= {str(id): id for id in (*ids.values(), *deleted)}
    only = traces.TraceFilter(
        tool=tool if tool and tool not in ids else None,
        tool_id=ids.get(tool),
        outcome=None if outcome in ("waited", "") else outcome,
        waited={"waited": True, "refused": False}.get(outcome),
    )
    return visit.page(
        "calls/list.html",
        page=await db.read(wait_log.list_calls, account_id, only, Window(cursor, _PAGE_SIZE)),
        only=only,
        chosen=outcome,
        outcomes=get_args(Outcome),
        titles={each.id: each.title for each in tools},
        deleted=deleted,
        built_in=sorted(BUILT_IN),
    )


@router.get("/{id}")
async def show_call(visit: Staff, id: Annotated[int, Path(ge=0, le=MAX_ID)]) -> Response:
    call = await visit.app.db.read(wait_log.get_call, visit.account_id, id)
    tools = await visit.app.db.read(show_all_tools, visit.app.vault, visit.actor)
    tool = next((each for each in tools if each.id == call.tool_id), None)
    return visit.page("calls/call.html", call=call, tool=tool)
