"""Runs jobs on Procrastinate. A job's key is its lock."""

import asyncio
import json
import logging
from contextlib import suppress
from functools import partial
from typing import Any

import procrastinate
import psycopg
import sqlalchemy as sa
from procrastinate.exceptions import ConnectorException
from procrastinate.jobs import Job as StoredJob
from procrastinate.schema import SchemaManager
from procrastinate.worker import Worker

from deskhand.base import clock
from deskhand.base.jobs.queue import TASK
from deskhand.base.jobs.worker import MAX_RUNNING, Handlers, pause_after
from deskhand.base.postgres.database import PostgresDatabase

_HEARTBEAT_SECONDS = 3
_DEAD_AFTER_SECONDS = 15
_POLL_SECONDS = 0.2  # nothing announces that a job's lock has become free
_OUTAGE_SECONDS = 60


def install_schema(conn: sa.Connection) -> None:
    if not conn.scalar(sa.select(sa.func.to_regclass("procrastinate_jobs"))):
        conn.connection.cursor().execute(SchemaManager.get_schema())


class _Connector(procrastinate.PsycopgConnector):
    async def execute_query_async(self, query: Any, **arguments: Any) -> None:
        """Retry through an outage. A job with no recorded end keeps its lock."""
        for _ in range(_OUTAGE_SECONDS):
            try:
                await super().execute_query_async(query, **arguments)
                return
            except ConnectorException as error:
                if not isinstance(error.__cause__, psycopg.OperationalError):
                    raise
            await asyncio.sleep(1)
        await super().execute_query_async(query, **arguments)


class _RetryForever(procrastinate.BaseRetryStrategy):
    def get_retry_decision(
        self, *, exception: BaseException, job: StoredJob
    ) -> procrastinate.RetryDecision:
        pause = pause_after(exception, job.attempts) if isinstance(exception, Exception) else 0
        return procrastinate.RetryDecision(retry_in={"milliseconds": int(pause * 1000)})


class PostgresWorker:
    """Runs jobs together with the workers of the other servers."""

    def __init__(self, db: PostgresDatabase, handlers: Handlers) -> None:
        # It would log each job's arguments, which can hold a customer's words.
        logging.getLogger("procrastinate").setLevel(logging.CRITICAL)
        self._db = db
        self._handlers = {
            job_class.kind: (job_class, handle) for job_class, handle in handlers.items()
        }

    async def run(self) -> None:
        """Run jobs until cancelled, or until the database is lost."""
        connector = _Connector(conninfo=self._db.conninfo, min_size=1, max_size=4, timeout=2)
        app = procrastinate.App(connector=connector)
        app.task(name=TASK, retry=_RetryForever())(self._perform)
        async with app.open_async():
            worker = Worker(
                app,
                concurrency=MAX_RUNNING,
                delete_jobs="successful",
                fetch_job_polling_interval=_POLL_SECONDS,
                abort_job_polling_interval=3600,
                update_heartbeat_interval=_HEARTBEAT_SECONDS,
                shutdown_graceful_timeout=0,
                install_signal_handlers=False,
            )
            working = asyncio.create_task(worker.run())  # type: ignore[no-untyped-call]
            rescue = partial(self._db.run_exclusively, "rescue", lambda: _requeue_stalled_jobs(app))
            rescuing = asyncio.create_task(rescue())
            try:
                while not (await asyncio.wait([working], timeout=_HEARTBEAT_SECONDS))[0]:
                    if rescuing.done():
                        rescuing.exception()
                        rescuing = asyncio.create_task(rescue())
                working.result()
            finally:
                rescuing.cancel()
                working.cancel()
                await _heartbeat_while_stopping(app, worker, working)
                await asyncio.gather(rescuing, working, return_exceptions=True)

    async def _perform(self, kind: str, payload: str) -> None:
        job_class, handle = self._handlers[kind]
        await handle(job_class(**json.loads(payload)))


async def _heartbeat_while_stopping(
    app: procrastinate.App, worker: Worker, working: asyncio.Task[None]
) -> None:
    """Send heartbeats for a stopping worker, or others would take over its writes."""
    while not (await asyncio.wait([working], timeout=_HEARTBEAT_SECONDS))[0]:
        with suppress(ConnectorException):
            await app.job_manager.update_heartbeat(worker.worker_id or 0)


async def _requeue_stalled_jobs(app: procrastinate.App) -> None:
    """Give the jobs of a dead server to the others."""
    while True:
        # Waiting first lets the living report back after an outage.
        await asyncio.sleep(_HEARTBEAT_SECONDS + 1)
        stalled = app.job_manager.get_stalled_jobs(seconds_since_heartbeat=_DEAD_AFTER_SECONDS)
        for job in await stalled:
            await app.job_manager.retry_job(job, retry_at=clock.now())
