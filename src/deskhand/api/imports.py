"""The route that imports tools from a file."""

from typing import Annotated

from fastapi import APIRouter, Query, Request

from deskhand.api.access import Admin, App
from deskhand.base.request_body import read_body
from deskhand.import_export.formats import MAX_FILE_BYTES
from deskhand.import_export.importer import Importer, ImportOptions, ImportReport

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
    """The body is a Captain or Happ export, an OpenAPI file or cURL commands, up to 20 MB."""
    data = await read_body(request, MAX_FILE_BYTES)
    importer = Importer(app.db, app.vault, app.egress, app.settings.max_tools, actor)
    return await importer.run(
        data, ImportOptions(dry_run, base_url, only or (), overwrite=overwrite or ())
    )
