"""Routes that list an MCP server's tools, add the chosen ones, and accept a changed one."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Response
from starlette.datastructures import QueryParams

from deskhand.base.jsontext import JsonObject
from deskhand.base.validation import MAX_ID, validated
from deskhand.console.shell.context import Admin
from deskhand.console.shell.forms import fields_under
from deskhand.console.tools.form import read_headers
from deskhand.tools import store
from deskhand.tools.definition import ToolDefinition
from deskhand.tools.mcp.manage import (
    McpServer,
    Picks,
    accept_change,
    add_tools,
    list_offers,
    review_tool,
)

router = APIRouter(prefix="/mcp")
ToolId = Annotated[int, Path(ge=0, le=MAX_ID)]


@router.get("")
async def connect(ctx: Admin, like: Annotated[int, Query(ge=0, le=MAX_ID)] = 0) -> Response:
    """Show the form. `like` names a tool whose server and credentials fill it in."""
    tool = ToolDefinition.model_construct(title="", description="", endpoint_url="")
    if like:
        tool = (await ctx.db.read(store.get_tool, ctx.app.vault, ctx.account_id, like)).definition
    return ctx.render("mcp/connect.html", tool=tool)


@router.post("/offers")
async def offers(ctx: Admin) -> Response:
    app, server = ctx.app, validated(McpServer, _read_server(await ctx.form()))
    found = await list_offers(app.db, app.vault, app.egress, ctx.account_id, server)
    return ctx.render("mcp/offers.html", offers=found)


@router.post("")
async def add(ctx: Admin) -> Response:
    app, form = ctx.app, await ctx.form()
    tools = [
        {"name": name, "digest": form.get(f"digest.{name}"), "read_only": f"reads.{name}" in form}
        for name in form.getlist("pick")
    ]
    picks, limit = validated(Picks, {**_read_server(form), "tools": tools}), app.settings.max_tools
    await add_tools(app.db, app.vault, app.egress, ctx.actor, picks, max_tools=limit)
    return ctx.done("/tools", ctx._("Saved"))


@router.get("/{id}")
async def review(ctx: Admin, id: ToolId) -> Response:
    tool = await ctx.db.read(store.get_tool, ctx.app.vault, ctx.account_id, id)
    found = await review_tool(ctx.db, ctx.app.vault, ctx.app.egress, ctx.account_id, id)
    return ctx.render("mcp/review.html", tool=tool, review=found)


@router.post("/{id}")
async def accept(ctx: Admin, id: ToolId) -> Response:
    app, digest = ctx.app, (await ctx.form()).get("digest", "")
    await accept_change(app.db, app.vault, app.egress, ctx.actor, id, digest)
    return ctx.done(f"/tools/{id}", ctx._("Saved"))


def _read_server(form: QueryParams) -> JsonObject:
    return {
        "endpoint_url": form.get("endpoint_url", ""),
        "auth_type": form.get("auth_type"),
        "auth_config": fields_under("auth_config.", form),
        "query_secrets": fields_under("query_secrets.", form),
        "headers": read_headers(form.get("headers", "")),
    }
