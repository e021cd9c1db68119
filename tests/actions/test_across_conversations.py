"""A write happens once for a proven person, in however many conversations they ask."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.loopback import json_answer
from tests.support.scripted import call, calls, says
from tests.support.server import eventually
from tests.support.shop import (
    THREE,
    TWO,
    Gate,
    booking_tool,
    direct_booking_tool,
    keys,
    notices,
    of_kind,
    order_tool,
)

ANNA = {"identifier": "u-1", "email": "anna@example.com", "phone": "+4930123", "verified": True}


class TestAnotherConversation:
    @pytest.mark.parametrize(
        ("contact", "same"),
        [
            (ANNA, True),
            ({"email": "Anna@Example.com", "verified": True}, True),
            ({"phone": "+4930123", "verified": True}, True),
            (ANNA | {"verified": False}, False),
            (ANNA | {"identifier": "u-2"}, False),
        ],
    )
    def test_the_same_write_of_one_proven_person_is_a_repeat(
        self, admin, backend, model, contact, same
    ):
        direct_booking_tool(admin, backend, bound={"chat": "conversation.id"})
        model.will(TWO, says("Booked."), TWO).always(says("Booked."))
        admin.chat(ANNA).say("For 2")

        last = admin.chat(contact).say("For 2")[-1]["text"]

        assert ("already done once" in last, len(backend.requests)) == (same, 1 if same else 2)

    def test_another_account_has_its_own_people(self, server, admin, backend, model):
        model.will(*[TWO, says("Booked.")] * 2)
        for client in (admin, server.add_account("boss@other.example")[1]):
            direct_booking_tool(client, backend)
            client.chat(ANNA).say("For 2")

        assert len(set(keys(backend))) == 2

    def test_a_write_in_doubt_holds_there_too_and_both_hear_how_it_ends(
        self, admin, backend, model
    ):
        direct_booking_tool(admin, backend)
        backend.answer = json_answer({}, 504)
        model.will(TWO, says("Hm."), TWO, THREE, says("Hm."))
        chats = admin.chat(ANNA), admin.chat(ANNA)
        outcomes = [of_kind(chat.say("For 2"), "tool_result", "outcome") for chat in chats]
        (action,) = admin.items("/actions")
        admin.post(f"/actions/{action['id']}", json={"resolution": "done"})

        assert (outcomes, len(backend.requests)) == ([["unknown"], ["unknown", "refused"]], 1)
        done = ("done", "“Book a table” was carried out.\nGuests: 2")
        assert [notices(chat)[-1] for chat in chats] == [done, done]

    @pytest.mark.parametrize(("status", "idempotent"), [(422, False), (504, True)])
    def test_a_second_try_there_has_the_first_key(self, admin, backend, model, status, idempotent):
        direct_booking_tool(admin, backend, idempotent=idempotent)
        model.will(*[TWO, says("There.")] * 2)
        first, second = admin.chat(ANNA), admin.chat(ANNA)
        backend.answer = json_answer({}, status)
        first.say("For 2")
        backend.answer = json_answer({})
        second.say("For 2")

        assert len(set(keys(backend))) == 1
        assert notices(second)[-1][0] == "done"
        assert notices(first)[-1][0] == ("done" if idempotent else "not_done")
        assert admin.items("/actions", outcome="unknown") == []

    def test_a_yes_in_each_at_the_same_moment_books_once(self, admin, backend, model):
        booking_tool(admin, backend)
        chats = [admin.chat(ANNA) for _ in range(4)]
        model.will(*[TWO] * 4).always(says("There."))
        for chat in chats:
            chat.say("For 2")

        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda chat: chat.say("yes"), chats))

        assert len(backend.requests) == 1

    def test_a_write_drafted_in_doubt_is_dropped_once_the_doubt_has_ended(
        self, admin, backend, model
    ):
        direct_booking_tool(admin, backend)
        order_tool(admin, backend)
        first, second = admin.chat(ANNA), admin.chat(ANNA)
        reading = Gate(json_answer({}))
        backend.answer = lambda sent: (
            reading(sent) if sent.method == "GET" else json_answer({}, 504)
        )
        reworded = calls(call("order_status", {"id": "7"}), call("book", {"guests": 3}))
        model.will(TWO, says("Hm."), TWO, reworded, says("Done."))
        first.say("For 2")
        second.send("For 2")
        reading.wait()
        admin.post(f"/actions/{admin.items('/actions')[0]['id']}", json={"resolution": "done"})
        reading.open()

        eventually(lambda: len(model.requests) == 5)
        assert [request.method for request in backend.requests] == ["POST", "GET"]
