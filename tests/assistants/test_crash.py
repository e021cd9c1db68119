"""`kill -9` at each point of a turn."""

import pytest

from tests.support.loopback import json_answer
from tests.support.process import ServerProcess
from tests.support.scripted import call, calls, says
from tests.support.server import eventually
from tests.support.shop import Gate, booking_tool, direct_booking_tool, order_tool, text_of

pytestmark = pytest.mark.slow


@pytest.fixture
def process(tmp_path, model, backend):
    env = {
        "DESKHAND_DATA_DIR": str(tmp_path),
        "DESKHAND_MODEL": "scripted",
        "DESKHAND_MODEL_URL": model.url,
        "DESKHAND_ALLOW_HOSTS": backend.host,
    }
    running = ServerProcess(env)
    running.start()
    yield running
    running.kill()


def crash_at(gate, process):
    gate.wait()
    process.kill()
    gate.open()
    process.start()


def test_a_turn_survives_a_crash_in_the_model_in_a_read_and_in_a_write(process, backend, model):
    admin = process.init()
    order_tool(admin, backend)
    direct_booking_tool(admin, backend)
    thinking, reading, writing = Gate(says("Lost.")), Gate(json_answer({})), Gate(json_answer({}))
    backend.answer = lambda request: (reading if request.method == "GET" else writing)(request)
    step = calls(call("order_status", {"id": "1"}), call("book", {"guests": 2}))
    model.will(thinking, step, calls(call("book", {"guests": 2})), says("I am checking."))
    chat = admin.chat()

    chat.send("Order 1, and a table for two", client_id="first")
    for gate in (thinking, reading, writing):
        crash_at(gate, process)

    chat.say("Order 1, and a table for two", client_id="first")
    (notice,) = chat.texts("system")
    assert "can't tell whether" in notice
    assert [request.method for request in backend.requests] == ["GET", "GET", "POST"]
    assert [e["outcome"] for e in chat.entries("tool_result")] == ["ok", "unknown", "unknown"]
    assert "not known" in text_of(model.requests[2], "tool")
    assert "book" in chat.entries("note")[0]["text"]


def test_an_idempotent_write_that_a_crash_cut_short_goes_again_under_its_key(
    process, backend, model
):
    admin = process.init()
    booking_tool(admin, backend, idempotent=True)
    backend.answer = writing = Gate(json_answer({}))
    model.will(calls(call("book", {"guests": 2})), says("Booked."))
    chat = admin.chat()
    chat.say("For 2")

    chat.send("yes")
    crash_at(writing, process)

    assert eventually(lambda: chat.texts("assistant")) == ["Booked."]
    first, second = backend.requests
    assert (first.body, first.headers["Idempotency-Key"]) == (
        second.body,
        second.headers["Idempotency-Key"],
    )
    assert chat.entries("note") == []
