import threading

from tests.support.loopback import json_answer
from tests.support.scripted import call, calls, fails, says
from tests.support.server import eventually
from tests.support.shop import Gate, direct_booking_tool, of_kind


def test_a_write_that_is_repeated_in_its_turn_gets_the_stored_result(admin, backend, model):
    direct_booking_tool(admin, backend)
    backend.answer = json_answer({"booking": "B-1"})
    twice = calls(call("book", {"guests": 2}), call("book", {"guests": "2"}))
    model.will(twice, calls(call("book", {"guests": 2.0})), says("Booked."))

    entries = admin.chat().say("A table for two")

    assert len(backend.requests) == 1
    assert ["B-1" in text for text in of_kind(entries, "tool_result", "text")] == [True] * 3


def test_each_action_has_its_own_idempotency_key(admin, backend, model):
    direct_booking_tool(admin, backend)
    model.will(calls(call("book", {"guests": 2}), call("book", {"guests": 3})), says("Booked."))

    ids = of_kind(admin.chat().say("Two tables"), "tool_call", "call_id")

    keys = {request.headers["Idempotency-Key"] for request in backend.requests}
    assert len(keys - set(ids)) == 2


def test_a_takeover_lets_a_write_finish_and_stops_the_next(admin, backend, model):
    direct_booking_tool(admin, backend)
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
    direct_booking_tool(admin, backend)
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


def test_going_back_to_an_earlier_value_in_a_burst_is_a_new_write(admin, backend, model):
    direct_booking_tool(admin, backend)
    chat = admin.chat()

    def interrupted_by(text):
        return lambda _: chat.send(text) and says("Done.")

    two, three = (calls(call("book", {"guests": guests})) for guests in (2, 3))
    model.will(two, interrupted_by("Make it 3"), three, interrupted_by("No, 2"), two, says("2."))
    chat.say("For 2")
    chat.say("yes")

    assert [request.json["guests"] for request in backend.requests] == [2, 3, 2]


def test_an_unknown_write_is_not_sent_again_in_a_later_turn(admin, backend, model):
    direct_booking_tool(admin, backend)
    backend.answer = json_answer({}, 504)
    model.will(*[calls(call("book", {"guests": 2})), says("Hm.")] * 2)
    chat = admin.chat()
    chat.say("For 2")
    chat.say("Try again")

    assert len(backend.requests) == 1


def test_a_second_try_after_a_failure_keeps_the_key(admin, backend, model):
    direct_booking_tool(admin, backend)
    backend.answer = json_answer({}, 429)
    model.will(*[calls(call("book", {"guests": 2}))] * 2, says("Sorry."))
    admin.chat().say("For 2")

    first, second = (request.headers["Idempotency-Key"] for request in backend.requests)
    assert first == second


def test_the_fallback_says_that_a_write_was_carried_out(admin, backend, model):
    direct_booking_tool(admin, backend)
    model.will(calls(call("book", {"guests": 2})), fails(401))
    chat = admin.chat()
    chat.say("For 2")

    done, fallback = chat.texts("system")
    assert (done, fallback[:5]) == ("“Book a table” was carried out.\nGuests: 2", "Sorry")


def test_the_results_of_one_turn_share_a_budget(admin, backend, model):
    direct_booking_tool(admin, backend, read_only=True)
    backend.answer = json_answer({"text": "word " * 1500})
    model.will(calls(*(call("book", {"guests": n}) for n in range(25))), says("Phew."))

    texts = of_kind(admin.chat().say("Everything"), "tool_result", "text")

    assert len(texts[0]) > 7000
    assert sum(map(len, texts)) < 60_000
