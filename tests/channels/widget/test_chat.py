import gzip
import re
from contextlib import ExitStack
from datetime import UTC, datetime

import pytest
import time_machine

from deskhand.channels.widget import limits
from tests.support.console import MARKUP
from tests.support.scripted import call, calls, says
from tests.support.server import eventually
from tests.support.shop import Gate, order_tool
from tests.support.widget import Visitor, add_widget


def test_the_loader_is_under_5_kb_gzipped(server, admin):
    loader = admin.get(f"{server.url}/widget.js")
    assert "javascript" in loader.headers["content-type"]
    assert len(gzip.compress(loader.content)) < 5000


def test_a_browser_keeps_the_frames_scripts_only_under_their_own_version(server, admin):
    frame = admin.get(add_widget(admin)["preview_url"].removesuffix("/preview")).text
    script = server.url + re.search(r'src="(.*frame.js)"', frame)[1]

    assert "immutable" in admin.get(script).headers["cache-control"]
    assert admin.get(script.replace("/static/", "/static/0")).headers["cache-control"] == "no-store"


def test_the_frame_greets_only_on_allowed_origins_and_begins_no_conversation(server, admin):
    widget = add_widget(admin, {"greeting": f"**Hi** {MARKUP}"}, allowed_origins=["shop.example"])
    address = widget["preview_url"].removesuffix("/preview")
    frame = admin.get(address, headers={"Accept-Language": "de-AT,en"})

    assert frame.headers["content-security-policy"].endswith("'self' https://shop.example")
    assert "<strong>Hi</strong> &lt;img" in frame.text
    assert "KI-Assistent. Kann Fehler machen.</p>" in frame.text
    assert Visitor(server, widget).sees_nothing
    assert admin.items("/conversations") == []
    admin.patch(f"/channels/{widget['id']}", json={"enabled": False})
    assert admin.get(address).status_code == 404


def test_a_visitor_gets_each_message_once_and_no_call_or_note(server, admin, backend, model):
    order_tool(admin, backend)
    model.will(calls(call("order_status", {"id": "internal"})), says("**Soon**"))
    visitor = Visitor(server, add_widget(admin))
    assert visitor.send("*Hi*", client_id="a").json() == visitor.send("*Hi*", client_id="a").json()
    path = f"/conversations/{admin.items('/conversations')[0]['id']}"
    eventually(lambda: "Soon" in admin.get(f"{path}/entries").text)
    admin.create(f"{path}/notes", text="internal")
    admin.post(f"{path}/messages", json={"text": "Bye", "author": "staff"})

    with visitor.events() as events:
        state, *messages = (next(events)[1] for _ in range(4))
    with visitor.events(messages[1]["seq"]) as events:
        resumed = [next(events)[1] for _ in range(2)]

    assert (state["owner"], state["typing"]) == ("staff", False)
    assert [each["html"] for each in messages] == [
        None,
        "<p><strong>Soon</strong></p>\n",
        '<p class="plain" dir="auto">Bye</p>',
    ]
    assert resumed == [state, messages[2]]
    assert visitor.send("Hi", author="staff").status_code == 422


def test_a_visitor_is_limited_in_messages_and_streams(server, admin):
    widget = add_widget(admin)
    visitor = Visitor(server, widget)
    visitor.say("/human")
    statuses = [visitor.send("More").status_code for _ in range(limits.MESSAGES_OF_VISITOR.times)]
    assert statuses == [202] * (len(statuses) - 1) + [429]
    assert Visitor(server, widget).send("/human").status_code == 202

    def opens():
        with visitor.http.stream("GET", "events") as response:
            return response.status_code == 200

    with ExitStack() as stack:
        for _ in range(limits.STREAMS_OF_VISITOR):
            stack.enter_context(visitor.events())
        assert not opens()
    eventually(opens)


@pytest.mark.parametrize("limit", [limits.MESSAGES_OF_NETWORK, limits.VISITORS_OF_NETWORK])
def test_a_new_visitor_does_not_escape_the_limits_of_the_address(server, admin, limit):
    def use_up(conn):
        for _ in range(limit.times):
            limit.spend(conn, "127.0.0.1")

    visitor = Visitor(server, add_widget(admin))
    server.run(server.app.db.write(limit.reset, "127.0.0.1"))
    server.run(server.app.db.write(use_up))
    del visitor.http.headers["Authorization"]

    admitted = visitor.set_user()
    refused = visitor.send("Hi") if admitted.is_success else admitted
    assert refused.status_code == 429
    assert int(refused.headers["retry-after"]) > 0


def test_an_ipv6_network_counts_as_one_address():
    assert limits.network_key("2001:db8::1") == limits.network_key("2001:db8::ffff:2")
    assert limits.network_key("2001:db8::1") != limits.network_key("2001:db8:0:1::1")
    assert limits.network_key("::ffff:192.0.2.1") == "192.0.2.1"


def test_another_text_under_a_used_client_id_is_refused(server, admin):
    visitor = Visitor(server, add_widget(admin))
    texts = ("/human", "For 20", "/human")

    assert [visitor.send(text, client_id="m-1").status_code for text in texts] == [202, 409, 202]


def test_a_chat_goes_on_with_the_assistant_that_the_widget_has_now(server, admin, model):
    model.always(says("Hello."))
    widget = add_widget(admin)
    visitor = Visitor(server, widget)
    visitor.say("Hi")
    other = admin.create("/assistants", name="Bea")
    admin.patch(f"/channels/{widget['id']}", json={"assistant_id": other["id"]})

    visitor.say("Again")

    assert admin.items("/conversations")[0]["assistant_id"] == other["id"]


@time_machine.travel(datetime(2026, 10, 26, 2, tzinfo=UTC))
@pytest.mark.storage
def test_at_night_the_assistant_is_shown_to_help_until_staff_reply(server, admin, model):
    hours = {"timezone": "UTC", "opening_hours": {"mon": ["09:00-17:00"]}}
    visitor = Visitor(server, add_widget(admin, hours))
    visitor.say("/human")
    model.will(thinking := Gate(says("Behind the house.")))

    with visitor.events(visitor.send("Where do I park?").json()["seq"]) as events:
        assert {"owner": "staff", "assistant_helps": True, "typing": True}.items() <= (
            next(events)[1].items()
        )
        thinking.open()
        next(data for _, data in events if data.get("text") == "Behind the house.")
        path = f"/conversations/{admin.items('/conversations')[0]['id']}/messages"
        admin.post(path, json={"text": "Here I am", "author": "staff"})
        states = (data for name, data in events if name == "state")
        assert next(each for each in states if "assistant_helps" not in each)["owner"] == "staff"
