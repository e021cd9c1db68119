import re
from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from tests.support.loopback import json_answer
from tests.support.mail import Mailbox
from tests.support.scripted import call, calls, says
from tests.support.server import eventually
from tests.support.shop import booking_tool, decide, direct_booking_tool, order_tool

BOOK = calls(call("book", {"guests": 2}))


@pytest.fixture
def server_settings():
    with Mailbox() as box:
        yield box.settings


def words(html):
    return " ".join(re.sub(r"<[^>]+>", " ", html.partition("<main")[2]).split())


def listed(console, **query):
    return re.findall(r'"clip" href="/console/calls/(\d+)">(.*?)<', console.text("/calls", **query))


def test_calls_follow_their_tool_through_a_new_slug_and_stay_after_it(
    admin, console, backend, model
):
    def ask(slug):
        model.will(calls(call(slug, {"id": "7"})), says("Sent."))
        admin.chat().say("Order 7?")

    def ids(**query):
        return [each["id"] for each in admin.items("/calls", **query)]

    first = order_tool(admin, backend)["id"]
    ask("order_status")
    admin.patch(f"/tools/{first}", json={"slug": "orders"})
    ask("orders")

    assert ids(tool="orders") == ids(tool_id=first) == [2, 1]
    assert ids(tool="order_status") == [1]
    assert listed(console, tool="orders") == [("2", "Order status"), ("1", "Order status")]
    assert ">2 calls<" in console.text("/tools")
    assert "Called as order_status" in console.text("/calls/1")

    admin.delete(f"/tools/{first}")
    heir = order_tool(admin, backend, slug="orders", title="Parcels")["id"]
    ask("orders")

    assert (ids(tool="orders"), ids(tool_id=first)) == ([3], [2, 1])
    named = [(each["tool"], each["tool_id"]) for each in admin.items("/calls")]
    assert named == [("orders", heir), ("orders", first), ("order_status", first)]
    gone = [("2", "orders (deleted)"), ("1", "orders (deleted)")]
    assert (listed(console), listed(console, tool=first)) == ([("3", "Parcels"), *gone], gone)
    assert f'<option value="{first}" >orders (deleted)<' in console.text("/calls")
    assert "Open the tool" not in console.text("/calls/2")
    assert ">1 call<" in console.text("/tools")


@pytest.mark.parametrize(
    ("rule", "whom", "lifetime"),
    [
        ({"approval": "customer"}, "the customer", timedelta(hours=1)),
        ({"approval": "staff"}, "staff", timedelta(days=3)),
        ({"requires_verified": True}, "a code", timedelta(minutes=30)),
    ],
)
def test_a_waiting_call_says_for_what_until_it_expires(
    admin, console, backend, model, rule, whom, lifetime
):
    booking_tool(admin, backend, **rule)
    model.will(BOOK)
    chat = admin.chat()
    chat.say("For 2")

    assert f"Held for {whom}" in console.text(f"/inbox/{chat.id}/entries")
    assert f"Waits for {whom} Nothing is sent until then." in words(console.text("/calls/1"))
    assert (len(listed(console, outcome="waited")), listed(console, outcome="refused")) == (1, [])
    assert admin.items("/calls", outcome="refused")[0]["wait"]["status"] == "pending"
    with time_machine.travel(datetime.now(UTC) + lifetime + timedelta(minutes=1)):
        assert f"Waited for {whom} No answer came in time." in words(console.text("/calls"))


@pytest.mark.parametrize(
    ("answer", "status", "ending"),
    [
        ("yes", 200, "The customer said yes. It was then carried out."),
        ("yes", 422, "The customer said yes. It then failed."),
        ("yes", 504, "The customer said yes. Its outcome was unknown."),
        ("no", 200, "The customer said no."),
    ],
)
def test_a_call_says_what_became_of_it(admin, console, backend, model, answer, status, ending):
    booking_tool(admin, backend)
    backend.answer = json_answer({}, status)
    model.will(BOOK, *[says("Well.")] * (answer == "yes"))
    chat = admin.chat()
    chat.say("For 2")
    chat.say(answer)

    for path in ("/calls", "/calls/1"):
        assert f"Waited for the customer {ending}" in words(console.text(path))
    assert ('href="/console/calls/2"' in console.text("/calls/1")) == (answer == "yes")


def test_calls_that_ask_for_the_same_share_one_ending(admin, console, backend, model):
    booking_tool(admin, backend, approval="staff")
    model.will(BOOK, BOOK, calls(call("book", {"guests": 9})), says("Booked."))
    chat = admin.chat()
    for text in ("For 2", "Is it booked?", "And another for 9"):
        chat.say(text)
    for_two, for_nine = admin.items("/approvals")

    decide(admin, for_nine, "decline")
    decide(admin, for_two)
    eventually(lambda: chat.texts("assistant"))

    waits = [each["wait"] for each in admin.items("/calls")]
    approved = {"on": "staff", "status": "approved", "reason": None}
    assert waits[2:] == [approved | {"next_call_id": 4, "next_outcome": "ok"}] * 2
    assert (waits[0], waits[1]["status"]) == (None, "declined")


def test_a_request_that_lapsed_says_why(admin, console, backend, model):
    tool = booking_tool(admin, backend)
    model.will(BOOK, calls(call("book", {"guests": 3})))
    chat = admin.chat()
    chat.say("For 2")
    chat.say("Sorry, for 3")
    admin.delete(f"/tools/{tool['id']}")

    assert "A newer request replaced it." in console.text("/calls/1")
    assert "Its tool was changed or deleted meanwhile." in console.text("/calls/2")


def test_a_repeated_call_does_not_read_as_a_second_write(admin, console, backend, model):
    direct_booking_tool(admin, backend)
    model.will(BOOK, BOOK, says("Booked."))
    admin.chat().say("For 2")

    flags = [(each["sent"], each["replayed"]) for each in admin.items("/calls")]
    assert flags == [(False, True), (True, False)]
    assert "nothing was sent again" in console.text("/calls/2")
    assert ">1 call<" in console.text("/tools")


def test_a_test_under_an_unsaved_slug_belongs_to_its_tool(admin, backend):
    id = order_tool(admin, backend)["id"]
    order_tool(admin, backend, slug="parcels")

    admin.post("/tools/test", json={"tool_id": id, "tool": {"slug": "parcels"}})

    assert [each["tool_id"] for each in admin.items("/calls")] == [id]
