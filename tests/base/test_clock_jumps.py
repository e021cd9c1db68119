"""A clock that is set back or forward leaves nobody waiting, and lets no write through."""

from datetime import timedelta

import httpx2
import pytest
import time_machine

from deskhand.actions.triggers import retry_failed_end_tools
from deskhand.assistants.outages import schedule_probes
from deskhand.assistants.timers import run_timers
from deskhand.base import clock
from deskhand.base.errors import RateLimited
from deskhand.base.rate_limits import RateLimit
from deskhand.notifications.outbox import schedule_retries
from tests.support.loopback import json_answer
from tests.support.orders import Orders, refund
from tests.support.scripted import call, calls, fails, says
from tests.support.server import eventually
from tests.support.shop import Gate, booking_tool, decide, keys, of_kind
from tests.support.widget import Visitor, add_widget

pytestmark = pytest.mark.slow

ANNA = {"identifier": "u-1", "verified": True}
SORRY = says("Sorry.")
BACK = pytest.mark.parametrize("minutes", [-60, -3])
EITHER_WAY = pytest.mark.parametrize("minutes", [-60, 60])


@pytest.fixture
def jump():
    """Starts at the next noon, so that no day ends during the test."""
    with time_machine.travel(clock.now().replace(hour=12) + timedelta(days=1)) as traveller:
        yield lambda minutes: traveller.shift(timedelta(minutes=minutes))


@pytest.mark.parametrize("minutes", [-60, 60, -365 * 24 * 60])
def test_a_turn_that_a_restart_broke_off_is_answered(jump, server, admin, model, minutes):
    model.will(gate := Gate(SORRY)).always(says("Hello."))
    (chat := admin.chat()).send("Hi")
    gate.wait()
    server.stop()
    jump(minutes)
    server.start(httpx2.URL(server.url).port)

    assert eventually(lambda: chat.texts("assistant")) == ["Hello."]
    assert chat.say("Again")[-1]["text"] == "Hello."


@BACK
@pytest.mark.parametrize("server_settings", [{"model_retry_seconds": 0}])
def test_the_assistant_returns_after_an_outage(jump, server, admin, model, minutes):
    model.will(fails(503), says("Hello."))
    (chat := admin.chat()).say("Hi")
    jump(minutes)
    server.run(schedule_probes(server.app.db))

    assert eventually(lambda: chat.texts("assistant")) == ["Hello."]


def test_the_wait_for_staff_lasts_no_longer_than_it_is_set_to(jump, server, admin, model):
    model.will(says("Yes."))
    chat = admin.chat(hand_back_after_minutes=10)
    chat.send("One moment.", author="staff")
    chat.send("Still there?")
    for minutes in (-60, 9, 2):
        assert chat.state()["owner"] == "staff"
        jump(minutes)
        server.run(run_timers(server.app.db))

    assert eventually(lambda: chat.texts("assistant")) == ["Yes."]


def test_an_earlier_write_holds_up_no_later_one(jump, admin, backend, model):
    (shop := Orders(admin, backend)).add_refund(approval="none")
    model.will(calls(refund(5)), says("Done."), calls(refund(6)), says("Done."))
    shop.annas_chat().say("Refund 5")
    jump(-60)

    assert of_kind(shop.annas_chat().say("Refund 6"), "tool_result", "outcome") == ["ok"]


@EITHER_WAY
def test_two_conversations_cannot_both_spend_what_is_left(jump, admin, backend, model, minutes):
    shop = Orders(admin, backend)
    shop.add_refund(approval="none", rules=[{"require": "arguments.amount <= order.total"}])
    usual, slow = backend.answer, Gate(json_answer({}))
    backend.answer = lambda request: usual(request) if request.method == "GET" else slow(request)
    model.always(SORRY).will(calls(refund(59)), calls(refund(58)))
    first, second = shop.annas_chat(), shop.annas_chat()
    first.send("Refund")
    slow.wait()
    jump(minutes)
    second.send("Refund")
    eventually(lambda: len(backend.requests) >= 4)  # it has looked up twice, or has been sent
    shop.orders["1"]["total"] -= 59
    slow.open()

    assert eventually(lambda: second.entries("tool_result"))[0]["outcome"] == "refused"
    assert len(shop.writes) == 1


def test_a_write_that_ends_during_a_lookup_outdates_it(jump, admin, backend, model):
    shop = Orders(admin, backend)
    shop.add_refund(approval="none", rules=[{"require": "arguments.amount <= order.total"}])
    order = shop.orders["1"]
    usual, stale = backend.answer, Gate(json_answer(order))
    backend.answer = lambda request: (stale if len(backend.requests) == 1 else usual)(request)
    model.always(SORRY).will(calls(refund(59)), calls(refund(58)))
    (first := shop.annas_chat()).send("Refund")
    stale.wait()
    jump(-60)
    shop.annas_chat().say("Refund")
    order["total"] -= 58
    stale.open()

    assert eventually(lambda: first.entries("tool_result"))[0]["outcome"] == "refused"
    assert len(shop.writes) == 1


@pytest.mark.parametrize("is_older", [True, False])
def test_a_withdrawal_from_another_conversation_counts(jump, admin, backend, model, is_older):
    booking_tool(admin, backend, approval="staff")
    model.always(says("Noted."))
    other = admin.chat(ANNA) if is_older else None
    model.will(calls(call("book", {"guests": 2})))
    admin.chat(ANNA).say("For two")
    (approval,) = admin.items("/approvals")
    jump(-60)
    (other or admin.chat(ANNA)).say("Please do not book the table")

    assert (decide(admin, approval).status_code, backend.requests) == (409, [])


def test_words_from_before_a_request_do_not_withdraw_it(jump, admin, backend, model):
    booking_tool(admin, backend, approval="staff")
    model.always(says("Noted."))
    admin.chat(ANNA).say("Please do not book the table")
    jump(-60)
    model.will(calls(call("book", {"guests": 2})))
    admin.chat(ANNA).say("For two")

    assert decide(admin, admin.items("/approvals")[0]).status_code == 200
    eventually(lambda: backend.requests)


@BACK
def test_an_end_tool_is_tried_again(jump, server, admin, backend, model, minutes):
    booking_tool(admin, backend, trigger="conversation_end")
    backend.answer = json_answer({}, 429, {"Retry-After": "60"})
    model.will(says("Hello."))
    (chat := admin.chat()).say("Hi")
    chat.change(status="closed")
    eventually(lambda: chat.entries("tool_result"))
    backend.answer = json_answer({})
    jump(minutes)
    server.run(retry_failed_end_tools(server.app.db))

    eventually(lambda: admin.items("/actions")[0]["outcome"] == "ok")
    assert len(set(keys(backend))) == 1


@pytest.mark.parametrize("status", [200, 500, 429])
def test_webhooks_go_on(jump, server, admin, backend, status):
    def arrived():
        deliveries = admin.items(f"/webhooks/{hook['id']}/deliveries")
        return [each["event_id"] for each in deliveries if each["ok"]]

    backend.answer = json_answer({}, status, {"Retry-After": "60"} if status == 429 else {})
    hook = admin.create("/webhooks", url=backend.url, events=["conversation_closed"])
    admin.chat().change(status="closed")
    eventually(lambda: admin.items(f"/webhooks/{hook['id']}/deliveries"))
    jump(-60)
    backend.answer = json_answer({})
    admin.chat().change(status="closed")
    server.run(server.app.db.write(schedule_retries))

    eventually(lambda: len(set(arrived())) == 2)
    assert len(arrived()) == 2


@BACK
def test_a_rate_limit_lasts_no_longer_than_its_period(jump, server, minutes):
    def spend():
        server.run(server.app.db.write(limit.spend, "Anna"))

    limit = RateLimit("tries", 1, timedelta(minutes=1))
    spend()
    jump(minutes)
    assert not server.run(server.app.db.read(limit.is_used_up, "Anna"))
    spend()
    with pytest.raises(RateLimited) as refusal:
        spend()
    assert refusal.value.retry_after <= 60


def test_a_token_budget_goes_on_counting(jump, server, admin, model):
    model.always(says("Hello."))
    visitor = Visitor(server, add_widget(admin, {"daily_token_budget": 200}))
    assert visitor.say("Hi")["text"] == "Hello."
    jump(-60)

    assert visitor.say("Hi")["text"] == "Hello."
    assert "colleague" in visitor.say("Hi")["text"]
