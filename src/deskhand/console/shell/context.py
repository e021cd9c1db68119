"""The context of a console request. Every route takes one first, as `Guest`, `Staff` or `Admin`.

`Staff` and `Admin` also check the login, the role and the CSRF token.
"""

import hmac
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse
from starlette.datastructures import QueryParams

from deskhand.accounts import logins
from deskhand.accounts.logins import Login
from deskhand.accounts.roles import Actor, Role
from deskhand.base.db import Database
from deskhand.base.errors import Forbidden, Unauthenticated
from deskhand.base.etags import Precondition
from deskhand.base.request_body import read_body
from deskhand.base.secrets import digest
from deskhand.console.shell.templating import environment
from deskhand.console.shell.translation import negotiate_language, translate
from deskhand.conversations.conversation import Conversation
from deskhand.services import Services

ROOT = "/console"
COOKIE = "deskhand_login"


class SignedOut(Unauthenticated):
    """The browser has no login. A page's script then lets the user sign in, and sends again."""


class OtherLogin(Forbidden):
    """The page was made for another login than the browser has now."""


@dataclass
class RequestContext:
    """Who is asking and in which language, with the means to read a form and to answer."""

    request: Request
    login: Login | None = None

    @property
    def app(self) -> Services:
        services: Services = self.request.app.state.services
        return services

    @property
    def db(self) -> Database:
        return self.app.db

    @property
    def me(self) -> Login:
        if self.login is None:
            raise SignedOut("Sign in first.")
        return self.login

    @property
    def actor(self) -> Actor:
        return self.me.actor

    @property
    def account_id(self) -> int:
        return self.actor.account_id

    @property
    def is_admin(self) -> bool:
        return self.login is not None and self.actor.role == "admin"

    @cached_property
    def language(self) -> str:
        return negotiate_language(self.request.headers.get("accept-language", ""))

    @property
    def csrf(self) -> str:
        return digest(f"csrf:{self.request.cookies.get(COOKIE, '')}")

    @property
    def is_fetch(self) -> bool:
        """Whether a page's script sent the request, and not the browser's navigation."""
        return self.request.headers.get("x-requested-with") == "fetch"

    def _(self, text: str, /, **values: object) -> str:
        return translate(self.language, text, **values)

    def contact_name(self, conversation: Conversation) -> str:
        details = conversation.contact.details
        known = conversation.contact.name or details.email or details.phone or details.identifier
        return known or self._("Visitor {number}", number=conversation.display_id)

    async def form(self) -> QueryParams:
        """Return the submitted form, which has no files. CRLF becomes a plain line break."""
        if not hasattr(self.request.state, "form"):
            fields = QueryParams(await read_body(self.request)).multi_items()
            self.request.state.form = QueryParams([(k, v.replace("\r\n", "\n")) for k, v in fields])
        form: QueryParams = self.request.state.form
        return form

    async def version(self) -> str | None:
        """Return the ETag of what an editor's form was drawn from."""
        return (await self.form()).get("version") or None

    async def precondition(self) -> Precondition:
        """Return the condition under which an editor's form is saved."""
        return Precondition(await self.version())

    async def still_signed_in(self) -> bool:
        """Check the login again, for a stream that outlives the check at its start."""
        return await self.db.read(logins.find, self.request.cookies.get(COOKIE, "")) is not None

    def html(self, template: str, /, **context: Any) -> str:
        return environment(self.language).get_template(template).render(ctx=self, **context)

    def render(self, template: str, /, **context: Any) -> HTMLResponse:
        return HTMLResponse(self.html(template, **context))

    def done(self, path: str | None = None, toast: str | None = None) -> Response:
        """Answer a form that succeeded. Without a path, the page stays and refreshes its parts."""
        location = None if path is None else ROOT + path
        if self.is_fetch:
            return JSONResponse({"location": location, "toast": toast})
        return RedirectResponse(location or f"{ROOT}/", 303)

    def ask(self, question: str, about: str = "") -> Response:
        """Answer a form with a question. After a yes, it comes again with `confirmed=about`."""
        if self.is_fetch:
            return JSONResponse({"detail": question, "confirm": True, "about": about}, 409)
        return HTMLResponse(self.html("shell/error.html", status=409, message=question), 409)

    def sign_in(self, response: Response, token: str) -> Response:
        """Set the login's cookie on a response."""
        secure = self.request.url.scheme == "https" or self.app.public_url.startswith("https:")
        lifetime = int(logins.LIFETIME.total_seconds())
        response.set_cookie(COOKIE, token, lifetime, path=ROOT, secure=secure, httponly=True)
        return response


async def _guest(request: Request) -> RequestContext:
    ctx = request.state.ctx = RequestContext(request)
    if token := request.cookies.get(COOKIE):
        ctx.login = await ctx.db.read(logins.find, token)
    # Covers the forms that come before any login, which have no token to carry.
    from_elsewhere = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
    if request.method != "GET" and from_elsewhere:
        raise Forbidden("This form came from another site.")
    return ctx


Guest = Annotated[RequestContext, Depends(_guest)]


def _require_roles(*roles: Role) -> Callable[[RequestContext], Awaitable[RequestContext]]:
    async def signed_in(ctx: Guest) -> RequestContext:
        ctx.actor.require(*roles)
        if ctx.request.method != "GET":
            sent = ctx.request.headers.get("x-csrf-token") or (await ctx.form()).get("csrf", "")
            if not hmac.compare_digest(sent.encode(), ctx.csrf.encode()):
                raise OtherLogin("Sign in first.")
        return ctx

    return signed_in


Admin = Annotated[RequestContext, Depends(_require_roles())]
Staff = Annotated[RequestContext, Depends(_require_roles("operator"))]
