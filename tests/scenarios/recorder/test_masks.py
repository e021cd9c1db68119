import pytest

from deskhand.scenarios.recorder.masks import Masker


def masked(value):
    masks = Masker()
    masks.add_name("Jürgen Weiß")
    masks.add_phone("+491701234567")
    masks.add_email("jw@firma.de")
    masks.add_opaque("C-9041", "customer")
    masks.add_opaque("2", "customer")
    masks.learn(value)
    return masks.apply(value)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("JÜRGEN, Juergen and Jurgen Weiss", "Alex, Alex and Alex Sample"),
        ("Jürgens Tisch", "Alexs Tisch"),
        ("0170 / 123 45 67 or +49 (170) 1234567", "0170 / 555 01 02 or +49 (170) 5550102"),
        ("JW@Firma.de, ?to=jw%40firma.de", "person1@example.com, ?to=person1@example.com"),
        ("jw at firma punkt de", "person1@example.com"),
        ("my wife is eva (at) web.de", "my wife is person2@example.com"),
        ("/customers/c-9041/orders", "/customers/customer-5/orders"),
    ],
)
def test_a_detail_is_replaced_in_any_spelling(text, expected):
    assert masked(text) == expected


@pytest.mark.parametrize("number", ["(415) 867-5309", "+1 415 867 5309", "030 8675309"])
def test_a_strangers_number_is_replaced_too(number):
    assert "5309" not in masked(f"Call {number}.")


@pytest.mark.parametrize(
    "value",
    [
        "On 01.02.2026 at 09:30, or 03/04/2026 19:00",
        "2026-01-05T09:00:00+01:00",
        "Order 10042311 costs 0.9876543 or 1299.00",
        {"guests": 2, "name": "Blue mug", "open": True, "note": None},
    ],
)
def test_other_values_stay(value):
    assert masked(value) == value


def test_numbers_stay_numbers_and_a_secret_is_replaced_wherever_it_is_used():
    found = masked([{"user_id": 2, "to": 491701234567, "token": "abc.def"}, "?t=abc.def"])

    assert found == [{"user_id": 96, "to": 491705550102, "token": "secret-6"}, "?t=secret-6"]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("Anna May", "May I come on 5 May? Anna May", "May I come on 5 May? Alex Sample"),
        ("Jo von der Heide", "der Kaffee von Frau Heide", "der Kaffee von Frau Sample"),
        ("Minh Le", "Mr Le", "Mr Sample"),
    ],
)
def test_everyday_words_in_a_name_stay_where_they_are_no_name(name, text, expected):
    masks = Masker()
    masks.add_name(name)
    assert masks.apply(text) == expected


def test_a_record_says_whether_its_name_is_a_persons():
    shop = {"name": "Coffee Corner", "phone": None}
    found = masked(["Peter wants coffee", {"customer": {"name": "Peter Schmidt"}, "shop": shop}])
    assert found == ["Robin wants coffee", {"customer": {"name": "Robin Muster"}, "shop": shop}]
