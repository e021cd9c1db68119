"""Everything that answers HTTP, as one application."""

import gc
from functools import cache

from fastapi import FastAPI
from fastapi.responses import RedirectResponse

from deskhand.api.root import create_api
from deskhand.channels.kinds import KINDS
from deskhand.channels.messaging.routes import router as hooks
from deskhand.console.root import create_console
from deskhand.console.shell.context import ROOT
from deskhand.services import Services


def create_site(services: Services) -> FastAPI:
    """Put the API, the channels' routes and the console into one application."""
    site = create_api(services)
    for kind in KINDS.values():
        if kind.router:
            site.include_router(kind.router)
    site.include_router(hooks)
    site.mount(ROOT, create_console(services))

    @site.get("/", include_in_schema=False)
    async def home() -> RedirectResponse:
        return RedirectResponse(f"{ROOT}/")

    _tune_garbage_collector()
    return site


@cache
def _tune_garbage_collector() -> None:
    """Freeze the loaded code, or each full collection walks it while turns wait."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(10_000)  # most of a turn's objects are gone by then
