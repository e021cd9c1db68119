from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from deskhand.keyless.model import KeylessModel
from tests.support.keyless import ScriptedEngine
from tests.support.loopback import json_answer
from tests.support.shop import booking_tool, of_kind


@pytest.fixture
def engine(server):
    engine = ScriptedEngine()
    server.app.models._default = KeylessModel(engine, "guided")  # no setting names a fake engine
    return engine


@pytest.fixture
def chat(admin, backend, engine):
    """Asked to confirm, though the tool itself wants no approval."""
    booking_tool(admin, backend, receipt_template="Booking {{ response.id }} is made.")
    backend.answer = json_answer({"id": "B-7"})
    engine.script = ["book"]
    chat = admin.chat()
    [question] = answers(chat, "A table for 4, please")
    assert question.startswith("Please confirm:")
    assert backend.requests == []
    return chat


def answers(chat, text):
    return of_kind(chat.say(text), "message", "text")[1:]


def test_the_receipt_is_the_only_confirmation(chat, backend):
    assert answers(chat, "yes") == [
        "Booking B-7 is made.",
        "Is there anything else I can help with?",
    ]
    assert len(backend.requests) == 1


def test_a_no_is_not_brought_up_again(chat, backend):
    assert answers(chat, "no") == [
        "All right, I won't do that. “Book a table” was not carried out.\nGuests: 4"
    ]
    [reply] = answers(chat, "thanks")
    assert "welcome" in reply
    assert "\n" not in reply
    assert backend.requests == []


def test_a_correction_is_put_to_the_customer_anew(chat, backend):
    [question] = answers(chat, "yes, but make it 6")
    assert "Guests: 6" in question
    assert backend.requests == []


def test_a_yes_that_comes_too_late_brings_the_question_again(chat, backend):
    with time_machine.travel(datetime.now(UTC) + timedelta(hours=2)):
        question = answers(chat, "yes")[-1]
    assert "Guests: 4" in question
    assert backend.requests == []
