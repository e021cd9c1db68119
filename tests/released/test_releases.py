"""What a release stored opens whole in today's code, and its unfinished work goes on."""

import json
import shutil
from contextlib import ExitStack
from datetime import datetime, timedelta

import pytest
import sqlalchemy as sa
import time_machine

from deskhand.base.installation import DATABASE_FILE, open_installation
from deskhand.base.jobs.queue import count_jobs
from deskhand.base.settings import Settings
from deskhand.conversations import store
from deskhand.conversations.phrasebook import load_phrasebook
from deskhand.operations.backup import back_up, restore
from tests.released.installation import Release
from tests.support.console import Console
from tests.support.knowledge import found
from tests.support.loopback import Loopback, json_answer
from tests.support.postgres import SECRET_KEY, new_database
from tests.support.process import run_deskhand
from tests.support.scripted import call, calls, says
from tests.support.server import PASSWORD, Chat, Client, Server, eventually
from tests.support.shop import text_of

URL_KEY = "sk_live_4f9a"


@pytest.fixture(params=["38ce822"])
def release(request, backend):
    """The clock stands at the time of the recording, so that nothing has expired."""
    with Loopback() as hooks, Loopback() as bot:
        recorded = Release(request.param, backend=backend.host, hooks=hooks.host, telegram=bot.host)
        with time_machine.travel(datetime.fromisoformat(recorded.facts["at"])):
            yield recorded


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.full)])
def settings(request, tmp_path, release, model):
    with ExitStack() as stack:
        database = stack.enter_context(new_database()) if request.param == "postgres" else {}
        (tmp_path / "data").mkdir()
        yield database | {
            "data_dir": tmp_path / "data",
            "secret_key": SECRET_KEY,
            "model": "scripted",
            "model_url": model.url,
            "allow_hosts": ",".join(release.facts["hosts"].values()),
        }


@pytest.fixture(params=["in place", pytest.param("from a backup", marks=pytest.mark.slow)])
def stored(request, tmp_path, release, settings):
    if request.param == "in place":
        own_file = f"sqlite:///{settings['data_dir'] / DATABASE_FILE}"
        release.build(settings.get("database_url", own_file))
    else:
        release.build(f"sqlite:///{tmp_path / 'backup'}")
        restore(Settings(**settings), tmp_path / "backup", nothing_ran_since=True)


@pytest.fixture
def upgraded(stored, release, settings, model):
    """The server, once it has answered the queued message."""
    model.will(says("At nine."))
    server = Server(**settings)
    server.start()
    with Client(server.url, release.facts["token"]) as server.admin:
        ids = release.facts["conversations"]
        server.chats = {name: Chat(server.admin, {"id": id}) for name, id in ids.items()}
        try:
            eventually(lambda: server.chats["queued"].texts("assistant"))
            yield server
        finally:
            server.stop()


def test_no_row_is_lost(stored, release, settings):
    db, _ = open_installation(Settings(**settings))
    for name, rows in release.rows.items():
        count = sa.select(sa.func.count()).select_from(sa.table(name))
        assert db.read_sync(lambda conn, count=count: conn.scalar(count)) == len(rows), name
    db.close()


def test_the_api_shows_all_that_the_release_showed(upgraded, release):
    for path, before in release.facts["answers"].items():
        now = upgraded.admin.items(path)
        assert len(now) >= len(before), path
        for old, new in zip(before, now, strict=False):
            old.pop("warnings", None)
            for key in new.get("query_secrets", {}).values():
                new["endpoint_url"] = new["endpoint_url"].replace("***", key)
            if path == "/calls":
                old = json.loads(json.dumps(old).replace(URL_KEY, "[redacted]"))
            assert old.items() <= new.items(), path
    assert found(upgraded.admin, "parking") == "Parking is free."
    with Console(upgraded, role=None) as console:
        console.post("/sign-in", data={"email": "admin@example.com", "password": PASSWORD})
        assert upgraded.chats["done"].id in console.text("/inbox", q="kasespatzle", view="all")
        assert "Guests: 5" in console.text("/actions")
        assert "A stalled write" in console.text("/scenarios")


def test_its_conversations_get_outcomes_which_a_backup_keeps(upgraded, settings, tmp_path):
    upgraded.settle()
    figures = upgraded.admin.get("/statistics").json()
    listed = upgraded.admin.items("/statistics/conversations", detail="resolved")
    back_up(Settings(**settings), tmp_path / "new backup")
    elsewhere = {"data_dir": tmp_path / "elsewhere", "secret_key": SECRET_KEY}
    restore(Settings(**elsewhere), tmp_path / "new backup", nothing_ran_since=True)

    names = "resolved", "unanswered", "handed_over", "no_request", "complete"
    assert [figures[name] for name in names] == [2, 3, 3, 2, True]
    assert sorted(listed) == sorted(upgraded.chats[name].id for name in ("done", "queued"))
    (restored := Server(**elsewhere)).start()
    with ExitStack() as stack, Client(restored.url, upgraded.admin.token) as admin:
        stack.callback(restored.stop)
        assert admin.get("/statistics").json() == figures


def test_each_waiting_request_can_still_be_answered(upgraded, release, backend, model):
    admin, chats = upgraded.admin, upgraded.chats
    model.always(says("Done."))
    (unknown,) = admin.items("/actions", outcome="unknown")
    (refund,) = admin.items("/approvals", status="pending", by="staff")

    chats["asked again"].say("yes")
    chats["customer"].say("yes")
    chats["code"].say(release.facts["code"])
    admin.post(f"/approvals/{refund['id']}", json={"decision": "approve"}).raise_for_status()
    eventually(lambda: len(backend.requests) == 4)
    admin.post(f"/actions/{unknown['id']}", json={"resolution": "resend"}).raise_for_status()
    eventually(lambda: len(backend.requests) == 5)

    assert [request.json["guests"] for request in backend.requests] == [3, 4, 6, 5, 7]
    assert backend.requests[2].json["email"] == "ben@example.com"
    assert backend.requests[4].headers["Idempotency-Key"] == unknown["idempotency_key"]
    waits = [each["wait"] for each in reversed(admin.items("/calls")) if each["wait"]]
    assert [(wait["on"], wait["next_outcome"]) for wait in waits] == [
        (on, "ok") for on in ("customer", "customer", "staff", "email_code")
    ]


@pytest.mark.slow
def test_a_restore_leaves_its_unfinished_work_to_staff(release, settings, tmp_path, backend):
    release.build(f"sqlite:///{tmp_path / 'backup'}")
    _, held = restore(Settings(**settings), tmp_path / "backup")
    (server := Server(**settings)).start()
    with ExitStack() as stack, Client(server.url, release.facts["token"]) as admin:
        stack.callback(server.stop)
        eventually(lambda: not server.app.db.read_sync(count_jobs))
        chats = {
            name: Chat(admin, {"id": id}) for name, id in release.facts["conversations"].items()
        }

        unknown = admin.items("/actions", outcome="unknown")
        assert sorted(each["arguments"]["guests"] for each in unknown) == [3, 4, 5, 7]
        assert "another Idempotency-Key" in unknown[0]["restore_note"]
        assert [chats[name].state()["owner"] for name in ("queued", "code")] == ["staff"] * 2
        assert (held.writes, backend.requests) == (4, [])


class TestStoredDocuments:
    @pytest.fixture
    def release(self, release):
        """Makes the first document a page whose price the release misread."""
        page = "<p>Parking costs $9<sup>99</sup>.</p>"
        release.rows["files"][0] |= {"name": "parking.html", "content": page.encode().hex()}
        release.rows["documents"][0]["file_name"] = "parking.html"
        release.rows["chunks"][0]["text"] = "Parking costs $999."
        return release

    def test_they_are_read_again_and_stay_ready(self, upgraded):
        def is_read_again():
            assert {each["status"] for each in upgraded.admin.items("/knowledge")} == {"ready"}
            text = found(upgraded.admin, "parking")
            assert text in ("Parking costs $999.", "Parking costs $9.99.")
            return "$9.99" in text

        eventually(is_read_again)


class TestCallsOfRenamedTools:
    @pytest.fixture
    def release(self, release):
        """Adds a history of names. The creation of tool 1 is not logged, as with the demo's."""
        audit, traces = release.rows["audit"], release.rows["calls"]
        event, trace = audit.pop(0), traces[0]
        release.rows["tools"][0]["slug"] = "orders"
        history = [
            ("tool.updated", "lookup", 1),
            "lookup",
            ("tool.updated", "orders", 1),
            ("tool.created", "lookup", 50),
            "lookup",
            "orders",
            ("tool.deleted", "lookup", 50),
            "lookup",
            "searchKnowledge",
        ]
        for id, step in enumerate(history, 100):
            at = datetime.fromisoformat(traces[7]["at"]) + timedelta(microseconds=id)
            row = {"id": id, "at": str(at)}
            if isinstance(step, str):
                unsent = {"attempts": "[]"} if id > 105 else {}
                traces.append(trace | row | unsent | {"tool": step, "call_seq": id})
            else:
                changed = ["slug"] if step[0] == "tool.updated" else []
                details = json.dumps({"tool_id": step[2], "changed": changed})
                audit.append(
                    event | row | {"event": step[0], "subject": step[1], "details": details}
                )
        return release

    def test_each_goes_to_the_tool_that_had_its_name(self, upgraded):
        first, *others = reversed(upgraded.admin.items("/calls"))

        assert (first["tool"], first["tool_id"]) == ("order_status", 1)
        assert [each["tool_id"] for each in others] == [2, 2, 2, 4, 5, 6, 2, 1, 50, 1, None, None]
        assert [each["id"] for each in others if each["sent"]] == [2, 3, 8, 101, 104, 105]


def test_stored_tools_send_what_they_sent_and_past_writes_still_count(upgraded, backend, model):
    backend.answer = json_answer({"id": "B-8"})
    chat = upgraded.chats["done"]
    model.will(calls(call("order_status", {"id": "8"}), call("book", {"guests": 8})), says("Done."))
    model.will(calls(call("book", {"guests": 2})))

    assert "Booked: B-8" in [entry.get("text") for entry in chat.say("And for 8")]
    assert "already done once" in chat.say("And for 2")[-1]["text"]

    read, write = backend.requests
    assert read.target == "/orders/8?api_key=sk_live_4f9a&lang=en"
    assert write.headers["Authorization"] == "Bearer tool-secret"
    assert "B-7" in text_of(model.requests[1], "tool")


def test_a_key_in_a_stored_url_is_sealed_and_leaves_the_traces(upgraded, settings, tmp_path):
    back_up(Settings(**settings), tmp_path / "new backup")

    assert upgraded.admin.items("/tools")[0]["query_secrets"] == {"api_key": URL_KEY}
    for file in (tmp_path / "new backup", *settings["data_dir"].iterdir()):
        assert URL_KEY.encode() not in file.read_bytes(), file.name


def test_the_first_overwrite_of_what_was_stored_can_be_undone(upgraded):
    admin = upgraded.admin
    overwrites = {
        "tools": {"description": "New.", "query_secrets": {"api_key": "new"}},
        "assistants": {"instructions": "New."},
        "knowledge": {"text": "New."},
    }
    for kind, changes in overwrites.items():
        before = admin.items(f"/{kind}")[0]
        path = f"/{kind}/{before['id']}"
        (first,) = admin.items(f"{path}/versions")
        assert (first["version"], first["by"]) == (1, None)
        admin.patch(path, json=changes, headers={"If-Match": admin.get(path).headers["ETag"]})
        assert admin.items(f"{path}/versions")[1:] == [first]

        after = admin.post(f"{path}/versions/1/restore").json()
        assert [after.get(name) for name in changes] == [before.get(name) for name in changes]
    eventually(lambda: admin.get(path).json()["status"] == "ready")
    assert found(admin, "parking") == "Parking is free."


def test_a_stored_scenario_keeps_its_run_and_follows_a_rename(upgraded):
    (tool,) = [each for each in upgraded.admin.items("/tools") if each["slug"] == "reserve"]
    upgraded.admin.patch(f"/tools/{tool['id']}", json={"slug": "table"}).raise_for_status()
    upgraded.account_id = 1

    with Console(upgraded) as console:
        assert "calls: {tool: table," in console.text("/scenarios/1/download")
        assert "Out of date" not in console.text("/scenarios")
        console.submit("/scenarios/1/delete")
        assert "A stalled write is not called a success" in console.text("/scenarios/runs/1")


def test_a_stored_read_that_becomes_a_write_asks_the_customer(upgraded):
    lookup, booking, *_ = upgraded.admin.items("/tools")

    for tool, approval in ((lookup, "customer"), (booking, "none")):
        changed = upgraded.admin.patch(f"/tools/{tool['id']}", json={"http_method": "DELETE"})
        assert changed.json()["approval"] == approval


@pytest.mark.slow
def test_its_configuration_file_applies_and_its_scenarios_pass(release, tmp_path, model, backend):
    folder = shutil.copytree(release.folder, tmp_path / "files")
    text = release.text("deskhand.yaml")
    (folder / "deskhand.yaml").write_text(text)
    variables = {part.partition("}")[0]: "12345:" + "x" * 35 for part in text.split("${")[1:]}
    env = variables | {
        "DESKHAND_DATA_DIR": tmp_path / "data",
        "DESKHAND_MODEL": "scripted",
        "DESKHAND_MODEL_URL": model.url,
        "DESKHAND_ALLOW_HOSTS": ",".join(release.facts["hosts"].values()),
    }
    model.will(calls(call("reserve", {"guests": 4})), says("It is booked."))

    done = run_deskhand(
        "test", folder / "scenarios.yaml", "--config", folder / "deskhand.yaml", env=env
    )

    assert done.returncode == 0, done.stdout + done.stderr
    assert len(model.requests) == 2


@pytest.fixture
def sent_file(release):
    """Puts the first document's file, with a Chinese caption, in place of a recorded reply."""
    path = f"/files/{release.rows['documents'][0]['file_token']}"
    entry = next(row for row in release.rows["entries"] if '"assistant"' in row["body"])
    image = {"url": path, "content_type": "image/png", "name": "Map"}
    changed = {"text": "这是停车场B2的地图", "attachments": [image]}
    entry["body"] = json.dumps(json.loads(entry["body"]) | changed)
    return path


def test_a_stored_message_is_found_and_keeps_its_file(sent_file, upgraded):
    upgraded.admin.delete("/knowledge/1").raise_for_status()

    assert upgraded.admin.get(upgraded.url + sent_file).text == "Parking is free."
    upgraded.account_id = 1
    with Console(upgraded) as console:
        for q in ("停车场", "图", "b2"):
            assert "这是停车场B2的地图" in console.text("/inbox", q=q)


class TestStoredLanguage:
    @pytest.fixture
    def release(self, release):
        """Rewords customers' messages, which are named by conversation and position."""
        texts = {
            (3, 1): "Bitte einen Tisch für 2",
            (4, 1): "Bitte für 3",
            (4, 6): "And once more, please",
            (7, 1): "Ich möchte mit 6 kommen",  # an address follows, which shows no language
        }
        for row in release.rows["entries"]:
            if text := texts.get((row["conversation_id"], row["seq"])):
                row["body"] = json.dumps(json.loads(row["body"]) | {"text": text})
        return release

    def test_it_is_that_of_the_customers_last_clear_message(self, stored, settings):
        db, _ = open_installation(Settings(**settings))
        languages = db.read_sync(lambda conn: [store.load(conn, n).language for n in (3, 4, 7, 9)])
        yes = db.read_sync(lambda conn: load_phrasebook(conn, 7).say("yes"))
        db.close()

        assert (languages, yes) == (["de", "en", "de", None], "Ja")
