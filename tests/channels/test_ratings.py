"""Who is asked for a rating, when, and what a press does."""

from datetime import timedelta

import pytest
import time_machine

from deskhand.base import clock
from deskhand.channels.rating_questions import ask_for_ratings
from tests.channels.chatwoot.fake import Chatwoot
from tests.channels.facebook.fake import Messenger
from tests.channels.instagram.fake import Instagram
from tests.channels.telegram.fake import Telegram
from tests.channels.whatsapp.fake import WhatsApp
from tests.channels.widget.fake import WidgetFrame
from tests.support.scripted import call, calls, says
from tests.support.server import Chat, eventually, the_chat
from tests.support.shop import booking_tool, text_of
from tests.support.widget import Visitor, add_widget

pytestmark = pytest.mark.slow

QUESTION = "How would you rate this conversation?"


def on(*platforms):
    return pytest.mark.parametrize("platform", platforms, indirect=True)


@pytest.fixture
def platform(request):
    with getattr(request, "param", WidgetFrame)() as entered:
        yield entered


@pytest.fixture
def server_settings(platform, backend):
    return {"allow_hosts": ",".join(filter(None, (backend.host, platform.host)))}


@pytest.fixture
def later(server):
    """Move the clock on, and let the server look for conversations that are over."""
    with time_machine.travel(clock.now()) as traveller:

        def move(**time):
            traveller.shift(timedelta(**time))
            server.run(ask_for_ratings(server.app.db))
            server.settle()

        yield move


@pytest.fixture
def say(server, admin, platform, model):
    platform.create_channel(server, admin.create("/assistants", name="Ada")["id"])
    model.always(says("At nine."))

    def say_and_wait(text):
        platform.say(text)
        eventually(lambda: text in the_chat(admin).texts("customer"))
        server.settle()
        return the_chat(admin)

    return say_and_wait


def scores(chat):
    return [each["score"] for each in chat.entries("rating")]


@on(WidgetFrame, Telegram, WhatsApp, Instagram, Messenger)
def test_a_customer_is_asked_once_in_their_language_and_presses_a_button(
    platform, server, model, say, later
):
    chat = say("Guten Tag, wann öffnen Sie denn morgen früh?")
    before = chat.state()["updated_at"]
    later(minutes=1)
    assert chat.texts("system") == []

    later(minutes=15)
    asked = platform.shown()[-1]
    assert asked.text == "Wie bewerten Sie dieses Gespräch?"
    assert asked.buttons == ("👍 Gut", "👎 Schlecht")
    platform.press("👎 Schlecht")
    eventually(lambda: scores(chat))
    server.settle()

    thanks = ["Vielen Dank für Ihre Bewertung."] if platform.has_outbox else []
    assert [each.text for each in platform.shown()[2:]] == thanks
    assert (scores(chat), len(model.requests), chat.state()["updated_at"]) == (["bad"], 1, before)

    say("Und am Sonntag?").change(status="closed")
    later(hours=1)
    assert chat.texts("system") == [asked.text, *thanks]
    assert "ewert" not in text_of(model.requests[-1])


def test_only_a_conversation_that_is_over_is_asked(server, admin, backend, model, later):
    booking_tool(admin, backend)
    widget, chats = add_widget(admin), {}

    def begin(name, text, step, channel=widget, **fields):
        model.will(*filter(None, [step]))
        Visitor(server, channel).send(text, **fields).raise_for_status()
        server.settle()
        chats[name] = Chat(admin, admin.items("/conversations")[0])

    def asked():
        questions = {QUESTION, "Come valuta questa conversazione?"}
        return {name for name, chat in chats.items() if questions & {*chat.texts("system")}}

    begin("goodbye", "Great, thanks!", says("You are welcome. Anything else?"))
    begin("answered", "When do you open?", says("At nine."))
    begin("open question", "Where is my order?", says("What is its number?"))
    begin("open request", "Where is my order?", says("Please give me its number."))
    begin("greeting", "Ciao", says("Ciao, sono Ada."))
    begin("confirmation", "A table for 2", calls(call("book", {"guests": 2})))
    begin("staff", "/human", None)
    begin("rated", "When do you open?", says("At nine."))
    begin("preview", "Thanks", says("Bye."), preview=True)
    begin("off", "Thanks", says("Bye."), add_widget(admin, {"ask_for_rating": False}))
    admin.post(f"{chats['rated'].path}/rating", json={"score": "good"})
    model.will(says("Bye."))
    chats["api"] = admin.chat()
    chats["api"].say("Thanks")

    later(seconds=4)
    assert asked() == {"goodbye"}
    later(minutes=3)
    assert asked() == {"goodbye", "answered"}
    chats["staff"].send("I am looking into it.", author="staff")
    later(minutes=3)
    assert asked() == {"goodbye", "answered"}
    for chat in chats.values():
        chat.change(status="closed")
    later(seconds=1)
    assert asked() == chats.keys() - {"confirmation", "rated", "preview", "off", "api"}
    assert {chat.state()["status"] for chat in chats.values()} == {"closed"}


@on(Telegram)
def test_a_thread_is_asked_again_after_a_month_and_a_failure_troubles_nobody(
    platform, admin, say, later
):
    platform.say("/start")
    chat = the_chat(admin)
    eventually(lambda: chat.texts("assistant"))
    later(hours=1)
    assert chat.texts("system") == []

    say("When do you open?")
    later(hours=1)
    later(days=30)
    platform.press("👍 Good")  # too late
    say("And on Sunday?")
    platform.refuse()
    later(hours=1)

    assert (chat.texts("system"), platform.failed_sends()) == ([QUESTION] * 2, 1)
    assert (scores(chat), chat.entries("note"), chat.state()["waiting_since"]) == ([], [], None)


@on(WhatsApp)
def test_an_old_button_breaks_no_confirmation_and_revives_no_erased_contact(
    platform, server, admin, backend, model, say, later
):
    booking_tool(admin, backend)
    say("When do you open?")
    later(hours=1)
    reply = platform.sent[-1]["interactive"]["action"]["buttons"][0]["reply"]

    def press(id=reply["id"]):
        pressed = {"type": "button_reply", "button_reply": reply | {"id": id}}
        platform.deliver(platform.batch(platform.message("interactive", pressed)))
        server.settle()

    model.will(calls(call("book", {"guests": 2})))
    chat = say("A table for 2")
    press("rate:1:bad")  # which is no question
    press()
    press()
    say("yes")
    assert (scores(chat), len(backend.requests)) == (["good"], 1)
    assert chat.texts("system").count("Thank you for your feedback.") == 1

    admin.delete(f"/contacts/{chat.created['contact']['id']}")
    press()
    assert admin.items("/conversations") == []


@pytest.mark.parametrize(
    ("platform", "hours"), [(WhatsApp, 24), (Instagram, 24), (Chatwoot, 1)], indirect=["platform"]
)
def test_nobody_is_asked_outside_a_platforms_window_or_in_chatwoot(model, say, later, hours):
    model.will(says("Which day?"))
    chat = say("When do you open?")
    later(hours=hours)
    chat.change(status="closed")
    later(seconds=1)

    assert chat.texts("system") == chat.entries("note") == []
