import re
from importlib.resources import files

import pytest
from babel.messages.pofile import read_po

from deskhand.channels.widget.texts import ENGLISH
from deskhand.language.tags import LANGUAGES
from tests.support.scripted import call, calls, says
from tests.support.shop import booking_tool
from tests.support.widget import Visitor, add_widget

WIDGET = files("deskhand.channels.widget")


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_a_catalogue_has_every_text_with_its_placeholders(language):
    with (WIDGET / "locales" / f"{language}.po").open("rb") as file:
        entries = [each for each in read_po(file) if each.id]

    assert {each.context: each.id for each in entries} == ENGLISH
    for each in entries:
        assert each.string
        assert set(re.findall(r"\{\w+\}", each.string)) == set(re.findall(r"\{\w+\}", each.id))


def test_the_website_then_the_browser_then_the_assistant_choose_the_language(server, admin):
    address = add_widget(admin, {"language": "pl"})["preview_url"].removesuffix("/preview")

    def language(browser, path="", **query):
        page = admin.get(address + path, params=query, headers={"Accept-Language": browser})
        return re.search(r'<html lang="(\w+)"', page.text)[1]

    assert language("uk-UA,uk;q=0.9,en;q=0.8") == "uk"
    assert language("ja, PT-br;q=0.5, en;q=0.1") == "pt"
    assert language("ja,de;q=0") == language("*") == language("") == "pl"
    assert language("de", language="fr_CA") == "fr"
    assert language("de", language="ja") == language("de", language="<b>") == "de"
    assert language("tr", "/preview") == language("tr", "/chat") == "tr"

    def send_label(**query):
        answer = admin.get(f"{address}/texts", params=query, headers={"Accept-Language": "de"})
        return answer.json()["texts"]["send"]

    assert [send_label(), send_label(language="it")] == ["Senden", "Invia"]
    assert send_label(language="it", conversation="uk") == "Надіслати"
    assert send_label(conversation="ja") == "Wyślij"


def test_the_hint_is_a_new_conversations_language_until_a_message_shows_another(
    server, admin, model
):
    model.always(says("OK"))
    widget = add_widget(admin)

    def language_after(visitor, text, **fields):
        visitor.send(text, **fields).raise_for_status()
        with visitor.events() as events:
            return next(events)[1].get("language")

    def browser(languages):
        visitor = Visitor(server, widget)
        visitor.http.headers["Accept-Language"] = languages
        return visitor

    assert language_after(browser("ja,nl-BE"), "48213") == "nl"
    assert language_after(browser("ar-EG"), "48213") == "ar"
    assert language_after(browser("*"), "48213") is None
    visitor = browser("de")
    assert language_after(visitor, "48213", language="es-MX") == "es"
    assert language_after(visitor, "ok", language="fr") == "es"
    assert language_after(visitor, "Добрий день, я хочу забронювати столик на завтра") == "uk"


def test_an_admins_own_language_has_its_greeting_and_its_buttons(server, admin, backend, model):
    booking_tool(admin, backend)
    model.will(calls(call("book", {"guests": 2})))
    swedish = {"confirm": "Bekräfta:", "confirm_how": "Stämmer det?", "yes": "Ja", "no": "Nej"}
    sentences = {key: {"sv": text} for key, text in swedish.items()}
    widget = add_widget(admin, {"greeting": {"en": "Hi!", "sv": "Hej!"}, "sentences": sentences})
    visitor = Visitor(server, widget)

    texts = admin.get(widget["preview_url"].replace("/preview", "/texts?conversation=sv")).json()
    visitor.send("Hej, jag skulle vilja boka ett bord till i kväll").raise_for_status()
    with visitor.events() as events:
        question = next(data["approval"] for _, data, *_ in events if "approval" in data)

    assert (texts["language"], "Hej!" in texts["greeting"]) == ("en", True)
    assert question["answers"] == {"approve": "Ja", "decline": "Nej"}
