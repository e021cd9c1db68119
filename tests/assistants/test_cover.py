"""The assistant keeps helping while a handoff waits outside opening hours."""

from datetime import UTC, datetime, timedelta
from uuid import UUID

import pytest
import time_machine

from deskhand.assistants.timers import run_timers
from deskhand.conversations import store
from deskhand.conversations.entries import Message
from deskhand.conversations.messages import store_message
from tests.support.scripted import call, calls, fails, says
from tests.support.server import eventually

HOURS = {"timezone": "UTC", "opening_hours": {"mon": ["09:00-17:00"]}}
OPENING = datetime(2026, 10, 26, 9, tzinfo=UTC)
NIGHT = OPENING - timedelta(hours=7)
HAND_OFF = calls(call("turnOffAiMode", {"reason": "A refund"}))
BOOK = calls(call("book", {"guests": 4}))
PARK = "Where do I park?"


@pytest.fixture
def clock():
    with time_machine.travel(NIGHT) as traveller:
        yield traveller


@pytest.fixture
def chat(clock, admin, model):
    """A conversation that was handed over at night."""
    model.will(HAND_OFF)
    chat = admin.chat(**HOURS)
    chat.say("I want my money back for last week")
    return chat


@pytest.fixture
def booking(admin, backend):
    parameters = [{"name": "guests", "type": "integer", "description": "Guests"}]
    admin.create(
        "/tools",
        title="Book",
        slug="book",
        description="Books a table",
        http_method="POST",
        endpoint_url=f"{backend.url}/book",
        param_schema=parameters,
    )


def last_request(model):
    return "\n".join(str(each.get("content")) for each in model.requests[-1]["messages"])


def test_the_assistant_answers_and_the_conversation_keeps_its_place_with_staff(chat, model):
    before = chat.state()
    model.will(says("Behind the house."))

    chat.say(PARK)

    assert chat.texts("assistant") == ["Behind the house."]
    after = chat.state()
    assert (after["owner"], after["waiting_since"]) == ("staff", before["waiting_since"])
    assert after["waiting_since"]
    assert len(chat.entries("owner_change")) == 1
    assert "The conversation waits for the team" in last_request(model)


def test_the_inbox_lists_it_as_waiting_and_says_that_the_assistant_helps(chat, console):
    assert "my money back" in console.text("/inbox", view="waiting")
    assert "the assistant keeps helping here" in console.text(f"/inbox/{chat.id}")

    chat.change(owner="staff")

    assert "keeps helping" not in console.text(f"/inbox/{chat.id}/outage")


STEPS_IN = {
    "reply": lambda chat: chat.send("Looking into it", author="staff"),
    "note": lambda chat: chat.client.post(f"{chat.path}/notes", json={"text": "Mine"}),
    "takeover": lambda chat: chat.change(owner="staff"),
}


@pytest.mark.parametrize("step_in", STEPS_IN.values(), ids=STEPS_IN)
def test_it_is_silent_once_staff_have_stepped_in(chat, model, step_in):
    step_in(chat)

    chat.say(PARK)

    assert chat.texts("assistant") == []
    assert len(model.requests) == 1


def test_a_reply_is_dropped_if_staff_step_in_while_it_is_written(chat, model):
    spent = chat.state()["usage"]

    def overtaken(_):
        chat.change(owner="staff")
        return says("Behind the house.")

    model.will(overtaken)

    chat.say(PARK)

    eventually(lambda: chat.state()["usage"] != spent)
    assert chat.texts("assistant") == []


def test_it_is_silent_while_the_team_is_in_and_helps_again_when_they_have_left(clock, chat, model):
    clock.move_to(OPENING)
    chat.say("/human")
    assert len(model.requests) == 1

    clock.shift(timedelta(hours=8))
    model.will(says("Behind the house."))
    chat.say(PARK)

    assert chat.texts("assistant") == ["Behind the house."]


def test_a_takeover_at_night_is_no_handoff(clock, admin, model):
    chat = admin.chat(**HOURS)
    chat.change(owner="staff")

    chat.say(PARK)

    assert model.requests == []


@pytest.mark.parametrize(
    ("text", "steps", "notice"),
    [
        ("/human", [], "Our team has your request"),
        ("And the deposit?", [HAND_OFF], "Our team has your request"),
        ("And the deposit?", [fails(401)], "Sorry, I can't help"),
        ("And the deposit?", [fails(503)], "Sorry, I can't help"),
    ],
)
def test_what_it_cannot_answer_stays_with_staff(chat, model, text, steps, notice):
    for step in steps:
        model.always(step)

    chat.say(text)

    assert chat.texts("system")[-1].startswith(notice)
    assert "Monday, October 26, 2026, 09:00" in chat.texts("system")[-1]
    model.always(says("Behind the house."))
    chat.say(PARK)
    assert chat.texts("assistant") == ["Behind the house."]
    assert (chat.state()["owner"], len(chat.entries("owner_change"))) == ("staff", 1)


def test_a_write_needs_consent_as_ever(booking, chat, model, backend):
    model.will(BOOK, says("See you."))

    chat.say("Meanwhile, a table for 4")
    assert backend.requests == []
    chat.say("yes")

    assert len(backend.requests) == 1
    assert (chat.texts("assistant"), chat.state()["owner"]) == (["See you."], "staff")


def test_its_question_lapses_when_staff_step_in(booking, admin, chat, model, backend):
    model.will(BOOK)
    chat.say("Meanwhile, a table for 4")
    (asked,) = chat.entries("approval")

    chat.send("I will book that for you", author="staff")

    pressed = admin.post(f"/approvals/{asked['approval_id']}", json={"decision": "approve"})
    assert pressed.status_code == 409
    assert backend.requests == []


def test_a_hand_back_reopens_the_first_question_and_none_that_was_answered(
    booking, chat, model, backend
):
    model.will(says("Behind the house."), BOOK, says("See you."), says("About your money..."))
    for text in (PARK, "A table for 4", "yes"):
        chat.say(text)

    chat.change(owner="assistant")

    eventually(lambda: "About your money..." in chat.texts("assistant"))
    reopened = model.requests[-1]["messages"][-1]["content"]
    assert "I want my money back" in reopened
    assert PARK not in reopened
    assert "The conversation waits for the team" not in reopened


def test_a_question_of_the_night_ends_soon_after_opening(
    booking, clock, server, admin, chat, model
):
    clock.move_to(OPENING - timedelta(minutes=1))
    model.will(BOOK)
    chat.say("A table for 4")

    def pending_after(minutes):
        clock.move_to(OPENING + timedelta(minutes=minutes))
        server.run(run_timers(server.app.db))
        return len(admin.items("/approvals", status="pending"))

    assert [pending_after(1), pending_after(6)] == [1, 0]


@pytest.mark.slow
@pytest.mark.parametrize("first", ["/human", "I want my money back"])
@pytest.mark.parametrize("step", [HAND_OFF, fails(401)], ids=["handoff", "failure"])
def test_a_hand_back_reopens_what_was_passed_on_during_the_night(clock, admin, model, first, step):
    chat = admin.chat(**HOURS)
    model.always(HAND_OFF)
    chat.say(first)
    for text, answer in (("And the deposit?", step), (PARK, says("Behind the house."))):
        model.always(answer)
        chat.say(text)

    model.always(HAND_OFF)
    chat.change(owner="assistant")
    eventually(lambda: len(chat.entries("owner_change")) == 3)
    model.always(says("About the deposit..."))
    chat.change(owner="assistant")

    eventually(lambda: "About the deposit..." in chat.texts("assistant"))
    reopened = model.requests[-1]["messages"][-1]["content"]
    assert "And the deposit?" in reopened
    assert ("money back" in reopened) == (first != "/human")
    assert PARK not in reopened


@pytest.mark.slow
def test_a_question_that_overtakes_a_handoff_is_answered(clock, admin, model):
    chat = admin.chat(**HOURS)

    def overtaken(_):
        chat.send(PARK)
        return HAND_OFF

    for count, text in enumerate(("I want my money back", "And the deposit?"), start=1):
        model.will(overtaken, says("Behind the house."))
        chat.say(text)
        assert chat.texts("assistant") == ["Behind the house."] * count
    assert len(chat.texts("system")) == 2


@pytest.mark.slow
def test_a_question_right_after_the_command_is_answered(clock, server, admin, model):
    chat = admin.chat(**HOURS)
    model.will(says("Behind the house."))

    def write_both(conn):
        id = store.find_in_account(conn, server.account_id, UUID(chat.id)).id
        for text in ("/human", PARK):
            store_message(conn, id, Message("customer", text))

    server.run(server.app.db.write(write_both))

    assert eventually(lambda: chat.texts("assistant")) == ["Behind the house."]
    assert (chat.state()["owner"], len(chat.texts("system"))) == ("staff", 1)


@pytest.mark.slow
def test_a_yes_just_after_opening_still_counts(booking, clock, chat, model, backend):
    clock.move_to(OPENING - timedelta(minutes=1))
    model.will(BOOK, says("See you."))
    chat.say("A table for 4")
    clock.move_to(OPENING + timedelta(minutes=1))

    chat.say("yes")
    chat.say(PARK)

    assert (len(backend.requests), chat.texts("assistant")) == (1, ["See you."])


@pytest.mark.slow
@pytest.mark.parametrize(("minutes", "answers"), [(5, ["Behind the house."]), (90, [])])
def test_a_recent_question_is_answered_when_the_team_leaves(
    clock, server, admin, model, minutes, answers
):
    closing = OPENING + timedelta(hours=8)
    clock.move_to(closing - timedelta(minutes=minutes))
    chat = admin.chat(**HOURS)
    model.always(says("Behind the house."))
    chat.say("/human")
    chat.say(PARK)

    clock.move_to(closing)
    server.run(run_timers(server.app.db))

    server.settle()
    assert chat.texts("assistant") == answers
