"""Assembles the console's routers, middleware and static files into one application."""

from importlib import import_module

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from deskhand.base.spans.frameworks import NO_TELEMETRY
from deskhand.console.assistants import model_status, playground
from deskhand.console.inbox import files, personal_data
from deskhand.console.shell.errors import add_error_handlers
from deskhand.console.shell.submissions import SubmitOnce
from deskhand.console.shell.translation import CONSOLE_DIR
from deskhand.services import Services

# An area is found by its folder, as its templates, static files and translations are.
_AREAS = sorted(path.parent.name for path in CONSOLE_DIR.glob("*/routes.py"))
_ROUTES = [import_module(f"deskhand.console.{area}.routes") for area in _AREAS]

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; media-src 'self'; connect-src 'self'; form-action 'self'; "
    "frame-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Vary": "Accept-Language",
}


def create_console(services: Services) -> FastAPI:
    console = FastAPI(openapi_url=None, telemetry=NO_TELEMETRY)
    console.state.services = services
    console.state.watchers = {}  # see `model_status`
    console.add_middleware(SubmitOnce)
    add_error_handlers(console)
    console.add_middleware(SecurityHeaders)
    for module in (*_ROUTES, model_status, playground, personal_data, files):
        console.include_router(module.router)
    for folder in CONSOLE_DIR.glob("*/static"):
        console.mount(f"/static/{folder.parent.name}", StaticFiles(directory=folder))
    return console


class SecurityHeaders:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_strictly(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():  # a stored file has a policy of its own
                    headers.setdefault(name, value)
                # Static files have an ETag, and are checked each time so that an upgrade shows.
                headers.setdefault("Cache-Control", "no-cache" if "etag" in headers else "no-store")
            await send(message)

        await self._app(scope, receive, send_strictly)
