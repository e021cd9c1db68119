"""Answers a request after a bug. The framework would log the error's text, secrets and all."""

from collections.abc import Callable

from sqlalchemy.exc import OperationalError
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from deskhand.base.logs import log_bug


class ErrorMiddleware:
    def __init__(self, app: ASGIApp, respond: Callable[[Request, int, str], Response]) -> None:
        self._app = app
        self._respond = respond

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await self._app(scope, receive, send)
        except Exception as error:
            error_id = log_bug(error)
            if scope["type"] == "http":
                await self._response(Request(scope), error, error_id)(scope, receive, send)

    def _response(self, request: Request, error: Exception, error_id: str) -> Response:
        if not isinstance(error, OperationalError):
            detail = f"Something went wrong. The server's log has it as {error_id}."
            return self._respond(request, 500, detail)
        detail = "The database cannot be reached, or its disk is full. Try again."
        response = self._respond(request, 503, detail)
        response.headers["Retry-After"] = "5"
        return response
