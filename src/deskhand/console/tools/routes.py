from typing import Annotated

import sqlalchemy as sa
from fastapi import APIRouter, Path, Response

from deskhand.base.fields import MAX_ID
from deskhand.base.jsontext import JsonObject
from deskhand.console.deleting import questions
from deskhand.console.shell.visit import Admin, Staff, Visit
from deskhand.console.tools import bench
from deskhand.console.tools.fillers import saved_fillers
from deskhand.console.tools.form import read_changes
from deskhand.console.tools.parameter_table import Row, Table, read_table, row_keys
from deskhand.console.tools.places import STYLE_OPTIONS, read_places, saved_places
from deskhand.console.tools.warnings import question_before_save
from deskhand.tools import manage, store
from deskhand.tools.advice import FAILING, RECOMMENDED_TOOLS
from deskhand.tools.definition import MAX_TITLE, OpenFields, ToolDefinition
from deskhand.tools.mcp.reporting import NEEDS_REVIEW
from deskhand.tools.safety import Approver
from deskhand.tools.statistics import RECENT_CALLS, recent_records
from deskhand.tools.views import ToolView, show_all_tools, show_tool
from deskhand.versions.store import etag_of

router = APIRouter(prefix="/tools")
router.include_router(bench.router)
ToolId = Annotated[int, Path(ge=0, le=MAX_ID)]


@router.get("")
async def list_tools(visit: Staff) -> Response:
    app = visit.app
    tools = await app.db.read(show_all_tools, app.vault, visit.actor)
    return visit.page(
        "tools/table.html" if "part" in visit.request.query_params else "tools/list.html",
        tools=tools,
        records=await app.db.read(recent_records, visit.account_id, [t.id for t in tools]),
        limit=app.settings.max_tools,
        recommended=RECOMMENDED_TOOLS,
        recent=RECENT_CALLS,
    )


@router.get("/new")
async def new_tool(visit: Admin) -> Response:
    blank = ToolDefinition.model_construct(title="", description="", endpoint_url="")
    return _editor(visit, None, blank)


@router.post("")
async def create_tool(visit: Admin) -> Response:
    tool_id = await _create(visit, read_changes(await visit.form()))
    return visit.done(f"/tools/{tool_id}", visit._("Saved"))


@router.post("/parameters")
async def switch_parameter_view(visit: Admin) -> Response:
    form = await visit.form()
    as_schema = form.get("parameter_view") != "schema"
    table = read_table(form)
    return visit.page(
        "tools/parameters.html",
        table=table,
        keys=row_keys(form, table),
        places=read_places(form, table),
        as_schema=as_schema,
        blank_row=Row(),
        styles=STYLE_OPTIONS,
    )


@router.get("/{id}")
async def edit_tool(visit: Staff, id: ToolId) -> Response:
    app = visit.app

    def read(conn: sa.Connection) -> tuple[OpenFields, Approver | None, str]:
        stored = store.get_tool(conn, app.vault, visit.account_id, id)
        shown = show_tool(conn, app.vault, visit.actor, id)
        return shown, stored.definition.approval, etag_of(conn, "tool", id)

    return _editor(visit, id, *await app.db.read(read))


@router.post("/{id}")
async def save_tool(visit: Admin, id: ToolId) -> Response:
    changes = read_changes(await visit.form())
    if question := await question_before_save(visit, id, changes):
        return visit.ask(question)
    await _update(visit, id, changes)
    return visit.done(toast=visit._("Saved"))


@router.post("/{id}/enabled")
async def switch_tool(visit: Admin, id: ToolId) -> Response:
    await _update(visit, id, {"enabled": "enabled" in await visit.form()})
    return visit.done()


@router.post("/{id}/duplicate")
async def duplicate_tool(visit: Admin, id: ToolId) -> Response:
    """The copy starts switched off, so that no assistant has to choose between twins."""
    original = await visit.app.db.read(store.get_tool, visit.app.vault, visit.account_id, id)
    suffix = f" {visit._('(copy)')}"
    title = original.definition.title[: MAX_TITLE - len(suffix)] + suffix
    changes = {"title": title, "slug": None, "enabled": False}
    copy_id = await _create(visit, original.definition.model_dump() | changes)
    return visit.done(f"/tools/{copy_id}", visit._("This is the copy. It is switched off."))


@router.post("/{id}/delete")
async def delete_tool(visit: Admin, id: ToolId) -> Response:
    if "confirmed" not in await visit.form():
        return visit.ask(await questions.about_tool(visit, id))
    await manage.delete_tool(visit.app.db, visit.account_id, id, by=visit.actor)
    return visit.done("/tools", visit._("Deleted"))


def _editor(
    visit: Visit,
    tool_id: int | None,
    tool: OpenFields,
    chosen_approval: Approver | None = None,
    version: str = "",
) -> Response:
    table = Table.of(tool.param_schema, tool.parameters)
    return visit.page(
        "tools/editor.html",
        tool=tool,
        tool_id=tool_id,
        chosen_approval=chosen_approval,
        version=version,
        table=table,
        keys=table.first_keys,
        places=saved_places(tool),
        fillers=saved_fillers(tool, table),
        failing=FAILING if isinstance(tool, ToolView) and tool.failing else None,
        needs_review=NEEDS_REVIEW if isinstance(tool, ToolView) and tool.needs_review else None,
        as_schema=False,
        blank_row=Row(),
        styles=STYLE_OPTIONS,
    )


async def _create(visit: Visit, values: JsonObject) -> int:
    app = visit.app
    tool = await manage.create_tool(
        app.db,
        app.vault,
        app.egress,
        visit.account_id,
        values,
        max_tools=app.settings.max_tools,
        by=visit.actor,
    )
    return tool.id


async def _update(visit: Visit, tool_id: int, changes: JsonObject) -> None:
    app = visit.app
    await manage.update_tool(
        app.db,
        app.vault,
        app.egress,
        visit.account_id,
        tool_id,
        changes,
        by=visit.actor,
        precondition=await visit.unless_changed(),
    )
