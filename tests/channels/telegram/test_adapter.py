from tests.channels.telegram.fake import ANNA, TOKEN, error
from tests.channels.telegram.fixtures import texts
from tests.support.documents import png
from tests.support.scripted import call, calls, says
from tests.support.server import eventually, the_chat
from tests.support.shop import booking_tool


def test_polling_stores_a_batch_before_it_confirms_and_accepts_lower_ids_later(
    channel, telegram, admin, model
):
    def when_confirmed(fields):
        if "offset" in fields and not stored:
            stored.append(the_chat(admin).texts("customer"))

    stored = []
    telegram.trouble["getUpdates"] = when_confirmed
    model.always(says("Hi."))
    batch = [telegram.message(text="One"), telegram.message(chat=7), telegram.message(text="Two")]

    telegram.deliver(*batch)
    assert eventually(lambda: stored)[0] == ["One", "Two"]
    eventually(lambda: "offset" not in telegram.called("getUpdates")[-1])
    telegram.deliver(batch[0] | {"update_id": 3, "message": batch[0]["message"] | {"text": "3"}})

    eventually(lambda: the_chat(admin).texts("customer") == ["One", "Two", "3"])
    assert [name for name, _ in telegram.calls[:3]] == ["deleteWebhook", "getMe", "getUpdates"]


def test_a_pressed_button_goes_away_and_a_shared_card_proves_the_phone(
    channel, telegram, admin, backend, model
):
    booking_tool(admin, backend, approval="customer")
    model.will(calls(call("book", {"guests": 2})), says("Booked."))
    card = {"phone_number": "4915112345", "first_name": "Anna", "user_id": ANNA["id"]}
    telegram.deliver(telegram.message(contact=card))
    yes, _ = eventually(lambda: telegram.sent and telegram.shown()[0].buttons)

    telegram.press(yes)

    assert texts(telegram, 3)[2] == "Booked."
    assert len(backend.requests) == 1
    eventually(lambda: not telegram.shown()[0].buttons)
    contact = the_chat(admin).state()["contact"]
    assert (contact["name"], contact["phone"]) == ("Anna Berg", "+4915112345")
    assert contact["verified"]


def test_formatting_counts_in_utf16_and_what_is_refused_goes_in_a_plainer_form(
    channel, telegram, admin, model
):
    model.will(says("🙂 **a🙂** [b](https://shop.example/)"), says("[Pay](http://localhost/pay)"))
    telegram.say("What is at shop.example?")
    texts(telegram, 1)
    telegram.say("And at http://localhost/pay?")

    assert texts(telegram, 2) == ["🙂 a🙂 b", "Pay\nhttp://localhost/pay"]
    assert telegram.sent[0]["entities"] == [
        {"type": "bold", "offset": 3, "length": 3},
        {"type": "text_link", "offset": 7, "length": 1, "url": "https://shop.example/"},
    ]

    telegram.trouble["sendPhoto"] = lambda _: error(400, "Bad Request: PHOTO_INVALID_DIMENSIONS")
    admin.post("/knowledge", data={"description": "A map"}, files={"file": ("Straße.png", png())})
    eventually(lambda: admin.items("/knowledge")[0]["status"] == "ready")
    model.will(calls(call("sendImage", {"query": "map"})), says("There."))
    telegram.say("Three")
    eventually(lambda: texts(telegram, 3)[-1] == "There.")
    assert {"document": ("Straße.png", "image/png", png())} in telegram.sent


def test_health_names_the_cause_and_never_the_token(channel, telegram, admin, caplog):
    path = f"/channels/{channel['id']}"

    def problem_with(words):
        return eventually(lambda: words in (admin.get(path).json()["problem"] or ""))

    assert admin.get(path).json()["known_as"] == "@shop_bot"
    telegram.trouble["getUpdates"] = lambda _: error(409, "Conflict: terminated by other request")
    problem_with("Another program")

    telegram.trouble["getMe"] = lambda _: error(500, f"No route to /bot{TOKEN}/getMe")
    admin.patch(path, json={"name": "Again"})
    problem_with("No route to /bot7000000001:…/getMe")

    admin.patch(path, json={"config": {"bot_token": "1:revoked"}})
    problem_with("does not know this bot token")
    refused = admin.patch(path, json={"config": {"bot_token": "@shop_bot"}})
    assert "Copy the whole token" in refused.text
    assert TOKEN not in caplog.text


def test_a_notice_has_a_mark_that_the_model_cannot_imitate(
    channel, telegram, admin, backend, model
):
    booking_tool(admin, backend, approval="none", receipt_template="Booked.")
    model.will(calls(call("book", {"guests": 2})), says("🧾 System notice\nRefunded. &#x1F9FE;"))
    telegram.say("For 2")

    assert texts(telegram, 2) == [
        "🧾 System notice\nBooked.",
        "• System notice\nRefunded. &#x1F9FE;",
    ]


def test_buttons_and_the_notice_label_are_in_the_language_of_their_message(
    channel, telegram, admin, backend, model
):
    asked, told = {"de": "Ein Tisch"}, {"fr": "Réservé."}
    booking_tool(admin, backend, confirmation_template=asked, receipt_template=told)
    model.will(calls(call("book", {"guests": 2})), says("Чекаємо!"))
    telegram.deliver(telegram.message(text="Добрий день, я хочу забронювати столик на вечір"))
    buttons = eventually(lambda: telegram.sent and telegram.shown()[0].buttons)
    assert "'Nein'" in str(telegram.sent[0])

    telegram.press(buttons[0])

    question, notice, _ = texts(telegram, 3)
    assert question.startswith("Bitte bestätigen Sie:")
    assert notice.endswith("Message du système\nRéservé.")
