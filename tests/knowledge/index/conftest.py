import pytest

import deskhand.app.wiring  # noqa: F401 (declares every table)
from deskhand.accounts.tables import accounts
from deskhand.base.installation import open_installation
from deskhand.base.settings import Settings
from deskhand.knowledge.index import Index, publish
from deskhand.knowledge.readers.interface import Section
from deskhand.knowledge.tables import documents
from deskhand.llm.embedding import open_embedder
from tests.support.embedder import ScriptedEmbedder


class Shelf:
    """One account's view of an index."""

    def __init__(self, db, embedder):
        self.db = db
        self.index = Index(db, embedder)
        self.account = 1

    def insert(self, table, **values):
        with self.db.engine.begin() as conn:
            return conn.scalar(table.insert().values(**values).returning(table.c.id))

    def new_account(self):
        self.account = self.insert(accounts, name="Shop")

    async def stage(self, content, document=None, on_progress=None):
        sections = [Section(content)] if isinstance(content, str) else content
        document = document or self.insert(
            documents, account_id=self.account, title="", kind="text"
        )
        return await self.index.stage(self.account, document, "", sections, on_progress)

    async def add(self, content, document=None):
        staged = await self.stage(content, document)
        await self.db.write(publish, staged)
        return staged.document_id

    async def search(self, query, limit=5, **filters):
        return await self.index.search(self.account, query, limit=limit, **filters)

    async def found(self, query, **filters):
        return [hit.document_id for hit in await self.search(query, **filters)]


@pytest.fixture
def vectors():
    with ScriptedEmbedder() as server:
        yield server


@pytest.fixture
async def open_shelf(tmp_path, database):
    """Each has its own connections and memory, as another process would."""
    opened = []

    def open_one(**settings):
        settings = Settings(data_dir=tmp_path, **database, **settings)
        opened.append(Shelf(open_installation(settings)[0], open_embedder(settings)))
        if len(opened) == 1:
            opened[0].new_account()
        return opened[-1]

    yield open_one
    for shelf in opened:
        shelf.db.close()
        if shelf.index.embedder:
            await shelf.index.embedder.aclose()


@pytest.fixture
def shelf(open_shelf, vectors):
    return open_shelf(**vectors.settings)
