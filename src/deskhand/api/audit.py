"""The route that lists the audit log."""

from fastapi import APIRouter

from deskhand.accounts import audit
from deskhand.accounts.audit import AuditEntry
from deskhand.api.access import Admin, App
from deskhand.api.inputs import Paging
from deskhand.base.paging import Page

router = APIRouter(prefix="/audit", tags=["Staff"])


@router.get("")
async def list_audit(actor: Admin, app: App, window: Paging) -> Page[AuditEntry]:
    """Who changed or approved what, newest first."""
    return await app.db.read(audit.list_audit, actor.account_id, window)
