"""Turns errors into an error page, or into JSON that a form's script shows beside the field."""

from urllib.parse import urlencode

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse
from starlette.exceptions import HTTPException

from deskhand.base.error_middleware import ErrorMiddleware
from deskhand.base.errors import CallerError, Invalid, NotFound, Unauthenticated
from deskhand.base.validation import as_invalid
from deskhand.console.shell.context import ROOT, OtherLogin, RequestContext, SignedOut
from deskhand.console.shell.translation import N_, translate_message

_NO_PAGE = NotFound(N_("There is no such page."))
_BAD_LINK = Invalid(N_("This link is damaged or out of date."))


def add_error_handlers(console: FastAPI) -> None:
    console.exception_handler(CallerError)(_caller_error)
    console.exception_handler(RequestValidationError)(_bad_parameter)
    console.exception_handler(HTTPException)(_no_such_page)
    console.add_middleware(ErrorMiddleware, respond=error_response)


def error_response(request: Request, status: int, message: str, **more: object) -> Response:
    ctx = getattr(request.state, "ctx", None) or RequestContext(request)
    message = translate_message(ctx.language, message)
    if ctx.is_fetch:
        return JSONResponse({"detail": message, "field": None, **more}, status)
    return HTMLResponse(ctx.html("shell/error.html", status=status, message=message), status)


def _wants_a_page(request: Request) -> bool:
    is_stream = request.headers.get("accept") == "text/event-stream"
    return request.method == "GET" and not (is_stream or RequestContext(request).is_fetch)


async def _caller_error(request: Request, error: CallerError) -> Response:
    if isinstance(error, Unauthenticated) and _wants_a_page(request):
        wanted = request.url.path + (f"?{request.url.query}" if request.url.query else "")
        return RedirectResponse(f"{ROOT}/sign-in?{urlencode({'next': wanted})}", 303)
    more = {"needsLogin": True} if isinstance(error, SignedOut | OtherLogin) else {}
    return error_response(request, error.status, error.message, field=error.field, **more)


async def _bad_parameter(request: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    place, *name = first["loc"]
    cause: CallerError = as_invalid(first | {"loc": name})
    if place == "path":
        cause = _NO_PAGE
    elif _wants_a_page(request):
        cause = _BAD_LINK  # a page's address has no field to point at
    return await _caller_error(request, cause)


async def _no_such_page(request: Request, _: HTTPException) -> Response:
    return await _caller_error(request, _NO_PAGE)
