"""Assembles the console's routers, middleware and static files into one application."""

from fastapi import APIRouter, FastAPI
from fastapi.staticfiles import StaticFiles

from deskhand.console.actions.routes import router as actions
from deskhand.console.assistants.model_status import router as preparing
from deskhand.console.assistants.playground import router as playground
from deskhand.console.assistants.routes import router as assistants
from deskhand.console.audit.routes import router as audit
from deskhand.console.calls import routes as calls
from deskhand.console.channels.routes import router as channels
from deskhand.console.history.routes import router as history
from deskhand.console.imports.routes import router as imports
from deskhand.console.inbox import personal_data
from deskhand.console.inbox.routes import router as inbox
from deskhand.console.knowledge.routes import router as knowledge
from deskhand.console.mcp.routes import router as mcp
from deskhand.console.notices.routes import router as notices
from deskhand.console.overview.routes import router as overview
from deskhand.console.profile.routes import router as profile
from deskhand.console.scenarios.routes import router as scenarios
from deskhand.console.shell.errors import add_error_handlers
from deskhand.console.shell.headers import SecurityHeaders
from deskhand.console.shell.submissions import SubmitOnce
from deskhand.console.shell.translation import CONSOLE_DIR
from deskhand.console.signin.routes import router as signin
from deskhand.console.team.routes import router as team
from deskhand.console.tokens.routes import router as tokens
from deskhand.console.tools import routes as tools
from deskhand.services import Services

_ROUTERS: list[APIRouter] = [
    personal_data.router,
    tools.router,
    mcp,
    calls.router,
    imports,
    inbox,
    actions,
    channels,
    overview,
    assistants,
    playground,
    preparing,
    knowledge,
    scenarios,
    signin,
    team,
    notices,
    tokens,
    audit,
    history,
    profile,
]


def create_console(services: Services) -> FastAPI:
    console = FastAPI(openapi_url=None)
    console.state.services = services
    console.add_middleware(SubmitOnce)
    add_error_handlers(console)
    console.add_middleware(SecurityHeaders)
    for router in _ROUTERS:
        console.include_router(router)
    for folder in CONSOLE_DIR.glob("*/static"):
        console.mount(f"/static/{folder.parent.name}", StaticFiles(directory=folder))
    return console
