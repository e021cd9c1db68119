import pytest

from tests.support.loopback import json_answer
from tests.support.scripted import call, calls, says
from tests.support.server import eventually
from tests.support.shop import booking_tool, of_kind, text_of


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
