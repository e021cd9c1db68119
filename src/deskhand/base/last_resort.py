"""Answers a request that met a bug. The framework's own way would log the error's text, which
may quote a secret."""

from collections.abc import Callable

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from deskhand.base.logs import log_bug


class LastResort:
    def __init__(self, app: ASGIApp, respond: Callable[[Request, int, str], Response]) -> None:
        self._app = app
        self._respond = respond

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await self._app(scope, receive, send)
        except Exception as error:
            detail = f"Something went wrong. The server's log has it as {log_bug(error)}."
            if scope["type"] == "http":
                await self._respond(Request(scope), 500, detail)(scope, receive, send)
