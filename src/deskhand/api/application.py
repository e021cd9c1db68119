"""Builds the REST API as one application, with its own documentation."""

from collections.abc import Callable
from importlib.metadata import version

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline

from deskhand.api import (
    accounts,
    actions,
    approvals,
    assistants,
    calls,
    channels,
    contacts,
    conversations,
    files,
    health,
    imports,
    knowledge,
    mcp,
    messages,
    notifications,
    tools,
)
from deskhand.api.inputs import NESTED_SCHEMAS
from deskhand.api.problems import MEDIA_TYPE, Problem, install_problem_handlers
from deskhand.base.jsontext import JsonObject
from deskhand.services import Services

_RESOURCES = (
    assistants,
    imports,
    tools,
    mcp,
    knowledge,
    channels,
    conversations,
    contacts,
    messages,
    calls,
    approvals,
    actions,
    notifications,
    accounts,
)
_PROBLEM = {
    "description": "A problem document that names the field and the cure.",
    "content": {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}},
}


def create_api(services: Services) -> FastAPI:
    api: FastAPI = FastAPIOffline(
        title="Deskhand",
        version=version("deskhand"),
        description="`deskhand init` prints your first token.",
        static_url="/docs/static",
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},  # or the page would call a public validator
        generate_unique_id_function=lambda route: route.name,
    )
    api.state.services = services
    install_problem_handlers(api)
    for feature in _RESOURCES:
        api.include_router(feature.router, prefix="/api/v1", responses={"4XX": _PROBLEM})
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
