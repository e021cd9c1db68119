"""Routes that list, create, edit, duplicate and delete tools."""

from dataclasses import dataclass
from typing import Annotated

import sqlalchemy as sa
from fastapi import APIRouter, Path, Response

from deskhand.base.jsontext import JsonObject
from deskhand.base.validation import MAX_ID
from deskhand.console.deletion import confirmations
from deskhand.console.shell.context import Admin, RequestContext, Staff
from deskhand.console.tools import tester
from deskhand.console.tools.form import (
    STYLE_OPTIONS,
    keep_line_ends,
    read_changes,
    read_placement,
    saved_bindings,
    saved_placement,
)
from deskhand.console.tools.label_rows import label_rows
from deskhand.console.tools.parameter_table import ParameterTable, Row, read_table, row_keys
from deskhand.console.tools.rule_rows import LookupTarget, RuleRows, errors_at_rows
from deskhand.console.tools.save_warnings import question_before_save, question_before_switch
from deskhand.operations.tool_test import first_phrasebook
from deskhand.tools import manage, store
from deskhand.tools.compiled import StoredTool
from deskhand.tools.definition import MAX_TITLE, OpenFields, ToolDefinition
from deskhand.tools.editor.warnings import FAILING_WARNING, RECOMMENDED_TOOLS
from deskhand.tools.mcp.tool import NEEDS_REVIEW
from deskhand.tools.rules.lookups import can_be_looked_up
from deskhand.tools.rules.references import reference_warnings
from deskhand.tools.traces import RECENT_CALLS, recent_stats
from deskhand.tools.views import ToolView, show_all_tools, show_tool
from deskhand.versions.store import current_etag

router = APIRouter(prefix="/tools")
router.include_router(tester.router)
ToolId = Annotated[int, Path(ge=0, le=MAX_ID)]


@dataclass(frozen=True)
class _Saved:
    """What the editor shows of a saved tool, beside its fields."""

    tool: StoredTool
    version: str
    rule_fault: str | None


@router.get("")
async def list_tools(ctx: Staff) -> Response:
    tools = await ctx.db.read(show_all_tools, ctx.app.vault, ctx.actor)
    return ctx.render(
        "tools/table.html" if "part" in ctx.request.query_params else "tools/list.html",
        tools=tools,
        records=await ctx.db.read(recent_stats, ctx.account_id, [t.id for t in tools]),
        limit=ctx.app.settings.max_tools,
        recommended=RECOMMENDED_TOOLS,
        recent=RECENT_CALLS,
    )


@router.get("/new")
async def new_tool(ctx: Admin) -> Response:
    blank = ToolDefinition.model_construct(title="", description="", endpoint_url="")
    return await _editor(ctx, blank)


@router.post("")
async def create_tool(ctx: Admin) -> Response:
    with errors_at_rows(form := await ctx.form()):
        tool_id = await _create(ctx, read_changes(form))
    return ctx.done(f"/tools/{tool_id}", ctx._("Saved"))


@router.post("/parameters")
async def switch_parameter_view(ctx: Admin) -> Response:
    form = await ctx.form()
    as_schema = form.get("parameter_view") != "schema"
    table = read_table(form)
    return ctx.render(
        "tools/parameters.html",
        table=table,
        keys=row_keys(form, table),
        places=read_placement(form, table),
        as_schema=as_schema,
        blank_row=Row(),
        styles=STYLE_OPTIONS,
    )


@router.get("/{id}")
async def edit_tool(ctx: Staff, id: ToolId) -> Response:
    def read(conn: sa.Connection) -> tuple[OpenFields, _Saved]:
        stored = store.get_tool(conn, ctx.app.vault, ctx.account_id, id)
        shown = show_tool(conn, ctx.app.vault, ctx.actor, id)
        fault = store.recent_rule_faults(conn, ctx.account_id).get(id)
        return shown, _Saved(stored, current_etag(conn, "tool", id), fault)

    return await _editor(ctx, *await ctx.db.read(read))


@router.post("/{id}")
async def save_tool(ctx: Admin, id: ToolId) -> Response:
    saved = await ctx.db.read(store.get_tool, ctx.app.vault, ctx.account_id, id)
    with errors_at_rows(form := await ctx.form()):
        changes = keep_line_ends(read_changes(form), saved.definition)
        if question := await question_before_save(ctx, saved, changes):
            return ctx.ask(question)
        await _update(ctx, id, changes)
    return ctx.done(toast=ctx._("Saved"))


@router.post("/{id}/enabled")
async def switch_tool(ctx: Admin, id: ToolId) -> Response:
    enabled = "enabled" in await ctx.form()
    if not enabled and (question := await question_before_switch(ctx, id)):
        return ctx.ask(question)
    await _update(ctx, id, {"enabled": enabled})
    return ctx.done()


@router.post("/{id}/duplicate")
async def duplicate_tool(ctx: Admin, id: ToolId) -> Response:
    """Copy a tool. The copy is switched off, so no assistant must choose between the two."""
    original = await ctx.db.read(store.get_tool, ctx.app.vault, ctx.account_id, id)
    suffix = f" {ctx._('(copy)')}"
    title = original.definition.title[: MAX_TITLE - len(suffix)] + suffix
    changes = {"title": title, "slug": None, "enabled": False}
    copy_id = await _create(ctx, original.definition.model_dump() | changes)
    return ctx.done(f"/tools/{copy_id}", ctx._("This is the copy. It is switched off."))


@router.post("/{id}/delete")
async def delete_tool(ctx: Admin, id: ToolId) -> Response:
    if "confirmed" not in await ctx.form():
        return ctx.ask(await confirmations.for_tool(ctx, id))
    await ctx.db.write(manage.delete_tool, ctx.actor, id)
    return ctx.done("/tools", ctx._("Deleted"))


async def _editor(ctx: RequestContext, tool: OpenFields, saved: _Saved | None = None) -> Response:
    tools = await ctx.db.read(store.all_tools, ctx.app.vault, ctx.account_id)
    phrasebook = await ctx.db.read(first_phrasebook, ctx.app.vault, ctx.account_id)
    table = ParameterTable.of(tool.param_schema, tool.parameters)
    variables = list(dict.fromkeys(name for each in tools for name in each.definition.remember))
    by_slug = {each.slug: each for each in tools}
    targets = (each for each in tools if can_be_looked_up(each) and each.slug != tool.slug)
    return ctx.render(
        "tools/editor.html",
        tool=tool,
        tool_id=saved and saved.tool.id,
        chosen_approval=saved and saved.tool.definition.approval,
        version=saved.version if saved else "",
        rule_fault=saved and saved.rule_fault,
        rule_warnings=list(reference_warnings(saved.tool, by_slug)) if saved else [],
        rule_rows=RuleRows.of(tool),
        targets={each.slug: LookupTarget.of(each) for each in targets},
        variables=variables,
        table=table,
        label_rows=label_rows(tool, table),
        customers_language=phrasebook.language,
        keys=table.saved_keys,
        places=saved_placement(tool),
        bindings=saved_bindings(tool, table, variables),
        failing=FAILING_WARNING if isinstance(tool, ToolView) and tool.failing else None,
        needs_review=NEEDS_REVIEW if isinstance(tool, ToolView) and tool.needs_review else None,
        as_schema=False,
        blank_row=Row(),
        styles=STYLE_OPTIONS,
    )


async def _create(ctx: RequestContext, values: JsonObject) -> int:
    app, limit = ctx.app, ctx.app.settings.max_tools
    tool = await manage.create_tool(
        app.db, app.vault, app.egress, ctx.actor, values, max_tools=limit
    )
    return tool.id


async def _update(ctx: RequestContext, id: int, changes: JsonObject) -> None:
    app, unchanged = ctx.app, await ctx.precondition()
    await manage.update_tool(app.db, app.vault, app.egress, ctx.actor, id, changes, unchanged)
