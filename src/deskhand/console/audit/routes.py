from fastapi import APIRouter, Response

from deskhand.accounts.audit import list_audit
from deskhand.base.fields import Id
from deskhand.base.paging import Window
from deskhand.console.audit.wording import line_of
from deskhand.console.shell.context import Admin

router = APIRouter(prefix="/audit")


@router.get("")
async def audit_log(ctx: Admin, cursor: Id | None = None) -> Response:
    page = await ctx.db.read(list_audit, ctx.account_id, Window(cursor))
    return ctx.render("audit/log.html", lines=page.map(lambda entry: line_of(ctx, entry)))
