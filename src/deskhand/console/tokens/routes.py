from fastapi import APIRouter, Response

from deskhand.accounts.tokens import NewToken, issue_token, list_tokens, revoke_token
from deskhand.base.fields import Id
from deskhand.base.paging import Window
from deskhand.console.shell.filled import filled
from deskhand.console.shell.secret import show_once
from deskhand.console.shell.visit import Admin

router = APIRouter(prefix="/tokens")


@router.get("")
async def tokens(visit: Admin, cursor: Id | None = None) -> Response:
    page = await visit.app.db.read(list_tokens, visit.account_id, Window(cursor))
    return visit.page("tokens/list.html" if visit.by_script else "tokens/tokens.html", tokens=page)


@router.post("")
async def issue(visit: Admin) -> Response:
    issued = await visit.app.db.write(issue_token, visit.actor, await filled(visit, NewToken))
    title = visit._("The token for {name}", name=issued.name)
    return show_once(visit, issued.token, title, visit._("Copy it now. It is not shown again."))


@router.post("/{id}/revoke")
async def revoke(visit: Admin, id: Id) -> Response:
    await visit.app.db.write(revoke_token, visit.actor, id)
    return visit.done("/tokens", visit._("The token was revoked."))
