import re

import pytest

from deskhand.scenarios.store import read_one
from tests.support.loopback import json_answer
from tests.support.orders import OWNER, Orders, cancel, identify, refund
from tests.support.scenarios import recorded, run_all, words
from tests.support.scripted import call, calls, says
from tests.support.server import Chat

pytestmark = [pytest.mark.slow, pytest.mark.sqlite]

DONE = says("Done.")


def test_a_conversation_with_rules_is_recorded_and_notices_a_changed_rule(
    admin, backend, model, console
):
    shop = Orders(admin, backend)
    shop.orders["1"]["first_name"] = "Greta"
    shop.change(shop.get, rules=[OWNER | {"require": "response.customer_id == vars.customer_id"}])
    cancelling = shop.add_cancel(
        param_schema=[{"name": name, "description": name} for name in ("order_id", "by", "tier")],
        bound={"by": "vars.mail", "tier": "contact.attributes.tier"},
        success_when='response.state == "accepted" && order.total > 0',
        receipt_template="{{ order.first_name }}, your {{ order.item }} is cancelled.",
    )
    refunding = shop.add_refund()
    start = {
        "assistant_id": admin.create("/assistants", name="Ada")["id"],
        "contact": {"identifier": "K-7781", "verified": True, "attributes": {"tier": "gold"}},
        "variables": {"mail": "g@real.se"},
    }
    chat = Chat(admin, admin.create("/conversations", **start))
    script = [
        *(calls(cancel("1")), identify(), calls(call("get_order", {"id": "3"})), DONE),
        *(calls(cancel("1"), cancel("2"), refund(150), text="Is this all?"), DONE),
    ]
    model.will(*script)
    chat.say("I am Anna. What is in order 3?")
    chat.say("Cancel 1 and 2, and refund 150.")
    shop.orders["2"]["status"] = "shipped"
    chat.say("Yes")
    requests = len(backend.requests)

    source = recorded(console, chat)

    assert not re.search("greta|real.se|7781|^#", source, re.I)
    scenario = read_one(source)
    assert scenario.variables == {"mail": "person1@example.com"}
    reading, asking, answering = (step.expect for step in scenario.conversation)
    assert [each.because for each in reading.refused] == [OWNER["message"]]
    assert len(asking.confirmation) == 3
    done, waiting = answering.calls
    assert (done.outcome, done.receipt) == ("ok", "Alex, your Tent is cancelled.")
    assert done.request.body == {"by": "person1@example.com", "tier": "gold"}
    assert waiting.approval == "staff"
    model.will(*script)
    assert "1 of 1 passed" in run_all(console)

    shop.change(shop.get, slug="fetch_order")
    fetched = {"order": {"tool": "fetch_order", "arguments": {"id": "arguments.order_id"}}}
    shop.change(refunding, lookups=fetched)
    lax = [OWNER, {"require": 'order.status != "lost"'}]
    shop.change(cancelling, slug="cancel", lookups=fetched, rules=lax)
    renamed = [call("cancel", {"order_id": id}) for id in "12"]
    model.will(identify(), calls(call("fetch_order", {"id": "3"})), DONE)
    model.will(calls(*renamed, refund(150)), DONE)
    page = words(run_all(console))
    assert "This call should have been refused." in page
    assert 'Holds order.status != "lost" A rule of cancel order.status = "shipped"' in page
    assert len(backend.requests) == requests


def test_a_recording_says_which_lookups_it_lacks(admin, backend, model, console):
    shop = Orders(admin, backend)
    backend.answer = json_answer({"notes": "x" * 20_000, "status": "pending"})
    each = {"tool": "get_order", "each": "range(11)", "arguments": {"id": "string(item)"}}
    rule = {"require": 'orders.all(order, order.status == "pending")'}
    shop.add_cancel(lookups={"orders": each}, rules=[rule])
    chat = shop.annas_chat()
    model.will(calls(cancel("1")), calls(cancel("1")), DONE)
    chat.say("Cancel it.")

    comment = " ".join(re.findall("^# (.*)", recorded(console, chat), re.M))

    assert "Some answers of get_order are missing" in comment
    assert "An answer of get_order was too long" in comment
    assert "The rules of cancel_order judge the recorded values differently" in comment
    assert "A lookup has no canned answer that fits." in words(run_all(console))
