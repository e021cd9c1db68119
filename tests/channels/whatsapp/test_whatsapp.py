from datetime import timedelta
from uuid import uuid4

import pytest

from deskhand.base import clock
from deskhand.channels.messaging.tables import threads
from deskhand.conversations.tables import contacts
from tests.channels.whatsapp.fake import BSUID, PHONE, WhatsApp
from tests.support.scripted import says
from tests.support.server import eventually


@pytest.fixture
def platform():
    with WhatsApp() as entered:
        yield entered


@pytest.fixture
def server_settings(platform, backend):
    return {"allow_hosts": f"{backend.host},{platform.host}"}


@pytest.fixture(autouse=True)
def channel(server, admin, platform):
    return platform.create_channel(server, admin.create("/assistants", name="Ada")["id"])


def proven_phones(server):
    query = contacts.select().order_by(contacts.c.id)
    return server.run(
        server.app.db.read(lambda conn: [c.proven_phone for c in conn.execute(query)])
    )


@pytest.mark.parametrize("first", [0, 2])
def test_a_person_keeps_their_thread_as_phone_and_user_id_come_and_go(
    platform, server, model, first
):
    ways = [(PHONE, None), (PHONE, BSUID), (None, BSUID)]
    for number, way in enumerate((first, 1, 2, 0), 1):
        phone, user_id = ways[way]
        model.will(says("Hello."))
        platform.deliver(platform.batch(platform.text("Hi", phone=phone, user_id=user_id)))
        eventually(lambda number=number: len(platform.sent) == number)
        assert ("to" if phone else "recipient") in platform.sent[-1]
    assert len(platform.chats()) == 1
    assert proven_phones(server) == [f"+{PHONE}"]


def test_the_next_owner_of_a_number_gets_a_thread_of_their_own(platform, model):
    model.will(says("Hello."), says("Hello."))
    platform.say("Old owner")
    eventually(platform.shown)
    platform.deliver(platform.batch(platform.text("New owner", user_id="DE.2")))
    eventually(lambda: len(platform.sent) == 2)
    assert [chat.texts("customer") for chat in platform.chats()] == [["Old owner"], ["New owner"]]


def test_staff_learn_of_a_later_failure_and_of_the_closed_window(platform, server, model, console):
    model.will(says("Hello."))
    platform.say("Hi")
    eventually(platform.shown)
    (chat,) = platform.chats()
    status = {"id": "wamid.sent0", "timestamp": "1", "recipient_id": PHONE}
    failed = status | {"status": "failed", "errors": [{"code": 131026, "title": "Undeliverable"}]}
    platform.deliver(platform.batch(status | {"status": "sent"}, failed, failed))
    (note,) = eventually(lambda: chat.entries("note"))
    assert "cannot be reached" in note["text"]

    aged = threads.update().values(heard_at=clock.now() - timedelta(hours=24, minutes=1))
    server.run(server.app.db.write(lambda conn: conn.execute(aged).rowcount))
    console.submit(f"/inbox/{chat.id}/write", {"text": "Sorry", "client_id": str(uuid4())})
    (note,) = eventually(lambda: chat.entries("note")[1:])
    assert "within 24 hours" in note["text"]
    assert len(platform.sent) == 1


@pytest.mark.slow
def test_a_file_is_fetched_with_the_token_but_from_no_other_host(platform, backend):
    chat = platform.staffed_chat()
    platform.files["77"] = b"a photo"
    platform.deliver(platform.batch(platform.message("image", {"id": "77", "caption": "Look"})))
    (message,) = eventually(lambda: chat.entries("message", author="customer"))
    assert (message["text"], len(message["attachments"])) == ("Look", 1)

    platform.media_host = backend.url
    platform.deliver(platform.batch(platform.message("image", {"id": "77"})))
    assert "not Meta's" in eventually(lambda: chat.entries("note"))[0]["text"]
    assert backend.requests == []


def test_a_threads_phone_is_exported_and_erased_with_its_contact(platform, server, admin):
    path = f"/contacts/{platform.staffed_chat().state()['contact']['id']}"
    (conversation,) = admin.get(f"{path}/export").json()["conversations"]
    (thread,) = conversation["threads"]
    assert (thread["phone"], thread["route"]) == (f"+{PHONE}", {"address": {"to": PHONE}})

    admin.delete(path)
    assert server.run(server.app.db.read(lambda conn: conn.execute(threads.select()).all())) == []
