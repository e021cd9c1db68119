from fastapi import APIRouter, Response

from deskhand.accounts.audit import list_audit
from deskhand.base.fields import Id
from deskhand.base.paging import Window
from deskhand.console.audit.wording import line_of
from deskhand.console.shell.visit import Admin

router = APIRouter(prefix="/audit")


@router.get("")
async def audit_log(visit: Admin, cursor: Id | None = None) -> Response:
    page = await visit.app.db.read(list_audit, visit.account_id, Window(cursor))
    return visit.page("audit/log.html", lines=page.map(lambda entry: line_of(visit, entry)))
