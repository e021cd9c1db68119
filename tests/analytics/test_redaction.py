"""What is taken out of staff's reply and of a customer's question, and what stays."""

import pytest

from deskhand.analytics.gaps.redaction import (
    KnownDetails,
    find_details,
    with_placeholders,
    without_details,
)
from deskhand.analytics.gaps.replies import general_part
from deskhand.language.courtesies import strip_courtesies

ORDER = {
    "id": "XK42",
    "price": "12.50",
    "total": "87.4",
    "product": {"name": "Kestrel X200"},
    "customer": {"name": "Nguyễn Thảo", "city": "Leipzig"},
}


def cleaned(text, replace):
    known = KnownDetails()
    text, names = strip_courtesies(text)
    for name in ("Anna Müller", "Will Rose", "Can Doe", "Олена", "田中", *names):
        known.add_name(name)
    known.add_value("+49 171 2345678", "PHONE")
    known.add_text("It is order A-17, for my PS5. Write to info@becker.example")
    known.add_record(ORDER)
    return replace(text, find_details(text, known))


@pytest.mark.parametrize(
    ("reply", "draft"),
    [
        ("Hi Anna, yes, we do.\n\nBest regards,\nTom\nKestrel support\n030 1234567", "Yes, we do."),
        ("Sehr geehrte Frau Dr. Özdemir,\n\nja, das geht.\n\nViele Grüße\nJörg", "Ja, das geht."),
        ("Hello! This is Tom from support. We open at 9. Cheers, Tom", "We open at 9."),
        ("Klar, das geht. Bis dann! Mia", "Klar, das geht."),
        ("It is 2 years. Have a lovely day!\nOliver", "It is 2 years."),
        ("They never expire. x Beth", "They never expire."),
        ("Visa ending 4421, Storgata 14, 0184 Oslo.", "Visa ending [NUMBER], [ADDRESS]."),
        ("hey joe, sure we do", "Sure we do"),
        (
            "Dear Zoë, thanks for waiting! We do.\n– Priya\nPS: Not on Sundays.",
            "We do.\n\nPS: Not on Sundays.",
        ),
        ("Hallo, hier ist Lena vom Service. Hunde dürfen mit. LG Lena", "Hunde dürfen mit."),
        ("Добрий день, Олено! Так, маємо. Олені теж.", "Так, маємо. [NAME] теж."),
        ("田中様、ございます。", "[NAME]様、ございます。"),
        ("Yes, Anna. We told Anna MUELLER and Thao.", "Yes. We told [NAME] and [NAME]."),
        ("i told anna that we do", "I told [NAME] that we do"),
        ("Ask Mr O'Brien or my colleague Siobhán.", "Ask [NAME] or my colleague [NAME]."),
        ("We will call you on 0171/234 56 78.", "We will call you on [PHONE]."),
        ("I mailed jo@mail.example and info@becker.example.", "I mailed [EMAIL] and [EMAIL]."),
        ("It goes to 221B Baker Street, London NW1 6XE today.", "It goes to [ADDRESS] today."),
        ("Es geht an die Hauptstraße 12a, 10115 Berlin.", "Es geht an die [ADDRESS]."),
        ("We are sending it to 12 Elm Road.", "We are sending it to [ADDRESS]."),
        ("Let us know if 555-123-4567 is right.", "Let us know if [PHONE] is right."),
        ("Reservation ID: UHDAHF (DOB 1970-06-06)", "Reservation ID: [NUMBER] (DOB [DETAIL])"),
        ("We gave will rose and Can a table.", "We gave [NAME] and [NAME] a table."),
        ("Sie wohnen Am Markt 3, 04109 Leipzig.", "Sie wohnen [ADDRESS]."),
        ("Refunded to DE89 3704 0044 0532 0130 00 now.", "Refunded to [IBAN] now."),
        ("Card 4111 1111 1111 1111, ending in 1111.", "Card [NUMBER], ending in [NUMBER]."),
        (
            "A17, xk42, #1042 and Buchungsnummer: 7Z-99",
            "[NUMBER], [NUMBER], #[NUMBER] and Buchungsnummer: [NUMBER]",
        ),
        (
            "You paid 87,40 in Leipzig, born 12.03.1985.",
            "You paid [DETAIL] in [DETAIL], born [DETAIL].",
        ),
        (
            "See https://shop.example/orders/XK42 or https://x.example/r?token=abc.",
            "See [LINK] or [LINK].",
        ),
    ],
)
def test_a_reply_loses_its_personal_details(reply, draft):
    assert cleaned(reply, with_placeholders) == draft


@pytest.mark.parametrize(
    "reply",
    [
        "The Kestrel X200 costs €12.50 and fits a PS5. The van is 25000 € and holds 10000 kg.",
        "We open 08.00-18.00, on 24.12.2026 from 0900-1300, and on 2027-01-02 at 9:30.",
        "Call us on +49 30 1234567, or write to support@kestrel.example.",
        "Sie finden uns in der Gartenstraße 5, 10115 Berlin.",
        "Unsere IBAN: DE02 1203 0000 0000 2020 51",
        "See https://help.kestrel.example/articles/360019876543-vegan-menu for more.",
        "Each table has a rose, and we will add one. Will you come? Use the code SUMMER20.",
        "We have:\n- Falafel\n- Vegan Burger",
        "Lieber vorher anrufen. Der Parkplatz 2 ist frei.",
        "Yes. Best to book ahead. Thanks to our cook, all is vegan.",
        "You can order 100 pieces or more. Booking 48h ahead is enough.",
        "We refund the price if you cancel. If it breaks, I'll send you another.",
        "I have checked, and we do not ship there at this time. Feel free to bring your dog.",
        "Ich empfehle Ihnen Größe M. Wir erstatten Ihnen den Preis binnen 14 Tagen.",
        "We have updated our policy, so your dog is welcome. We added six dishes that you can try.",
        "High chairs are free. Best Buy sells them too.",
    ],
)
def test_what_makes_a_reply_useful_stays(reply):
    assert cleaned(general_part(reply), with_placeholders) == reply


@pytest.mark.parametrize(
    ("reply", "general"),
    [
        (
            "Sorry for the wait!\n\nYes. I've refunded £34, it takes 3 days.\n\nSo.",
            "Yes.\n\nSo.",
        ),
        ("We have six dishes, and I have emailed you the list.", "We have six dishes."),
        ("I've cancelled it, but we usually charge 5 €.", "We usually charge 5 €."),
        ("It is 2 years. We'll replace it this time. Hope that helps!", "It is 2 years."),
        ("It is free. We have refunded 5 € to your card.", "It is free."),
        ("Es kostet 9 €. Aus Kulanz erstatte ich Ihnen den Versand.", "Es kostet 9 €."),
        ("Ja. Wir haben Ihnen am 3. Mai 49,00 € gutgeschrieben.", "Ja."),
        ("Ja. Bei weiteren Fragen stehen wir Ihnen gerne zur Verfügung.", "Ja."),
    ],
)
def test_what_was_done_for_one_customer_is_left_out(reply, general):
    assert general_part(reply) == general


@pytest.mark.parametrize(
    ("asked", "question"),
    [
        ("Hi, I'm Jo Bloggs. Do you have a vegan menu? Thanks, Jo", "Do you have a vegan menu?"),
        ("Can I change order 48213? You can reach me at jo@mail.example.", "Can I change order …?"),
        ("Is KS-20417 still covered, or is it too late?", "Is … still covered, or is it too late?"),
        ("Does Kestrel deliver?", "Does Kestrel deliver?"),
        ("my order #48213 never came. Call 0171 2345678.", "My order … never came."),
        ("Guten Tag, mein Name ist Ali Yılmaz, haben Sie Parkplätze?", "Haben Sie Parkplätze?"),
        ("I'm vegan. What can I eat?", "I'm vegan. What can I eat?"),
        ("Do you deliver? Can I pay by card?", "Do you deliver? Can I pay by card?"),
        ("Hello do you deliver", "Do you deliver"),
    ],
)
def test_a_question_loses_them_too(asked, question):
    assert cleaned(asked, without_details) == question
