import re

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from deskhand.accounts import logins
from deskhand.accounts.invitations import Newcomer, accept_invitation, find_invitation
from deskhand.accounts.links import SETUP
from deskhand.accounts.lock import has_accounts
from deskhand.accounts.password_changes import email_to_reset, reset_by_link
from deskhand.accounts.passwords import NewPassword
from deskhand.accounts.signin import Credentials, enter_demo, sign_in
from deskhand.accounts.signup import NewAccount, set_up
from deskhand.base.paging import Window
from deskhand.console.assistants.preparing import watch
from deskhand.console.shell.filled import filled
from deskhand.console.shell.visit import COOKIE, ROOT, Guest, Staff, Visit
from deskhand.conversations.store import list_conversations

router = APIRouter()

# No dots before the query, with which a path could climb out of the console.
_OWN_PAGE = re.compile(rf"{ROOT}(/(?:[\w-]+/?)*+(?:\?[!-~]*)?)", re.ASCII)


@router.get("/")
async def home(visit: Staff) -> Response:
    some = await visit.app.db.read(list_conversations, visit.actor, Window(limit=1))
    return RedirectResponse(f"{ROOT}/inbox" if some.items else f"{ROOT}/overview", 303)


@router.get("/sign-in")
async def sign_in_form(visit: Guest, next: str = "") -> Response:
    if visit.login:
        return RedirectResponse(ROOT + _own_page(next), 303)
    if not await visit.app.db.read(has_accounts):
        return visit.page("signin/no_account.html")
    return visit.page("signin/sign_in.html", next=ROOT + _own_page(next))


@router.post("/sign-in")
async def sign_in_with_password(visit: Guest) -> Response:
    given = await filled(visit, Credentials)
    address = visit.request.client.host if visit.request.client else ""
    login = await sign_in(visit.app.db, given, address, _browser(visit))
    return visit.sign_in(visit.done(_own_page((await visit.form()).get("next", ""))), login)


@router.get("/login")
async def current_login(visit: Staff) -> dict[str, object]:
    """For a page that was made under an earlier login, and has work to save."""
    return {"staff_id": visit.me.staff_id, "csrf": visit.csrf}


@router.post("/sign-out")
async def sign_out(visit: Staff) -> Response:
    await visit.app.db.write(logins.end, visit.me.staff_id, visit.me.id)
    response = visit.done("/sign-in")
    response.delete_cookie(COOKIE, path=ROOT)
    return response


# Chat and mail programs fetch a link to preview it. So GET shows a form, and POST uses the link up.


@router.get("/setup/{token}")
async def setup_form(visit: Guest, token: str) -> Response:
    await visit.app.db.read(SETUP.find, token)
    return visit.page("signin/setup.html", token=token)


@router.post("/setup/{token}")
async def create_first_account(visit: Guest, token: str) -> Response:
    login = await set_up(visit.app.db, token, await filled(visit, NewAccount), _browser(visit))
    return visit.sign_in(visit.done("/"), login)


@router.get("/join/{token}")
async def join_form(visit: Guest, token: str) -> Response:
    invitation = await visit.app.db.read(find_invitation, token)
    return visit.page("signin/join.html", token=token, invitation=invitation)


@router.post("/join/{token}")
async def join(visit: Guest, token: str) -> Response:
    new = await filled(visit, Newcomer)
    login = await accept_invitation(visit.app.db, token, new, _browser(visit))
    return visit.sign_in(visit.done("/"), login)


@router.get("/reset-password/{token}")
async def reset_form(visit: Guest, token: str) -> Response:
    email = await visit.app.db.read(email_to_reset, token)
    return visit.page("signin/reset.html", token=token, email=email)


@router.post("/reset-password/{token}")
async def reset(visit: Guest, token: str) -> Response:
    new = await filled(visit, NewPassword)
    login = await reset_by_link(visit.app.db, token, new, _browser(visit))
    return visit.sign_in(visit.done("/"), login)


@router.get("/demo/{token}")
async def open_demo(visit: Guest, token: str, next: str = "") -> Response:
    login = await visit.app.db.write(enter_demo, token, _browser(visit))
    # The demo began to fetch its models at its start, when nobody was here to see it fail.
    if model := visit.app.models.local:
        watch(visit, model)
    if embedder := visit.app.knowledge.index.embedder:
        watch(visit, embedder)
    return visit.sign_in(RedirectResponse(ROOT + _own_page(next), 303), login)


def _own_page(wanted: str) -> str:
    """The path below ROOT. Anything that could lead elsewhere gives the home page."""
    page = _OWN_PAGE.fullmatch(wanted)
    return page[1] if page else "/"


def _browser(visit: Visit) -> str:
    return visit.request.headers.get("user-agent", "")
