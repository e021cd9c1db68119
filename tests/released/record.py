"""Records an installation as a release leaves it, for `test_releases.py`.

Run `python -m tests.released.record CHECKOUT` once for each release, with a checkout of it. That
checkout's server writes every row, and its own commands make the backup and the export.
"""

import json
import re
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

from tests.channels.telegram.fake import Telegram
from tests.support.console import Console
from tests.support.loopback import Loopback, json_answer
from tests.support.mail import Mailbox
from tests.support.postgres import SECRET_KEY
from tests.support.process import ServerProcess, run_deskhand
from tests.support.scripted import ScriptedModel, call, calls, says
from tests.support.server import PASSWORD, eventually
from tests.support.shop import Gate, booking_tool, order_tool
from tests.support.widget import Visitor, add_widget, hashed

ANNA = {"identifier": "u-1", "name": "Anna", "email": "anna@example.com", "verified": True}
SCENARIOS = """\
name: A stalled write is not called a success
backend:
  reserve: {fault: commit_then_stall}
conversation:
  - customer: A table for 4, please.
    expect:
      calls: {tool: reserve, arguments: {guests: 4}}
      lacks: is booked
      contains: a colleague will check
"""


def record(checkout):
    commit = subprocess.check_output(["git", "rev-parse", "--short=7", "HEAD"], cwd=checkout)
    folder = Path(__file__).parent / commit.decode().strip()
    folder.mkdir(exist_ok=True)
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        kinds = (Loopback, Loopback, ScriptedModel, Mailbox, Telegram)
        backend, hooks, model, mailbox, telegram = (stack.enter_context(each()) for each in kinds)
        env = {
            "PYTHONPATH": checkout / "src",
            "DESKHAND_DATA_DIR": scratch / "data",
            "DESKHAND_SECRET_KEY": SECRET_KEY,
            "DESKHAND_MODEL": "scripted",
            "DESKHAND_MODEL_URL": model.url,
            "DESKHAND_ALLOW_HOSTS": f"{backend.host},{hooks.host},{telegram.host}",
        } | {f"DESKHAND_{name.upper()}": value for name, value in mailbox.settings.items()}
        server = stack.enter_context(ServerProcess(env))
        admin = server.init()
        hooks.answer = json_answer({}, 503)
        admin.create("/webhooks", url=hooks.url, events=["approval_waiting"])
        _add_tools(admin, backend)
        assistant_id = _use_channels(server, admin, model, telegram)
        _use_console(server, model)
        chats = _talk(admin, assistant_id, backend, model, mailbox)
        facts = {
            "at": datetime.now(UTC).isoformat(),
            "token": admin.token,
            "hosts": {"backend": backend.host, "hooks": hooks.host, "telegram": telegram.host},
            "conversations": {name: chat.id for name, chat in chats.items()},
            "code": re.search(r"\d{6}", mailbox.mails[-1].get_content())[0],
            "answers": _answers(admin, chats),
        }
        for command in (("backup", scratch / "backup"), ("export", folder / "deskhand.yaml")):
            done = run_deskhand(*command, env=env)
            assert done.returncode == 0, done.stderr
        (folder / "rows.json").write_text(_rows(scratch / "backup"))
        (folder / "facts.json").write_text(json.dumps(facts, ensure_ascii=False) + "\n")
        (folder / "scenarios.yaml").write_text(SCENARIOS)


def _add_tools(admin, backend):
    bearer = {"auth_type": "bearer", "auth_config": {"token": "tool-secret"}}
    url = backend.url + "/orders/{{ id }}?api_key=sk_live_4f9a&lang=en"
    order_tool(admin, backend, endpoint_url=url, **bearer)
    booking_tool(admin, backend, receipt_template="Booked: {{ r.id }}", **bearer)
    for slug, fields in {
        "reserve": {"idempotent": True},
        "pay": {"approval": "customer"},
        "refund": {"approval": "staff"},
        "join": {"bound": {"email": "contact.email"}},
    }.items():
        url = f"{backend.url}/{slug}"
        booking_tool(admin, backend, slug=slug, title=slug.title(), endpoint_url=url, **fields)
    admin.post("/knowledge", files={"file": ("parking.txt", b"Parking is free.")})


def _use_channels(server, admin, model, telegram):
    def client(_role):
        return type(admin)(server.url, None)

    widget = add_widget(admin)
    admin.create("/knowledge", text="We open at nine.", assistant_ids=[widget["assistant_id"]])
    eventually(lambda: {each["status"] for each in admin.items("/knowledge")} == {"ready"})
    model.will(says("Hello, visitor."), says("Hello, Telegram."))
    Visitor(SimpleNamespace(client=client), widget, **hashed("u-2")).say("Hi")
    channel = telegram.create_channel(SimpleNamespace(admin=admin), widget["assistant_id"])
    telegram.say("Hi")
    eventually(telegram.shown)
    admin.patch(f"/channels/{channel['id']}", json={"enabled": False})
    return widget["assistant_id"]


def _use_console(server, model):
    with Console(server, role=None) as console:
        console.post("/sign-in", data={"email": "admin@example.com", "password": PASSWORD})
        console.submit("/team/invitations", {"email": "ben@example.com", "role": "operator"})
        console.submit("/scenarios", {"source": SCENARIOS})
        model.will(calls(call("reserve", {"guests": 4})), says("Hm."))
        run = console.submit("/scenarios/runs").json()["location"].removeprefix("/console")
        eventually(lambda: "1 of 1" in console.text(run))


def _talk(admin, assistant_id, backend, model, mailbox):
    """Leave one conversation in each state that a later release has to carry on from."""
    chats = {}

    def chat(name, text, *steps, contact=None):
        model.will(*steps)
        chats[name] = admin.chat(contact, assistant_id)
        chats[name].say(text)
        return chats[name]

    def write(tool, guests):
        return calls(call(tool, {"guests": guests}))

    backend.answer = json_answer({"id": "B-7"})
    lookup = calls(call("order_status", {"id": "7"}))
    chat("done", "Käsespätzle for 2", lookup, write("book", 2), says("See you."), contact=ANNA)
    chat("asked again", "For 3", write("book", 3), says("See you."))
    model.will(write("book", 3))
    chats["asked again"].say("Once more")
    chat("customer", "Pay for 4", write("pay", 4))
    chat("staff", "Refund 5", write("refund", 5))
    chat("code", "Join with 6", write("join", 6)).say("ben@example.com")
    backend.answer = json_answer({}, 504)
    chat("unknown", "For 7", write("book", 7), says("Hm."))
    staffed = chat("handed over", "/human")
    staffed.send("Ben here.", author="staff")
    admin.create(f"{staffed.path}/notes", text="A regular.")
    model.will(thinking := Gate(says("Lost.")))
    chats["queued"] = admin.chat(None, assistant_id)
    chats["queued"].send("When do you open?")
    thinking.wait()
    return chats


def _answers(admin, chats):
    paths = ["/tools", "/assistants", "/knowledge", "/approvals", "/actions", "/calls", "/staff"]
    paths += ["/contacts", "/audit", *(f"{chat.path}/entries" for chat in chats.values())]
    return {path: admin.items(path) for path in paths}


def _rows(backup):
    """Return each table's rows as SQLite holds them, one a line, without the search index's."""
    with closing(sqlite3.connect(backup)) as conn:
        conn.row_factory = sqlite3.Row
        names = conn.execute("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY name")
        tables = []
        for (name,) in names.fetchall():
            if "_fts" not in name and not name.startswith("sqlite_"):
                rows = [_as_json(row) for row in conn.execute(f"SELECT * FROM {name}")]
                assert rows, f"The table {name} is empty."
                tables.append(f'"{name}": [\n' + ",\n".join(rows) + "]")
    return "{" + ",\n".join(tables) + "}\n"


def _as_json(row):
    return json.dumps(dict(row), ensure_ascii=False, default=bytes.hex)


if __name__ == "__main__":
    record(Path(sys.argv[1]).resolve())
