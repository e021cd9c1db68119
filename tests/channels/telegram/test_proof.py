"""Proof by the button that shares the customer's contact."""

import pytest

from tests.channels.telegram.fixtures import texts
from tests.support.loopback import json_answer
from tests.support.scripted import call, calls, says
from tests.support.server import eventually, the_chat
from tests.support.shop import booking_tool, order_tool, text_of

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("channel")]

BOOK = calls(call("book", {"guests": 2}))


def waits(admin):
    found = (each["wait"] for each in admin.items("/calls"))
    return [(wait["on"], wait["status"]) for wait in found if wait]


@pytest.mark.parametrize(
    "needs",
    [
        {"requires_verified": True},
        {"bound": {"phone": "contact.phone"}},
        {"rules": [{"require": "contact.phone.startsWith('+49')"}]},
    ],
    ids=lambda needs: next(iter(needs)),
)
def test_ones_own_contact_resumes_the_call_and_takes_the_button_away(
    telegram, admin, backend, model, console, needs
):
    booking_tool(admin, backend, approval="none", **needs)
    model.will(BOOK, says("Booked."), says("I have it."))
    telegram.say("A table for 2")
    assert "share your phone number" in texts(telegram, 1)[0]
    assert telegram.keyboard == [[{"text": "Share my phone number", "request_contact": True}]]
    assert (backend.requests, waits(admin)) == ([], [("shared_contact", "pending")])
    assert "Waits for the phone number" in console.text("/calls")

    telegram.share_contact()
    thanks, receipt, reply = texts(telegram, 4)[1:]
    assert (thanks, reply) == ("Thank you, your phone number is confirmed.", "Booked.")
    assert "was carried out" in receipt
    assert (telegram.keyboard, waits(admin)) == (None, [("shared_contact", "proven")])
    assert "proven by the messenger" in console.text(f"/inbox/{the_chat(admin).id}/entries")

    telegram.share_contact()
    assert texts(telegram, 5)[4:] == ["I have it."]
    assert len(backend.requests) == 1


def test_another_card_proves_nothing_and_a_withdrawn_call_is_not_resumed(
    telegram, admin, backend, model
):
    def answered(send, reply):
        model.will(says(reply))
        send()
        eventually(lambda: texts(telegram, 1)[-1] == reply)

    booking_tool(admin, backend, approval="none", requires_verified=True)
    model.will(BOOK)
    telegram.say("A table for 2")
    eventually(lambda: telegram.keyboard)

    answered(lambda: telegram.share_contact(user_id=8), "Not yours.")
    origin = {"type": "hidden_user", "date": 1, "sender_user_name": "Tom"}
    answered(lambda: telegram.share_contact(forward_origin=origin), "An old one.")
    answered(lambda: telegram.say("anna@example.com"), "No code here.")
    assert telegram.keyboard
    assert not the_chat(admin).state()["contact"]["verified"]

    answered(lambda: telegram.say("Never mind, cancel that"), "All right.")
    answered(telegram.share_contact, "Anything else?")
    assert (telegram.keyboard, backend.requests) == (None, [])


def test_a_tool_that_needs_an_address_gets_no_button(telegram, admin, backend, model):
    booking_tool(admin, backend, bound={"email": "contact.email"})
    model.will(BOOK, says("Please sign in."))
    telegram.say("A table for 2")

    assert texts(telegram, 2)[-1] == "Please sign in."
    assert (telegram.keyboard, waits(admin)) == (None, [])


def test_a_start_tool_runs_before_the_resumed_call_that_needs_it(telegram, admin, backend, model):
    start = {"trigger": "conversation_start", "remember": {"guest": "response.id"}}
    booking_tool(admin, backend, bound={"phone": "contact.phone"}, **start)
    order_tool(admin, backend, requires_verified=True, bound={"guest": "vars.guest"})
    backend.answer = json_answer({"id": "g-7", "plan": "gold"})
    model.will(calls(call("order_status", {"id": "7"})), says("Shipped."), says("Bye."))
    telegram.say("Where is order 7?")
    eventually(lambda: telegram.keyboard)

    telegram.share_contact()
    assert texts(telegram, 3)[2] == "Shipped."
    telegram.say("Thanks")
    assert texts(telegram, 4)[3] == "Bye."

    loaded, asked = backend.requests
    assert (loaded.json["phone"], asked.query["guest"]) == ("+4915112345", "g-7")
    assert "gold" in text_of(model.requests[1], "tool")
