from datetime import datetime, timedelta

import pytest

from deskhand.actions.triggers import retry_failed_end_tools
from tests.support.loopback import json_answer
from tests.support.scripted import call, calls, says
from tests.support.server import eventually
from tests.support.shop import booking_tool, keys, of_kind, text_of


def test_a_start_tool_loads_context_once_and_is_not_the_models_to_call(admin, backend, model):
    booking_tool(admin, backend, trigger="conversation_start", bound={"who": "contact.identifier"})
    backend.answer = json_answer({"plan": "gold"})
    model.will(says("Hello."), calls(call("book", {"guests": 2})), says("No."))
    chat = admin.chat({"identifier": "u-1", "verified": True})
    chat.say("Hi")

    assert of_kind(chat.say("Again"), "tool_result", "outcome") == ["invalid"]
    assert [request.json for request in backend.requests] == [{"who": "u-1", "chatId": chat.id}]
    assert "gold" in text_of(model.requests[0], "tool")
    assert "book" not in [tool["function"]["name"] for tool in model.requests[0]["tools"]]


@pytest.mark.parametrize(
    "needs",
    [{"bound": {"to": "contact.email"}}, {"rules": [{"require": "contact.email.contains('@')"}]}],
    ids=["bound", "rule"],
)
def test_a_start_tool_that_lacked_proof_runs_once_when_it_arrives(admin, backend, model, needs):
    booking_tool(admin, backend, trigger="conversation_start", **needs)
    backend.answer = json_answer({"plan": "gold"})
    model.always(says("Hello."))
    person = {"identifier": "u-1", "verified": True}
    chat = admin.chat(person)
    assert of_kind(chat.say("Hi"), "tool_result", "outcome") == ["refused"]
    assert of_kind(chat.say("Still there?"), "tool_result", "outcome") == []

    admin.chat(person | {"email": "kim@example.com"})
    assert of_kind(chat.say("And now?"), "tool_result", "outcome") == ["ok"]
    assert "gold" in text_of(model.requests[-1], "tool")

    admin.chat(person | {"phone": "+4915112345"})
    assert of_kind(chat.say("Thanks"), "tool_result", "outcome") == []
    assert len(backend.requests) == 1


@pytest.mark.parametrize("status", [500, 504])
def test_its_failure_does_not_touch_the_answer(admin, backend, model, status):
    booking_tool(admin, backend, trigger="conversation_start")
    backend.answer = json_answer({}, status)
    model.will(says("Hello."))

    assert of_kind(admin.chat().say("Hi"), "message", "text") == ["Hi", "Hello."]


def test_an_end_tool_gets_each_message_once_whoever_the_owner_is(server, admin, backend, model):
    booking_tool(admin, backend, trigger="conversation_end")
    model.always(says("Hello."))
    chat = admin.chat()
    chat.say("Hi")
    admin.create(f"{chat.path}/notes", text="Private")
    chat.change(owner="staff", status="closed")
    eventually(lambda: chat.entries("tool_result"))
    chat.change(status="open")
    chat.change(status="closed")
    server.restart()
    chat.say("Me again")
    chat.change(status="closed")

    eventually(lambda: len(chat.entries("tool_result")) == 2)
    assert [[m["text"] for m in request.json["transcript"]] for request in backend.requests] == [
        ["Hi", "Hello."],
        ["Me again", "Hello."],
    ]
    assert not text_of(model.requests[1], "tool")


class TestAnEndToolThatFails:
    @pytest.fixture
    def close(self, admin, backend, model):
        def closed(answer):
            booking_tool(admin, backend, trigger="conversation_end")
            backend.answer = answer
            model.will(says("Hello."))
            chat = admin.chat()
            chat.say("Hi")
            chat.change(status="closed")
            eventually(lambda: chat.entries("tool_result"))
            return chat

        return closed

    def retry(self, server, chat, later, days):
        results = len(chat.entries("tool_result"))
        with later(days=days):
            server.run(retry_failed_end_tools(server.app.db))
            eventually(lambda: len(chat.entries("tool_result")) > results)

    @pytest.mark.slow
    def test_it_is_tried_again_by_itself_under_its_key(self, admin, backend, close):
        chat = close(json_answer({}, 503, {"Retry-After": "1"}))
        backend.answer = json_answer({})

        eventually(lambda: admin.items("/actions")[0]["outcome"] == "ok")
        first, second = backend.requests
        assert (second.body, keys(backend)[1]) == (first.body, keys(backend)[0])
        assert (chat.state()["status"], chat.texts("system")) == ("closed", [])

    def test_the_pauses_grow_and_then_staff_get_it(self, server, admin, backend, close, later):
        chat, pauses = close(json_answer({}, 429)), []
        while retry_at := admin.items("/actions")[0]["retry_at"]:
            failed_at = chat.entries("tool_result")[-1]["at"]
            pauses.append(datetime.fromisoformat(retry_at) - datetime.fromisoformat(failed_at))
            self.retry(server, chat, later, days=len(pauses))

        assert pauses == sorted(set(pauses)) and pauses[-1] > timedelta(hours=5)
        assert (len(keys(backend)), len(set(keys(backend)))) == (8, 1)
        assert admin.items("/actions")[0]["needs_review"]

    @pytest.mark.parametrize("status", [503, 401])
    def test_in_doubt_or_refused_it_goes_to_staff(self, admin, backend, console, close, status):
        chat = close(json_answer({}, status))
        (action,) = admin.items("/actions")
        assert action["retry_at"] is None
        assert chat.id in console.text("/inbox", view="waiting")
        assert "Send again" in console.text("/actions")

        backend.answer = json_answer({})
        admin.post(f"/actions/{action['id']}", json={"resolution": "resend"}).raise_for_status()

        eventually(lambda: admin.items("/actions")[0]["outcome"] == "ok")
        assert keys(backend) == keys(backend)[:1] * 2
        assert "Send again" not in console.text("/actions")
