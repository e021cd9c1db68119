import asyncio
import re
from collections import Counter
from functools import partial

from fastapi import APIRouter, Response
from starlette.datastructures import QueryParams

from deskhand.base.bodies import MEGABYTE, read_body
from deskhand.base.errors import Invalid
from deskhand.console.imports.differences import lines_of
from deskhand.console.shell.translation import marked
from deskhand.console.shell.visit import Admin, Visit
from deskhand.portability.formats import MAX_FILE_BYTES
from deskhand.portability.importing import Importer, ImportReport
from deskhand.portability.planning import Choices
from deskhand.tools import store

router = APIRouter(prefix="/imports")
_SEEN = re.compile(r"(\d{1,19}):(\d{1,19})")


@router.get("")
async def start(visit: Admin) -> Response:
    return visit.page("imports/start.html", max_megabytes=MAX_FILE_BYTES // MEGABYTE)


@router.post("/preview")
async def preview(visit: Admin) -> Response:
    report = await _run(visit, dry_run=True)
    present = await visit.app.db.read(store.tool_ids, visit.account_id)
    room = max(visit.app.settings.max_tools - len(present), 0)
    seen = " ".join(f"{tool_id}:{revision}" for tool_id, revision in report.revisions.items())
    shown = {"report": report, "room": room, "seen": seen, "lines": partial(lines_of, visit)}
    return await asyncio.to_thread(visit.page, "imports/preview.html", **shown)


@router.post("")
async def save(visit: Admin) -> Response:
    report = await _run(visit, dry_run=False)
    changes = Counter(tool.change for tool in report.tools)
    toast = visit._("Tools imported: {count}", count=changes["new"])
    if changes.keys() != {"new"}:
        text = marked("Added: {new}. Updated: {updated}. Unchanged: {unchanged}.")
        toast = visit._(text, **{each: changes[each] for each in ("new", "updated", "unchanged")})
    if kept := sum(bool(tool.kept) for tool in report.tools):
        toast += " " + visit._("Tools that keep values other than the file's: {count}.", count=kept)
    return visit.done("/tools", toast)


async def _run(visit: Visit, *, dry_run: bool) -> ImportReport:
    """The body's first line is the form. The file follows as it is."""
    body = await read_body(visit.request, MAX_FILE_BYTES + MEGABYTE)
    fields, _, data = body.partition(b"\n")
    form, app = QueryParams(fields[:MEGABYTE]), visit.app
    if not dry_run and "only" not in form:
        raise Invalid("Tick at least one tool.", field="only")
    credentials = form.get("credentials", "").strip()
    only, overwrite = form.getlist("only"), form.getlist("overwrite")
    seen = {int(id): int(revision) for id, revision in _SEEN.findall(form.get("seen", ""))}
    choices = Choices(dry_run, form.get("base_url"), only, credentials, overwrite, seen)
    importer = Importer(app.db, app.vault, app.egress, app.settings.max_tools, visit.actor)
    return await importer.run(data, choices)
