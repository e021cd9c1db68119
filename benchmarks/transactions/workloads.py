"""What the server is made to do. Each docstring gives the usual size, which `scale` multiplies."""

import json
import time
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import sqlalchemy as sa

from deskhand.accounts.roles import Actor
from deskhand.accounts.staff import remove_member
from deskhand.accounts.tables import staff
from deskhand.assistants.timers import run_timers
from deskhand.base import clock
from deskhand.base.rate_limits import throttles
from deskhand.channels.messaging.tables import arrivals
from deskhand.channels.widget.tables import visitors
from deskhand.import_export import configuration
from deskhand.knowledge.store import insert_document
from deskhand.operations.retention import apply_retention
from deskhand.scenarios.tables import scenario_runs
from tests.support.console import Console
from tests.support.history import add_history, prose
from tests.support.loopback import Answer, Loopback, json_answer
from tests.support.scripted import ScriptedModel, call, calls, says
from tests.support.server import Server
from tests.support.shop import booking_tool, decide, order_tool

_LIST = {
    "type": "object",
    "properties": {"item_ids": {"type": "array", "items": {"type": "string"}}},
}


@dataclass(frozen=True)
class Testbed:
    server: Server
    model: ScriptedModel
    backend: Loopback
    folder: Path

    @property
    def admin(self):
        return self.server.admin

    @property
    def actor(self):
        return Actor(self.server.account_id, "admin", "Admin")

    def add_assistant(self, **fields):
        return self.admin.create("/assistants", name="Ada", **fields)["id"]

    def add_widget(self, assistant_id):
        return self.admin.create("/channels", kind="widget", assistant_id=assistant_id)["id"]

    def write(self, work, *args):
        return self.server.run(self.server.app.db.write(work, *args))

    def insert(self, table, rows):
        self.write(lambda conn: conn.execute(table.insert(), rows).close())

    def wait_until_none(self, table, *where):
        query = sa.select(sa.func.count()).select_from(table).where(*where)
        while self.server.app.db.read_sync(lambda conn: conn.scalar(query)):
            time.sleep(0.3)

    def wait_for_documents(self):
        self.wait_until_none(sa.table("documents"), sa.column("status") == "pending")

    def delete(self, path):
        self.admin.delete(path).raise_for_status()

    def add_visitors(self, channel_id, count, expires_at):
        row = {"channel_id": channel_id, "person": {"contact": {}, "claims": {}}, "key_digest": ""}
        row["expires_at"] = expires_at
        self.insert(visitors, [row | {"digest": str(number)} for number in range(count)])


def long_messages(bed, scale):
    """10 messages of 3 KB while a request waits for staff, and a correction."""
    booking_tool(bed.admin, bed.backend, approval="staff")
    chat = bed.admin.chat()
    bed.model.will(calls(call("book", {"guests": 2}))).always(says("I see."))
    chat.say("A table for 2")
    for _ in range(10):
        chat.say(f"I do not know. {prose(3_000 * scale)}")
    bed.model.will(calls(call("book", {"guests": 3})))
    chat.say("Sorry, 3")
    chat.say("Cancel the request")


def long_lists(bed, scale):
    """A confirmed write with 40 grounded values, and the same again."""
    fields = {"param_schema": None, "parameters": _LIST, "grounded": ["item_ids"]}
    booking_tool(bed.admin, bed.backend, approval="customer", **fields)
    ids = [f"SN-{number:05}" for number in range(40 * scale)]
    chat = bed.admin.chat()
    bed.model.always(says("Done."))
    for _ in range(2):
        bed.model.will(calls(call("book", {"item_ids": ids})))
        chat.say(f"{prose(2_500 * scale)} {' '.join(ids)}")
        chat.say("yes")


def long_conversation(bed, scale):
    """30 turns with a call each, then an approved write, a handoff and the end."""
    order_tool(bed.admin, bed.backend)
    booking_tool(bed.admin, bed.backend, approval="staff")
    chat = bed.admin.chat()
    bed.model.will(calls(call("book", {"guests": 2}))).always(says("Done."))
    chat.say("A table for 2")
    for number in range(30 * scale):
        bed.model.will(calls(call("order_status", {"id": str(number)})))
        chat.say(prose(200))
    decide(bed.admin, bed.admin.items("/approvals")[0]).raise_for_status()
    for text in ("Thanks", "/human"):
        chat.say(text)
    chat.change(owner="assistant")
    chat.change(status="closed")


def large_results(bed, scale):
    """5 calls in one step, each with a response of 100 KB."""
    order_tool(bed.admin, bed.backend)
    bed.backend.answer = json_answer([{"id": n, "name": prose(75)} for n in range(1000 * scale)])
    bed.model.will(calls(*(call("order_status", {"id": str(n)}) for n in range(5))), says("Done."))
    bed.admin.chat().say("Where are my orders?")


def long_document(bed, scale):
    """A text of 300 KB is indexed, replaced and deleted."""
    files = [{"file": ("manual.txt", prose(300_000 * scale).encode())} for _ in range(2)]
    path = f"/knowledge/{bed.admin.post('/knowledge', files=files[0]).json()['id']}"
    bed.wait_for_documents()
    bed.admin.patch(path, files=files[1]).raise_for_status()
    bed.wait_for_documents()
    bed.delete(path)


def large_upload(bed, scale):
    """A file of 4.5 MB is uploaded, replaced twice and deleted."""
    size = 4_500_000 * scale
    files = [{"file": ("page.html", f"<p>Page {n}</p>".ljust(size).encode())} for n in range(3)]
    path = f"/knowledge/{bed.admin.post('/knowledge', files=files[0]).json()['id']}"
    for each in files[1:]:
        bed.admin.patch(path, files=each).raise_for_status()
    bed.delete(path)


def sitemap(bed, scale):
    """A sitemap loses 250 pages, and is deleted with 250 more."""
    listing = f"<urlset><url><loc>{bed.backend.url}/page</loc></url></urlset>".encode()
    bed.backend.answer = lambda request: (
        Answer(200, listing, {"Content-Type": "application/xml"})
        if request.path == "/sitemap.xml"
        else Answer(200, b"We open at ten.", {"Content-Type": "text/plain"})
    )
    id = bed.admin.create("/knowledge", url=f"{bed.backend.url}/sitemap.xml", sitemap=True)["id"]

    def add_pages(conn):
        page = {"kind": "url", "title": "Page", "parent_id": id, "status": "ready"}
        for number in range(250 * scale):
            url = f"{bed.backend.url}/{number}"
            insert_document(conn, bed.server.account_id, url=url, readers_version=99, **page)

    bed.wait_for_documents()
    bed.write(add_pages)
    bed.admin.post(f"/knowledge/{id}/refresh").raise_for_status()
    bed.wait_for_documents()
    bed.write(add_pages)
    bed.delete(f"/knowledge/{id}")


def tool_import(bed, scale):
    """12 tools are imported, and imported again with changes."""
    for edition in ("first", "second"):
        fields = [{"name": f"field_{n}", "in": "query", "description": edition} for n in range(20)]
        paths = {
            f"/things{n}/{{id}}": {"get": {"operationId": f"thing_{n}", "parameters": fields}}
            for n in range(12 * scale)
        }
        spec = {"openapi": "3.0.0", "servers": [{"url": bed.backend.url}], "paths": paths}
        bed.admin.post("/tools/import", content=json.dumps(spec)).raise_for_status()


def apply(bed, scale):
    """A configuration of 12 tools and 20 documents of 50 KB is applied twice."""
    tool = {
        "description": "Use when a customer asks where an order is.",
        "endpoint_url": bed.backend.url + "/orders/{{ field_0 }}",
        "param_schema": [{"name": f"field_{n}", "description": "A field"} for n in range(20)],
        "response_template": "{% for each in r.items %}{{ each.name }}: {{ each.id }}{% endfor %}",
    }
    for number in range(20 * scale):
        (bed.folder / f"{number}.html").write_text(f"<p>Page {number}</p>".ljust(50_000))
    file = bed.folder / "deskhand.yaml"
    wanted = {
        "version": 1,
        "tools": [tool | {"title": f"Tool {number}"} for number in range(12 * scale)],
        "assistants": [{"name": "Ada"}],
        "knowledge": [{"file": f"{number}.html"} for number in range(20 * scale)],
    }
    file.write_text(json.dumps(wanted))
    for _ in range(2):
        bed.server.run(configuration.apply(bed.server.app, bed.actor, configuration.read(file)))


def versions(bed, scale):
    """An assistant with 2 KB of instructions is changed 60 times, and restored."""
    path = f"/assistants/{bed.add_assistant()}"
    for _ in range(60):
        bed.admin.patch(path, json={"instructions": prose(2_000 * scale)}).raise_for_status()
    bed.admin.post(f"{path}/versions/30/restore").raise_for_status()


def scenarios(bed, scale):
    """A suite of 10 scenarios is run twice, and a run is deleted."""
    bed.add_assistant()
    bed.model.always(says(prose(1_000)))
    with Console(bed.server) as console:
        for number in range(10 * scale):
            source = json.dumps({"name": f"No. {number}", "conversation": [{"customer": "Hello"}]})
            console.submit("/scenarios", {"source": source}).raise_for_status()
        for _ in range(2):
            console.submit("/scenarios/runs").raise_for_status()
            bed.wait_until_none(scenario_runs, scenario_runs.c.finished_at.is_(None))
        console.submit("/scenarios/runs/1/delete").raise_for_status()


def deletions(bed, scale):
    """A member, a tool, a channel and an assistant are deleted after 2,000 conversations."""
    assistant, tool = bed.add_assistant(), order_tool(bed.admin, bed.backend)["id"]
    channel = bed.add_widget(assistant)
    member = {"id": 99, "account_id": bed.server.account_id, "email": "ben@example.com"}
    bed.insert(staff, [member | {"name": "Ben", "role": "operator", "password_hash": ""}])
    add_history(bed.server, assistant, 1_800 * scale, messages=0, channel_id=channel)
    add_history(bed.server, assistant, 200 * scale, channel_id=channel, assignee_id=99)
    bed.write(remove_member, bed.actor, 99)
    for path in (f"/tools/{tool}", f"/channels/{channel}", f"/assistants/{assistant}"):
        bed.delete(path)


def small_erasure(bed, scale):
    """A contact with one message is erased, among 1 MB of others' and 2,000 visitors."""
    assistant = bed.add_assistant()
    add_history(bed.server, assistant, 250 * scale, size=1_000)
    bed.add_visitors(bed.add_widget(assistant), 2_000 * scale, clock.now() + timedelta(days=1))
    bed.delete(f"/contacts/{add_history(bed.server, assistant, 1, messages=1)}")


def large_erasure(bed, scale):
    """Contacts are erased: one with 50 conversations, and one with 1,000 messages in one."""
    assistant = bed.add_assistant()
    many = add_history(bed.server, assistant, 50 * scale, messages=12, size=500, one_contact=True)
    long = add_history(bed.server, assistant, 1, messages=1_000 * scale, size=300)
    for contact in (many, long):
        bed.delete(f"/contacts/{contact}")


def retention(bed, scale):
    """100 conversations of 40 messages expire, and 2,000 stay."""
    assistant = bed.add_assistant(close_after_minutes=0)
    add_history(bed.server, assistant, 2_000 * scale, messages=0, status="open")
    add_history(bed.server, assistant, 100 * scale, messages=40)
    periods = {"keep_conversations_days": 1, "keep_calls_days": 1}
    settings = bed.server.settings.model_copy(update=periods)
    bed.server.run(apply_retention(bed.server.app.db, settings))


def timers(bed, scale):
    """50 idle conversations are closed at once, with 3 webhooks that report it."""
    for number in range(3):
        bed.admin.create("/webhooks", url=f"{bed.backend.url}/{number}")
    add_history(bed.server, bed.add_assistant(close_after_minutes=60), 50 * scale, status="open")
    bed.server.run(run_timers(bed.server.app.db))
    bed.wait_until_none(sa.table("jobs"))


def expiry(bed, scale):
    """10,000 visitors, message ids and rate limits each expire while the server is down."""
    channel, count = bed.add_widget(bed.add_assistant()), 10_000 * scale
    then, keys = clock.now() - timedelta(days=30), [{"key": str(n)} for n in range(count)]
    bed.add_visitors(channel, count, then)
    bed.insert(arrivals, [each | {"channel_id": channel, "at": then} for each in keys])
    bed.insert(throttles, [each | {"used": 1, "until": then} for each in keys])
    for table in (visitors, arrivals, throttles):
        bed.wait_until_none(table)


WORKLOADS = {
    each.__name__: each
    for each in (
        *(long_messages, long_lists, long_conversation, large_results),
        *(long_document, large_upload, sitemap, tool_import, apply, versions, scenarios),
        *(deletions, small_erasure, large_erasure, retention, timers, expiry),
    )
}
