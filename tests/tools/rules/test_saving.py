import pytest

from tests.support.orders import ORDER, Orders


@pytest.fixture
def shop(admin, backend):
    return Orders(admin, backend)


def lookup(tool="get_order", **arguments):
    return {"tool": tool, "arguments": arguments}


def test_what_could_never_work_is_refused_at_its_field(admin, shop):
    tool = shop.add_cancel()
    shop.add_refund()
    cases = [
        ({"rules": [{"require": "order.a >"}]}, "rules.0.require", "line 1, column 9"),
        ({"rules": [{"require": "ordr.a"}]}, "rules.0.require", "“ordr” at line 1, column 1"),
        ({"rules": [{"require": "contact.mail == ''"}]}, "rules.0.require", "contact.mail"),
        ({"rules": [{"require": "true && response.ok"}]}, "rules.0.require", "column 9"),
        ({"rules": [{"require": "true", "message": "{{ order }}"}]}, "rules.0.message", "order"),
        ({"rules": [{"require": "true", "otherwise": "allow"}]}, "rules.0.otherwise", "staff"),
        ({"lookups": {}}, "rules.0.require", "Unknown name “order”"),
        ({"lookups": {"order": lookup("get_ordr")}}, "lookups.order.tool", "get_order"),
        ({"lookups": {"order": lookup("refund_order")}}, "lookups.order.tool", "only reads"),
        ({"lookups": {"order": lookup()}}, "lookups.order.arguments", "needs a value for id"),
        ({"lookups": {"order": lookup(nr="1")}}, "lookups.order.arguments.nr", "exist: id"),
        ({"lookups": {"order": lookup(id="item")}}, "lookups.order.arguments.id", "“item”"),
        (
            {"lookups": {"order": lookup(id="other.id"), "other": lookup(id="order.id")}},
            "lookups.order.arguments.id",
            "cycle",
        ),
        ({"lookups": ORDER | {"vars": lookup(id="1")}}, "lookups.vars", "cannot be named"),
        ({"lookups": {f"l{n}": lookup(id="1") for n in range(11)}}, "lookups", "at most 10"),
        ({"remember": {"a b": "1"}}, "remember.a b", "cannot be named"),
        ({"remember": {"a": "respons.id"}}, "remember.a", "“respons”"),
        ({"success_when": "response.state = 1"}, "success_when", "column 16"),
        ({"confirmation_template": "{{ response }}"}, "confirmation_template", "response"),
        ({"bound": {"customer": "vars.a b"}}, "bound.customer", "vars.NAME"),
    ]
    for changes, field, words in cases:
        response = admin.patch(f"/tools/{tool['id']}", json=changes)

        assert response.status_code == 422, changes
        assert response.json()["field"].startswith(field), response.text
        assert words in response.json()["detail"], response.text


def test_lookups_cannot_form_a_cycle_between_tools(admin, shop):
    def look_up(tool, other, **arguments):
        changes = {"lookups": {"other": lookup(other, **arguments)}}
        return admin.patch(f"/tools/{tool['id']}", json=changes)

    assert "get_order → get_order" in look_up(shop.get, "get_order", id="'1'").json()["detail"]
    assert look_up(shop.get, "find_customer", name="'anna'").status_code == 200
    refused = look_up(shop.find, "get_order", id="'1'").json()

    assert "find_customer → get_order → find_customer" in refused["detail"]


def test_a_tool_warns_when_others_no_longer_give_what_it_needs(admin, shop):
    tool = shop.add_cancel()
    assert tool["warnings"] == []

    admin.delete(f"/tools/{shop.get['id']}")
    shop.change(shop.find, enabled=False)
    shop.change(tool, description="It can still be edited.")

    lookup_gone, variable_gone = admin.get(f"/tools/{tool['id']}").json()["warnings"]
    assert "needs a tool named get_order" in lookup_gone
    assert "No tool remembers the variable customer_id" in variable_gone
