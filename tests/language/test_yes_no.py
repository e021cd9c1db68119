import pytest

from deskhand.language.yes_no import plain_answer


@pytest.mark.parametrize(
    ("answer", "texts"),
    [
        (True, ["yes", "Yes, please!", "Ja, gerne.", "ok thanks", "Так", "👍🏽", "that’s right"]),
        (True, ["Perfect, go ahead", "Ja, stimmt so", "Yes, that's all correct", "Ja, leider"]),
        (False, ["No.", "nein danke", "cancel", "lieber nicht", "Sorry, no"]),
        (None, ["great", "good", "so", "book it", "yes, the other one", "ja, das stimmt nicht"]),
        (None, ["yes, but make it 12", "yes?", "yes no", "not ok", "thanks", "yesterday", "", "1"]),
    ],
)
def test_only_a_plain_answer_counts(answer, texts):
    assert [plain_answer(text) for text in texts] == [answer] * len(texts)


@pytest.mark.parametrize(
    ("text", "tool", "answer"),
    [
        ("Yes, book it", "custom_book_table", True),
        ("Ja, bitte absagen", "custom_termin_absagen", True),
        ("yes, cancel it", "custom_cancel_order", True),
        ("Great, book it", "custom_book_table", True),
        ("cancel it", "custom_cancel_order", None),
        ("ok, cancel it", "custom_book_table", None),
        ("yes, change that", "custom_book_table", None),
        ("yes, order it", "custom_cancel_order", None),
        ("book it", "Order cancellation", None),
        ("send it", "Order cancellation", None),
        ("order it", "Order cancellation", None),
        ("yes, book it", "Booking cancellation request", None),
        ("cancel", "Order cancellation", None),
        ("no, cancel", "Order cancellation", False),
        ("Yes, cancel the order", "Order cancellation", True),
        ("bestellen", "Bestellstornierung", None),
        ("Ja, stornieren", "Bestellstornierung", True),
        ("book it", "Book cancellation insurance", None),
        ("book it", "Reject booking", None),
        ("send it", "Book a table", None),
        ("book it", "Create a reservation", True),
        ("Yes, return it", "Return delivered order items", True),
        ("Yes, exchange them", "exchange_delivered_order_items", True),
        ("Yes, exchange them", "Return delivered order items", None),
        ("return it", "Order return", None),
        ("ok, cancel that", "Delete account", None),
        ("Bitte reservieren", "Reservierung aufheben", None),
        ("Bestellen", "Bestellung annullieren", None),
        ("Ja, buchen", "Buchung verfallen lassen", None),
        ("Bitte reservieren", "Tisch reservieren", True),
        ("Ja, bitte die Bestellung stornieren", "Bestellung stornieren", True),
        ("Yes, please proceed.", "Cancel an order", True),
        ("Yes, please go ahead with the cancellation. Thanks!", "Cancel an order", True),
        ("Yes, go ahead and cancel this order", "Cancel an order", True),
        ("Yes, proceed with the order", "Cancel an order", None),
        ("Please proceed with the booking", "Book a table", True),
        ("Yes, upgrade it", "Upgrade plan", True),
    ],
)
def test_a_yes_may_repeat_only_the_verb_of_the_action_in_question(text, tool, answer):
    assert plain_answer(text, tool) is answer
