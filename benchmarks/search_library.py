"""A temporary installation whose index the search benchmarks fill."""

import os
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

import deskhand.app.wiring  # noqa: F401 (declares every table)
from deskhand.accounts.tables import accounts
from deskhand.base.installation import open_installation
from deskhand.base.settings import Settings
from deskhand.knowledge.index import Index, publish
from deskhand.knowledge.tables import documents
from tests.support.postgres import new_database


class BenchmarkLibrary:
    def __init__(self, db, embedder):
        self.db = db
        self.index = Index(db, embedder)
        self.account_id = self._insert(accounts, name="Benchmark")

    async def add(self, title, sections):
        document_id = self._insert(documents, account_id=self.account_id, title=title, kind="text")
        staged = await self.index.stage(self.account_id, document_id, title, sections)
        await self.db.write(publish, staged)
        return staged

    async def search(self, query, limit=5):
        return await self.index.search(self.account_id, query, limit=limit)

    def _insert(self, table, **values):
        with self.db.engine.begin() as conn:
            return conn.scalar(table.insert().values(**values).returning(table.c.id))


@contextmanager
def temporary_library(embedder):
    """Yield an empty library. It is on PostgreSQL under `python -m tests.support.cluster`."""
    on_postgres = "DESKHAND_TEST_POSTGRES" in os.environ
    with (
        TemporaryDirectory() as folder,
        new_database() if on_postgres else nullcontext({"database_url": None}) as database,
    ):
        db, _ = open_installation(Settings(data_dir=Path(folder), **database))
        try:
            yield BenchmarkLibrary(db, embedder)
        finally:
            db.close()
