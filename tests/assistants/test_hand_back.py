from datetime import UTC, datetime, timedelta

import pytest
import sqlalchemy as sa
import time_machine

from deskhand.assistants.timers import run_timers
from deskhand.conversations.tables import entries
from tests.support.loopback import json_answer
from tests.support.scripted import call, calls, fails, says
from tests.support.server import eventually
from tests.support.shop import Gate, booking_tool, decide, direct_booking_tool, order_tool, text_of

HAND_OFF = calls(call("turnOffAiMode", {"reason": "Not sure"}))
BOOK = call("book", {"guests": 4})
QUESTION = "Do you ship to Norway?"


def last_said(model):
    return model.requests[-1]["messages"][-1]["content"]


def answer_after_hand_back(chat, model):
    model.will(says("We do."))
    chat.change(owner="assistant")
    return eventually(lambda: chat.texts("assistant"))


def assert_silent_after_hand_back(chat, model, first="/human"):
    asked = len(model.requests)
    chat.change(owner="assistant")
    chat.say(first, client_id="first")  # a repeat, which only waits for the assistant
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


@pytest.mark.storage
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
    model.will(calls(BOOK), fails(401))
    chat = admin.chat()
    chat.say("A table for 4", client_id="first")

    assert_silent_after_hand_back(chat, model, "A table for 4")


def begin_a_write(chat, model, backend, *messages, status=200):
    """Set off a write with the last message, and return the gate that holds it."""
    backend.answer = gate = Gate(json_answer({}, status))
    model.will(calls(BOOK))
    for text in messages[:-1]:
        chat.say(text)
    chat.send(messages[-1])
    gate.wait()
    return gate


def ask_for_person(chat):
    chat.send("/human", client_id="first")
    eventually(lambda: chat.state()["owner"] == "staff")


def finish(chat, gate):
    results = len(chat.entries("tool_result"))
    gate.open()
    eventually(lambda: len(chat.entries("tool_result")) > results)


@pytest.mark.parametrize("status", [200, 409, 500])
@pytest.mark.parametrize("approval", ["none", "customer"])
def test_nor_is_one_that_ended_after_the_handoff(admin, backend, model, approval, status):
    booking_tool(admin, backend, approval=approval)
    chat, messages = admin.chat(), ["A table for 4", "yes"][: 1 + (approval == "customer")]
    gate = begin_a_write(chat, model, backend, *messages, status=status)
    ask_for_person(chat)
    finish(chat, gate)

    assert_silent_after_hand_back(chat, model)


def test_nor_one_that_is_still_being_sent(admin, backend, model):
    direct_booking_tool(admin, backend)
    gate = begin_a_write(chat := admin.chat(), model, backend, "A table for 4")
    ask_for_person(chat)
    model.will(says("It is booked."))

    chat.change(owner="assistant")
    gate.open()

    eventually(lambda: chat.texts("assistant"))
    assert text_of(model.requests[-1]).count("A table for 4") == 1


def test_a_question_that_came_during_the_write_is_answered(admin, backend, model):
    direct_booking_tool(admin, backend)
    gate = begin_a_write(chat := admin.chat(), model, backend, "A table for 4")
    chat.send(QUESTION)
    ask_for_person(chat)
    finish(chat, gate)

    assert answer_after_hand_back(chat, model) == ["We do."]
    assert last_said(model).endswith(QUESTION)
    assert text_of(model.requests[-1]).count("A table for 4") == 1


@pytest.mark.parametrize("fate", ["pending", "approve", "decline", "withdraw"])
def test_a_request_to_staff_is_not_put_again(admin, backend, model, fate):
    booking_tool(admin, backend, approval="staff")
    model.will(calls(BOOK, call("turnOffAiMode", {"reason": "A large party"})))
    chat = admin.chat()
    chat.say("A table for 4", client_id="first")
    told = len(chat.texts("system"))
    if fate == "withdraw":
        chat.send("I withdraw my request")
    elif fate != "pending":
        decide(admin, admin.items("/approvals")[0], fate).raise_for_status()
    eventually(lambda: fate == "pending" or len(chat.texts("system")) > told)

    assert_silent_after_hand_back(chat, model, "A table for 4")


def test_deciding_an_earlier_request_leaves_the_question_open(admin, backend, model):
    booking_tool(admin, backend, approval="staff")
    model.will(calls(BOOK), HAND_OFF)
    chat = admin.chat()
    chat.say("A table for 4")
    chat.say(QUESTION)
    decide(admin, admin.items("/approvals")[0]).raise_for_status()
    eventually(lambda: chat.entries("message", notice="done"))

    assert answer_after_hand_back(chat, model) == ["We do."]
    assert last_said(model).endswith(QUESTION)


@pytest.mark.parametrize("approval", ["none", "staff"])
@pytest.mark.parametrize("written", ["before the handoff", "to staff"])
def test_a_write_after_a_hand_back_asks_the_customer(admin, backend, model, approval, written):
    booking_tool(admin, backend, approval=approval)
    chat = admin.chat()
    if written == "to staff":
        chat.change(owner="staff")
    else:
        model.will(HAND_OFF)
    chat.say("A table for 4")
    admin.create(f"{chat.path}/notes", text="I have booked it by hand.")
    model.will(calls(BOOK)).always(says("Booked."))

    chat.change(owner="assistant")

    (question,) = eventually(lambda: admin.items("/approvals"))
    assert (question["by"], backend.requests) == ("customer", [])
    chat.say("yes")
    waiting = [each["by"] for each in admin.items("/approvals") if each["status"] == "pending"]
    assert (len(backend.requests), waiting) == ((1, []) if approval == "none" else (0, ["staff"]))


def test_a_write_that_the_customer_asks_for_afterwards_does_not(admin, backend, model):
    direct_booking_tool(admin, backend)
    chat = admin.chat()
    chat.say("/human")
    chat.change(owner="assistant")
    model.will(calls(BOOK), says("Booked."))

    chat.say("A table for 4")

    assert len(backend.requests) == 1


def test_a_handoff_whose_entry_names_no_question_gets_it_answered(server, admin, model):
    model.will(says("Hello."), HAND_OFF)
    chat = admin.chat()
    chat.say("Good morning")
    chat.say(QUESTION)
    as_released = '{"owner": "staff", "reason": "auto", "echo": false, "kind": "owner_change"}'
    rewrite = sa.update(entries).filter_by(kind="owner_change").values(body=as_released)
    server.run(server.app.db.write(lambda conn: conn.execute(rewrite)))
    model.will(says("We do."))

    chat.change(owner="assistant")

    eventually(lambda: "We do." in chat.texts("assistant"))
    assert last_said(model).endswith(QUESTION)
    assert text_of(model.requests[-1]).count("Good morning") == 1


def test_a_wish_for_a_person_goes_back_to_staff_only_once(admin, model):
    def hands_off_if_it_can(body):
        offered = [tool["function"]["name"] for tool in body["tools"]]
        return HAND_OFF if "turnOffAiMode" in offered else says("Nobody is free. Can I help?")

    model.always(hands_off_if_it_can)
    chat = admin.chat()
    chat.say("I want to talk to a person")
    chat.change(owner="assistant")
    eventually(lambda: chat.state()["owner"] == "staff")

    chat.change(owner="assistant")

    assert eventually(lambda: chat.texts("assistant")) == ["Nobody is free. Can I help?"]
    chat.say("No, a person please")
    assert chat.state()["owner"] == "staff"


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


@pytest.mark.storage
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
