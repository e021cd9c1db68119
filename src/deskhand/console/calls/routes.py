"""Routes that list tool calls and show one call's trace."""

from typing import Annotated, Literal, get_args

from fastapi import APIRouter, Path, Query, Response

from deskhand.actions import call_history
from deskhand.base.pagination import PageRequest
from deskhand.base.validation import MAX_ID
from deskhand.console.shell.context import Staff
from deskhand.conversations.entries import Outcome
from deskhand.tools import traces
from deskhand.tools.fields.slugs import BUILT_IN
from deskhand.tools.views import show_all_tools

router = APIRouter(prefix="/calls")
_PAGE_SIZE = 50


@router.get("")
async def list_calls(
    ctx: Staff,
    tool: str = "",
    outcome: Literal[Outcome, "waited", ""] = "",
    cursor: Annotated[int | None, Query(ge=0, le=MAX_ID)] = None,
) -> Response:
    """List calls. `tool` is an id or a name, which is unambiguous: no slug begins with a digit."""
    db, account_id = ctx.db, ctx.account_id
    tools = await db.read(show_all_tools, ctx.app.vault, ctx.actor)
    deleted = await db.read(traces.deleted_tools, account_id)
    ids = {each.slug: each.id for each in tools}
    ids |= {str(id): id for id in (*ids.values(), *deleted)}
    only = traces.TraceFilter(
        tool=tool if tool and tool not in ids else None,
        tool_id=ids.get(tool),
        outcome=None if outcome in ("waited", "") else outcome,
        waited={"waited": True, "refused": False}.get(outcome),
    )
    page = PageRequest(cursor, _PAGE_SIZE)
    return ctx.render(
        "calls/list.html",
        page=await db.read(call_history.list_calls, account_id, only, page),
        only=only,
        chosen=outcome,
        outcomes=get_args(Outcome),
        titles={each.id: each.title for each in tools},
        deleted=deleted,
        built_in=sorted(BUILT_IN),
    )


@router.get("/{id}")
async def show_call(ctx: Staff, id: Annotated[int, Path(ge=0, le=MAX_ID)]) -> Response:
    call = await ctx.db.read(call_history.get_call, ctx.account_id, id)
    tools = await ctx.db.read(show_all_tools, ctx.app.vault, ctx.actor)
    tool = next((each for each in tools if each.id == call.tool_id), None)
    return ctx.render("calls/call.html", call=call, tool=tool)
