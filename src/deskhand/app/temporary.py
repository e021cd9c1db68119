"""A temporary installation made from a configuration file, for scenarios to run against."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import aclosing, asynccontextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa
from aiohttp.abc import AbstractResolver, ResolveResult

from deskhand.accounts.roles import Actor
from deskhand.accounts.store import add_account
from deskhand.app.wiring import open_services
from deskhand.base.egress import Egress
from deskhand.base.errors import Invalid
from deskhand.base.jobs.queue import jobs
from deskhand.base.settings import Settings
from deskhand.import_export import configuration
from deskhand.knowledge.document import IngestDue
from deskhand.knowledge.ingest import Ingester
from deskhand.knowledge.store import find_documents
from deskhand.services import Services


class _NoLookups(AbstractResolver):
    """A resolver that finds nothing, so hosts need not exist. One that is called is judged then."""

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        raise OSError("No names are looked up.")

    async def close(self) -> None:
        return


@asynccontextmanager
async def temporary_installation(
    settings: Settings,
    file: Path,
    defaults: Mapping[str, str],
    before_reading: Callable[[Services], Awaitable[object]] | None = None,
) -> AsyncIterator[tuple[Services, int]]:
    """Yield the services and the account's id, with the knowledge ready. No channel connects."""
    wanted = await asyncio.to_thread(configuration.read, file, {**defaults, **os.environ})
    with TemporaryDirectory(prefix="deskhand-trial-") as folder:
        own = settings.model_copy(update={"data_dir": Path(folder), "database_url": None})
        async with open_services(own) as app:
            account_id = await app.db.write(add_account, file.stem)
            async with aclosing(Egress(own.allow_hosts, _NoLookups())) as offline:
                actor = Actor(account_id, "admin", "deskhand test")
                await configuration.apply(replace(app, egress=offline), actor, wanted)
            if before_reading:
                await before_reading(app)
            await _ingest(app)
            yield app, account_id


async def _ingest(app: Services) -> None:
    ingester = Ingester(app.db, app.egress, app.knowledge.index)
    while job := await app.db.write(_take_ingest):
        await ingester.run(job)
    for document in await app.db.read(find_documents):
        if document.error:
            raise Invalid(document.error, field=document.title)


def _take_ingest(conn: sa.Connection) -> IngestDue | None:
    first = sa.select(sa.func.min(jobs.c.id)).filter_by(kind=IngestDue.kind).scalar_subquery()
    payload = conn.scalar(jobs.delete().where(jobs.c.id == first).returning(jobs.c.payload))
    return IngestDue(**payload) if payload else None
