"""A shop's backend with orders of two customers, and tools that keep its rules."""

from tests.support.loopback import json_answer
from tests.support.scripted import call, calls
from tests.support.server import Chat

OWNER = {"require": "order.customer_id == vars.customer_id", "message": "It is not their order."}
PENDING = {"require": 'order.status == "pending"', "message": "It has shipped."}
LIMIT = {"require": "arguments.amount <= 100", "otherwise": "staff", "message": "Over 100 euros."}
ORDER = {"order": {"tool": "get_order", "arguments": {"id": "arguments.order_id"}}}


def _parameters(**types):
    return [{"name": name, "type": kind, "description": name} for name, kind in types.items()]


def cancel(order_id):
    return call("cancel_order", {"order_id": order_id})


def refund(amount, order_id="1"):
    return call("refund_order", {"order_id": order_id, "amount": amount})


def identify(name="anna"):
    return calls(call("find_customer", {"name": name}))


class Orders:
    """It checks nothing itself. Anna is customer 7 and owns orders 1 and 2, and Ben owns 3."""

    def __init__(self, admin, backend):
        self.admin, self.backend, backend.answer = admin, backend, self._answer
        self.write_answer = json_answer({"state": "accepted"})
        self.orders = {
            "1": {"customer_id": 7, "status": "pending", "total": 59.9, "item": "Tent"},
            "2": {"customer_id": 7, "status": "pending", "total": 120, "item": "Stove"},
            "3": {"customer_id": 8, "status": "pending", "total": 15, "item": "Secret gift"},
        }
        self.find = self._tool(
            "Find customer", "/customers/{{ name }}", remember={"customer_id": "response.id"}
        )
        self.get = self._tool("Get order", "/orders/{{ id }}")

    def _tool(self, title, path, **fields):
        name = path.partition("{{ ")[2].partition(" ")[0]
        definition = {"title": title, "slug": title.lower().replace(" ", "_"), "description": title}
        definition |= {"endpoint_url": self.backend.url + path}
        definition |= {"param_schema": _parameters(**{name: "string"})}
        return self.admin.create("/tools", **definition | fields)

    def add_cancel(self, **fields):
        guards = {"http_method": "POST", "lookups": ORDER, "rules": [OWNER, PENDING]}
        return self._tool("Cancel order", "/orders/{{ order_id }}/cancel", **guards | fields)

    def add_refund(self, **fields):
        guards = {"http_method": "POST", "lookups": ORDER, "rules": [OWNER, LIMIT]}
        guards["param_schema"] = _parameters(order_id="string", amount="number")
        return self._tool("Refund order", "/orders/{{ order_id }}/refund", **guards | fields)

    def change(self, tool, **fields):
        response = self.admin.patch(f"/tools/{tool['id']}", json=fields)
        assert response.status_code == 200, response.text

    def annas_chat(self, **assistant):
        assistant_id = self.admin.create("/assistants", name="Ada", **assistant)["id"]
        given = {"assistant_id": assistant_id, "variables": {"customer_id": 7}}
        return Chat(self.admin, self.admin.create("/conversations", **given))

    @property
    def writes(self):
        return [request.path for request in self.backend.requests if request.method != "GET"]

    def _answer(self, request):
        kind, key = request.path.split("/")[1:3]
        if request.method != "GET":
            return self.write_answer
        records = self.orders if kind == "orders" else {"anna": {"id": 7}, "nobody": {"id": None}}
        record = records.get(key, json_answer({"error": "Not found"}, 404))
        return json_answer(record) if isinstance(record, dict) else record
