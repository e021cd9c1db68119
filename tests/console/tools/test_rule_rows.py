import json
import re
from html import unescape

import pytest
from playwright.sync_api import expect

from deskhand.base import clock
from deskhand.tools.rules.expression import Expression, Scope
from deskhand.versions.tables import versions
from tests.support.console import MARKUP, save
from tests.support.loopback import Answer
from tests.support.orders import LIMIT, ORDER, OWNER, PENDING, Orders
from tests.support.tool_editor import fields_in

pytestmark = pytest.mark.sqlite

EVERYTHING = {
    "bound": {
        "who": "vars.customer_id",
        "plan": "vars.Plan",
        "tier": "contact.attributes.the-tier",
    },
    "lookups": {"z": ORDER["order"], **ORDER}
    | {"all": {"tool": "get_order", "each": "[z.total]", "arguments": {"id": "item"}}},
    "rules": [OWNER, LIMIT, OWNER, {"require": "order.total>1\r\n&& true", "message": MARKUP}],
    "remember": {"state": "response.state", "count": "size(all) + 1"},
    "confirmation_template": "{{ order.item }} for {{ arguments.amount }}?",
    "success_when": "response.state=='accepted'",
}


@pytest.fixture
def orders(admin, backend):
    """The tools 1 and 2 find a customer and an order."""
    return Orders(admin, backend)


def test_rules_outlast_a_save_and_their_errors_name_a_row(admin, console, orders, form):
    tool = orders.add_refund(**EVERYTHING)
    fields = form(3)
    rule_keys = [name.removesuffix(".require") for name in fields if name.endswith(".require")]

    assert console.submit("/tools/3", fields).status_code == 200
    saved = admin.get("/tools/3").json()
    assert saved | {"updated_at": tool["updated_at"]} == tool
    assert list(saved["lookups"]) == ["z", "order", "all"]
    assert "<img src=x" not in console.text("/tools/3")

    moved = {f"{rule_keys[1]}.position": "9"}
    for control, text, message in [
        (f"{rule_keys[1]}.require", "1 +\nordr.total", "“ordr” at line 2, column 1"),
        (f"{rule_keys[0]}.message", "{{ order }}", "Line 1, column 4"),
        ("lookups:z.arguments.id", "order.total", "is not looked up yet"),
        ("lookups:order.name", "z", "already has this name"),
        ("lookups:order.name", "now", "cannot be named"),
        ("remember:state.value", "response.", "not valid CEL"),
        ("remember:state.name", "a b", "cannot be named"),
        ("source.name:plan", "", "Give a name"),
    ]:
        error = console.submit("/tools/3", fields | moved | {control: text}).json()
        assert (error["field"], message in error["detail"]) == (control, True), error

    console.submit(
        "/tools/3", fields | moved | {f"{rule_keys[1]}.otherwise": "handoff", "confirmed": ""}
    )
    history = unescape(console.text("/tools/3/history"))
    assert "all = get_order(id: item) for each item of [z.total]" in history
    assert "arguments.amount <= 100 · Otherwise: Ask your team · Over 100 euros." in history
    assert "z = get_order(id: arguments.order_id)" in console.text("/audit")
    restored = admin.post("/tools/3/versions/1/restore").json()
    assert (list(restored["lookups"]), restored["rules"]) == (["z", "order", "all"], tool["rules"])


def test_a_version_from_before_rules_existed_has_none(server, admin, console, make):
    def drop_the_new_fields(conn):
        first = versions.c.version == 1
        content = conn.execute(versions.select().where(first)).one().content
        content["fields"] = {k: v for k, v in content["fields"].items() if k != "rules"}
        conn.execute(versions.update().where(first).values(content=content))

    make()
    admin.patch("/tools/1", json={"rules": [{"require": "status == 200"}]})
    server.app.db.write_sync(drop_the_new_fields)

    question = console.submit("/tools/1/history/1/restore").json()["detail"]
    assert "Rules:\n  − status == 200" in question
    assert admin.post("/tools/1/versions/1/restore").json()["rules"] == []


def test_a_change_that_breaks_anothers_lookup_is_asked_about(admin, console, orders, form):
    orders.add_cancel()
    fields = form(2)

    for path, sent in [
        ("/tools/2", fields | {"slug": "find_order"}),
        ("/tools/2", fields | {"approval": "staff"}),
        ("/tools/2/enabled", {}),
        ("/tools/2/delete", {}),
    ]:
        assert "be refused: Cancel order." in console.submit(path, sent).json()["detail"]
    assert console.submit("/tools/2", fields | {"title": "Order"}).status_code == 200
    assert console.submit("/tools/2/enabled", {"confirmed": ""}).status_code == 200
    assert "needs a tool named get_order" in console.text("/tools/3")


def test_a_write_is_checked_before_it_is_sent(console, orders, form):
    receipt = "{{ order.item }} of {{ vars.customer_id }}: {{ response.state }}"
    orders.add_cancel(receipt_template=receipt, success_when='response.state == "accepted"')
    fields = form(3) | {"sample.order_id": "1", "given.vars.customer_id": "7"}

    checked = console.submit("/tools/test", fields).text
    refused = console.submit("/tools/test", fields | {"sample.order_id": "3", "confirmed": ""}).text
    assert orders.writes == []
    assert "Cancel order\nOrder id: 1" in checked
    assert ("really writes" in checked, "really writes" in refused) == (True, False)
    assert "Not sent: It is not their order." in refused

    sent = console.submit("/tools/test", fields | {"confirmed": ""}).text
    assert orders.writes == ["/orders/1/cancel"]
    assert "Tent of 7: accepted" in sent
    changed = {"receipt_template": "{{ order.iten }}", "success_when": "order.total < 60"}
    shown = console.submit("/tools/preview", fields_in(sent) | fields | changed).json()
    assert "You may mean order.item." in shown["model-sees"]


def test_a_test_offers_a_plain_text_and_the_fields_of_a_lists_first_lookup(console, orders, form):
    both = {"all": {"tool": "get_order", "each": "['1', '2']", "arguments": {"id": "item"}}}
    orders.add_cancel(lookups=both, rules=[{"require": "size(all + all + all) == 6"}])
    orders.orders["1"]["only_first"] = "x" * 300
    orders.write_answer = Answer(200, b"ticket_9", {"Content-Type": "text/plain"})

    page = console.submit("/tools/test", form(3) | {"sample.order_id": "1", "confirmed": ""}).text

    offered = json.loads(unescape(re.search(r"data-fields=([\"'])(.*?)\1", page)[2]))["responses"]
    assert offered[""] == [{"path": "", "type": "string", "sample": "ticket_9"}]
    assert ".only_first" in [each["path"] for each in offered["get_order"]]
    assert '<dd>[{"customer_id":7,' in unescape(page)


NASTY = "a\"b\\n' {{ ü😀"
RECORD = {
    "n": 100,
    "zip": "01067",
    "price": "99.50",
    "note": NASTY,
    "paid": False,
    "day": "2020-01-31",
    "items": [{"id": 7}, {"id": 8}],
}
TYPES = {"r.n": "number", "r.zip": "digits", "r.price": "amount", "r.note": "string"}
TYPES |= {"r.paid": "bool", "r.day": "date", "r.items[*].id": "number", "size(r.items)": "number"}
# The field, the comparison, a field or else a value to compare with, and whether that holds.
CONDITIONS = [
    ("r.n", "is", "", "100.0", True),
    ("r.n", "is_not", "r.zip", "", True),
    ("r.zip", "is", "", "1067", False),
    ("r.zip", "above", "", "999", True),
    ("r.price", "is", "", "99.5", True),
    ("r.price", "at_most", "r.n", "", True),
    ("r.note", "is", "", NASTY, True),
    ("r.zip", "one_of", "", "1, 01067", True),
    ("r.n", "none_of", "", "99, 100", False),
    ("r.paid", "false", "", "", True),
    ("r.day", "before", "now", "", True),
    ("r.day", "from", "", "2020-01-31", True),
    ("r.day", "days_ago", "", "30", False),
    ("r.day", "hours_ahead", "", "24", False),
    ("r.items[*].id", "at_least", "", "8", False),
    ("r.items[*].id", "one_of", "r.items[*].id", "", True),
    ("size(r.items)", "below", "", "3", True),
    ("vars.number", "is", "", "7", True),
    ("vars.text", "is", "", "7", True),
    ("vars.other", "known", "", "", False),
]
ONLY_AS_TEXT = [
    'r.note == "a" || r.note == "b"',
    "r.items.all(i, i.id > 1) && r.items.all(i, i.id < 9)",
    "r.items.all(i, r.n > 1)",
    'r.note in ["a, b"]',
    'r.note == "a\\nb"',
    "r.note != null",
    "r.n + 1 <= 100",
    "!(r.n in [1]) && (r.n in [2])",
]
_WRITE_AND_READ = """async ([conditions, types, others]) => {
  const { toCel, fromCel } = await import("/console/static/tools/conditions.js");
  const written = conditions.map(([field, comparison, other, value]) =>
    toCel({ field, comparison, other, value }, (path) => types[path] ?? ""));
  const read = (cel) => fromCel(cel) && Object.values(fromCel(cel)).slice(0, 4);
  return [written, written.map(read), others.filter(read)];
}"""


@pytest.mark.full
def test_choices_become_cel_and_cel_becomes_choices(page, admin, orders):
    by_hand = {"require": "order.total > 0 && true"}
    tool = orders.add_refund(
        rules=[OWNER, PENDING | {"require": "order.status=='pending'"}, by_hand]
    )
    page.goto("/console/tools/3")
    rules = page.get_by_role("group", name="Rule", exact=True)

    written, read, misread = page.evaluate(_WRITE_AND_READ, [CONDITIONS, TYPES, ONLY_AS_TEXT])
    scope = Scope({"r": RECORD, "vars": {"number": 7, "text": "7"}, "now": clock.now()})
    verdicts = [Expression(cel, dict.fromkeys(scope.values)).holds(scope) for cel in written]
    assert [(*choices, holds) for choices, holds in zip(read, verdicts, strict=True)] == CONDITIONS
    assert misread == []

    # Another's save is merged in, and what nobody has touched stays as it was written.
    expect(rules.nth(1).get_by_label("Value", exact=True)).to_have_value("pending")
    expect(rules.nth(2).get_by_label("Condition")).to_be_visible()
    expect(page.get_by_text("Unsaved changes")).to_be_hidden()
    theirs = [OWNER | {"require": "order.customer_id == 7"}, *tool["rules"][1:]]
    orders.change(tool, rules=theirs)
    page.get_by_role("button", name="Add a rule").press("Enter")
    page.locator(":focus").select_option("arguments.amount")
    rules.last.get_by_label("Comparison").select_option(label="is one of")
    rules.last.get_by_label("Value", exact=True).fill("5, ten")
    page.get_by_role("button", name="Save").click()
    expect(rules.last.get_by_role("alert")).to_have_text("Give a number.")
    page.keyboard.press("Control+A")
    page.keyboard.type("5, 10")
    expect(page.get_by_text("Unsaved changes")).to_be_visible()
    save(page)
    stored = [rule["require"] for rule in admin.get("/tools/3").json()["rules"]]
    assert stored == [*(rule["require"] for rule in theirs), "arguments.amount in [5, 10]"]
    expect(rules.first.get_by_label("Value", exact=True)).to_have_value("7")

    # Renames reach the expressions, and an error shows the CEL that it is about.
    page.get_by_label("Name in the rules").fill("sale")
    page.get_by_label("Parameter name").last.fill("euros")
    page.get_by_label("Who fills order_id").select_option("vars.customer_id")
    rules.last.get_by_role("button", name="Move up").click()
    save(page)
    saved = admin.get("/tools/3").json()
    assert saved["bound"] == {"order_id": "vars.customer_id"}
    assert [rule["require"] for rule in saved["rules"]][1:] == [
        "sale.status=='pending'",
        "arguments.euros in [5, 10]",
        "sale.total > 0 && true",
    ]
    page.get_by_label("Remove the parameter").last.click()
    page.get_by_role("button", name="Save").click()
    expect(rules.nth(2).get_by_role("alert")).to_contain_text("line 1, column 1")
    expect(rules.nth(2).get_by_label("Condition")).to_be_focused()
