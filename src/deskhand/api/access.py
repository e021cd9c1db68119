"""Who is calling. Every route takes one of these, as its first parameter."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from deskhand.accounts.roles import Actor, Role
from deskhand.accounts.tokens import authenticate
from deskhand.base.errors import Unauthenticated
from deskhand.services import Services

_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


async def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


App = Annotated[Services, Depends(_services)]


def _token(bearer: HTTPAuthorizationCredentials | None) -> str:
    if bearer is None:
        raise Unauthenticated("Send an API token as 'Authorization: Bearer TOKEN'.")
    return bearer.credentials


def _having(*roles: Role) -> Callable[..., Awaitable[Actor]]:
    async def actor(app: App, bearer: _Bearer) -> Actor:
        found = await app.db.read(authenticate, _token(bearer))
        found.require(*roles)
        return found

    return actor


async def _recheck(app: App, bearer: _Bearer) -> Callable[[], Awaitable[Actor]]:
    return partial(app.db.read, authenticate, _token(bearer))


# For a request that stays open. Calling it raises Unauthenticated once the token is revoked.
Recheck = Annotated[Callable[[], Awaitable[Actor]], Depends(_recheck)]

Admin = Annotated[Actor, Depends(_having())]
Staff = Annotated[Actor, Depends(_having("operator"))]
Backend = Annotated[Actor, Depends(_having("backend"))]
Anyone = Annotated[Actor, Depends(_having("operator", "backend"))]
