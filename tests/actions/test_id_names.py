import json

import pytest

from deskhand.actions.id_names import find_id_names
from deskhand.conversations.entries import Entry, ModelStep, ToolCall, ToolResult

VARIANT = {"item_id": "4983901480", "options": {"color": "red", "size": "L"}, "price": 20}
TENT = {"id": 2, "name": "Tent"}


def name_of(arguments, *results):
    bodies = []
    for tool, result in results:
        bodies.append(ToolCall("c", tool, {}, ModelStep(0)))
        bodies.append(ToolResult("c", len(bodies), "ok", json.dumps(result)))
    log = [Entry(seq, None, body) for seq, body in enumerate(bodies, 1)]
    return next(iter(find_id_names(arguments, log).values()), None)


@pytest.mark.parametrize(
    ("arguments", "tool", "result", "name"),
    [
        ({"product_id": 2}, "search_products", {"data": [TENT]}, "Tent"),
        ({"productId": "2"}, "search", {"products": {"items": [TENT]}}, "Tent"),
        ({"lines": [{"sku": "T2"}]}, "search", [{"sku": "T2", "title": "Tent"}], "Tent"),
        ({"id": "a81f-77c2"}, "search", [{"id": "a81f-77c2", "label": "Tent"}], "Tent"),
        ({"product_ids": ["9523456873"]}, "list", {"9523456873": {"name": "Tent"}}, "Tent"),
        (
            {"new_item_ids": ["4983901480"]},
            "get_product",
            {"name": "Shirt", "product_id": "9", "variants": {"4983901480": VARIANT}},
            "Shirt, red, L",
        ),
        (
            {"item_ids": ["4983901480"]},
            "get_order",
            {"items": [VARIANT | {"name": "Shirt", "product_id": "9"}]},
            "Shirt, red, L",
        ),
        ({"vet_id": 3}, "slots", [{"id": 1, "vet_id": 3, "vet_name": "Dr Roth"}], "Dr Roth"),
        ({"vet_id": 3}, "vets", [{"id": 3, "first_name": "Eva", "last_name": "Roth"}], "Eva Roth"),
        # Not an id, another kind of thing, another thing's name, two names, and no name.
        ({"guests": 2}, "list_guests", [TENT], None),
        ({"table_id": 2}, "search_products", [TENT], None),
        ({"seller_id": 1234567}, "products", [TENT | {"seller_id": 1234567}], None),
        ({"product_id": 2}, "products", [TENT, {"id": 2, "name": "Stove"}], None),
        (
            {"payment_id": "card_1234"},
            "get_user",
            {"name": "Anna", "payment_methods": {"card_1234": {"id": "card_1234"}}},
            None,
        ),
    ],
)
def test_an_id_gets_a_name_only_where_a_result_is_clear(arguments, tool, result, name):
    assert name_of(arguments, (tool, result)) == name


def test_the_latest_result_counts():
    results = ("products", [TENT]), ("products", [{"id": 2, "name": "Dome tent"}])

    assert name_of({"product_id": 2}, *results) == "Dome tent"
