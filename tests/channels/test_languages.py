"""A messenger's hint at the customer's language, and what must not be taken for their words."""

import pytest

from deskhand.channels.messaging.placeholders import greeting
from deskhand.channels.meta.adapter import MAX_LABEL
from deskhand.conversations.sentences import standard_sentences
from deskhand.language.detection import follow_language
from deskhand.language.tags import LANGUAGES
from tests.channels.chatwoot.fake import Chatwoot
from tests.channels.telegram.fake import ANNA, Telegram
from tests.support.scripted import says
from tests.support.server import Chat, eventually


@pytest.fixture
def platform(request):
    with request.param() as entered:
        yield entered


@pytest.fixture
def server_settings(platform):
    return {"allow_hosts": platform.host}


@pytest.fixture
def receive(server, admin, platform, model):
    """Deliver an event, and return the newest conversation's language and last customer text."""
    platform.create_channel(server, admin.create("/assistants", name="Ada")["id"])
    model.always(says("👍"))

    def received(event):
        before = len(platform.shown())
        platform.deliver(event)
        eventually(lambda: platform.shown()[before:])
        newest = max(admin.items("/conversations"), key=lambda each: each["display_id"])
        return newest["language"], Chat(admin, newest).texts("customer")[-1]

    return received


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_greeting_keeps_its_language_and_the_buttons_fit(language):
    assert greeting(language).isalpha() or " " in greeting(language)
    assert follow_language(language, greeting(language), is_first=True) == language
    assert all(len(standard_sentences(language)[key]) <= MAX_LABEL for key in ("yes", "no"))


@pytest.mark.parametrize("platform", [Telegram], indirect=True)
def test_telegrams_hint_counts_until_a_message_shows_another_language(platform, receive):
    def sent(**content):
        return receive(platform.message(**{"from": ANNA | {"language_code": "pt-br"}}, **content))

    assert sent(text="/start spring") == ("pt", "Olá")
    assert sent(text="Доброго дня, я хочу забронювати столик на завтра")[0] == "uk"
    assert sent(text="48213")[0] == "uk"
    venue = {"title": "The house of the rising sun", "address": "It is\nat the end of the road"}
    assert sent(location={"latitude": 1, "longitude": 2}, venue=venue)[0] == "uk"
    assert sent(contact={"phone_number": "1", "first_name": "the man who is my plumber"})[0] == "uk"
    assert sent(text="/start") == ("uk", "Привіт")


@pytest.mark.slow
@pytest.mark.parametrize("platform", [Telegram], indirect=True)
@pytest.mark.parametrize(("hint", "first"), [("ru", "Столик на 4 особи"), ("en", "Добрий день")])
def test_the_first_words_after_the_start_button_override_the_hint(platform, receive, hint, first):
    sender = {"from": ANNA | {"language_code": hint}}
    texts = ["/start", first, "passwort vergessen"]

    languages = [receive(platform.message(**sender, text=text))[0] for text in texts]

    assert languages == ["en", "uk", "uk"]


@pytest.mark.slow
@pytest.mark.parametrize("platform", [Chatwoot], indirect=True)
def test_chatwoots_hints_count_and_a_quoted_mail_does_not(platform, receive):
    def language_with(of_conversation, of_contact=None):
        platform.display_id += 1
        platform.contact["additional_attributes"] = of_contact
        event = platform.message("48213")
        event["conversation"]["additional_attributes"] = of_conversation
        return receive(event)[0]

    assert language_with({"browser_language": ["x"], "conversation_language": "../"}) == "en"
    assert language_with({"browser_language": "de", "conversation_language": "tr"}) == "tr"
    assert language_with(None, {"language_code": "uk"}) == "uk"
    assert language_with({"browser_language": "es-MX"}) == "es"

    text = "Vale\r\n\r\nOn Monday, the shop wrote to you:\r\n> Thank you for your order with us."
    mail = {"subject": "YNT: We have got your order", "text_content": {"quoted": "Vale"}}
    assert receive(platform.message(text, content_attributes={"email": mail})) == (
        "es",
        "> YNT: We have got your order\n\nVale\n\n"
        "> On Monday, the shop wrote to you:\n> Thank you for your order with us.",
    )
