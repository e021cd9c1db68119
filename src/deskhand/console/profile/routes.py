"""Routes by which staff change their name or password, and sign out other browsers."""

from fastapi import APIRouter, Response

from deskhand.accounts import logins
from deskhand.accounts.passwords import PasswordChange, change_password
from deskhand.accounts.staff import NewName, get_member, rename_member
from deskhand.base.validation import Id
from deskhand.console.shell.context import Staff
from deskhand.console.shell.forms import parse_form

router = APIRouter(prefix="/profile")

# The first match wins: Edge also calls itself Chrome, and Chrome calls itself Safari.
_BROWSERS = {
    "Edg": "Edge",
    "OPR/": "Opera",
    "Firefox/": "Firefox",
    "FxiOS/": "Firefox",
    "Chrome/": "Chrome",
    "CriOS/": "Chrome",
    "Safari/": "Safari",
}
_SYSTEMS = {
    "iPhone": "iPhone",
    "iPad": "iPad",
    "Android": "Android",
    "Windows": "Windows",
    "Macintosh": "Mac",
    "CrOS": "ChromeOS",
    "Linux": "Linux",
}


@router.get("")
async def profile(ctx: Staff) -> Response:
    return ctx.render(
        "profile/profile.html",
        member=await ctx.db.read(get_member, ctx.account_id, ctx.me.staff_id),
        browsers=await ctx.db.read(logins.list_active, ctx.me.staff_id),
        device_name=device_name,
    )


@router.post("")
async def rename(ctx: Staff) -> Response:
    await ctx.db.write(rename_member, ctx.actor, await parse_form(ctx, NewName))
    return ctx.done("/profile", ctx._("Saved"))


@router.post("/password")
async def replace_password(ctx: Staff) -> Response:
    await change_password(ctx.db, ctx.me, await parse_form(ctx, PasswordChange))
    return ctx.done("/profile", ctx._("Your password was changed."))


@router.post("/logins/{id}/end")
async def end_login(ctx: Staff, id: Id) -> Response:
    await ctx.db.write(logins.revoke, ctx.me.staff_id, id)
    return ctx.done("/profile", ctx._("That browser was signed out."))


def device_name(user_agent: str) -> str:
    """Return the browser and system in a User-Agent header, such as "Firefox · Linux"."""
    found = (
        next((name for sign, name in names.items() if sign in user_agent), None)
        for names in (_BROWSERS, _SYSTEMS)
    )
    return " · ".join(filter(None, found))
