import pytest

from tests.channels.telegram.fixtures import texts, the_chat
from tests.support.loopback import json_answer
from tests.support.scripted import says
from tests.support.server import eventually
from tests.support.shop import Gate, text_of

VOICE = {"file_id": "note", "duration": 2, "mime_type": "audio/ogg"}


def test_text_stays_behind_a_slow_file_and_staff_hear_of_one_that_cannot_be_had(
    channel, telegram, admin, model
):
    model.always(says("Thanks."))
    telegram.files["bill"] = slow = Gate(b"%PDF")
    bill = {"file_id": "bill", "file_name": "bill.pdf", "mime_type": "application/pdf"}
    telegram.deliver(telegram.message(document=bill, caption="First"))
    slow.wait()
    telegram.say("Second")
    telegram.deliver(telegram.message(video={"file_id": "huge"}, caption="Third"))
    eventually(lambda: not telegram.waiting)
    slow.open()

    chat = the_chat(admin)
    eventually(lambda: len(chat.texts("customer")) == 3)
    assert chat.texts("customer") == ["First", "Second", "Third"]
    (file,) = chat.entries("message", text="First")[0]["attachments"]
    assert (file["name"], file["content_type"]) == ("bill.pdf", "application/pdf")
    assert admin.get(file["url"]).content == b"%PDF"
    assert "file is too big" in chat.entries("note")[0]["text"]


def test_without_a_transcriber_a_voice_note_is_kept_and_the_customer_asked_to_type(
    channel, telegram, admin
):
    telegram.files["note"] = b"OggS"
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
