from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import time_machine
from websockets.exceptions import ConnectionClosed, InvalidStatus

from deskhand.base import clock
from tests.channels.twilio_voice.fake import CALLER
from tests.support.server import PATIENCE, Chat, eventually


def is_refused(socket):
    with pytest.raises(ConnectionClosed) as closed:
        socket.recv(PATIENCE)
    return closed.value.rcvd.code == 1008


@pytest.mark.parametrize("server_settings", [{"public_url": "https://desk.example"}])
def test_the_signature_covers_the_public_address(server, admin, phone, assistant_id):
    phone.add_channel(server, assistant_id, signing_key="shared")
    with_port = phone.url.replace(".example", ".example:443")

    assert phone.post(server.url + phone.url.partition(".example")[2]).status_code == 401
    assert phone.post(phone.url, algorithm="HMAC_SHA256").status_code == 401
    for step in ("", "/after", "/dialled"):
        assert phone.post(phone.url + step, key="wrong").status_code == 401
    assert admin.items("/conversations") == []
    assert phone.post(with_port).status_code == 200
    assert phone.post(phone.url, key="shared", algorithm="HMAC_SHA256").status_code == 200
    relay = phone.ring()
    assert relay.get("url").startswith("wss://desk.example/voice/")
    with pytest.raises(InvalidStatus, match="403"):
        phone.open(relay, key="wrong")


@pytest.mark.storage
def test_a_repeated_webhook_is_one_call_and_its_token_works_once(server, admin, phone):
    assistant = admin.create("/assistants", name="Ada <&>", language="de")
    phone.add_channel(server, assistant["id"])
    with ThreadPoolExecutor() as pool:
        relay, _ = pool.map(lambda _: phone.ring(), range(2))
    server.restart()
    phone.ring()
    (conversation,) = admin.items("/conversations")

    assert relay.get("language") == "de-DE"
    assert "Ada <&>, ein KI-Assistent" in relay.get("welcomeGreeting")
    assert is_refused(phone.open(relay, callSid="CAother"))
    assert is_refused(phone.open(relay, customParameters={"token": "ü"}))
    with time_machine.travel(clock.now() + timedelta(minutes=3)):
        assert is_refused(phone.open(relay))
    phone.pick_up(relay)
    eventually(lambda: Chat(admin, conversation).entries("phone_call", status="connected"))
    assert is_refused(phone.open(relay))

    phone.sid = "CAnext"
    phone.ring()
    first, second = (each["contact"] for each in admin.items("/conversations"))
    assert first["id"] != second["id"]
    assert not first["verified"]
    assert CALLER in str(first)
