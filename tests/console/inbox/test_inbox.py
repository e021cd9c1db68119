import html
import re

import pytest
import sqlalchemy as sa

from deskhand.conversations import log, store
from deskhand.conversations.contacts import NewContact
from deskhand.conversations.entries import Attachment, Message, ModelStep, ToolCall, ToolResult
from deskhand.conversations.inbox import PAGE_SIZE
from deskhand.conversations.ownership import set_owner
from deskhand.conversations.tables import contacts
from tests.support.console import MARKUP, Console
from tests.support.scripted import call, calls, says
from tests.support.search_index import index_everything
from tests.support.server import server_sent_events
from tests.support.shop import order_tool


def waiting(admin, text="Hello?", **contact):
    chat = admin.chat(contact or None)
    chat.change(owner="staff")
    chat.send(text)
    return chat


def stored(server, bodies=(), origin="api", count=1):
    """Conversations that wait for staff, written straight to the log. Gives their UUIDs."""
    assistant_id = server.admin.create("/assistants", name="Ada")["id"]

    def add(conn):
        new = store.create_conversation(conn, server.account_id, assistant_id, NewContact(), origin)
        for body in bodies:
            log.append(conn, new.id, body)
        set_owner(conn, new, "staff", "auto")
        return str(new.uuid)

    return server.run(server.app.db.write(lambda conn: [add(conn) for _ in range(count)]))


def ids_in(page):
    return re.findall(r'<li><a href="/console/inbox/([\w-]+)', page)


def listed(console, **query):
    return ids_in(console.text("/inbox", **query))


def test_each_view_holds_those_who_must_act_and_no_trials(server, admin, console):
    first, mine, second, closed = (waiting(admin) for _ in range(4))
    automatic = admin.chat()
    console.submit(f"/inbox/{mine.id}/take-over")
    console.submit(f"/inbox/{mine.id}/write", {"text": "Here I am."})
    console.submit(f"/inbox/{closed.id}/close")
    for origin in ("playground", "terminal"):
        (trial,) = stored(server, [Message("customer", "A trial")], origin)
        assert "A trial" in console.text(f"/inbox/{trial}/entries")

    assert listed(console) == listed(console, view="waiting") == [first.id, second.id]
    assert listed(console, view="mine") == [mine.id]
    assert listed(console, view="staff") == [mine.id, second.id, first.id]
    assert listed(console, view="assistant") == [automatic.id]
    assert listed(console, view="closed") == [closed.id]
    assert len(listed(console, view="all")) == 5
    assert listed(console, q="trial") == []


def test_pages_leave_nothing_out_and_show_nothing_twice(server, console):
    ids = stored(server, [Message("customer", "kettle")] * 2, count=PAGE_SIZE - 3)
    index_everything(server)
    ids += stored(server, [Message("customer", "kettle")] * 2, count=6)

    for query, order in (("view=waiting", ids), ("view=all", ids[::-1]), ("q=kettle", ids[::-1])):
        first = console.text(f"/inbox?{query}")
        link = re.search(r'href="/console([^"]+)">Show more', first)[1]
        assert ids_in(first) + ids_in(console.text(html.unescape(link))) == order
    for cursor in ("9" * 17, "9" * 17 + "-" + "9" * 17):
        assert listed(console, view="waiting", cursor=cursor) == []
        assert listed(console, q="kettle", cursor=cursor)
    assert console.get("/inbox?cursor=x").status_code == 422


@pytest.mark.parametrize("indexed", [True, False])
@pytest.mark.storage
def test_search_finds_contacts_numbers_and_words_as_typed(server, admin, console, indexed):
    person = {"name": "Jörg Müller", "email": "jm@example.org", "phone": "+4917012345"}
    wanted = waiting(admin, "Die Rücksendung von SN-48213", **person)
    other = waiting(admin, "Something else")
    console.submit(f"/inbox/{other.id}/write", {"kind": "note", "text": "Refund promised"})
    if indexed:
        index_everything(server)

    for q in ("müller", "JORG", "jm@example.org", "+49170", "#1", "1", "rücksend", '"sn-48213"'):
        assert listed(console, q=q) == [wanted.id], q
    for q in ("rückse", "rucksen", "Rücksendun", "sn-4", "von die", "4917012", "sn 48213"):
        assert listed(console, q=q) == [wanted.id], q
    for q in ("rücksex", "sendung", "rü", "48213-sn", "4917013"):
        assert listed(console, q=q) == [], q
    assert listed(console, q="refund") == [other.id]
    for q in ('"', "a\0b", "NEAR(", "text: * OR", "9" * 40, "müller else"):
        assert listed(console, q=q) == [], q


@pytest.mark.storage
def test_the_search_follows_a_contacts_change_and_forgets_the_erased(server, admin, console):
    person = {"identifier": "u7", "verified": True}
    chat = waiting(admin, "A secret", name="Maiden", **person)
    index_everything(server)
    later = admin.chat({"name": "Married", **person})
    for _ in ("queued", "indexed"):
        assert listed(console, q="married") == [later.id, chat.id]
        assert listed(console, q="maiden") == []
        index_everything(server)

    def erase(conn):
        conn.execute(contacts.delete())
        return conn.scalar(sa.text("SELECT count(*) FROM conversations_fts"))

    assert server.run(server.app.db.write(erase)) == 0


def test_an_operator_takes_over_replies_once_notes_hands_back_and_closes(server, admin):
    chat = admin.chat()
    with Console(server, "operator") as console:

        def do(action, **fields):
            assert console.submit(f"/inbox/{chat.id}/{action}", fields).status_code == 200
            return chat.state()

        me = do("take-over")["assignee_id"]
        assert me and chat.state()["owner"] == "staff"
        for _ in range(2):
            do("write", text="Hello", client_id="one")
        do("write", kind="note", text="Careful")
        assert chat.texts("staff") == ["Hello"]
        assert [note["sender"] for note in chat.entries("note")] == ["Test operator"]
        assert do("assign", assignee_id="")["assignee_id"] is None
        assert do("assign", assignee_id=me)["assignee_id"] == me
        assert do("hand-back")["owner"] == "assistant"
        assert do("close")["status"] == "closed"
        assert {"status": "open", "owner": "staff"}.items() <= do("reopen").items()
        empty = console.submit(f"/inbox/{chat.id}/write", {"text": " "})
        assert (empty.status_code, empty.json()["field"]) == (422, "text")


def test_another_account_sees_and_changes_nothing(server, admin):
    chat = waiting(admin, "private")
    with Console(server, account_id=server.add_account("x@other.example")[0]) as stranger:
        assert not any(listed(stranger, **q) for q in ({}, {"q": "private"}, {"q": "#1"}))
        for part in ("", "/entries", "/state", "/contact", "/calls/1"):
            assert stranger.get(f"/inbox/{chat.id}{part}").status_code == 404
        for action in ("write", "take-over", "hand-back", "assign", "close", "reopen"):
            assert stranger.submit(f"/inbox/{chat.id}/{action}", {"text": "x"}).status_code == 404
        with stranger.stream("GET", f"/inbox/events?watch={chat.id}") as response:
            events = server_sent_events(response)
            assert next(events) == ("inbox", {"waiting": 0, "newest": []})
            chat.send("more")
            server.restart()
            assert list(events) == []


@pytest.mark.parametrize("verified", [True, False])
def test_the_panel_tells_proven_from_claimed(admin, console, verified):
    chat = admin.chat({"email": "ada@example.org", "verified": verified})

    panel = console.text(f"/inbox/{chat.id}/contact")

    assert ("Proven" in panel, "Claimed" in panel) == (verified, not verified)


def test_a_call_is_folded_with_its_result_and_leads_to_its_trace(admin, console, backend, model):
    order_tool(admin, backend)
    model.will(calls(call("order_status", {"id": MARKUP})), says(f"**Shipped** {MARKUP}"))
    chat = admin.chat({"name": MARKUP, "email": MARKUP})
    chat.say(MARKUP)

    entries = console.text(f"/inbox/{chat.id}/entries")

    assert entries.count("<details") == 1
    assert "<strong>Shipped</strong>" in entries
    assert "<img src=x" not in entries + console.text(f"/inbox/{chat.id}", q="onerror")
    trace = console.get(re.search(r'href="/console([^"]+/calls/\d+)"', entries)[1])
    assert trace.headers["location"] == f"/console/calls/{admin.items('/calls')[0]['id']}"


def test_a_long_conversation_begins_with_its_end(server, console):
    messages = [Message("customer", f"word{n}.") for n in range(150)]
    asked, answered = ToolCall("c", "slow_tool", {}, ModelStep(0)), ToolResult("c", 1, "ok", "late")
    (id,) = stored(server, [asked, *messages, answered])

    end = console.text(f"/inbox/{id}/entries")
    start = console.text(f"/inbox/{id}/entries", until=re.search(r'data-after="(\d+)"', end)[1])

    assert re.findall(r"word\d+\.", start + end) == [each.text for each in messages]
    assert "word0." not in end
    assert "slow_tool" in end


def test_only_our_own_images_are_loaded_and_only_web_addresses_are_linked(server, console):
    urls = ("/files/abc", "https://example.org/a.png", "javascript:alert(1)")
    files = tuple(Attachment(url, "image/png") for url in urls)
    (id,) = stored(server, [Message("customer", "", files)])

    entries = console.text(f"/inbox/{id}/entries")

    assert re.findall(r'<img src="([^"]+)', entries) == ["/console/files/abc"]
    assert re.findall(r'<a [^>]*href="([^"]+)', entries) == ["/console/files/abc", urls[1]]
