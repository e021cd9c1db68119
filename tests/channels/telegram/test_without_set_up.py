"""Against a server that knows only how to poll and to send, and leaves out all that is optional."""

import pytest

from tests.support.loopback import json_answer
from tests.support.scripted import says
from tests.support.server import eventually

UPDATE = {
    "update_id": 1,
    "message": {"message_id": 1, "chat": {"id": 5, "type": "private"}, "from": {"id": 5}},
}


@pytest.fixture
def server_settings(backend):
    return {"allow_hosts": backend.host}


def create(admin, api_url):
    assistant_id = admin.create("/assistants", name="Ada")["id"]
    config = {"bot_token": "1:abc", "api_url": api_url}
    body = {"kind": "telegram", "assistant_id": assistant_id, "config": config}
    return admin.post("/channels", json=body)


def test_a_bot_answers_though_its_set_up_calls_fail(admin, backend, model):
    def answer(request):
        if request.path == "/bot1:abc/getUpdates":
            result, waiting[:] = list(waiting), []
        elif request.path == "/bot1:abc/sendMessage":
            sent.append(request.json["text"])
            result = {"message_id": 2}
        else:
            return json_answer({"ok": False}, 404)
        return json_answer({"ok": True, "result": result})

    waiting, sent = [UPDATE | {"message": UPDATE["message"] | {"text": "Hi"}}], []
    backend.answer = answer
    model.will(says("Hello."))
    create(admin, f" {backend.url}/ ")

    assert eventually(lambda: sent) == ["Hello."]


def test_an_api_address_with_a_query_is_refused(admin, backend):
    refused = create(admin, f"{backend.url}/?key=1")

    assert refused.is_client_error
    assert "config.api_url" in refused.text
