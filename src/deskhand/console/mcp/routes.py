from typing import Annotated

from fastapi import APIRouter, Path, Query, Response
from starlette.datastructures import QueryParams

from deskhand.base.fields import MAX_ID, validated
from deskhand.base.jsontext import JsonObject
from deskhand.console.shell.filled import named_under
from deskhand.console.shell.visit import Admin
from deskhand.console.tools.form import read_headers
from deskhand.tools import store
from deskhand.tools.definition import ToolDefinition
from deskhand.tools.mcp.offers import McpServer, Picks, add_tools, list_offers
from deskhand.tools.mcp.review import accept_change, review_tool

router = APIRouter(prefix="/mcp")
ToolId = Annotated[int, Path(ge=0, le=MAX_ID)]


@router.get("")
async def connect(visit: Admin, like: Annotated[int, Query(ge=0, le=MAX_ID)] = 0) -> Response:
    """`like` names a tool whose server and credentials fill the form."""
    app = visit.app
    tool = ToolDefinition.model_construct(title="", description="", endpoint_url="")
    if like:
        tool = (await app.db.read(store.get_tool, app.vault, visit.account_id, like)).definition
    return visit.page("mcp/connect.html", tool=tool)


@router.post("/offers")
async def offers(visit: Admin) -> Response:
    app, server = visit.app, validated(McpServer, _server(await visit.form()))
    found = await list_offers(app.db, app.vault, app.egress, visit.account_id, server)
    return visit.page("mcp/offers.html", offers=found)


@router.post("")
async def add(visit: Admin) -> Response:
    app, form = visit.app, await visit.form()
    tools = [
        {"name": name, "digest": form.get(f"digest.{name}"), "read_only": f"reads.{name}" in form}
        for name in form.getlist("pick")
    ]
    picks, limit = validated(Picks, {**_server(form), "tools": tools}), app.settings.max_tools
    await add_tools(app.db, app.vault, app.egress, visit.actor, picks, max_tools=limit)
    return visit.done("/tools", visit._("Saved"))


@router.get("/{id}")
async def review(visit: Admin, id: ToolId) -> Response:
    app = visit.app
    tool = await app.db.read(store.get_tool, app.vault, visit.account_id, id)
    found = await review_tool(app.db, app.vault, app.egress, visit.account_id, id)
    return visit.page("mcp/review.html", tool=tool, review=found)


@router.post("/{id}")
async def accept(visit: Admin, id: ToolId) -> Response:
    app, digest = visit.app, (await visit.form()).get("digest", "")
    await accept_change(app.db, app.vault, app.egress, visit.actor, id, digest)
    return visit.done(f"/tools/{id}", visit._("Saved"))


def _server(form: QueryParams) -> JsonObject:
    return {
        "endpoint_url": form.get("endpoint_url", ""),
        "auth_type": form.get("auth_type"),
        "auth_config": named_under("auth_config.", form),
        "query_secrets": named_under("query_secrets.", form),
        "headers": read_headers(form.get("headers", "")),
    }
