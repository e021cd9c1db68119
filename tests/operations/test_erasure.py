"""Erasure and retention among other people's data: what they cost, and that nothing is left."""

import pytest
import sqlalchemy as sa

from deskhand.base.files import File, files, save_file
from deskhand.conversations.tables import contacts, conversations, entries
from deskhand.language.prefixes import prefix_hashes
from deskhand.operations.retention import apply_retention
from tests.console.inbox.test_inbox import listed, waiting
from tests.operations.test_personal_data import where_it_stands
from tests.support.history import add_history
from tests.support.search_index import index_everything
from tests.support.work import changed_pages, transactions

pytestmark = pytest.mark.slow


@pytest.fixture
def ada(admin):
    return admin.create("/assistants", name="Ada", close_after_minutes=0)["id"]


def count(server, table):
    query = sa.select(sa.func.count()).select_from(table)
    return server.app.db.read_sync(lambda conn: conn.scalar(query))


def expire(server):
    settings = server.settings.model_copy(update={"keep_conversations_days": 1})
    server.run(apply_retention(server.app.db, settings))


@pytest.mark.sqlite
@pytest.mark.parametrize("by_retention", [False, True])
def test_the_cost_does_not_grow_with_other_peoples_data(server, admin, ada, by_retention):
    def cost(others):
        add_history(server, ada, others, size=500, status="open")
        contact = add_history(server, ada, 1, messages=1, size=40)
        add_history(server, ada, 5, size=500, status="open")
        index_everything(server)
        with changed_pages(server) as pages:
            expire(server) if by_retention else admin.delete(f"/contacts/{contact}")
        assert admin.get(f"/contacts/{contact}").status_code == 404
        return pages.total

    # Of more than 1,000 pages. Each of the contact's 40 hashes can be on one of its own.
    assert cost(10) < 80
    assert cost(200) < 80


@pytest.mark.parametrize("indexed", [True, False])
def test_no_word_prefix_or_hash_is_left(server, admin, console, ada, indexed):
    add_history(server, ada, 20, size=500)
    secret = "Qxzvjwkyb Ÿqzxüñwj 4917099887766"
    chat = waiting(admin, f"kettle {secret} {'and so on ' * 60}", name="Jqxzwvy")
    kept = waiting(admin, "kettle")
    if indexed:
        add_history(server, ada, 20, size=500)
        index_everything(server)
    assert listed(console, q="qxzvjw") == [chat.id]

    admin.delete(f"/contacts/{chat.created['contact']['id']}").raise_for_status()
    index_everything(server)

    assert listed(console, q="qxzvjw") == []
    assert listed(console, q="kettle") == [kept.id]
    for word in ("Qxzvjw", "qxzvjw", "qzxüñ", "qzxunw", "491709988", "qxzwvy"):
        assert where_it_stands(server.app.db, server.settings, word) == [], word

    def indexed_hashes(conn):
        if conn.dialect.name == "postgresql":
            return set(conn.scalars(sa.text("SELECT unnest(hashes) FROM conversations_fts")))
        return set(conn.scalars(sa.text("SELECT hash FROM conversations_fts_postings")))

    own = prefix_hashes("Qxzvjwkyb") - prefix_hashes("Qxz")
    assert not own & server.app.db.read_sync(indexed_hashes)


@pytest.mark.parametrize(
    "shape",
    [{"count": 120, "messages": 1}, {"count": 1, "messages": 600}, {"count": 3, "size": 9000}],
)
@pytest.mark.parametrize("by_retention", [False, True])
def test_a_large_contact_goes_in_several_transactions(server, admin, ada, shape, by_retention):
    contact = add_history(server, ada, one_contact=True, **{"size": 30} | shape)
    add_history(server, ada, 1, status="open")
    index_everything(server)
    name = "retention._erase_conversations" if by_retention else "personal_data._erase_part"
    before = transactions(f"operations.{name}")

    expire(server) if by_retention else admin.delete(f"/contacts/{contact}").raise_for_status()

    assert transactions(f"operations.{name}") - before > 2
    left = contacts, conversations, entries, sa.table("conversations_fts")
    assert [count(server, table) for table in left] == [1, 1, 4, 5]


def test_large_files_go_one_at_a_time(server, admin, ada):
    contact = add_history(server, ada, 1)
    for _ in range(3):
        photo = File(bytes(2_500_000), "image/png")
        server.run(server.app.db.write(save_file, server.account_id, photo, contact))
    before = transactions("operations.personal_data._erase_part")

    admin.delete(f"/contacts/{contact}").raise_for_status()

    assert transactions("operations.personal_data._erase_part") - before == 3
    assert count(server, files) == 0
