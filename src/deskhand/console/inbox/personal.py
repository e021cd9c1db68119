"""Hands out or erases all that is stored about a contact."""

from typing import Annotated

from fastapi import APIRouter, Path, Response
from fastapi.responses import JSONResponse

from deskhand.base.fields import MAX_ID
from deskhand.console.shell.visit import Admin
from deskhand.operations import personal

router = APIRouter(prefix="/contacts/{id}")

ContactId = Annotated[int, Path(ge=0, le=MAX_ID)]


@router.get("/export")
async def export(visit: Admin, id: ContactId) -> Response:
    exported = await visit.app.db.read(personal.export_contact, visit.account_id, id)
    saving = {"Content-Disposition": f'attachment; filename="contact-{id}.json"'}
    return JSONResponse(exported, headers=saving)


@router.post("/erase")
async def erase(visit: Admin, id: ContactId) -> Response:
    await personal.erase_contact(visit.app.db, visit.actor, id)
    return visit.done("/inbox", visit._("Deleted"))
