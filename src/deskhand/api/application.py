"""Builds the REST API as one application, whose errors are RFC 9457 problem documents."""

from collections.abc import Callable, Mapping
from http import HTTPStatus
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi_offline import FastAPIOffline
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from deskhand.api import (
    accounts,
    actions,
    approvals,
    assistants,
    channels,
    contacts,
    conversations,
    files,
    gaps,
    health,
    knowledge,
    mcp,
    messages,
    notifications,
    statistics,
    tools,
)
from deskhand.api.dependencies import NESTED_SCHEMAS
from deskhand.base.error_middleware import ErrorMiddleware
from deskhand.base.errors import CallerError, RateLimited
from deskhand.base.jsontext import JsonObject
from deskhand.base.spans.frameworks import NO_TELEMETRY
from deskhand.base.validation import as_invalid
from deskhand.services import Services

_MEDIA_TYPE = "application/problem+json"
_RESOURCES = (  # routes are tried in this order, so those of every turn come first
    conversations,
    messages,
    assistants,
    tools,
    mcp,
    knowledge,
    channels,
    contacts,
    actions,
    approvals,
    notifications,
    statistics,
    gaps,
    accounts,
)
_PROBLEM = {
    "description": "A problem document that names the field and the cure.",
    "content": {_MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}},
}


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str
    code: str
    field: str | None = None


def create_api(services: Services) -> FastAPI:
    api: FastAPI = FastAPIOffline(
        title="Deskhand",
        version=version("deskhand"),
        description="`deskhand init` prints your first token.",
        static_url="/docs/static",
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},  # or the page would call a public validator
        generate_unique_id_function=lambda route: route.name,
        telemetry=NO_TELEMETRY,
    )
    api.state.services = services
    _install_problem_handlers(api)
    for resource in _RESOURCES:
        api.include_router(resource.router, prefix="/api/v1", responses={"4XX": _PROBLEM})
    api.include_router(files.router)
    api.openapi = _with_our_schemas(api.openapi)  # type: ignore[method-assign]
    api.include_router(health.router)
    return api


def _with_our_schemas(generate: Callable[[], JsonObject]) -> Callable[[], JsonObject]:
    def openapi() -> JsonObject:
        document = generate()
        document["components"]["schemas"] |= NESTED_SCHEMAS
        document["components"]["schemas"]["Problem"] = Problem.model_json_schema()
        return document

    return openapi


def _install_problem_handlers(api: FastAPI) -> None:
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
    return JSONResponse(problem.model_dump(exclude_none=True), status, headers, _MEDIA_TYPE)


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
