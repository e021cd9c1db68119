"""CPU that ten rules add to a call, with and without a lookup.

Four tools make the same write. The figures are the server's time for whole turns,
so they include loading the rules, converting the order, and storing each verdict in the trace.
"""

import random
import tempfile
from statistics import median, quantiles

from benchmarks.speed.testbed import MeasuredServer
from tests.support.loopback import Loopback, json_answer
from tests.support.scripted import ScriptedModel, call, calls, says
from tests.support.server import Chat

WARM_UP = 10
ROUNDS = 200  # each has one turn with each tool, in a random order
_ORDER = {
    "id": "A-1042",
    "customer_id": 7,
    "status": "delivered",
    "delivered_at": "2025-03-02T14:05:00",
    "total": 174.5,
    "refunds": [{"amount": 10}],
    "address": {"street": "Lindenstraße 4", "city": "Kassel", "country": "DE"},
    "payments": [{"id": "card-1", "source": "credit_card", "amount": 174.5}],
    "items": [
        {"id": f"item-{n}", "name": f"Part {n}", "price": 34.9, "final_sale": n == 5}
        for n in range(1, 6)
    ],
}
_ARGUMENTS = {"number": "A-1042", "items": ["item-2", "item-4"], "amount": 69.8, "to": "card-1"}
_TEXT = {"type": "string"}
_PARAMETERS = {
    "number": _TEXT,
    "items": {"type": "array", "items": _TEXT},
    "amount": {"type": "number"},
    "to": _TEXT,
}
_RULES = (
    "ORDER.customer_id == vars.customer_id",
    'ORDER.status == "delivered"',
    'now - timestamp(ORDER.delivered_at) < duration("36500d")',
    'ORDER.address.country in ["DE", "AT", "CH"]',
    "arguments.amount > 0 && arguments.amount <= 100",
    "arguments.amount <= ORDER.total - sum(ORDER.refunds.map(r, r.amount))",
    "ORDER.payments.exists(p, p.id == arguments.to)",
    "arguments.items.all(id, ORDER.items.exists(i, i.id == id))",
    "!ORDER.items.exists(i, i.id in arguments.items && i.final_sale)",
    "arguments.amount == sum(ORDER.items.filter(i, i.id in arguments.items).map(i, i.price))",
)
_LOOKUP = {"lookups": {"order": {"tool": "get_order", "arguments": {"number": "arguments.number"}}}}


def _rules_on(order):
    return {"rules": [{"require": rule.replace("ORDER", order)} for rule in _RULES]}


_TOOLS = {
    "plain": {},
    "rules": _rules_on("vars.order"),
    "lookup": _LOOKUP,
    "lookup_and_rules": _LOOKUP | _rules_on("order"),
}


async def measure():
    with (
        tempfile.TemporaryDirectory() as folder,
        Loopback(json_answer(_ORDER)) as api,
        ScriptedModel() as model,
        MeasuredServer(
            {
                "DESKHAND_DATA_DIR": folder,
                "DESKHAND_DATABASE_URL": "",
                "DESKHAND_MODEL": "scripted",
                "DESKHAND_MODEL_URL": model.url,
                "DESKHAND_ALLOW_HOSTS": api.host,
            }
        ) as server,
    ):
        admin = server.init()
        assistant_id = _create_tools(admin, api.url)

        def cost(slug):
            given = {"assistant_id": assistant_id, "variables": {"customer_id": 7, "order": _ORDER}}
            chat = Chat(admin, admin.create("/conversations", **given))
            model.will(calls(call(slug, _ARGUMENTS)), says("It is refunded."))
            before = server.cpu_seconds()
            entries = chat.say("Please refund two parts of my order.")
            assert any(entry.get("notice") == "done" for entry in entries), entries
            return (server.cpu_seconds() - before) * 1000

        rng = random.Random(1)
        orders = (rng.sample(list(_TOOLS), len(_TOOLS)) for _ in range(WARM_UP + ROUNDS))
        rounds = [{slug: cost(slug) for slug in order} for order in orders][WARM_UP:]
    print(f"A turn with one write and no rules: {median(each['plain'] for each in rounds):.1f} ms")
    for label, more, less in (
        ("Ten rules on a variable add", "rules", "plain"),
        ("One lookup adds", "lookup", "plain"),
        ("Ten rules on that lookup add", "lookup_and_rules", "lookup"),
    ):
        low, middle, high = quantiles(each[more] - each[less] for each in rounds)
        print(f"{label} {middle:.1f} ms (quartiles {low:.1f} and {high:.1f})")


def _create_tools(admin, url):
    def create(slug, parameters, **fields):
        schema = {"type": "object", "properties": parameters, "required": list(parameters)}
        admin.create("/tools", title=slug, slug=slug, description=slug, parameters=schema, **fields)

    create("get_order", {"number": _TEXT}, endpoint_url=f"{url}/order")
    write = {"http_method": "POST", "endpoint_url": f"{url}/refund", "approval": "none"}
    for slug, fields in _TOOLS.items():
        create(slug, _PARAMETERS, **write, **fields)
    return admin.create("/assistants", name="Ada")["id"]
