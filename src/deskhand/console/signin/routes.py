"""Routes that start or end a login, by password or by a one-time link."""

import re

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from deskhand.accounts import logins
from deskhand.accounts.invitations import NewMember, accept_invitation, find_invitation
from deskhand.accounts.links import SETUP
from deskhand.accounts.passwords import NewPassword, email_to_reset, reset_by_link
from deskhand.accounts.signin import Credentials, sign_in, sign_in_to_demo
from deskhand.accounts.signup import NewAccount, complete_setup
from deskhand.accounts.store import has_accounts
from deskhand.base.pagination import PageRequest
from deskhand.console.assistants.model_status import watch_model
from deskhand.console.shell.context import COOKIE, ROOT, Guest, RequestContext, Staff
from deskhand.console.shell.forms import parse_form
from deskhand.conversations.store import list_conversations

router = APIRouter()

# No dots before the query, with which a path could climb out of the console.
_OWN_PAGE = re.compile(rf"{ROOT}(/(?>(?:[\w-]+/?)*)(?:\?[!-~]*)?)", re.ASCII)


@router.get("/")
async def home(ctx: Staff) -> Response:
    some = await ctx.db.read(list_conversations, ctx.actor, PageRequest(limit=1))
    return RedirectResponse(f"{ROOT}/inbox" if some.items else f"{ROOT}/overview", 303)


@router.get("/sign-in")
async def sign_in_form(ctx: Guest, next: str = "") -> Response:
    if ctx.login:
        return RedirectResponse(ROOT + _safe_path(next), 303)
    if not await ctx.db.read(has_accounts):
        return ctx.render("signin/no_account.html")
    return ctx.render("signin/sign_in.html", next=ROOT + _safe_path(next))


@router.post("/sign-in")
async def sign_in_with_password(ctx: Guest) -> Response:
    given = await parse_form(ctx, Credentials)
    address = ctx.request.client.host if ctx.request.client else ""
    login = await sign_in(ctx.db, given, address, _user_agent(ctx))
    return ctx.sign_in(ctx.done(_safe_path((await ctx.form()).get("next", ""))), login)


@router.get("/login")
async def current_login(ctx: Staff) -> dict[str, object]:
    """Return the login's CSRF token, for a page from an earlier login with work to save."""
    return {"staff_id": ctx.me.staff_id, "csrf": ctx.csrf}


@router.post("/sign-out")
async def sign_out(ctx: Staff) -> Response:
    await ctx.db.write(logins.revoke, ctx.me.staff_id, ctx.me.id)
    response = ctx.done("/sign-in")
    response.delete_cookie(COOKIE, path=ROOT)
    return response


# Chat and mail programs fetch a link to preview it. So GET shows a form, and POST uses the link up.


@router.get("/setup/{token}")
async def setup_form(ctx: Guest, token: str) -> Response:
    await ctx.db.read(SETUP.find, token)
    return ctx.render("signin/setup.html", token=token)


@router.post("/setup/{token}")
async def create_first_account(ctx: Guest, token: str) -> Response:
    login = await complete_setup(ctx.db, token, await parse_form(ctx, NewAccount), _user_agent(ctx))
    return ctx.sign_in(ctx.done("/"), login)


@router.get("/join/{token}")
async def join_form(ctx: Guest, token: str) -> Response:
    invitation = await ctx.db.read(find_invitation, token)
    return ctx.render("signin/join.html", token=token, invitation=invitation)


@router.post("/join/{token}")
async def join(ctx: Guest, token: str) -> Response:
    new = await parse_form(ctx, NewMember)
    login = await accept_invitation(ctx.db, token, new, _user_agent(ctx))
    return ctx.sign_in(ctx.done("/"), login)


@router.get("/reset-password/{token}")
async def reset_form(ctx: Guest, token: str) -> Response:
    email = await ctx.db.read(email_to_reset, token)
    return ctx.render("signin/reset.html", token=token, email=email)


@router.post("/reset-password/{token}")
async def reset(ctx: Guest, token: str) -> Response:
    new = await parse_form(ctx, NewPassword)
    login = await reset_by_link(ctx.db, token, new, _user_agent(ctx))
    return ctx.sign_in(ctx.done("/"), login)


@router.get("/demo/{token}")
async def open_demo(ctx: Guest, token: str, next: str = "") -> Response:
    login = await ctx.db.write(sign_in_to_demo, token, _user_agent(ctx))
    # The demo began to fetch its models at its start, when nobody was here to see it fail.
    if model := ctx.app.models.local:
        watch_model(ctx, model)
    if embedder := ctx.app.knowledge.index.embedder:
        watch_model(ctx, embedder)
    return ctx.sign_in(RedirectResponse(ROOT + _safe_path(next), 303), login)


def _safe_path(wanted: str) -> str:
    """Return the path below ROOT to redirect to. One that could lead elsewhere gives "/"."""
    page = _OWN_PAGE.fullmatch(wanted)
    return page[1] if page else "/"


def _user_agent(ctx: RequestContext) -> str:
    return ctx.request.headers.get("user-agent", "")
