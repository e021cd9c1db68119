"""Routes for tools: their import, versions and test requests."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from deskhand.accounts.roles import Actor
from deskhand.actions.approvals import count_pending, lapse_warning
from deskhand.api.dependencies import Admin, App, Body, Paging, PathId, Staff, request_body
from deskhand.api.versions import IfMatch, KeepSecrets, VersionNumber, add_version_routes, with_etag
from deskhand.base.pagination import Page
from deskhand.base.request_body import read_body
from deskhand.base.validation import validated
from deskhand.import_export.formats import MAX_FILE_BYTES
from deskhand.import_export.importer import Importer, ImportOptions, ImportReport
from deskhand.operations.tool_test import probe_tool
from deskhand.operations.version_history import read_history, restore
from deskhand.services import Services
from deskhand.tools import manage, store
from deskhand.tools.definition import ToolDefinition
from deskhand.tools.editor.probe import Probe, ProbeReport
from deskhand.tools.views import AnyView, show_tool, show_tools

router = APIRouter(prefix="/tools", tags=["Tools"])

_FILE = {
    "requestBody": {"required": True, "content": {"text/plain": {"schema": {"type": "string"}}}}
}


@router.post("/import", openapi_extra=_FILE)
async def import_tools(
    actor: Admin,
    app: App,
    request: Request,
    dry_run: bool = False,
    base_url: str | None = None,
    only: Annotated[list[str] | None, Query(description="A slug, or a name in the file.")] = None,
    overwrite: Annotated[
        list[str] | None, Query(description="A tool in which the file wins over your edits.")
    ] = None,
) -> ImportReport:
    """Import a Captain or Happ export, an OpenAPI file or cURL commands, up to 20 MB."""
    data = await read_body(request, MAX_FILE_BYTES)
    importer = Importer(app.db, app.vault, app.egress, app.settings.max_tools, actor)
    return await importer.run(
        data, ImportOptions(dry_run, base_url, only or (), overwrite=overwrite or ())
    )


add_version_routes(router, "tool")


@router.post("", status_code=201, openapi_extra=request_body(ToolDefinition))
async def create_tool(actor: Admin, app: App, body: Body, response: Response) -> AnyView:
    limit = app.settings.max_tools
    tool = await manage.create_tool(app.db, app.vault, app.egress, actor, body, max_tools=limit)
    return await tool_with_etag(app, actor, tool.id, response)


@router.get("")
async def list_tools(actor: Staff, app: App, window: Paging) -> Page[AnyView]:
    """List tools. Only admins get `auth_config`, `secret`, `headers` and `query_secrets`."""
    page = await app.db.read(show_tools, app.vault, actor, window)
    waiting = await app.db.read(count_pending, actor.account_id)
    return page.map(lambda tool: _with_pending_warning(tool, waiting))


@router.post("/test", openapi_extra=request_body(Probe))
async def test_tool(actor: Admin, app: App, body: Body) -> ProbeReport:
    """Test a tool. This really sends a write too, unless it is a dry run or a rule refuses it."""
    return await probe_tool(app.db, app.vault, app.egress, actor.account_id, validated(Probe, body))


@router.get("/{id}")
async def get_tool(actor: Staff, app: App, id: PathId, response: Response) -> AnyView:
    tool = await tool_with_etag(app, actor, id, response)
    return _with_pending_warning(tool, await app.db.read(count_pending, actor.account_id))


@router.patch("/{id}", openapi_extra=request_body(ToolDefinition, partial=True))
async def update_tool(
    actor: Admin, app: App, id: PathId, body: Body, precondition: IfMatch, response: Response
) -> AnyView:
    """Change a tool. Each field that you name is replaced whole, and null resets it."""
    save = partial(manage.update_tool, app.db, app.vault, app.egress, actor, id, body, precondition)
    return await _save(app, actor, id, response, save)


@router.post("/{id}/versions/{version}/restore")
async def restore_tool(
    actor: Admin,
    app: App,
    id: PathId,
    version: VersionNumber,
    precondition: IfMatch,
    response: Response,
    keep_secrets: KeepSecrets = False,
) -> AnyView:
    """Save that version as the newest, with the credentials that it had."""
    history = await app.db.read(read_history, app.vault, actor.account_id, "tool", id)
    save = partial(restore, app, actor, history, version, precondition, keep_secrets=keep_secrets)
    return await _save(app, actor, id, response, save)


@router.delete("/{id}", status_code=204)
async def delete_tool(actor: Admin, app: App, id: PathId, precondition: IfMatch) -> None:
    await app.db.write(manage.delete_tool, actor, id, precondition)


async def tool_with_etag(app: Services, actor: Actor, id: int, response: Response) -> AnyView:
    return await with_etag(app, response, "tool", id, lambda c: show_tool(c, app.vault, actor, id))


async def _save(
    app: Services, actor: Actor, id: int, response: Response, save: Callable[[], Awaitable[object]]
) -> AnyView:
    """Save, and return the tool with a warning of the requests that have lapsed."""
    waiting = await app.db.read(count_pending, actor.account_id)
    before = await app.db.read(store.get_tool, app.vault, actor.account_id, id)
    await save()
    after = await app.db.read(store.get_tool, app.vault, actor.account_id, id)
    tool = await tool_with_etag(app, actor, id, response)
    if after.request_revision > before.request_revision and id in waiting:
        return tool.model_copy(update={"warnings": [lapse_warning(waiting[id]), *tool.warnings]})
    return _with_pending_warning(tool, waiting)


def _with_pending_warning(tool: AnyView, waiting: dict[int, int]) -> AnyView:
    if tool.id not in waiting:
        return tool
    warning = (
        f"Requests that wait for approval: {waiting[tool.id]}. A change to what is sent ends them."
    )
    return tool.model_copy(update={"warnings": [warning, *tool.warnings]})
