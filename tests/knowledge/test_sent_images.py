"""An image that was sent lasts as long as a conversation that shows it."""

from datetime import UTC, datetime, timedelta
from itertools import count

import httpx2
import pytest
import time_machine

from deskhand.operations.retention import apply_retention
from tests.channels.telegram.fake import Telegram
from tests.channels.test_contract import PICTURE
from tests.support.documents import png
from tests.support.scripted import call, calls, says
from tests.support.server import eventually


@pytest.fixture
def telegram():
    with Telegram() as entered:
        yield entered


@pytest.fixture
def server_settings(telegram):
    return {"allow_hosts": telegram.host}


@pytest.fixture
def document(admin):
    described = {"description": "A map of the parking lot"}
    added = admin.post("/knowledge", files={"file": ("map.png", PICTURE)}, data=described)
    return when_ready(admin, f"/knowledge/{added.json()['id']}")


def when_ready(admin, path):
    eventually(lambda: admin.get(path).json()["status"] == "ready")
    return path


def will_send_the_map(model):
    model.will(calls(call("sendImage", {"query": "map", "caption": "Here."})), says("There."))


def sent_in(chat, model):
    will_send_the_map(model)
    chat.say("Where do I park?")
    return chat.entries("message", text="Here.")[-1]["attachments"][0]["url"]


def test_each_transcript_keeps_the_image_that_it_got(admin, model, document):
    chat = admin.chat()
    first = sent_in(chat, model)
    assert sent_in(chat, model) == first

    admin.patch(document, files={"file": ("map.png", png())}).raise_for_status()
    when_ready(admin, document)
    second = sent_in(chat, model)
    admin.delete(document).raise_for_status()

    assert [httpx2.get(url).content for url in (first, second)] == [PICTURE, png()]


def test_a_messenger_that_was_down_still_gets_it(server, admin, model, telegram, document):
    telegram.create_channel(server, admin.create("/assistants", name="Ada")["id"])
    telegram.go_down()
    will_send_the_map(model)
    telegram.say("Where do I park?")
    eventually(telegram.failed_sends)

    admin.delete(document).raise_for_status()
    telegram.recover()

    eventually(lambda: "There." in [each.text for each in telegram.shown()])
    assert [image for each in telegram.shown() for image in each.images] == [PICTURE]


def test_retention_takes_it_with_the_last_that_needs_it(server, admin, model, document):
    def status_after_erasing(chat):
        chat.change(status="closed")
        settings = server.settings.model_copy(update={"keep_conversations_days": 1})
        days = count(3, 3)

        def is_erased():
            with time_machine.travel(datetime.now(UTC) + timedelta(days=next(days))):
                server.run(apply_retention(server.app.db, settings))
            return admin.get(chat.path).status_code == 404

        eventually(is_erased)  # a pass skips a conversation on which a job is still at work
        return httpx2.get(url).status_code

    url = sent_in(first := admin.chat(), model)
    assert status_after_erasing(first) == 200

    chats = [admin.chat(close_after_minutes=0) for _ in range(2)]
    assert [sent_in(chat, model) for chat in chats] == [url, url]
    admin.delete(document).raise_for_status()
    assert [status_after_erasing(chat) for chat in chats] == [200, 404]


def test_erasure_takes_it_at_once(admin, model, document):
    url = sent_in(admin.chat(), model)
    admin.delete(document).raise_for_status()
    (contact,) = admin.items("/contacts")

    admin.delete(f"/contacts/{contact['id']}").raise_for_status()

    assert httpx2.get(url).status_code == 404
