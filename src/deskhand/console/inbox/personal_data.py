"""Routes that export or erase all that is stored about a contact."""

from typing import Annotated

from fastapi import APIRouter, Path, Response
from fastapi.responses import StreamingResponse

from deskhand.base.validation import MAX_ID
from deskhand.console.shell.context import Admin
from deskhand.operations import personal_data

router = APIRouter(prefix="/contacts/{id}")

ContactId = Annotated[int, Path(ge=0, le=MAX_ID)]


@router.get("/export")
async def export(ctx: Admin, id: ContactId) -> Response:
    pieces = await personal_data.export_contact(ctx.db, ctx.account_id, id)
    saving = {"Content-Disposition": f'attachment; filename="contact-{id}.json"'}
    return StreamingResponse(pieces, headers=saving, media_type="application/json")


@router.post("/erase")
async def erase(ctx: Admin, id: ContactId) -> Response:
    await personal_data.erase_contact(ctx.db, ctx.actor, id)
    return ctx.done("/inbox", ctx._("Deleted"))
