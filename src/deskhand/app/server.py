"""The running server: its HTTP application, the job worker, and an orderly stop."""

import asyncio
import gc
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext
from functools import cache

import uvicorn
from fastapi import FastAPI
from fastapi.responses import RedirectResponse
from yarl import URL

from deskhand.api.application import create_api
from deskhand.app.wiring import job_runners, periodic_tasks
from deskhand.base.errors import Invalid
from deskhand.base.installation import single_server_lock
from deskhand.base.jobs.periodic import run_periodically
from deskhand.channels.messaging.routes import router as hooks
from deskhand.channels.registry import KINDS
from deskhand.console.root import create_console
from deskhand.console.shell.context import ROOT
from deskhand.language.detection import load_detector
from deskhand.services import Services

_GRACE_SECONDS = 5  # for open requests; writes under way are always finished


@asynccontextmanager
async def run_server(
    app: Services, host: str, port: int, site: FastAPI | None = None
) -> AsyncIterator[str]:
    """Serve for the length of the block, and yield the address. Port 0 takes a free one."""
    alone = nullcontext() if app.db.shared else single_server_lock(app.settings)
    with alone, _listen(host, port) as listener:
        await asyncio.to_thread(load_detector)  # or the first customer would wait for it
        app.bound_url = str(URL.build(scheme="http", host=host, port=listener.getsockname()[1]))
        config = uvicorn.Config(
            site or create_site(app),
            log_config=None,
            access_log=False,
            lifespan="off",
            server_header=False,
            timeout_keep_alive=75,  # longer than proxies keep an idle connection
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        http = _HttpServer(config)
        http_task = asyncio.create_task(http.serve([listener]))
        jobs_task = asyncio.create_task(run_periodically(job_runners(app), pause=1))
        periodic_task = asyncio.create_task(run_periodically(periodic_tasks(app)))
        try:
            yield app.bound_url
        finally:
            app.db.signals.close()
            http.should_exit = True
            jobs_task.cancel()
            periodic_task.cancel()
            await asyncio.wait([http_task, jobs_task, periodic_task])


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


class _HttpServer(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Leave signals to the command that runs the server."""
        yield


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise Invalid(
            f"Cannot listen on {host}:{port}: {cause}. Choose another with --host or --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@cache
def _tune_garbage_collector() -> None:
    """Freeze the loaded code, or each full collection walks it while turns wait."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(50_000)  # most of a turn's objects are gone by then
