"""Follows the clicks of docs/rules-guide.md against the demo's backend."""

from contextlib import AsyncExitStack

import pytest
import yaml
from playwright.sync_api import expect

from deskhand.demo.launcher import CONFIGURATION, listen
from deskhand.demo.servers import DemoBackend
from tests.support.console import save
from tests.support.scripted import call, calls, says


@pytest.fixture
def server_settings():
    return {"allow_hosts": "127.0.0.1"}


@pytest.fixture
def demo(server, admin):
    """The demo's backend, and its tools for customers and orders."""
    backend, stack = DemoBackend(), AsyncExitStack()
    url = "http://" + server.run(stack.enter_async_context(listen(backend.application())))
    text = CONFIGURATION.read_text().replace("${BACKEND_URL}", url)
    for tool in yaml.safe_load(text.replace("${BACKEND_SECRET}", backend.secret))["tools"]:
        if tool.get("slug") in ("lookup_customer", "get_order", "cancel_order", "refund_order"):
            admin.create("/tools", **tool)
    yield
    server.run(stack.aclose())


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def try_out(page, samples):
    for name, value in samples.items():
        page.locator("#bench").get_by_label(name, exact=True).fill(value)
    with page.expect_response("**/tools/test"):
        press(page, "Test")
    return page.locator("#result")


def add_rule(page, field, comparison, *, other=None, value=None, otherwise=None, reason):
    press(page, "Add a rule")
    rule = page.get_by_role("group", name="Rule", exact=True).last
    rule.get_by_label("Field", exact=True).select_option(field)
    rule.get_by_label("Comparison").select_option(label=comparison)
    if other:
        rule.get_by_label("Compare with").select_option(other)
    else:
        rule.get_by_label("Value", exact=True).fill(value)
    if otherwise:
        rule.get_by_label("Otherwise").select_option(label=otherwise)
    rule.get_by_label("Reason").fill(reason)


def add_owner_rule(page, record):
    reason = "That order belongs to another customer."
    add_rule(page, f"{record}.customer_id", "is", other="vars.customer_id", reason=reason)


def open_tool(page, title):
    """Open a tool, and remove the rows that the demo has given it."""
    page.goto("/console/tools")
    page.get_by_role("link", name=title).click()
    page.locator("#samples input").first.wait_for()
    while (remove := page.get_by_role("button", name="Remove", exact=True)).count():
        remove.first.click()


def add_order_lookup(page):
    press(page, "Add a lookup")
    page.get_by_label("Tool", exact=True).select_option(label="Order status")


def remember_the_customer(page):
    open_tool(page, "Look up a customer")
    try_out(page, {"phone": "+49 30 23125101"})
    press(page, "Add a variable")
    page.get_by_role("combobox", name="Value to remember").select_option("response.id")
    page.get_by_label("Name of the variable").fill("customer_id")
    expect(try_out(page, {})).to_contain_text("vars.customer_id1")


def guard_the_read(page):
    open_tool(page, "Order status")
    try_out(page, {"order_number": "KC-1001"})
    add_owner_rule(page, "response")
    result = try_out(page, {"order_number": "KC-2001", "vars.customer_id": "1"})
    expect(result).to_contain_text("the model would not get this response")
    expect(result.get_by_role("button", name="status")).to_be_visible()


def build_cancel(page):
    open_tool(page, "Cancel an order")
    add_order_lookup(page)
    try_out(page, {"order_number": "KC-1001", "vars.customer_id": "1"})
    add_owner_rule(page, "order")
    add_rule(page, "order.status", "is", value="pending", reason="That order has already shipped.")
    page.get_by_role("textbox", name="Confirmation").fill("We will cancel:")
    page.get_by_label("Field for the confirmation").select_option("order.items[*].name")
    press(page, "Insert")
    expect(try_out(page, {})).to_contain_text("We will cancel: Espresso beans, Milk jug")
    result = try_out(page, {"order_number": "KC-1002"})
    expect(result).to_contain_text("A rule refuses this call.")
    expect(result.get_by_role("button", name="Send it for real")).to_have_count(0)


def build_refund(page):
    open_tool(page, "Refund an order")
    add_order_lookup(page)
    try_out(page, {"order_number": "KC-1003", "amount": "150", "vars.customer_id": "1"})
    add_owner_rule(page, "order")
    staff = {"otherwise": "Ask your team", "reason": "More than 100 euros."}
    add_rule(page, "arguments.amount", "is at most", value="100", **staff)
    expect(try_out(page, {})).to_contain_text("your team would have to approve")


@pytest.mark.full
@pytest.mark.sqlite
def test_the_guide_builds_rules_that_hold(page, admin, model, demo):
    for step in (remember_the_customer, guard_the_read, build_cancel, build_refund):
        step(page)
        save(page)

    def answer(tool, **arguments):
        """Let the model make a call, say yes if the server asks, and return the call's result."""
        model.will(calls(call(tool, arguments)))
        chat.say("Please do it.")
        if admin.items("/approvals", status="pending", by="customer"):
            chat.say("yes")
        return chat.entries("tool_result")[-1]["text"]

    chat = admin.chat()
    model.always(says("Done."))
    assert "Call lookup_customer first" in answer("cancel_order", order_number="KC-1001")
    answer("lookup_customer", phone="+49 30 23125101")
    assert "another customer" in answer("get_order", order_number="KC-2001")
    assert "another customer" in answer("cancel_order", order_number="KC-2001")
    assert "already shipped" in answer("cancel_order", order_number="KC-1002")
    assert "KC-1001 is cancelled" in answer("cancel_order", order_number="KC-1001")
    assert "refunded €100.00" in answer("refund_order", order_number="KC-1003", amount=100)
    assert "staff have to approve" in answer("refund_order", order_number="KC-1003", amount=100.01)
    assert [each["outcome"] for each in admin.items("/actions")] == ["ok", "ok"]
