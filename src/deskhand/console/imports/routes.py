"""Routes that preview and run an import of tools."""

import asyncio
import re
from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import Any

from fastapi import APIRouter, Response
from starlette.datastructures import QueryParams

from deskhand.base.errors import Invalid
from deskhand.base.request_body import MEGABYTE, read_body
from deskhand.console.history.formatter import FieldFormatter
from deskhand.console.shell.context import Admin, RequestContext
from deskhand.console.shell.translation import N_
from deskhand.import_export.formats import MAX_FILE_BYTES
from deskhand.import_export.importer import Importer, ImportOptions, ImportReport
from deskhand.import_export.merge import Difference
from deskhand.tools import store

router = APIRouter(prefix="/imports")
_SEEN = re.compile(r"(\d{1,19}):(\d{1,19})")


@router.get("")
async def start(ctx: Admin) -> Response:
    return ctx.render("imports/start.html", max_megabytes=MAX_FILE_BYTES // MEGABYTE)


@router.post("/preview")
async def preview(ctx: Admin) -> Response:
    report = await _run(ctx, dry_run=True)
    present = await ctx.db.read(store.tool_ids, ctx.account_id)
    room = max(ctx.app.settings.max_tools - len(present), 0)
    seen = " ".join(f"{tool_id}:{revision}" for tool_id, revision in report.revisions.items())
    lines = partial(_format_differences, ctx)
    shown = {"report": report, "room": room, "seen": seen, "lines": lines}
    return await asyncio.to_thread(ctx.render, "imports/preview.html", **shown)


@router.post("")
async def save(ctx: Admin) -> Response:
    report = await _run(ctx, dry_run=False)
    changes = Counter(tool.change for tool in report.tools)
    toast = ctx._("Tools imported: {count}", count=changes["new"])
    if changes.keys() != {"new"}:
        text = N_("Added: {new}. Updated: {updated}. Unchanged: {unchanged}.")
        toast = ctx._(text, **{each: changes[each] for each in ("new", "updated", "unchanged")})
    if kept := sum(bool(tool.kept) for tool in report.tools):
        toast += " " + ctx._("Tools that keep values other than the file's: {count}.", count=kept)
    return ctx.done("/tools", toast)


async def _run(ctx: RequestContext, *, dry_run: bool) -> ImportReport:
    """Run the import in the request, whose first line is the form. The file follows as it is."""
    body = await read_body(ctx.request, MAX_FILE_BYTES + MEGABYTE)
    fields, _, data = body.partition(b"\n")
    form, app = QueryParams(fields[:MEGABYTE]), ctx.app
    if not dry_run and "only" not in form:
        raise Invalid("Tick at least one tool.", field="only")
    credentials = form.get("credentials", "").strip()
    only, overwrite = form.getlist("only"), form.getlist("overwrite")
    seen = {int(id): int(revision) for id, revision in _SEEN.findall(form.get("seen", ""))}
    choices = ImportOptions(dry_run, form.get("base_url"), only, credentials, overwrite, seen)
    importer = Importer(app.db, app.vault, app.egress, app.settings.max_tools, ctx.actor)
    return await importer.run(data, choices)


@dataclass(frozen=True)
class DifferenceRow:
    label: str
    name: str  # of the parameter or header, within the field
    old: str
    new: str


def _format_differences(ctx: RequestContext, differences: list[Difference]) -> list[DifferenceRow]:
    """Format what an import changes in a tool, with the labels of the editor."""
    formatter, lines = FieldFormatter(ctx, "tool"), []
    for each in differences:
        field, _, name = each.field.partition(".")
        old, new = (_format_value(formatter, each, value) for value in (each.old, each.new))
        lines.append(DifferenceRow(formatter.label(field), name, old, new))
    return lines


def _format_value(formatter: FieldFormatter, difference: Difference, value: Any) -> str:
    field, _, name = difference.field.partition(".")
    if difference.secret or (name and value is None):
        return "••••" if value else ""
    if field == "parameters" and isinstance(value, dict) and "schema" in value:
        required = [name] if value.get("required") else []
        return formatter.value(field, {"properties": {name: value["schema"]}, "required": required})
    if field in ("lookups", "remember") and name.isidentifier():
        return formatter.value(field, {name: value})
    if field == "bound":
        return formatter.value(field, {name: value})
    return formatter.value("" if name else field, value)
