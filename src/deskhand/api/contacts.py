"""Routes that find, export and erase contacts."""

from typing import Annotated

from fastapi import APIRouter, Query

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


@router.get("/{id}/export")
async def export_contact(actor: Admin, app: App, id: PathId) -> JsonObject:
    """Export all that is stored about a contact, staff's notes included."""
    return await app.db.read(personal_data.export_contact, actor.account_id, id)


@router.delete("/{id}", status_code=204)
async def erase_contact(actor: Admin, app: App, id: PathId) -> None:
    """Erase a contact for good, with their conversations, traces, files and search entries."""
    await personal_data.erase_contact(app.db, actor, id)
