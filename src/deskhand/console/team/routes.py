from fastapi import APIRouter, Response

from deskhand.accounts import invitations, staff
from deskhand.base.fields import Id
from deskhand.base.paging import Window
from deskhand.console.shell.filled import filled
from deskhand.console.shell.secret import show_once
from deskhand.console.shell.visit import Admin

router = APIRouter(prefix="/team")


@router.get("")
async def team(visit: Admin, cursor: Id | None = None) -> Response:
    return visit.page(
        "team/people.html" if visit.by_script else "team/team.html",
        members=await visit.app.db.read(staff.list_staff, visit.account_id, Window(cursor)),
        invitations=await visit.app.db.read(invitations.list_invitations, visit.account_id),
    )


@router.post("/invitations")
async def invite(visit: Admin) -> Response:
    new = await filled(visit, invitations.NewInvitation)
    path = await visit.app.db.write(invitations.invite, visit.me, new)
    server = visit.app.settings.public_url or str(visit.request.url.replace(path="", query=""))
    title = visit._("Send this link to {email}", email=new.email)
    advice = visit._("It is shown only now, and works once within 7 days.")
    return show_once(visit, server + path, title, advice)


@router.post("/invitations/{id}/withdraw")
async def withdraw(visit: Admin, id: Id) -> Response:
    await visit.app.db.write(invitations.withdraw_invitation, visit.actor, id)
    return visit.done("/team", visit._("The invitation was withdrawn."))


@router.post("/{id}/role")
async def change_role(visit: Admin, id: Id) -> Response:
    new = await filled(visit, staff.NewRole)
    await visit.app.db.write(staff.change_role, visit.actor, id, new)
    return visit.done("/" if id == visit.me.staff_id else None, visit._("Saved"))


@router.post("/{id}/remove")
async def remove(visit: Admin, id: Id) -> Response:
    await visit.app.db.write(staff.remove_member, visit.actor, id)
    path = "/sign-in" if id == visit.me.staff_id else None
    return visit.done(path, visit._("Removed from the team"))
