"""Routes that discover, add and review the tools of MCP servers."""

from fastapi import APIRouter, Response

from deskhand.api.dependencies import Admin, App, Body, PathId, request_body
from deskhand.api.tools import tool_with_etag
from deskhand.base.pagination import Page
from deskhand.base.validation import validated
from deskhand.tools.mcp.manage import (
    Acceptance,
    McpServer,
    Offer,
    Picks,
    Review,
    accept_change,
    add_tools,
    list_offers,
    review_tool,
)
from deskhand.tools.views import AnyView, show_tool

router = APIRouter(prefix="/mcp", tags=["MCP"])


@router.post("/discover", openapi_extra=request_body(McpServer))
async def discover_mcp_tools(actor: Admin, app: App, body: Body) -> Page[Offer]:
    """List a server's tools, and store nothing."""
    server = validated(McpServer, body)
    return Page(await list_offers(app.db, app.vault, app.egress, actor.account_id, server), None)


@router.post("/tools", status_code=201, openapi_extra=request_body(Picks))
async def add_mcp_tools(actor: Admin, app: App, body: Body) -> Page[AnyView]:
    """Add a server's tools. They are then changed, tested and deleted under `/tools`."""
    picks, limit = validated(Picks, body), app.settings.max_tools
    ids = await add_tools(app.db, app.vault, app.egress, actor, picks, max_tools=limit)
    return Page([await app.db.read(show_tool, app.vault, actor, each) for each in ids], None)


@router.get("/tools/{id}/review")
async def review_mcp_tool(actor: Admin, app: App, id: PathId) -> Review:
    """Ask the server how it defines the tool now."""
    return await review_tool(app.db, app.vault, app.egress, actor.account_id, id)


@router.post("/tools/{id}/review", openapi_extra=request_body(Acceptance))
async def accept_mcp_tool(
    actor: Admin, app: App, id: PathId, body: Body, response: Response
) -> AnyView:
    """Replace `description` and `parameters` with the server's."""
    digest = validated(Acceptance, body).digest
    await accept_change(app.db, app.vault, app.egress, actor, id, digest)
    return await tool_with_etag(app, actor, id, response)
