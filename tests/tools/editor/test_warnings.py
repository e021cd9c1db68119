import pytest

from deskhand.tools.editor.warnings import description_tips
from deskhand.tools.http.outcome import is_probably_a_lookup
from deskhand.tools.manage import prepare_tool


@pytest.mark.parametrize(
    ("description", "nudged"),
    [
        ("Warranty API", True),
        ("Checks if a product is covered.", True),
        ("Returns when the warranty ends.", True),
        ("Checks if a product is covered. Use it when a customer asks.", False),
        ("Garantie-API", True),
        ("Prüft, wann die Garantie abläuft.", True),
        ("Prüft die Garantie. Wird verwendet, wenn ein Kunde danach fragt.", False),
        ("Bei Fragen zur Garantie verwenden.", False),
        (" ", False),
    ],
)
def test_a_description_should_say_when(description, nudged):
    assert bool(list(description_tips(description, {}))) == nudged


def test_only_a_near_twin_is_named():
    others = {
        "Twin": "Use it when a customer asks where their order is now!",
        "Other": "Use it when a customer wants to book a table.",
    }
    (nudge,) = description_tips("Use it when a customer asks where their parcel is.", others)
    assert "Twin" in nudge


@pytest.mark.parametrize(
    ("title", "fields", "is_lookup"),
    [
        ("Search products", {}, True),
        ("getOrderStatus", {}, True),
        ("Verfügbarkeit prüfen", {}, True),
        ("Booking", {"description": "Looks up a reservation."}, True),
        ("Shop", {"request_template": '{"query": "query { orders { id } }"}'}, True),
        ("Shop status", {"request_template": '{"query": "mutation { pay { id } }"}'}, False),
        ("Update order status", {}, False),
        ("Check in", {}, False),
        ("Find and book a table", {}, False),
        ("Search products", {"http_method": "DELETE"}, False),
        ("Search products", {"read_only": True}, False),
    ],
)
def test_a_post_is_taken_for_a_lookup_by_its_wording(title, fields, is_lookup):
    post = {"description": title, "http_method": "POST", "endpoint_url": "https://a.example/api"}
    assert is_probably_a_lookup(prepare_tool(post | {"title": title} | fields)) is is_lookup
