"""Everything that answers HTTP, as one application."""

from fastapi import FastAPI
from fastapi.responses import RedirectResponse

import deskhand.channels.tables  # noqa: F401
from deskhand.api.root import create_api
from deskhand.console.root import create_console
from deskhand.console.shell.visit import ROOT
from deskhand.services import Services


def create_site(services: Services) -> FastAPI:
    site = create_api(services)
    site.mount(ROOT, create_console(services))

    @site.get("/", include_in_schema=False)
    async def home() -> RedirectResponse:
        return RedirectResponse(f"{ROOT}/")

    return site
