from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from deskhand.assistants.timers import run_timers
from tests.support.scripted import call, calls, fails, says
from tests.support.server import eventually
from tests.support.shop import Gate, booking_tool, direct_booking_tool, order_tool, text_of

HAND_OFF = calls(call("turnOffAiMode", {"reason": "Not sure"}))
QUESTION = "Do you ship to Norway?"


def last_said(model):
    return model.requests[-1]["messages"][-1]["content"]


def answer_after_hand_back(chat, model):
    model.will(says("We do."))
    chat.change(owner="assistant")
    return eventually(lambda: chat.texts("assistant"))


def assert_silent_after_hand_back(chat, model):
    asked = len(model.requests)
    chat.change(owner="assistant")
    chat.say("/human", client_id="first")  # a repeat, which only waits for the assistant
    assert (len(model.requests), chat.state()["owner"]) == (asked, "assistant")


@pytest.mark.parametrize("step", [HAND_OFF, fails(401)], ids=["tool", "fallback"])
def test_a_question_that_staff_hand_back_without_a_reply_is_answered(admin, model, step):
    model.will(step)
    chat = admin.chat()
    chat.say(QUESTION)
    admin.create(f"{chat.path}/notes", text="The assistant knows this.")

    assert answer_after_hand_back(chat, model) == ["We do."]
    assert last_said(model).endswith(QUESTION)
    assert chat.state()["waiting_since"] is None


def test_so_is_a_question_that_the_command_overtook(admin, model):
    model.will(slow := Gate(says("Too late.")))
    chat = admin.chat()
    chat.send(QUESTION)
    slow.wait()
    chat.say("/human")
    chat.send("/human")
    chat.send("And to Sweden?")
    slow.open()

    assert answer_after_hand_back(chat, model) == ["We do."]
    assert last_said(model).index(QUESTION) < last_said(model).rindex("And to Sweden?")
    assert "/human" not in text_of(model.requests[-1])


def test_so_are_the_words_behind_the_command(admin, model):
    chat = admin.chat()
    chat.say(f"/Mensch\n{QUESTION}")

    assert answer_after_hand_back(chat, model) == ["We do."]
    assert last_said(model).endswith(QUESTION)
    assert "/Mensch" not in text_of(model.requests[-1])


def test_the_steps_are_counted_anew(admin, backend, model):
    order_tool(admin, backend)
    look = calls(call("order_status", {"id": "1"}))
    model.will(look, look)
    chat = admin.chat(max_steps=1)
    chat.say(QUESTION)
    model.will(look)

    assert answer_after_hand_back(chat, model) == ["We do."]


def test_the_command_alone_is_no_question_however_often_it_came(admin, model):
    model.always(says("Hello."))
    chat = admin.chat()
    chat.say(QUESTION)
    for id in ("first", "second", "third"):
        chat.say("/human", client_id=id)

    assert_silent_after_hand_back(chat, model)
    chat.say("Thanks")
    assert "/human" not in text_of(model.requests[-1])


@pytest.mark.parametrize("settled_by", ["reply", "closing"])
def test_a_question_that_staff_settled_is_not_answered_again(admin, model, settled_by):
    model.will(HAND_OFF).always(says("Hello."))
    chat = admin.chat()
    chat.say(QUESTION)
    if settled_by == "reply":
        chat.send("We do.", author="staff")
    else:
        chat.change(status="closed")
        chat.change(status="open", owner="staff")
    chat.send("/human", client_id="first")

    assert_silent_after_hand_back(chat, model)


def test_the_command_is_not_found_in_earlier_conversations(admin, model):
    anna = {"identifier": "anna", "verified": True}
    admin.chat(anna).say("/human about my kettle")
    model.will(calls(call("searchPreviousConversations", {"query": "kettle"})), says("Yes."))

    admin.chat(anna).say("Remember?")

    assert "about my kettle" in text_of(model.requests[-1], "tool")
    assert "/human" not in text_of(model.requests[-1])


def test_a_request_that_was_carried_out_is_not_put_again(admin, backend, model):
    direct_booking_tool(admin, backend)
    book = calls(call("book", {"guests": 4}))
    model.will(book, fails(401), book)
    chat = admin.chat()
    chat.say("A table for 4")

    chat.change(owner="assistant")

    eventually(lambda: chat.entries("approval", status="pending"))
    assert text_of(model.requests[-1]).count("A table for 4") == 1
    assert len(backend.requests) == 1


def test_a_yes_from_before_the_handoff_is_no_consent_after_it(admin, backend, model):
    booking_tool(admin, backend)
    book = calls(call("book", {"guests": 4}))
    model.will(book, book)
    chat = admin.chat()
    chat.say("A table for 4")
    chat.say("/human yes")

    chat.change(owner="assistant")

    eventually(lambda: len(chat.entries("approval", status="pending")) == 2)
    assert backend.requests == []


def test_the_timer_gives_a_question_back_once_and_then_leaves_it_to_staff(server, admin, model):
    model.will(HAND_OFF, HAND_OFF)
    chat = admin.chat(hand_back_after_minutes=10)
    chat.say(QUESTION)

    for minutes in (11, 30, 60):
        with time_machine.travel(datetime.now(UTC) + timedelta(minutes=minutes)):
            server.run(run_timers(server.app.db))
            eventually(lambda: chat.state()["owner"] == "staff")

    assert len(chat.texts("system")) == 2
    assert chat.state()["waiting_since"]


def test_a_question_stays_open_through_a_second_handoff(admin, model):
    model.will(HAND_OFF, slow := Gate(says("Too late.")))
    chat = admin.chat()
    chat.say(QUESTION)
    chat.change(owner="assistant")
    slow.wait()
    chat.say("/human")
    slow.open()

    assert answer_after_hand_back(chat, model) == ["We do."]
    assert last_said(model).endswith(QUESTION)
