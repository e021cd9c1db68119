import threading

from tests.support.loopback import json_answer
from tests.support.scripted import call, calls, says
from tests.support.server import eventually
from tests.support.shop import Gate, booking_tool, of_kind


def test_a_write_that_is_repeated_in_its_turn_gets_the_stored_result(admin, backend, model):
    booking_tool(admin, backend)
    backend.answer = json_answer({"booking": "B-1"})
    twice = calls(call("book", {"guests": 2}), call("book", {"guests": "2"}))
    model.will(twice, calls(call("book", {"guests": 2.0})), says("Booked."))

    entries = admin.chat().say("A table for two")

    assert len(backend.requests) == 1
    assert ["B-1" in text for text in of_kind(entries, "tool_result", "text")] == [True] * 3


def test_each_action_has_its_own_idempotency_key(admin, backend, model):
    booking_tool(admin, backend)
    model.will(calls(call("book", {"guests": 2}), call("book", {"guests": 3})), says("Booked."))

    ids = of_kind(admin.chat().say("Two tables"), "tool_call", "call_id")

    keys = {request.headers["Idempotency-Key"] for request in backend.requests}
    assert len(keys - set(ids)) == 2


def test_a_takeover_lets_a_write_finish_and_stops_the_next(admin, backend, model):
    booking_tool(admin, backend)
    backend.answer = slow = Gate(json_answer({}))
    model.will(calls(call("book", {"guests": 2}), call("book", {"guests": 3})))
    chat = admin.chat()
    chat.send("Two tables")
    slow.wait()
    chat.change(owner="staff")
    slow.open()

    eventually(lambda: len(chat.entries("tool_result")) == 2)
    assert [entry["outcome"] for entry in chat.entries("tool_result")] == ["ok", "refused"]
    assert len(backend.requests) == 1


def test_stopping_the_server_lets_a_write_finish(server, admin, backend, model):
    booking_tool(admin, backend)
    backend.answer = slow = Gate(json_answer({"booking": "B-1"}))
    model.will(calls(call("book", {"guests": 2})), says("Booked."))
    chat = admin.chat()
    chat.send("A table for two")
    slow.wait()

    threading.Timer(0.5, slow.open).start()
    server.restart()

    assert eventually(lambda: chat.texts("assistant")) == ["Booked."]
    assert [entry["outcome"] for entry in chat.entries("tool_result")] == ["ok"]
    assert len(backend.requests) == 1
