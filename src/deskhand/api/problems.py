"""Renders errors as RFC 9457 problem documents."""

from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from deskhand.base.error_middleware import ErrorMiddleware
from deskhand.base.errors import CallerError, RateLimited
from deskhand.base.validation import as_invalid

MEDIA_TYPE = "application/problem+json"


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str
    code: str
    field: str | None = None


def install_problem_handlers(api: FastAPI) -> None:
    api.exception_handler(CallerError)(_caller_error)
    api.exception_handler(RequestValidationError)(_bad_parameter)
    api.exception_handler(HTTPException)(_no_such_route)
    api.add_middleware(ErrorMiddleware, respond=_server_error)


def _problem(
    status: int,
    code: str,
    detail: str,
    field: str | None = None,
    headers: Mapping[str, str] | None = None,
) -> Response:
    title = HTTPStatus(status).phrase
    problem = Problem(title=title, status=status, detail=detail, code=code, field=field)
    return JSONResponse(problem.model_dump(exclude_none=True), status, headers, MEDIA_TYPE)


async def _caller_error(_: Request, error: CallerError) -> Response:
    headers = {"WWW-Authenticate": "Bearer"} if error.status == 401 else {}
    if isinstance(error, RateLimited):
        headers["Retry-After"] = str(error.retry_after)
    return _problem(error.status, error.code, error.explanation, error.field, headers)


async def _bad_parameter(request: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    place, *name = first["loc"]
    if place == "path":
        return _problem(404, "not_found", "There is nothing with this id.")
    return await _caller_error(request, as_invalid(first | {"loc": name}))


async def _no_such_route(request: Request, error: HTTPException) -> Response:
    code = HTTPStatus(error.status_code).name.lower()
    detail = f"{request.method} {request.url.path}: {error.detail}. The routes are listed at /docs."
    return _problem(error.status_code, code, detail, headers=error.headers)


def _server_error(_: Request, status: int, detail: str) -> Response:
    return _problem(status, "internal_error" if status == 500 else "unavailable", detail)
