"""Routes that list, issue and revoke API tokens."""

from fastapi import APIRouter, Response

from deskhand.accounts.tokens import NewToken, issue_token, list_tokens, revoke_token
from deskhand.base.pagination import PageRequest
from deskhand.base.validation import Id
from deskhand.console.shell.context import Admin
from deskhand.console.shell.forms import parse_form, show_once

router = APIRouter(prefix="/tokens")


@router.get("")
async def tokens(ctx: Admin, cursor: Id | None = None) -> Response:
    page = await ctx.db.read(list_tokens, ctx.account_id, PageRequest(cursor))
    return ctx.render("tokens/list.html" if ctx.is_fetch else "tokens/tokens.html", tokens=page)


@router.post("")
async def issue(ctx: Admin) -> Response:
    issued = await ctx.db.write(issue_token, ctx.actor, await parse_form(ctx, NewToken))
    title = ctx._("The token for {name}", name=issued.name)
    return show_once(ctx, issued.token, title, ctx._("Copy it now. It is not shown again."))


@router.post("/{id}/revoke")
async def revoke(ctx: Admin, id: Id) -> Response:
    await ctx.db.write(revoke_token, ctx.actor, id)
    return ctx.done("/tokens", ctx._("The token was revoked."))
