import asyncio
from contextlib import closing
from datetime import UTC, datetime, timedelta

import sqlalchemy as sa
import time_machine

from deskhand.accounts.roles import Actor
from deskhand.base.installation import open_installation
from deskhand.base.jobs.queue import enqueue
from deskhand.channels.messaging.intake import HandleEcho, IntakeDue
from deskhand.conversations.tables import conversations
from deskhand.operations.personal_data import erase_contact
from deskhand.operations.retention import apply_retention
from tests.support.scripted import says


def where_it_stands(db, settings, word):
    """In any table of the database, also one that is added later, and in SQLite's files."""

    def tables(conn):
        return [
            name
            for name in sa.inspect(conn).get_table_names()
            if word in str(conn.exec_driver_sql(f'SELECT * FROM "{name}"').all())
        ]

    files = settings.data_dir.glob("deskhand.sqlite3*")
    return db.read_sync(tables) + [
        file.name for file in files if word.encode() in file.read_bytes()
    ]


def test_a_contact_is_exported_whole_and_erased_without_a_trace(
    server, admin, console, anna, model
):
    model.will(says("Hello, Bob."))
    bob = admin.chat({"name": "Bob"})
    bob.say("Hi")
    (contact,) = admin.items("/contacts", q="Zyxwanna@example.com")
    path = f"/contacts/{contact['id']}"

    (conversation,) = admin.get(f"{path}/export").json()["conversations"]
    assert len(conversation["entries"]) == len(anna.entries())
    assert "90417" in conversation["calls"][0]["attempts"][0]["request"]["body"]
    assert f"{path}/erase" in console.text(f"/inbox/{anna.id}")
    assert server.client("operator").delete(path).status_code == 403
    assert console.submit(f"{path}/erase").status_code == 200

    assert [admin.get(each).status_code for each in (path, anna.path)] == [404, 404]
    assert admin.items("/calls") == admin.items("/actions") == []
    assert bob.texts("assistant") == ["Hello, Bob."]
    assert where_it_stands(server.app.db, server.settings, "yxwanna") == []


def test_erasure_reaches_the_words_in_waiting_jobs(server, anna):
    def leave_waiting(conn):
        id = conn.scalar(sa.select(conversations.c.id))
        enqueue(conn, IntakeDue(id, "m1", "Zyxwanna again", [], 0))
        enqueue(conn, HandleEcho(id, "m2", "m2", "Dear Zyxwanna", None))

    server.stop()
    with closing(open_installation(server.settings)[0]) as db:
        db.write_sync(leave_waiting)
        assert any("jobs" in name for name in where_it_stands(db, server.settings, "yxwanna"))
        admin = Actor(server.account_id, "admin", "Admin")
        asyncio.run(erase_contact(db, admin, anna.created["contact"]["id"]))
        assert where_it_stands(db, server.settings, "yxwanna") == []
    server.start()


def test_a_contact_is_found_by_a_detail_with_a_capital_umlaut(admin):
    admin.chat({"identifier": "Özil-7"})
    assert len(admin.items("/contacts", q="ÖZIL-7")) == 1


def test_retention_takes_old_closed_conversations_and_old_traces(server, admin, anna):
    still_open = admin.chat(close_after_minutes=0)
    anna.change(status="closed")
    settings = server.settings.model_copy(
        update={"keep_conversations_days": 30, "keep_calls_days": 7}
    )

    def left_after(days):
        with time_machine.travel(datetime.now(UTC) + timedelta(days=days)):
            server.run(apply_retention(server.app.db, settings))
        return [len(admin.items(path)) for path in ("/calls", "/conversations", "/contacts")]

    assert [left_after(days) for days in (6, 8, 31)] == [[1, 2, 2], [0, 2, 2], [0, 1, 1]]
    assert still_open.state()["status"] == "open"
    assert where_it_stands(server.app.db, server.settings, "yxwanna") == []
