import asyncio
from contextlib import ExitStack

import pytest

from deskhand.base import admission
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


@pytest.mark.parametrize("server_settings", [{}], ids=["default capacity"])
def test_a_busy_accounts_turn_sees_what_came_while_it_waited(server, admin, model):
    limiter, account = server.app.admission, server.account_id

    async def crowd(turns):
        """Bring the account to one turn short of busy, with a queue that takes 10 s or more."""
        for _ in range(admission.BUSY):
            turns.enter_context(limiter.track_turn(account))
        return asyncio.gather(*(limiter.wait_for_capacity(account) for _ in range(2000)))

    async def disperse(queue):
        queue.cancel()
        await asyncio.gather(queue, return_exceptions=True)

    model.will(says("Both."))
    chat = admin.chat()
    with ExitStack() as turns:
        queue = server.run(crowd(turns))
        chat.send("First")
        eventually(lambda: limiter.is_busy(account))
        chat.send("Second")
        assert model.requests == []

    server.run(disperse(queue))

    assert eventually(lambda: chat.texts("assistant")) == ["Both."]
    assert "Second" in text_of(model.requests[0], "user")


async def test_busy_accounts_start_their_turns_by_turns():
    server, started = admission.AdmissionControl(max_turns=500), []

    async def start(account):
        await server.wait_for_capacity(account)
        started.append(account)

    with ExitStack() as turns:
        for _ in range(admission.BUSY + 1):
            assert not server.is_busy(1)
            turns.enter_context(server.track_turn(1))
        assert (server.is_busy(1), server.is_busy(2)) == (True, False)
        await asyncio.gather(*map(start, [1, 1, 1, 2, 2]))

    assert started == [1, 2, 1, 2, 1]


def test_an_account_is_paced_sooner_while_a_quieter_one_has_a_turn():
    server = admission.AdmissionControl(max_turns=100)
    with ExitStack() as turns:
        for _ in range(20):
            turns.enter_context(server.track_turn(1))
        assert not server.is_busy(1)
        with server.track_turn(2):
            assert (server.is_busy(1), server.is_busy(2)) == (True, False)
