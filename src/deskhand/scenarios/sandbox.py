"""The sandbox in which scenarios run: a scratch database with an account's assistants and tools.

Runs cannot touch the inbox, the statistics, an assistant's budget or a tool's circuit breaker.
Their tokens do count toward DESKHAND_ACCOUNT_DAILY_TOKENS.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa

from deskhand.accounts.tables import accounts
from deskhand.assistants.store import FIRST_ACCOUNT, Assistant, list_assistants
from deskhand.assistants.tables import assistants
from deskhand.base.errors import Invalid
from deskhand.base.files import files
from deskhand.base.installation import (
    DATABASE_FILE,
    empty_database,
    fingerprint_key,
    open_installation,
)
from deskhand.base.jsontext import JsonObject
from deskhand.base.pagination import PageRequest
from deskhand.conversations.tables import contacts
from deskhand.import_export.configuration.schema import assistant_labels
from deskhand.knowledge.tables import documents
from deskhand.llm.models import Models
from deskhand.scenarios.snapshots import Fingerprints
from deskhand.services import Services
from deskhand.tools.compiled import StoredTool
from deskhand.tools.store import all_tools
from deskhand.tools.tables import tools

_Rows = dict[sa.Table, list[JsonObject]]


@dataclass(frozen=True)
class AccountSetup:
    """An account's assistants and tools, and the services that hold them.

    Only one from `open_sandbox` may run scenarios, and only one scenario at a time.
    """

    app: Services
    assistants: list[Assistant]
    tools: list[StoredTool]
    fingerprints: Fingerprints

    @property
    def labels(self) -> dict[int, str]:
        """How a scenario names each assistant, in any letter case, by its id."""
        return assistant_labels({e.id: e.definition.name for e in self.assistants}, str.casefold)

    def assistant_named(self, name: str | None) -> Assistant:
        for each, label in zip(self.assistants, self.labels.values(), strict=True):
            if name is None or label.casefold() == name.casefold():
                return each
        named = f" named {name}" if name else ""
        raise Invalid(f"There is no assistant{named}.", field="assistant")

    async def clear(self) -> None:
        """Delete the last scenario's conversations, and reset the tools' circuit breakers."""
        await self.app.db.write(_clear)


@asynccontextmanager
async def open_sandbox(
    real: Services, account_id: int, models: Models | None = None
) -> AsyncIterator[AccountSetup]:
    """Copy an account into a sandbox. The default of `models` replaces each assistant's model."""
    rows = await real.db.read(_read_rows, account_id)
    for row in rows[assistants] if models else ():
        row["definition"] |= {"model": None, "model_url": None}
        row["model_key"] = None
    with TemporaryDirectory(prefix="deskhand-scenarios-") as folder:
        own = {"data_dir": Path(folder), "database_url": None, "smtp_url": None}
        settings = real.settings.model_copy(update=own)
        await asyncio.to_thread(lambda: Path(folder, DATABASE_FILE).write_bytes(empty_database()))
        db, _ = await asyncio.to_thread(open_installation, settings)
        with closing(db):
            await db.write(_insert_rows, rows)
            models = models or real.models
            app = replace(real, settings=settings, db=db, real_db=real.db, models=models)
            yield await load_setup(app, account_id)


async def load_setup(app: Services, account_id: int) -> AccountSetup:
    """Load an account's assistants and tools, as `app` has them."""
    everyone = await app.db.read(list_assistants, app.vault, account_id, PageRequest(limit=10_000))
    stored = await app.db.read(all_tools, app.vault, account_id)
    key = await (app.real_db or app.db).write(fingerprint_key, app.vault)
    return AccountSetup(app, everyone.items, stored, Fingerprints(key, account_id))


def _read_rows(conn: sa.Connection, account_id: int) -> _Rows:
    first = FIRST_ACCOUNT.scalar_subquery()  # or this account would get the first's privileges
    # A conversation holds on to an image that it was sent, so those rows come along, empty.
    images = sa.select(documents.c.live_image_token).filter_by(account_id=account_id)
    empty = sa.literal(b"", sa.LargeBinary).label("content")
    image_files = sa.select(*files.c["account_id", "token", "content_type"], empty)
    queries = {
        accounts: accounts.select().where(accounts.c.id.in_((account_id, first))),
        assistants: assistants.select().filter_by(account_id=account_id),
        tools: tools.select().filter_by(account_id=account_id),
        files: image_files.where(files.c.token.in_(images)),
    }
    return {table: [r._asdict() for r in conn.execute(query)] for table, query in queries.items()}


def _insert_rows(conn: sa.Connection, rows: _Rows) -> None:
    for table, values in rows.items():
        if values:
            conn.execute(table.insert(), values)
    _clear(conn)


def _clear(conn: sa.Connection) -> None:
    conn.execute(contacts.delete())  # with their conversations
    conn.execute(tools.update().values(failures=0, paused_until=None))
