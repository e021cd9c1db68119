"""Transactions that overlap, as they can on PostgreSQL and never on SQLite."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from functools import partial
from types import SimpleNamespace

import pytest
import sqlalchemy as sa

import deskhand.app.server  # noqa: F401 (declares every table)
from deskhand.accounts.roles import Actor
from deskhand.accounts.tables import accounts
from deskhand.assistants.tables import assistants
from deskhand.base import clock
from deskhand.base.errors import NotFound
from deskhand.base.installation import open_installation
from deskhand.base.jobs.queue import count_jobs
from deskhand.base.settings import Settings
from deskhand.channels.manage import create_channel, delete_channel, update_channel
from deskhand.conversations.contacts import NewContact
from deskhand.conversations.store import create_conversation
from deskhand.conversations.tables import contacts, conversations
from deskhand.knowledge import ingest, manage, store
from deskhand.knowledge.knowledge_base import KnowledgeBase
from deskhand.operations.retention import apply_retention
from tests.support.postgres import migrated_database
from tests.support.server import eventually

pytestmark = pytest.mark.full

_SOMEONE_WAITS = sa.text(
    "SELECT count(*) FROM pg_stat_activity"
    " WHERE datname = current_database() AND wait_event_type = 'Lock'"
)


@pytest.fixture(scope="module")
def shop():
    with migrated_database() as settings:
        db, vault = open_installation(Settings(**settings))
        with closing(db):
            db.write_sync(lambda conn: conn.execute(accounts.insert().values(name="Shop")))
            ada = assistants.insert().values(account_id=1, definition={"name": "Ada"})
            db.write_sync(lambda conn: conn.execute(ada))
            yield SimpleNamespace(db=db, vault=vault)


def overlap(db, first, second):
    """`second()` begins before the transaction `first` commits. Gives its outcome."""
    with ThreadPoolExecutor(1) as thread:

        def hold(conn):
            first(conn)
            later = thread.submit(second)
            eventually(lambda: later.done() or db.read_sync(lambda c: c.scalar(_SOMEONE_WAITS)))
            return later

        return db.write_sync(hold).result()


def new_document(db, **columns):
    return db.write_sync(lambda c: store.insert_document(c, 1, title="", kind="text", **columns))


def test_an_ingest_that_ends_does_not_settle_a_newer_revision(shop):
    document = new_document(shop.db)
    with pytest.raises(ingest.Outdated):
        overlap(
            shop.db,
            lambda conn: manage.refresh_document(conn, 1, document.id),
            partial(shop.db.write_sync, lambda conn: ingest.record_failure(conn, document, "Old.")),
        )


def test_two_servers_refresh_a_document_once(shop):
    new_document(shop.db, refresh_at=clock.now())
    before = shop.db.read_sync(count_jobs)
    overlap(shop.db, manage._refresh_due, partial(shop.db.write_sync, manage._refresh_due))
    assert shop.db.read_sync(count_jobs) == before + 1


async def test_one_server_at_a_time_indexes_anew(shop):
    begun = []

    async def reindex(*document):
        begun.append(document)
        await asyncio.Event().wait()

    index = SimpleNamespace(stale_documents=lambda _: [(1, 99)], reindex=reindex)
    reindexers = [
        asyncio.create_task(KnowledgeBase(shop.db, index).reindex_stale()) for _ in range(2)
    ]
    await asyncio.to_thread(eventually, lambda: begun)
    await asyncio.sleep(0.3)
    for reindexer in reindexers:
        reindexer.cancel()
    await asyncio.wait(reindexers)
    assert begun == [(1, 99)]


def test_a_change_does_not_bring_back_a_deleted_channels_secrets(shop):
    by, widget = Actor(1, "admin", "test"), {"kind": "widget", "assistant_id": 1}
    id = shop.db.write_sync(lambda conn: create_channel(conn, shop.vault, by, widget)).id
    with pytest.raises(NotFound):
        overlap(
            shop.db,
            lambda conn: delete_channel(conn, shop.vault, by, id),
            partial(shop.db.write_sync, lambda c: update_channel(c, shop.vault, by, id, {})),
        )


def test_retention_spares_a_contact_who_returns_at_that_moment(shop):
    def begin(conn):
        create_conversation(conn, 1, 1, NewContact(identifier="u-1", verified=True), "api")

    long_ago = {"status": "closed", "updated_at": clock.now() - timedelta(days=9)}
    lone = {"account_id": 1, "verified": True, "proven_identifier": "u-1"}
    lone["created_at"] = long_ago["updated_at"]
    shop.db.write_sync(lambda conn: conn.execute(contacts.insert().values(lone)))
    shop.db.write_sync(lambda conn: create_conversation(conn, 1, 1, NewContact(), "api"))
    shop.db.write_sync(lambda conn: conn.execute(conversations.update().values(long_ago)))
    settings = Settings(keep_conversations_days=1)

    overlap(shop.db, begin, lambda: asyncio.run(apply_retention(shop.db, settings)))

    left = sa.select(conversations.c.status)
    assert shop.db.read_sync(lambda conn: conn.scalars(left).all()) == ["open"]
