import pytest

from tests.support.loopback import json_answer
from tests.support.scripted import call, calls, says
from tests.support.server import eventually
from tests.support.shop import Gate, order_tool, text_of


@pytest.fixture
def server_settings():
    return {"max_turns": 2}


def test_an_account_with_a_stalled_backend_is_refused_and_holds_up_nobody(
    server, admin, backend, model
):
    order_tool(admin, backend)
    backend.answer = stalled = Gate(json_answer({}))
    looks_up = calls(call("order_status", {"id": "1"}))
    model.always(
        lambda sent: (
            looks_up
            if "order?" in text_of(sent, "user") and not text_of(sent, "tool")
            else says("Done.")
        )
    )
    *waiting, late = (admin.chat() for _ in range(3))
    for chat in waiting:
        chat.send("My order?")
    eventually(lambda: len(backend.requests) == 2)

    refusal = admin.post(f"{late.path}/messages", json={"text": "Hi"})

    assert (refusal.status_code, refusal.headers["Retry-After"], late.entries()) == (429, "5", [])
    assert server.add_account("boss@other.example")[1].chat().say("Hi")[-1]["text"] == "Done."
    stalled.open()
    eventually(lambda: all(chat.texts("assistant") for chat in waiting))
