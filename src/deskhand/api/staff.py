"""The route that lists staff."""

from fastapi import APIRouter

from deskhand.accounts import staff
from deskhand.accounts.staff import Member
from deskhand.api.access import App, Staff
from deskhand.api.inputs import Paging
from deskhand.base.paging import Page

router = APIRouter(prefix="/staff", tags=["Staff"])


@router.get("")
async def list_staff(actor: Staff, app: App, window: Paging) -> Page[Member]:
    """Those to whom a conversation can be assigned."""
    return await app.db.read(staff.list_staff, actor.account_id, window)
