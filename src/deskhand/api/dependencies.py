"""The parameters that routes share. Every route takes one of the roles first."""

from typing import Annotated

from fastapi import Depends, Path, Query, Request
from fastapi.security import HTTPBearer
from fastapi.security.utils import get_authorization_scheme_param
from pydantic import BaseModel

from deskhand.accounts.roles import Actor, Role
from deskhand.accounts.tokens import authenticate
from deskhand.base.errors import Unauthenticated
from deskhand.base.fairness import current_account
from deskhand.base.jsontext import JsonObject
from deskhand.base.pagination import DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE, PageRequest
from deskhand.base.request_body import read_json_object
from deskhand.base.validation import MAX_ID
from deskhand.services import Services


def services_of(request: Request) -> Services:
    """Return `App` without a dependency, each of which the routes of every turn would feel."""
    services: Services = request.app.state.services
    return services


async def _services(request: Request) -> Services:
    return services_of(request)


App = Annotated[Services, Depends(_services)]


def bearer_token(request: Request) -> str:
    """Return the request's token. A long request checks it again, as it may be revoked."""
    scheme, token = get_authorization_scheme_param(request.headers.get("Authorization"))
    if scheme.lower() != "bearer" or not token:
        raise Unauthenticated("Send an API token as 'Authorization: Bearer TOKEN'.")
    return token


class _RequireRole(HTTPBearer):
    """Requires a role. It has no sub-dependencies, as FastAPI resolves each per request."""

    def __init__(self, *roles: Role) -> None:
        super().__init__(scheme_name="HTTPBearer")
        self._roles = roles

    async def __call__(self, request: Request) -> Actor:  # type: ignore[override]
        actor = await services_of(request).db.read(authenticate, bearer_token(request))
        actor.require(*self._roles)
        current_account.set(actor.account_id)
        return actor


Admin = Annotated[Actor, Depends(_RequireRole())]
Staff = Annotated[Actor, Depends(_RequireRole("operator"))]
Backend = Annotated[Actor, Depends(_RequireRole("backend"))]
Anyone = Annotated[Actor, Depends(_RequireRole("operator", "backend"))]


# A body stays plain JSON, and the feature validates it. That way a PATCH is judged together with
# what is stored, and the token is checked before a byte of the body is read.
Body = Annotated[JsonObject, Depends(read_json_object)]
PathId = Annotated[int, Path(ge=0, le=MAX_ID)]

NESTED_SCHEMAS: JsonObject = {}  # what the bodies refer to, for the OpenAPI document


async def _window(
    cursor: Annotated[
        int | None, Query(ge=0, le=MAX_ID, description="The `next` of the page before.")
    ] = None,
    limit: Annotated[int, Query(ge=1, le=MAX_PAGE_SIZE)] = DEFAULT_PAGE_SIZE,
) -> PageRequest:
    return PageRequest(cursor, limit)


Paging = Annotated[PageRequest, Depends(_window)]


def request_body(shape: type[BaseModel], *, partial: bool = False) -> JsonObject:
    """Return the `openapi_extra` that describes a route's body."""
    schema = shape.model_json_schema(ref_template="#/components/schemas/{model}Input")
    NESTED_SCHEMAS.update({f"{name}Input": part for name, part in schema.pop("$defs", {}).items()})
    if partial:
        schema.pop("required", None)
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}}
