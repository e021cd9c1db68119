from datetime import UTC, datetime, timedelta

import pytest

from tests.channels.twilio_voice.fake import twiml
from tests.support.scripted import call, calls, says
from tests.support.server import Chat, eventually
from tests.support.shop import booking_tool


def test_zero_transfers_the_call_and_staff_hear_if_nobody_answers(phone, chat):
    phone.type("0#")
    say, dial = phone.after_the_end()
    assert say.text == "Please hold while I connect you to a colleague."
    assert (dial.tag, dial.text) == ("Dial", "+4930123456")

    for _ in range(2):
        say, hang_up = twiml(phone.post(dial.get("action"), DialCallStatus="no-answer"))
    assert ("nobody can take" in say.text, hang_up.tag) == (True, "Hangup")
    assert sum("call back" in note["text"] for note in chat.entries("note")) == 1
    assert chat.state()["status"] == "open"
    assert chat.state()["waiting_since"]


def test_without_a_number_the_caller_is_told_and_staff_get_a_note(
    server, admin, phone, assistant_id, model
):
    phone.create_channel(server, assistant_id)
    model.will(calls(call("turnOffAiMode", {"reason": "Refund"})))
    phone.say("My money")
    say, hang_up = phone.after_the_end()

    assert (say.text[:13], hang_up.tag) == ("Sorry, nobody", "Hangup")
    chat = Chat(admin, admin.items("/conversations")[0])
    assert "no number is set" in chat.entries("note")[-1]["text"]


@pytest.mark.parametrize("is_for_good", [False, True], ids=["holidays", "never open"])
def test_outside_opening_hours_nobody_is_dialled(admin, phone, chat, assistant_id, is_for_good):
    holidays = {str(datetime.now(UTC).date() + timedelta(days)): [] for days in (-1, 0, 1)}
    hours = {"mon": []} if is_for_good else holidays
    admin.patch(f"/assistants/{assistant_id}", json={"opening_hours": hours}).raise_for_status()

    phone.type("0#")

    assert [verb.tag for verb in phone.after_the_end()] == ["Say", "Hangup"]
    assert "opening hours" in chat.entries("note")[-1]["text"]


@pytest.mark.storage
def test_a_restart_sends_the_caller_to_staff_whose_answer_closes_the_call(server, phone, chat):
    eventually(lambda: chat.entries("phone_call", status="connected"))
    server.restart()
    _, dial = twiml(phone.post(phone.action, SessionStatus="failed"))
    assert chat.state()["owner"] == "staff"

    (hang_up,) = twiml(phone.post(dial.get("action"), DialCallStatus="completed"))
    assert (hang_up.tag, chat.state()["status"]) == ("Hangup", "closed")


def test_staff_get_the_news_that_comes_after_the_call(admin, phone, chat):
    twiml(phone.post(phone.action, CallStatus="completed"))

    admin.post(f"{chat.path}/updates", json={"text": "The bike is repaired."})

    assert "Please call back" in eventually(lambda: chat.entries("note"))[0]["text"]
    assert chat.state()["waiting_since"]


def test_a_yes_just_before_hanging_up_is_carried_out(phone, chat, model, admin, backend):
    booking_tool(admin, backend, approval="customer")
    model.will(calls(call("book", {"guests": 4})), says("Booked."))
    phone.say("For 4")
    phone.wait_for("press 1")
    phone.say("Yes")
    phone.socket.close()

    eventually(lambda: chat.state()["status"] == "closed")
    twiml(phone.post(phone.action, CallStatus="completed"))
    assert len(backend.requests) == 1
    assert len(chat.entries("phone_call", status="ended")) == 1
