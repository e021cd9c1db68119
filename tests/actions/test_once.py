"""Repeats and limits within one conversation."""

import pytest

from deskhand.actions.similarity import likeness
from tests.support.loopback import json_answer
from tests.support.scripted import call, calls, says
from tests.support.server import eventually
from tests.support.shop import (
    THREE,
    TWO,
    booking_tool,
    direct_booking_tool,
    keys,
    notices,
    of_kind,
    order_tool,
)


def test_the_same_write_in_a_later_turn_needs_a_yes_and_gets_a_new_key(admin, backend, model):
    direct_booking_tool(admin, backend)
    model.will(TWO, says("Booked."), TWO, says("Booked again."))
    chat = admin.chat()
    chat.say("For 2")

    assert "already done once" in chat.say("Is that sorted?")[-1]["text"]
    assert len(backend.requests) == 1
    chat.say("Yes please")
    assert len(set(keys(backend))) == 2


def test_a_failure_and_a_later_success_each_get_one_statement(admin, backend, model):
    direct_booking_tool(admin, backend, receipt_template="{{ r.id }} for {{ arguments.guests }}")
    backend.answer = lambda sent: json_answer(
        {"id": "B-7"}, 409 if sent.json["guests"] == 3 else 201
    )
    model.will(THREE, TWO, TWO, says("See you."))

    texts = of_kind(admin.chat().say("For 3, or else 2"), "message", "text")

    assert texts[1:] == [
        "Sorry, “Book a table” did not go through.\nGuests: 3",
        "B-7 for 2",
        "See you.",
    ]


def test_calls_are_capped_for_each_tool_and_conversation(admin, backend, model):
    order_tool(admin, backend, max_calls=2)
    direct_booking_tool(admin, backend, max_calls=1)
    reads = calls(*(call("order_status", {"id": id}) for id in "123"))
    model.will(*[reads, TWO, THREE, says("Done.")] * 2)

    for _ in range(2):
        outcomes = of_kind(admin.chat().say("Go"), "tool_result", "outcome")
        assert outcomes == ["ok", "ok", "refused", "ok", "refused"]


def test_a_tool_that_keeps_failing_is_paused_briefly(admin, backend, model, later):
    direct_booking_tool(admin, backend)
    backend.answer = json_answer({}, 501)
    model.will(calls(*(call("book", {"guests": n}) for n in range(7))), says("Hm."))
    chat = admin.chat()
    chat.say("Go")
    assert len(backend.requests) == 5

    backend.answer = json_answer({})
    model.will(TWO, says("Booked."))
    with later(seconds=31):
        assert chat.say("Again")[-1]["text"] == "Booked."


@pytest.mark.parametrize("idempotent", [True, False])
def test_an_action_keeps_its_key_until_it_has_succeeded(admin, backend, model, idempotent):
    booking_tool(admin, backend, idempotent=idempotent)
    chat = admin.chat()

    for status in (429, 422, 201, 201):
        backend.answer = json_answer({}, status)
        model.will(TWO, says("There."))
        chat.say("Try again")
        chat.say("yes")

    first, *_, fresh = keys(backend)
    assert keys(backend) == [first, first, first, fresh] and fresh != first


@pytest.mark.parametrize(
    ("first", "second", "is_twin"),
    [
        ("Anna Roth", "anna roth", True),
        ("Anna Roth", "Anna  Roth.", True),
        ("Jörg Müller-Lüdenscheidt", "JORG MULLER LUDENSCHEIDT", True),
        ("+49 30 2312-5101", "+493023125101", True),
        ("2027-03-22T19:00:00+01:00", "2027-03-22T18:00:00Z", True),
        ("12.50", 12.5, True),
        ("Müller at 19:00", "Mueller at 19:00:00", True),
        (["b", "a"], ["A", "B"], True),
        ("Anna Roth", "Anne Roth", False),
        ("12.50", "1250", False),
        ("-15", "15", False),
        ("seats 1 2", "seats 12", False),
        ("5 €", "5 $", False),
        ("2027-03-22", "2027-03-23", False),
    ],
)
def test_near_twins_differ_only_in_spelling(first, second, is_twin):
    assert (likeness({"v": first}) == likeness({"v": second, "note": ""})) is is_twin


def test_a_near_twin_is_put_to_the_customer_as_a_repeat(admin, backend, model):
    direct_booking_tool(admin, backend, param_schema=[{"name": "name"}])
    names = ("Anna Roth", "anna roth", "Anna  Roth")
    model.will(calls(*(call("book", {"name": name}) for name in names)))
    chat = admin.chat()
    chat.say("For Anna Roth")
    eventually(lambda: len(chat.entries("tool_result")) == 3)
    assert "already done once" in chat.texts("system")[-1]

    assert "not carried out a second time" in chat.say("no")[-1]["text"]
    assert len(backend.requests) == 1
    assert [kind for kind, _ in notices(chat)] == ["done", "not_done"]


def test_being_glad_that_it_was_done_once_is_no_wish_for_a_second(admin, backend, model):
    booking_tool(admin, backend)
    model.will(TWO, says("Booked."), TWO, says("You are welcome."))
    chat = admin.chat()
    for text in ("For 2", "perfect", "Did it go through?", "perfect, thanks"):
        chat.say(text)

    assert (len(backend.requests), chat.texts("assistant")[-1]) == (1, "You are welcome.")
