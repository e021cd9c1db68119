"""Assembles the console's routers, middleware and static files into one application."""

from importlib import import_module

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from deskhand.console.assistants import model_status, playground
from deskhand.console.inbox import personal_data
from deskhand.console.shell.errors import add_error_handlers
from deskhand.console.shell.headers import SecurityHeaders
from deskhand.console.shell.submissions import SubmitOnce
from deskhand.console.shell.translation import CONSOLE_DIR
from deskhand.services import Services

# An area is found by its folder, as its templates, static files and translations are.
_AREAS = sorted(path.parent.name for path in CONSOLE_DIR.glob("*/routes.py"))
_ROUTES = [import_module(f"deskhand.console.{area}.routes") for area in _AREAS]


def create_console(services: Services) -> FastAPI:
    console = FastAPI(openapi_url=None)
    console.state.services = services
    console.add_middleware(SubmitOnce)
    add_error_handlers(console)
    console.add_middleware(SecurityHeaders)
    for module in (*_ROUTES, model_status, playground, personal_data):
        console.include_router(module.router)
    for folder in CONSOLE_DIR.glob("*/static"):
        console.mount(f"/static/{folder.parent.name}", StaticFiles(directory=folder))
    return console
