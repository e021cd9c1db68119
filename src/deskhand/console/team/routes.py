"""Routes that invite staff, change their roles and remove them."""

from fastapi import APIRouter, Response

from deskhand.accounts import invitations, staff
from deskhand.base.pagination import PageRequest
from deskhand.base.validation import Id
from deskhand.console.shell.context import Admin
from deskhand.console.shell.forms import parse_form, show_once

router = APIRouter(prefix="/team")


@router.get("")
async def team(ctx: Admin, cursor: Id | None = None) -> Response:
    return ctx.render(
        "team/people.html" if ctx.is_fetch else "team/team.html",
        members=await ctx.db.read(staff.list_staff, ctx.account_id, PageRequest(cursor)),
        invitations=await ctx.db.read(invitations.list_invitations, ctx.account_id),
    )


@router.post("/invitations")
async def invite(ctx: Admin) -> Response:
    new = await parse_form(ctx, invitations.NewInvitation)
    path = await ctx.db.write(invitations.invite, ctx.me, new)
    server = ctx.app.settings.public_url or str(ctx.request.url.replace(path="", query=""))
    title = ctx._("Send this link to {email}", email=new.email)
    advice = ctx._("It is shown only now, and works once within 7 days.")
    return show_once(ctx, server + path, title, advice)


@router.post("/invitations/{id}/withdraw")
async def withdraw(ctx: Admin, id: Id) -> Response:
    await ctx.db.write(invitations.withdraw_invitation, ctx.actor, id)
    return ctx.done("/team", ctx._("The invitation was withdrawn."))


@router.post("/{id}/role")
async def change_role(ctx: Admin, id: Id) -> Response:
    new = await parse_form(ctx, staff.NewRole)
    await ctx.db.write(staff.change_role, ctx.actor, id, new)
    return ctx.done("/" if id == ctx.me.staff_id else None, ctx._("Saved"))


@router.post("/{id}/remove")
async def remove(ctx: Admin, id: Id) -> Response:
    await ctx.db.write(staff.remove_member, ctx.actor, id)
    path = "/sign-in" if id == ctx.me.staff_id else None
    return ctx.done(path, ctx._("Removed from the team"))
