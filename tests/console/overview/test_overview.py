import re

import pytest

from tests.support.console import Console, chromium, watched_page
from tests.support.loopback import json_answer
from tests.support.scripted import call, calls, says
from tests.support.server import Chat, eventually
from tests.support.shop import order_tool
from tests.support.tool_editor import add_calls
from tests.support.widget import Visitor, add_widget


def totals(html):
    return dict(re.findall(r'<h2 id="(\w+)">.*?class="total".*?>(.*?)<', html, re.S))


def test_the_figures_count_customers_and_leave_trials_out(server, console, admin, backend, model):
    order_tool(admin, backend)
    backend.answer = json_answer({}, 404)
    model.will(*[calls(call("order_status", {"id": "1"})), says("Not found.")] * 2)
    alone = admin.chat()
    alone.say("Order 1?")
    admin.chat().say("/human")
    path = f"/assistants/{alone.created['assistant_id']}/playground"
    trial = console.submit(path, {"text": "Order 1?"}).json()["conversation"]
    eventually(lambda: Chat(admin, {"id": trial}).texts("assistant"))

    shown = totals(console.text("/overview", days=30))

    counts = [shown[name] for name in ("conversations", "handoffs", "failures", "cost")]
    assert counts == ["2", "1", "1", "220"]
    with Console(server, account_id=server.add_account("other@example.org")[0]) as stranger:
        assert totals(stranger.text("/overview")) == {}


def test_the_first_steps_are_ticked_off(console, admin):
    assert console.text("/overview").count("This step is done.") == 0

    admin.create("/assistants", name="Ada")
    admin.create("/knowledge", text="Lamps")

    assert console.text("/overview").count("This step is done.") == 2


def test_a_request_that_never_left_is_a_failure_without_a_latency(console, admin, backend, model):
    order_tool(admin, backend)
    backend.__exit__(None, None, None)
    model.will(calls(call("order_status", {"id": "1"})), says("Sorry."))
    admin.chat().say("Order 1?")

    shown = totals(console.text("/overview"))

    assert (shown["failures"], shown["latency"]) == ("1", "–")
    assert " ms<" not in console.text("/tools") + console.text("/calls")


def test_the_tools_list_looks_past_any_number_of_trials(server, console, admin, backend, model):
    order_tool(admin, backend)
    path = f"/assistants/{admin.chat().created['assistant_id']}/playground"
    model.will(says("Hello."))
    trial = console.submit(path, {"text": "Hello"}).json()["conversation"]
    eventually(lambda: Chat(admin, {"id": trial}).texts("assistant"))
    add_calls(server, 1, "order_status", ms=40)
    add_calls(server, 2, "order_status", "failed", ms=9000, times=310)

    assert re.findall(r">(\d+%|\d+ calls?|\d+ ms)<", console.text("/tools")) == [
        "100%",
        "1 call",
        "40 ms",
    ]


@pytest.mark.full
def test_a_chat_in_the_widgets_preview_reaches_the_inbox_and_no_figure(
    server, console, admin, backend, model
):
    order_tool(admin, backend)
    model.will(calls(call("order_status", {"id": "1"})), says("It was sent."))
    with chromium() as browser, watched_page(browser, server) as page:
        page.goto(add_widget(admin)["preview_url"])
        frame = page.frame_locator("iframe")
        frame.get_by_role("textbox").fill("Order 1?")
        frame.get_by_role("textbox").press("Enter")
        frame.get_by_text("It was sent.").first.wait_for()

    assert admin.items("/conversations")[0]["id"] in console.text("/inbox", view="all")
    assert totals(console.text("/overview")) == {}
    assert "1 call" not in console.text("/tools")


@pytest.mark.parametrize("preview", [True, False])
def test_erasing_a_contact_leaves_the_tokens_as_they_were(server, console, admin, model, preview):
    model.always(says("Hello."))
    Visitor(server, add_widget(admin)).send("Hi", preview=preview)
    eventually(lambda: Chat(admin, admin.items("/conversations")[0]).texts("assistant"))
    (visitor,) = admin.items("/contacts")
    admin.chat().say("Hi")
    before = totals(console.text("/overview"))["cost"]

    admin.delete(f"/contacts/{visitor['id']}").raise_for_status()

    assert totals(console.text("/overview"))["cost"] == before
