"""Routes that find, export and erase contacts."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse

from deskhand.api.dependencies import Admin, App, Paging, PathId, Staff
from deskhand.base.jsontext import JsonObject
from deskhand.base.pagination import Page
from deskhand.operations import personal_data
from deskhand.operations.personal_data import StoredContact

router = APIRouter(prefix="/contacts", tags=["Contacts"])


@router.get("")
async def list_contacts(
    actor: Staff, app: App, window: Paging, q: Annotated[str | None, Query(max_length=255)] = None
) -> Page[StoredContact]:
    """List contacts. `q` is a whole identifier, e-mail or phone number, proven or claimed."""
    return await app.db.read(personal_data.list_contacts, actor.account_id, window, q)


@router.get("/{id}")
async def get_contact(actor: Staff, app: App, id: PathId) -> StoredContact:
    return await app.db.read(personal_data.get_contact, actor.account_id, id)


@router.get("/{id}/export", response_model=JsonObject)
async def export_contact(actor: Admin, app: App, id: PathId) -> Response:
    """Export all that is stored about a contact, files and staff's notes included."""
    pieces = await personal_data.export_contact(app.db, actor.account_id, id)
    return StreamingResponse(pieces, media_type="application/json")


@router.delete("/{id}", status_code=204)
async def erase_contact(actor: Admin, app: App, id: PathId) -> None:
    """Erase a contact for good, with their conversations, traces, files and search entries."""
    await personal_data.erase_contact(app.db, actor, id)
