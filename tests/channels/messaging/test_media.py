from contextlib import suppress

import pytest
import sqlalchemy as sa

from deskhand.base.errors import RateLimited
from deskhand.base.files import File
from deskhand.conversations import store
from deskhand.conversations.attachments import MAX_TOTAL_BYTES, spend_allowance
from deskhand.conversations.tables import conversations
from tests.channels.platform import SentFile, Shown
from tests.channels.telegram.fixtures import texts
from tests.support.documents import png
from tests.support.loopback import json_answer
from tests.support.scripted import says
from tests.support.server import eventually, the_chat
from tests.support.shop import Gate, text_of

VOICE = {"file_id": "note", "duration": 2, "mime_type": "audio/ogg"}


@pytest.mark.storage
def test_text_stays_behind_a_slow_file_and_staff_hear_of_one_that_cannot_be_had(
    channel, telegram, admin, model
):
    model.always(says("Thanks."))
    telegram.files["bill"] = slow = Gate(b"%PDF-")
    bill = {"file_id": "bill", "file_name": "bill.pdf", "mime_type": "application/pdf"}
    telegram.deliver(telegram.message(document=bill, caption="First"))
    slow.wait()
    telegram.say("Second")
    telegram.deliver(telegram.message(video={"file_id": "huge"}, caption="Third"))
    eventually(lambda: not telegram.waiting)
    slow.open()

    chat = the_chat(admin)
    eventually(lambda: len(chat.texts("customer")) == 3)
    assert chat.texts("customer") == ["First", "Second", "Third\n[file not received] too large"]
    (file,) = chat.entries("message", text="First")[0]["attachments"]
    assert (file["name"], file["content_type"]) == ("bill.pdf", "application/pdf")
    assert admin.get(file["url"]).content == b"%PDF-"
    assert "file is too big" in chat.entries("note")[0]["text"]
    eventually(lambda: telegram.shown()[-1:] == [Shown("Thanks.")])
    assert any("too large" in each.text for each in telegram.shown())


@pytest.mark.slow
def test_an_album_is_one_message_and_gets_one_answer(channel, telegram, admin, model):
    model.will(says("I see three."))
    for caption in ("", "All broken", ""):
        telegram.attach(SentFile("", "image/png", png()), caption, media_group_id="13")
        eventually(lambda: len(telegram.called("getFile")) == len(telegram.files))

    assert texts(telegram, 1) == ["I see three."]
    (message,) = the_chat(admin).entries("message", author="customer")
    assert (message["text"], len(message["attachments"])) == ("All broken", 3)


@pytest.mark.slow
def test_the_customer_is_told_why_a_file_did_not_arrive(channel, server, telegram, admin):
    def sentence_for(file_id):
        before = len(telegram.sent)
        telegram.deliver(telegram.message(document={"file_id": file_id, "file_name": "a.zip"}))
        return texts(telegram, before + 1)[-1]

    telegram.files |= {"large": bytes(MAX_TOTAL_BYTES + 1), "empty": b"", "fine": b"text"}
    assert "too large" in sentence_for("over Telegram's limit")
    assert "too large" in sentence_for("large")
    assert "could not receive" in sentence_for("empty")

    def use_up_allowance(conn):
        (id,) = conn.scalars(sa.select(conversations.c.id))
        with suppress(RateLimited):
            while True:
                spend_allowance(conn, store.load(conn, id), [File(b"x", "text/plain")])

    server.run(server.app.db.write(use_up_allowance))
    assert "could not receive" in sentence_for("fine")
    chat = the_chat(admin)
    assert "files an hour" in chat.entries("note")[-1]["text"]
    assert chat.texts("customer")[-1] == "[file not received] a.zip"

    chat.change(owner="staff")
    assert "too large" in sentence_for("large")


def test_without_a_transcriber_a_voice_note_is_kept_and_the_customer_asked_to_type(
    channel, telegram, admin
):
    telegram.files["note"] = b"OggS\0"
    telegram.deliver(telegram.message(voice=VOICE))

    assert "type" in texts(telegram, 1)[0]
    (message,) = the_chat(admin).entries("message", author="customer")
    assert message["attachments"][0]["content_type"] == "audio/ogg"


class TestWithATranscriber:
    @pytest.fixture
    def server_settings(self, server_settings, backend):
        return server_settings | {"transcriber_url": f"{backend.url}/v1"}

    def test_a_voice_note_is_answered(self, channel, telegram, backend, model):
        backend.answer = json_answer({"text": "When do you open?"})
        model.will(says("At nine."))
        telegram.files["note"] = b"OggS"
        telegram.deliver(telegram.message(voice=VOICE))

        assert texts(telegram, 1) == ["At nine."]
        assert "When do you open?" in text_of(model.requests[0], "user")
        (request,) = backend.requests
        assert request.path == "/v1/audio/transcriptions"
        assert b"OggS" in request.body
