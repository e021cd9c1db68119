"""After a long outage the assistant comes back, unless the conversation belongs with staff."""

from datetime import timedelta

import pytest
import sqlalchemy as sa
import time_machine

from deskhand.assistants.outages import schedule_probes
from deskhand.assistants.tables import model_outages
from deskhand.base import clock
from tests.support.loopback import json_answer
from tests.support.outages import silent
from tests.support.scripted import call, calls, fails, says
from tests.support.server import eventually
from tests.support.shop import Gate, booking_tool, direct_booking_tool, order_tool, text_of

pytestmark = pytest.mark.slow

QUESTION = "Do you ship to Norway?"


@pytest.fixture
def server_settings():
    return {"model_retry_seconds": 0}


@pytest.fixture
def settle(server):
    return server.settle


@pytest.fixture
def later(server, settle):
    """Move the clock on, and run the probes that are then due."""
    with time_machine.travel(clock.now()) as traveller:

        def later(seconds=3600, wait=True):
            traveller.shift(timedelta(seconds=seconds))
            server.run(schedule_probes(server.app.db))
            if wait:
                settle()

        yield later


@pytest.fixture
def chat(admin, model):
    """A conversation that an outage has sent to staff."""
    model.always(fails(503))
    chat = admin.chat()
    assert "colleague" in chat.say(QUESTION)[-1]["text"]
    assert chat.state()["owner"] == "staff"
    return chat


def test_the_customer_writes_again_and_is_answered(chat, model):
    model.always(says("We do."))
    chat.send("Hello?")
    assert eventually(lambda: chat.texts("assistant")) == ["We do."]
    assert model.requests[-1]["messages"][-1]["content"].endswith(f"{QUESTION}\n\nHello?")
    assert (chat.state()["owner"], chat.state()["waiting_since"]) == ("assistant", None)


def test_a_caller_who_waits_gets_that_answer(chat, model):
    model.always(says("We do."))
    assert chat.say("Hello?")[-1]["text"] == "We do."


def test_a_caller_does_not_wait_once_the_probe_has_failed(chat):
    assert [entry["text"] for entry in chat.say("Hello?")] == ["Hello?"]


@pytest.mark.storage
def test_it_comes_back_by_itself_even_after_a_restart(server, chat, model, backend, later):
    order_tool(chat.client, backend)
    server.restart()
    model.will(calls(call("order_status", {"id": "7"})), says("We do."))
    later()
    assert (chat.texts("assistant"), len(backend.requests)) == (["We do."], 1)


def test_a_long_outage_is_quiet_and_one_probe_serves_many(admin, chat, model, later):
    others = [admin.chat(assistant_id=chat.created["assistant_id"]) for _ in range(5)]
    for other in others:
        other.say("Hi")
    before, asked = chat.entries(), len(model.requests)
    for _ in range(10):
        later()
    assert (chat.entries(), len(model.requests)) == (before, asked + 10)

    model.always(says("Back."))
    later()
    assert [each.texts("assistant") for each in (chat, *others)] == [["Back."]] * 6
    assert len(model.requests) == asked + 16


STEPS_IN = {
    "reply": lambda chat: chat.send("Anna here", author="staff"),
    "note": lambda chat: chat.client.create(f"{chat.path}/notes", text="Mine."),
    "assignment": lambda chat: chat.change(assignee_id=chat.client.items("/staff")[0]["id"]),
    "take-over": lambda chat: chat.change(owner="staff"),
    "wish for a person": lambda chat: chat.send("/human"),
}


@pytest.mark.parametrize("step_in", STEPS_IN)
def test_it_stays_away_once_the_conversation_is_staffs(server, chat, model, later, step_in):
    STEPS_IN[step_in](chat)
    model.always(says("Back."))
    chat.say("Hello?")
    later()
    assert (chat.state()["owner"], len(model.requests)) == ("staff", 1)
    assert not server.run(server.app.db.read(lambda c: c.execute(sa.select(model_outages)).all()))


def test_a_closed_conversation_stays_closed(chat, model, later):
    chat.change(status="closed")
    later()
    assert (chat.state()["status"], len(model.requests)) == ("closed", 1)


@pytest.mark.storage
def test_staff_who_step_in_during_the_probe_win(chat, model, settle):
    model.will(held := Gate(says("Too late.")))
    chat.send("Hello?")
    held.wait()
    chat.send("Anna here", author="staff")
    held.open()
    settle()
    assert (chat.state()["owner"], chat.texts("assistant")) == ("staff", [])


def test_a_probe_that_stalls_does_not_hold_up_the_next(chat, model, later):
    model.will(silent(model), says("We do."))
    later(wait=False)
    eventually(lambda: len(model.requests) == 2)
    assert chat.say("Hello?")[-1]["text"] == "We do."


@pytest.mark.parametrize("step", [fails(401), calls(call("turnOffAiMode", {"reason": "Refund"}))])
def test_a_handoff_for_another_cause_stays(admin, chat, model, later, step):
    model.will(step)
    chat.change(owner="assistant")
    eventually(lambda: chat.state()["owner"] == "staff")
    chat.say("Hello?")
    later()
    assert (chat.state()["owner"], len(model.requests)) == ("staff", 2)


def test_a_permanent_error_ends_the_probes_with_a_note(chat, model, later):
    model.always(fails(401))
    later()
    later()
    assert "key was refused" in chat.entries("note")[-1]["text"]
    assert len(model.requests) == 2


def test_probes_wait_as_long_as_the_provider_asks(chat, model, later):
    model.will(fails(429, headers={"Retry-After": "600"}), says("We do."))
    later()
    later(300)
    assert len(model.requests) == 2
    later(301)
    assert chat.texts("assistant") == ["We do."]


def test_a_write_before_the_outage_is_reported_and_not_repeated(admin, model, backend, later):
    booking_tool(admin, backend)
    model.will(calls(call("book", {"guests": 4})), fails(503), says("It is booked."))
    chat = admin.chat()
    chat.say("A table for 4")
    chat.say("yes")
    later()
    assert (chat.texts("assistant"), len(backend.requests)) == (["It is booked."], 1)
    assert text_of(model.requests[-1]).count("A table for 4") == 1


def test_a_write_after_it_needs_the_customers_yes(admin, chat, model, backend, later):
    direct_booking_tool(admin, backend)
    model.will(calls(call("book", {"guests": 4})))
    later()
    assert (chat.entries()[-1]["approval_id"], backend.requests) == (1, [])


def test_after_a_write_in_doubt_it_returns_only_when_the_customer_writes(
    admin, model, backend, later
):
    direct_booking_tool(admin, backend)
    backend.answer = json_answer({}, 500)
    model.will(calls(call("book", {"guests": 4})), fails(503)).always(says("Sorry."))
    chat = admin.chat()
    chat.say("A table for 4")
    later()
    assert (chat.state()["owner"], chat.texts("assistant")) == ("staff", [])
    assert chat.say("Hello?")[-1]["text"] == "Sorry."


def test_a_turn_that_keeps_breaking_off_is_left_with_staff(admin, chat, model, backend, later):
    order_tool(admin, backend)
    lookup = calls(call("order_status", {"id": "7"}))
    model.always(lambda body: fails(500) if body["messages"][-1]["role"] == "tool" else lookup)
    for _ in range(6):
        later(60)
    assert (len(backend.requests), chat.state()["owner"]) == (3, "staff")
