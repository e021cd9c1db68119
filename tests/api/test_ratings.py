"""A rating is stored in the log, and sets nothing off."""

from datetime import timedelta

import pytest
import time_machine

from deskhand.assistants.timers import run_timers
from deskhand.base import clock
from tests.support.scripted import call, calls, says
from tests.support.server import eventually
from tests.support.shop import Gate, booking_tool, text_of


def rate(chat, score, client=None, **fields):
    return (client or chat.client).post(f"{chat.path}/rating", json={"score": score, **fields})


def test_the_latest_rating_counts_and_goes_with_its_contact(server, admin, model):
    model.will(says("At nine."))
    chat = admin.chat()
    chat.say("When do you open?")

    first, again = (rate(chat, "good") for _ in range(2))
    assert (first.status_code, again.json()) == (201, first.json())
    assert rate(chat, "fine").json()["field"] == "score"
    assert rate(chat, "bad", comment="x" * 2001).json()["field"] == "comment"
    assert rate(chat, "bad", server.client("operator")).status_code == 403
    assert rate(chat, "bad", server.client("backend")).status_code == 404

    chat.change(status="closed")
    changes = [rate(chat, "bad", comment=f" Too slow {n} ").status_code for n in range(10)]
    assert changes == [201] * 9 + [409]
    assert (chat.state()["status"], len(model.requests)) == ("closed", 1)
    assert chat.state()["rating"] == {"score": "bad", "comment": "Too slow 8"}

    contact = f"/contacts/{chat.created['contact']['id']}"
    assert "Too slow 8" in admin.get(f"{contact}/export").text
    assert admin.delete(contact).status_code == 204
    assert rate(chat, "good").status_code == 404


@pytest.mark.storage
def test_it_drops_no_draft_breaks_no_yes_and_reaches_no_model(admin, backend, model):
    booking_tool(admin, backend)
    drafting = Gate(calls(call("book", {"guests": 2})))
    model.will(drafting, says("Booked."))
    chat = admin.chat()
    chat.send("A table for 2")
    drafting.wait()
    rate(chat, "bad", comment="Sluggish")
    drafting.open()
    eventually(lambda: chat.entries("approval"))
    rate(chat, "good", comment="Sprightly")

    chat.say("yes")

    assert (len(backend.requests), len(model.requests)) == (1, 2)
    assert "Sluggish" not in (sent := text_of(model.requests[-1])) and "Sprightly" not in sent


def test_it_does_not_put_off_the_closing(server, admin, model):
    model.will(says("At nine."))
    chat = admin.chat(close_after_minutes=60)
    chat.say("When do you open?")
    with time_machine.travel(clock.now() + timedelta(minutes=59)) as traveller:
        rate(chat, "good")
        traveller.shift(timedelta(minutes=2))
        server.run(run_timers(server.app.db))

    assert chat.state()["status"] == "closed"
