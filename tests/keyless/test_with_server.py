"""Each test runs twice: with the server's sentences as they are, and with all of them reworded."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
import time_machine

from deskhand.keyless.model import GuidedModel
from deskhand.llm.interface import AssistantCalled, ServerSaid
from tests.support.keyless import ScriptedEngine
from tests.support.loopback import json_answer
from tests.support.shop import booking_tool, of_kind, order_tool

REWORDED = "Other words, which mention guests and a name."


class RewordedModel(GuidedModel):
    async def respond(self, request, on_text):
        history = [reworded(item) for item in request.history]
        request = replace(request, instructions=REWORDED, history=history)
        return await super().respond(request, on_text)


def reworded(item):
    """Only the text of a success is the backend's own."""
    if isinstance(item, AssistantCalled):
        results = (
            replace(r, text=r.text if r.outcome == "ok" else REWORDED, told=r.told and REWORDED)
            for r in item.results
        )
        return replace(item, results=tuple(results))
    return replace(item, text=REWORDED) if isinstance(item, ServerSaid) else item


@pytest.fixture
def engine():
    return ScriptedEngine()


@pytest.fixture(params=[GuidedModel, RewordedModel])
def server_settings(engine, request):
    model = request.param(engine, "keyless")
    return {"models": SimpleNamespace(local=None, check=lambda _: None, get=lambda _: model)}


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


def test_a_write_that_staff_found_not_done_is_offered_again(admin, chat, backend, engine):
    backend.answer = json_answer({}, status=500)
    chat.say("yes")
    [action] = admin.get("/actions").json()["items"]
    admin.post(f"/actions/{action['id']}", json={"resolution": "not_done"}).raise_for_status()
    engine.script = ["book"]
    assert answers(chat, "A table for 4, please")[-1].startswith("Please confirm:")


def test_the_backends_reason_is_passed_on(admin, backend, engine):
    order_tool(admin, backend)
    backend.answer = json_answer({"error": "No such order."}, status=404)
    engine.script = ["order status"]
    assert answers(admin.chat(), "Where is order A-17?") == ["I couldn't find that. No such order."]


def test_only_the_invalid_value_is_asked_for_again(admin, backend, engine):
    guests = {"type": "integer", "description": "How many come", "maximum": 8}
    schema = {"type": "object", "properties": {"name": {"type": "string"}, "guests": guests}}
    schema["required"] = ["name", "guests"]
    booking_tool(admin, backend, param_schema=None, parameters=schema)
    engine.script = ["book"]
    assert answers(admin.chat(), "A table for 40, my name is Ada")[-1].endswith("How many come?")
