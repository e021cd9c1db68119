"""The routes' dependencies that find the widget and the visitor. No cookie is involved."""

from typing import Annotated

from fastapi import Depends, Header, Path, Request

from deskhand.channels.store import Channel, get_by_token
from deskhand.channels.widget.limits import network_key
from deskhand.channels.widget.visitors import Visitor, authenticate
from deskhand.services import Services


async def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


App = Annotated[Services, Depends(_services)]


async def _widget(app: App, channel: Annotated[str, Path(pattern=r"^[\w-]+$")]) -> Channel:
    return await app.db.read(get_by_token, app.vault, "widget", channel)


async def _token(authorization: Annotated[str, Header()] = "") -> str:
    return authorization.removeprefix("Bearer ")


async def _network(request: Request) -> str:
    return network_key(request.client.host if request.client else "")


Widget = Annotated[Channel, Depends(_widget)]
Token = Annotated[str, Depends(_token)]
Network = Annotated[str, Depends(_network)]


async def _visitor(app: App, widget: Widget, token: Token) -> Visitor:
    return await app.db.read(authenticate, widget, token)


CurrentVisitor = Annotated[Visitor, Depends(_visitor)]
