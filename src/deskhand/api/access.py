"""Who is calling. Every route takes one of these, as its first parameter."""

from collections.abc import Awaitable, Callable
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


def _having(*roles: Role) -> Callable[..., Awaitable[Actor]]:
    async def actor(app: App, bearer: _Bearer) -> Actor:
        if bearer is None:
            raise Unauthenticated("Send an API token as 'Authorization: Bearer TOKEN'.")
        found = await app.db.read(authenticate, bearer.credentials)
        found.require(*roles)
        return found

    return actor


Admin = Annotated[Actor, Depends(_having())]
Staff = Annotated[Actor, Depends(_having("operator"))]
Backend = Annotated[Actor, Depends(_having("backend"))]
Anyone = Annotated[Actor, Depends(_having("operator", "backend"))]
