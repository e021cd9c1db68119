import threading

import pytest

from tests.support.loopback import Answer, json_answer
from tests.support.outages import LONGER
from tests.support.scripted import call, calls, chunk, event_stream, says
from tests.support.server import PATIENCE, eventually
from tests.support.shop import Gate, booking_tool, direct_booking_tool, text_of

BOOK = calls(call("book", {"guests": 4}))


def held(first, rest, release):
    stream = event_stream(
        chunk({"content": first}), chunk({"content": rest}), chunk(finish_reason="stop"), "[DONE]"
    )

    def body():
        yield stream.body[0]
        release.wait(2 * PATIENCE)
        yield from stream.body[1:]

    return Answer(200, body(), stream.headers)


def test_the_first_token_is_spoken_while_the_model_still_writes(phone, chat, model):
    model.will(held("Hello", " **there**, see [us](https://a.example) 🙂", go := threading.Event()))
    phone.socket.send("not JSON")
    phone.send("prompt", voicePrompt="H", last=False)
    phone.say("Hi, a.example")

    assert eventually(lambda: phone.frames) == [{"type": "text", "token": "Hello", "last": False}]
    go.set()
    eventually(lambda: phone.frames[-1]["last"])
    assert phone.heard() == ["Hello there, see us"]
    assert chat.texts("customer") == ["Hi, a.example"]
    assert "This is a phone call" in text_of(model.requests[0], "system")
    assert "sendImage" not in str(model.requests[0]["tools"])


def test_after_an_interruption_the_model_knows_only_what_was_heard(phone, chat, model, console):
    model.will(held("We open at nine and ", "close at five.", model.closing))
    model.will(says("Sundays are closed, as are holidays."), says("Bye."))
    phone.say("Hours?")
    phone.wait_for("nine and")
    phone.interrupt("We open")
    eventually(lambda: chat.entries("interruption"))
    phone.say("And Sunday?")
    phone.wait_for("holidays.")  # while the first stream is still held open
    phone.interrupt("sundays are closed")
    phone.say("Thanks")
    phone.wait_for("Bye.")

    assert text_of(model.requests[-1], "assistant") == "We open\nSundays are closed"
    assert model.requests[0]["messages"][0] == model.requests[-1]["messages"][0]
    assert "interrupted after “We open”" in console.text(f"/inbox/{chat.id}/entries")


def test_a_retry_does_not_repeat_what_was_spoken(phone, chat, model):
    model.will(event_stream(chunk({"content": "We open at"})), says("We open at nine."))
    phone.say("Hours?")
    phone.wait_for("nine.")
    assert "".join(phone.heard()) == "We open at nine."


@pytest.mark.storage
def test_a_slow_write_gets_a_filler_and_outlasts_an_interruption(
    phone, chat, model, admin, backend
):
    direct_booking_tool(admin, backend, receipt_template="Your table is booked.")
    backend.answer = gate = Gate(json_answer({}))
    model.will(BOOK, says("Anything else?"))
    phone.say("For 4")
    phone.wait_for("One moment, please.")
    phone.interrupt("One")
    phone.say("Hello?")
    eventually(lambda: len(chat.texts("customer")) == 2)
    gate.open()
    phone.wait_for("Anything else?")

    assert phone.heard() == ["System notice:", "Your table is booked.", "Anything else?"]
    assert [each["outcome"] for each in chat.entries("tool_result")] == ["ok"]


def test_a_yes_counts_only_after_the_whole_question(phone, chat, model, admin, backend):
    booking_tool(admin, backend, approval="customer")
    model.will(BOOK, BOOK, says("Booked."))
    phone.say("For 4")
    phone.wait_for("press 1")
    question = phone.heard()[0]
    assert question.startswith("Please confirm: Book a table. Guests: 4. Shall I")
    phone.interrupt("Please confirm: Book a")
    phone.say("Yes.")
    phone.wait_for("press 1", 2)
    assert backend.requests == []

    phone.interrupt(f"{question} Or press")
    phone.type("1#")
    phone.wait_for("Booked.")
    assert len(backend.requests) == 1


@pytest.mark.slow
def test_digits_are_one_message_up_to_a_hash_or_a_pause(phone, chat, model):
    model.will(says("And the PIN?"), says("Thanks."))
    phone.type("0471#")
    phone.wait_for("PIN")
    phone.type("1")
    phone.wait_for("Thanks.")
    assert chat.texts("customer") == ["0471", "1"]


def test_staff_who_take_over_are_read_out(phone, chat):
    eventually(lambda: chat.entries("phone_call", status="connected"))
    chat.send("Anna here. Dial *21*5#", author="staff")
    phone.wait_for("Anna here. Dial *21*5#")
    assert {frame["type"] for frame in phone.frames} == {"text"}


@pytest.mark.slow
@pytest.mark.parametrize("server_settings", [{"delay_notice_seconds": 0.4}])
@pytest.mark.storage
def test_a_caller_hears_that_it_takes_longer_and_then_the_answer(phone, chat, model):
    model.will(slow := Gate(says("At nine.")))
    phone.say("When do you open?")
    phone.wait_for("working on it.")
    phone.interrupt("Sorry, this")
    slow.open()
    phone.wait_for("At nine.")
    assert phone.heard() == [LONGER, "At nine."]
