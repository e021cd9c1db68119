import json

import pytest

from tests.channels.facebook.fake import Messenger
from tests.channels.meta.fake import graph_error
from tests.channels.whatsapp.fake import WhatsApp
from tests.support.scripted import says
from tests.support.server import eventually


@pytest.fixture(params=[WhatsApp, Messenger])
def platform(request):
    with request.param() as entered:
        yield entered


@pytest.fixture
def server_settings(platform, backend):
    return {"allow_hosts": f"{backend.host},{platform.host}"}


@pytest.fixture(autouse=True)
def channel(server, admin, platform):
    return platform.create_channel(server, admin.create("/assistants", name="Ada")["id"])


def test_only_signed_bytes_count_and_a_batch_is_taken_in_order(platform):
    assert platform.handshake("guessed").status_code == 403
    chat = platform.staffed_chat()

    payload = platform.batch(platform.text("Grüße 🙂"))
    escaped, raw = json.dumps(payload).encode(), json.dumps(payload, ensure_ascii=False).encode()
    assert platform.post(raw, signed=escaped) == 401
    assert platform.http.post(platform.webhook, content=raw).status_code == 401
    assert platform.post(escaped) == platform.post(raw) == 200

    one, two, three, stray = map(platform.text, ("one", "two", "three", "for another account"))
    payload = platform.batch(three, {"id": []}, one)
    payload["entry"] += [7, *platform.batch(stray, to="99")["entry"], *platform.batch(two)["entry"]]
    platform.deliver(payload)
    platform.deliver({"object": "unknown", "entry": None})
    assert chat.texts("customer") == ["Grüße 🙂", "one", "two", "three"]


def test_a_refusal_is_explained_without_the_token(platform, model):
    platform.trouble = graph_error(190, f"Malformed access token {platform.token}")
    model.will(says("Hello."))
    platform.say("Hi")
    (note,) = eventually(lambda: platform.chats()[0].entries("note"))
    assert "Enter a new one" in note["text"]
    assert platform.token not in note["text"]
