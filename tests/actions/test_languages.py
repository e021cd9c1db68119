"""Questions and notices in the customer's language, with an admin's texts by language."""

import pytest

from deskhand.assistants.definition import AssistantFields
from tests.support.loopback import json_answer
from tests.support.scripted import call, calls, says
from tests.support.server import Chat, eventually
from tests.support.shop import booking_tool, decide, notices, text_of

IN_UKRAINIAN = "Добрий день, я хочу забронювати столик на вечір"
IN_POLISH = "Dzień dobry, chciałbym zarezerwować stolik na wieczór"
PARAMETERS = {
    "type": "object",
    "properties": {
        "day": {"type": "string", "format": "date"},
        "seat": {"enum": ["terrace", "inside"]},
        "deposit": {"type": "number"},
        "child": {"type": "boolean"},
    },
}
BOOKS = calls(
    call("book", {"day": "2030-01-30", "seat": "terrace", "deposit": 1200.5, "child": True})
)
LABELS = {
    "label": {"en": "Table booking", "UK": "Бронювання столика", "pl-PL": "Rezerwacja stolika"},
    "parameter_labels": {
        "day": {"en": "Date", "uk": "Дата", "pl": "Data"},
        "seat": {"en": "Seat", "uk": "Місце", "pl": "Miejsce"},
        "deposit": {"en": "Deposit", "uk": "Завдаток", "pl": "Zaliczka"},
        "child": {"en": "Child", "uk": "Дитина", "pl": "Dziecko"},
    },
    "value_labels": {"seat": {"terrace": {"en": "Terrace", "uk": "Тераса", "pl": "Taras"}}},
}
UKRAINIAN = "Дата: середа, 30 січня 2030 р.\nМісце: Тераса\nЗавдаток: 1200,5\nДитина: Так"
POLISH = "Data: środa, 30 stycznia 2030\nMiejsce: Taras\nZaliczka: 1200,5\nDziecko: Tak"
ENGLISH = "Date: Wednesday, January 30, 2030\nSeat: Terrace\nDeposit: 1200.5\nChild: Yes"
WHEN = '{{ arguments.day | date: "%A, %-d %B" }}, {{ arguments.deposit | money }}'


@pytest.fixture
def book(admin, backend):
    backend.answer = json_answer({"id": 48213})
    return lambda **more: booking_tool(
        admin, backend, param_schema=None, parameters=PARAMETERS, **more
    )


def last_text(entries):
    return [each for each in entries if each["kind"] == "message"][-1]["text"]


def test_labels_word_the_question_and_the_notice_and_the_model_gets_none(admin, model, book):
    tool = book(**LABELS)
    model.will(BOOKS, says("Чекаємо!"))
    chat = admin.chat()

    question = last_text(chat.say(IN_UKRAINIAN))
    chat.say("Так, підтверджую")

    assert (list(tool["label"]), tool["warnings"]) == (["en", "uk", "pl"], [])
    assert question.split("\n\n")[:2] == [
        "Будь ласка, підтвердьте:",
        f"Бронювання столика\n{UKRAINIAN}",
    ]
    assert notices(chat) == [("done", f"Запит «Бронювання столика» виконано.\n{UKRAINIAN}")]
    assert "Table booking" not in str(model.requests[0]) + text_of(model.requests[-1])
    assert admin.items("/actions")[0]["title"] == "Book a table"


@pytest.mark.parametrize(
    ("tool", "assistant", "start"),
    [
        ({}, {}, "Будь ласка, підтвердьте:\n\nBook a table\nDay: середа"),
        ({"label": "Chez Anna"}, {}, "Будь ласка, підтвердьте:\n\nChez Anna\nDay: середа"),
        (
            {"label": {"de": "Tisch", "en": "Table"}},
            {"language": "de"},
            "Bitte bestätigen Sie:\n\nTisch",
        ),
        (
            {"label": {"de": "Tisch", "en": "Table"}},
            {"language": "fr"},
            "Будь ласка, підтвердьте:\n\nBook a table",
        ),
        (
            {
                "label": {"it": "Tavolo"},
                "parameter_labels": {"day": {"it": "Giorno"}, "seat": {"uk": "Місце"}},
                "value_labels": {
                    "seat": {"terrace": {"it": "Fuori"}},
                    "child": {"true": {"it": "1"}},
                },
            },
            {},
            "Будь ласка, підтвердьте:\n\nBook a table\nDay: середа, 30 січня 2030 р.\n"
            "Місце: terrace\nDeposit: 1200,5\nChild: Так",
        ),
        (
            {"label": {"uk": "Столик"}, "confirmation_template": {"en": "A table tonight"}},
            {},
            "Please confirm:\n\nBook a table\nA table tonight",
        ),
        ({}, {"sentences": {"confirm": {"de": "Passt das?"}}}, "Будь ласка, підтвердьте:"),
        (
            {},
            {"sentences": {"confirm": {"uk": "Усе вірно?"}}},
            "Усе вірно?\n\nBook a table\nDay: середа",
        ),
        (
            {},
            {"sentences": {"confirm": "Ist das so richtig?"}},
            "Ist das so richtig?\n\nBook a table\nDay: Mittwoch",
        ),
        ({}, {"sentences": {"declined": "Dann lassen wir das."}}, "Будь ласка, підтвердьте:"),
        (
            {"confirmation_template": f"Ihr Tisch ist frei am {WHEN}"},
            {},
            "Bitte bestätigen Sie:\n\nBook a table\nIhr Tisch ist frei am Mittwoch, 30 Januar",
        ),
        (
            {"confirmation_template": f"Total: {WHEN}"},
            {},
            "Please confirm:\n\nBook a table\nTotal: Wednesday, 30 January, 1,200.50",
        ),
        (
            {"confirmation_template": f"{WHEN} UAH"},
            {},
            "Будь ласка, підтвердьте:\n\nBook a table\nсереда, 30 січня, 1\u00a0200,50 UAH",
        ),
    ],
)
@pytest.mark.slow
def test_a_question_is_in_a_language_that_all_of_its_parts_have(
    admin, model, book, tool, assistant, start
):
    book(**tool)
    model.will(BOOKS)

    assert last_text(admin.chat(**assistant).say(IN_UKRAINIAN)).startswith(start)


def test_a_label_in_one_language_is_only_for_its_speakers(admin, model, book):
    book(label={"uk": "Бронювання столика"})
    model.will(BOOKS, says("Do zobaczenia!"))
    chat = admin.chat()

    question = last_text(chat.say(IN_POLISH))
    chat.say("Tak, rezerwuj")

    assert question.startswith("Proszę potwierdzić:\n\nBook a table\n")
    assert notices(chat)[0][1].startswith("Operacja „Book a table” została wykonana.")


@pytest.mark.parametrize(
    ("greeting", "shown"),
    [
        ({"uk": "Вітаємо!"}, ""),
        ({"uk": "Вітаємо!", "en": "Welcome!"}, "Welcome!"),
        ({"en": "Welcome!", "de": "Willkommen!"}, "Willkommen!"),
        ("Вітаємо!", "Вітаємо!"),
    ],
)
def test_a_greeting_is_left_out_rather_than_shown_in_some_other_language(greeting, shown):
    assert AssistantFields(name="Ada", language="de", greeting=greeting).greeting_in("pl") == shown


def test_a_notice_follows_the_language_that_the_customer_writes_by_then(admin, model, book):
    book(approval="staff", **LABELS)
    model.will(BOOKS, says("Proszę poczekać."))
    chat = admin.chat()
    chat.say(IN_UKRAINIAN)
    chat.say("Czy możecie mi powiedzieć, gdzie mogę zaparkować samochód?")
    [waiting] = admin.items("/approvals")

    decide(admin, waiting, "decline")

    assert waiting["summary"].startswith("Book a table\nDay: Wednesday, January 30, 2030")
    assert notices(chat)[0][1].endswith(f"{UKRAINIAN}\n\nЯкщо передумаєте, напишіть «відкликати».")
    assert notices(chat)[1][1].endswith(f"operacji „Rezerwacja stolika”.\n{POLISH}")


def test_a_question_that_is_asked_again_changes_its_language_as_a_whole(
    admin, model, backend, book
):
    asked = {"uk": f"Столик: {WHEN}", "pl": f"Stolik: {WHEN}"}
    told = {"uk": "Бронь {{ response.id }}", "pl": "Rezerwacja {{ response.id }}"}
    book(label=LABELS["label"], confirmation_template=asked, receipt_template=told)
    model.will(BOOKS, BOOKS, says("Do zobaczenia!"))
    chat = admin.chat()
    chat.say(IN_UKRAINIAN)

    again = last_text(chat.say(IN_POLISH))
    chat.say("tak")

    [approval] = admin.items("/approvals")
    summary = "Rezerwacja stolika\nStolik: środa, 30 stycznia, 1\u00a0200,50"
    assert again.split("\n\n")[:2] == ["Proszę potwierdzić:", summary]
    assert (approval["summary"], notices(chat)) == (summary, [("done", "Rezerwacja 48213")])
    assert len(backend.requests) == 1


@pytest.mark.parametrize(("changed", "is_sent"), [("uk", False), ("en", True)])
def test_only_a_change_of_the_translation_that_was_shown_asks_again(
    admin, model, backend, book, changed, is_sent
):
    asked = {"uk": "Столик на вечір", "en": "A table tonight"}
    tool = book(confirmation_template=asked)
    model.will(BOOKS, *[says("Добре.")] * is_sent)
    chat = admin.chat()
    chat.say(IN_UKRAINIAN)

    admin.patch(f"/tools/{tool['id']}", json={"confirmation_template": asked | {changed: "100 €"}})
    answer = last_text(chat.say("так"))

    assert (len(backend.requests), "дані змінилися" in answer) == (is_sent, not is_sent)


def test_a_list_takes_the_language_that_all_of_its_requests_have(admin, model, backend, book):
    book(**LABELS)
    booking_tool(admin, backend, slug="taxi", title="Taxi", label={"en": "Taxi ride"})
    first = call("book", {"day": "2030-01-30", "seat": "terrace", "deposit": 1200.5, "child": True})
    model.will(calls(first, call("taxi", {"guests": 2})))

    question = last_text(admin.chat().say(IN_UKRAINIAN))

    assert question.startswith(f"Please confirm:\n\n(1) Table booking\n{ENGLISH}\n\n(2) Taxi ride")


def test_a_language_outside_the_ten_is_spoken_where_the_admin_gave_every_part(admin, model, book):
    book(receipt_template={"en": "Booked.", "sv": f"Bokat: {WHEN}"}, approval="none")
    model.will(BOOKS, says("Välkommen!"))
    assistant = admin.create("/assistants", name="Ada")
    chat = Chat(admin, admin.create("/conversations", assistant_id=assistant["id"], language="sv"))

    chat.say("Hej, jag skulle vilja boka ett bord till i kväll")

    assert eventually(lambda: notices(chat))[0][1] == "Bokat: onsdag, 30 januari, 1\u00a0200,50"


def test_the_test_of_a_tool_takes_a_language_and_bad_texts_name_their_field(admin, book):
    tool = book(**LABELS, receipt_template={"en": "Booked {{ r.id }}", "uk": "Бронь {{ r.id }}"})
    probe = {"tool_id": tool["id"], "arguments": {"seat": "terrace"}, "language": "uk-UA"}
    report = admin.post("/tools/test", json=probe).json()
    assert ("Місце: Тераса" in report["confirmation"], report["receipt"]) == (True, "Бронь 48213")
    assert admin.get("/tools/1").json()["warnings"][0].endswith("than the customer's: pl.")

    for change, field, words in [
        ({"receipt_template": {"en": "Fine", "uk": "{% if %}"}}, "receipt_template.uk", "Line 1"),
        ({"confirmation_template": {"pl": "{{ nothing }}"}}, "confirmation_template.pl", "nothing"),
        ({"label": {"ua": "Столик"}}, "label", "Ukrainian is uk"),
        ({"label": {"pt": "Mesa", "pt-BR": "Mesa"}}, "label", "two for pt"),
        ({"label": {"uk": "a\nb"}}, "label.uk", "one line"),
        ({"label": ["Mesa"]}, "label", "by language"),
        ({"parameter_labels": {"day": {"uk": 5}}}, "parameter_labels.day.uk", "Give a text"),
    ]:
        refusal = admin.patch("/tools/1", json=change).json()
        assert (refusal["field"], words in refusal["detail"]) == (field, True), refusal


def test_a_yes_may_name_the_action_by_its_label(admin, model, backend, book):
    book(title="POST /v2/x", slug="x", label={"en": "Cancel order", "uk": "Скасувати замовлення"})
    model.will(calls(call("x", {})), says("Готово."))
    chat = admin.chat()
    chat.say("Добрий день, моє замовлення мені більше не потрібне")

    chat.say("Так, скасуйте замовлення")

    assert len(backend.requests) == 1


def test_a_handoff_at_night_keeps_to_the_language_of_a_plain_sentence(admin):
    hours = {day: [] for day in ("mon", "tue", "wed", "thu", "fri", "sat")} | {
        "sun": ["03:00-03:01"]
    }
    chat = admin.chat(opening_hours=hours, sentences={"handoff": "Anna meldet sich bei Ihnen."})

    notice = last_text(chat.say("/human"))

    assert notice.startswith(
        "Anna meldet sich bei Ihnen. Unser Team ist gerade nicht da und ab Sonn"
    )
