from fastapi import APIRouter, Response

from deskhand.accounts import logins
from deskhand.accounts.password_changes import PasswordChange, change_password
from deskhand.accounts.staff import NewName, get_member, rename_member
from deskhand.base.fields import Id
from deskhand.console.profile.devices import device_name
from deskhand.console.shell.filled import filled
from deskhand.console.shell.visit import Staff

router = APIRouter(prefix="/profile")


@router.get("")
async def profile(visit: Staff) -> Response:
    return visit.page(
        "profile/profile.html",
        member=await visit.app.db.read(get_member, visit.account_id, visit.me.staff_id),
        browsers=await visit.app.db.read(logins.browsers, visit.me.staff_id),
        device_name=device_name,
    )


@router.post("")
async def rename(visit: Staff) -> Response:
    await visit.app.db.write(rename_member, visit.actor, await filled(visit, NewName))
    return visit.done("/profile", visit._("Saved"))


@router.post("/password")
async def replace_password(visit: Staff) -> Response:
    await change_password(visit.app.db, visit.me, await filled(visit, PasswordChange))
    return visit.done("/profile", visit._("Your password was changed."))


@router.post("/logins/{id}/end")
async def end_login(visit: Staff, id: Id) -> Response:
    await visit.app.db.write(logins.end, visit.me.staff_id, id)
    return visit.done("/profile", visit._("That browser was signed out."))
