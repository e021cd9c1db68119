import asyncio

from fastapi import APIRouter, Response
from starlette.datastructures import QueryParams

from deskhand.base.bodies import MEGABYTE, read_body
from deskhand.base.errors import Invalid
from deskhand.console.shell.visit import Admin, Visit
from deskhand.portability.formats import MAX_FILE_BYTES
from deskhand.portability.importing import Choices, Importer, ImportReport
from deskhand.tools import store

router = APIRouter(prefix="/imports")


@router.get("")
async def start(visit: Admin) -> Response:
    return visit.page("imports/start.html", max_megabytes=MAX_FILE_BYTES // MEGABYTE)


@router.post("/preview")
async def preview(visit: Admin) -> Response:
    report = await _run(visit, dry_run=True)
    present = await visit.app.db.read(store.tool_ids, visit.account_id)
    room = max(visit.app.settings.max_tools - len(present), 0)
    return await asyncio.to_thread(visit.page, "imports/preview.html", report=report, room=room)


@router.post("")
async def save(visit: Admin) -> Response:
    report = await _run(visit, dry_run=False)
    return visit.done("/tools", visit._("Tools imported: {count}", count=len(report.tools)))


async def _run(visit: Visit, *, dry_run: bool) -> ImportReport:
    """The body's first line is the form. The file follows as it is."""
    body = await read_body(visit.request, MAX_FILE_BYTES + MEGABYTE)
    fields, _, data = body.partition(b"\n")
    form, app = QueryParams(fields[:MEGABYTE]), visit.app
    if not dry_run and "only" not in form:
        raise Invalid("Tick at least one tool.", field="only")
    credentials = form.get("credentials", "").strip()
    choices = Choices(dry_run, form.get("base_url"), form.getlist("only"), credentials)
    importer = Importer(app.db, app.vault, app.egress, app.settings.max_tools, visit.actor)
    return await importer.run(data, choices)
