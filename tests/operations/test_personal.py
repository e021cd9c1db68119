from datetime import UTC, datetime, timedelta

import time_machine

from deskhand.operations.retention import apply_retention
from tests.support.scripted import says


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
    for file in server.settings.data_dir.glob("deskhand.sqlite3*"):
        assert b"yxwanna" not in file.read_bytes()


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
