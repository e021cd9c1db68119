"""Deleting documents, with work that does not grow with their size."""

import pytest
import sqlalchemy as sa

from deskhand.accounts.roles import Actor
from deskhand.knowledge import manage, store
from deskhand.knowledge.index.tables import chunks, editions
from deskhand.knowledge.tables import document_files, documents
from tests.support.history import prose
from tests.support.knowledge import add, change, found
from tests.support.work import transactions


def count(conn, table):
    return conn.scalar(sa.select(sa.func.count()).select_from(table))


def test_chunks_leave_searches_at_once_and_the_database_afterwards(server, admin):
    id = add(admin, text=f"Kettles. {prose(5_000)}")["id"]

    def delete(conn):
        manage.delete_document(conn, Actor(server.account_id, "admin", "Admin"), id)
        return count(conn, chunks)

    assert server.run(server.app.db.write(delete))
    assert found(admin, "kettles") == ""
    server.run(server.app.knowledge.index.sweep())
    assert [server.run(server.app.db.read(count, each)) for each in (chunks, editions)] == [0, 0]


def test_past_versions_go_one_at_a_time_and_not_for_a_stale_request(server, admin):
    document = add(admin, text="First")
    for text in ("Second", "Third"):
        change(admin, document, json={"text": text})
    path, name = f"/knowledge/{document['id']}", "knowledge.history.drop_one_past_content"
    before = transactions(name)

    assert admin.delete(path, headers={"If-Match": '"stale"'}).status_code == 412
    assert server.run(server.app.db.read(count, document_files)) == 2
    assert admin.delete(path).status_code == 204
    assert transactions(name) - before == 3


@pytest.mark.parametrize("pages", [2, 100])
def test_a_sitemap_takes_few_statements_however_many_pages_it_has(server, pages):
    def add_and_delete(conn):
        account, statements = server.account_id, []
        sitemap = store.insert_document(conn, account, title="", kind="sitemap")
        for _ in range(pages):
            store.insert_document(conn, account, title="", kind="url", parent_id=sitemap.id)

        def record(*arguments):
            statements.append(arguments[2])

        sa.event.listen(conn, "before_cursor_execute", record)
        manage.delete_document(conn, Actor(account, "admin", "Admin"), sitemap.id)
        sa.event.remove(conn, "before_cursor_execute", record)
        return len(statements), count(conn, documents)

    statements, left = server.run(server.app.db.write(add_and_delete))
    assert (statements < 12, left) == (True, 0)
