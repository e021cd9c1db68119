"""Health checks for load balancers, and metrics for Prometheus."""

import asyncio
import hmac
from contextlib import suppress

import sqlalchemy as sa
from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from deskhand.api.dependencies import App
from deskhand.base import metrics
from deskhand.base.errors import NotFound, Unauthenticated
from deskhand.base.jobs.queue import count_jobs
from deskhand.base.write_probe import can_write

router = APIRouter(tags=["Server"])

_READY_TIMEOUT_SECONDS = 3


@router.get("/healthz")
async def health() -> dict[str, str]:
    """Report that the process is alive."""
    return {"status": "ok"}


@router.get("/readyz", responses={503: {"description": "Send this server nothing for now."}})
async def readiness(app: App) -> Response:
    """Report whether the database takes writes and the server is not stopping."""
    with suppress(sa.exc.SQLAlchemyError, TimeoutError):
        async with asyncio.timeout(_READY_TIMEOUT_SECONDS):
            if not app.db.signals.closed and await can_write(app.db) and await app.db.read(_ping):
                return JSONResponse({"status": "ok"})
    return JSONResponse({"status": "unavailable"}, 503)


def _ping(conn: sa.Connection) -> bool:
    return conn.execute(sa.select(sa.true())).scalar_one()


@router.get("/metrics", include_in_schema=False)
async def read_metrics(request: Request, app: App) -> Response:
    """Serve the metrics. They span all accounts, so no account's token opens them."""
    token = app.settings.metrics_token
    if token is None:
        raise NotFound("Set DESKHAND_METRICS_TOKEN to switch the metrics on.")
    sent = request.headers.get("authorization", "").encode()
    if not hmac.compare_digest(sent, f"Bearer {token.get_secret_value()}".encode()):
        raise Unauthenticated("Send DESKHAND_METRICS_TOKEN as 'Authorization: Bearer TOKEN'.")
    with suppress(sa.exc.OperationalError):
        metrics.JOBS.set(await app.db.read(count_jobs))
    return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)
