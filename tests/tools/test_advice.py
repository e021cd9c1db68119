import pytest

from deskhand.tools.advice import nudges_for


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
    assert bool(list(nudges_for(description, {}))) == nudged


def test_only_a_near_twin_is_named():
    others = {
        "Twin": "Use it when a customer asks where their order is now!",
        "Other": "Use it when a customer wants to book a table.",
    }
    (nudge,) = nudges_for("Use it when a customer asks where their parcel is.", others)
    assert "Twin" in nudge
