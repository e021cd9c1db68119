import pytest

from tests.channels.telegram.fixtures import texts
from tests.support.scripted import says
from tests.support.server import eventually, the_chat
from tests.support.shop import Gate


def test_a_reply_on_a_deleted_channel_is_marked_as_not_delivered(
    channel, telegram, admin, console, model
):
    model.will(says("Hello."))
    telegram.say("Hi")
    texts(telegram, 1)
    chat = the_chat(admin)
    admin.delete(f"/channels/{channel['id']}")

    seq = chat.send("Are you there?", author="staff")

    (note,) = eventually(lambda: chat.entries("note"))
    assert note["text"] == "A message was not delivered. The channel was deleted."
    entries = console.text(f"/inbox/{chat.id}/entries")
    assert entries.count("data-entry=") == entries.count(f'data-entry="entry-{seq}"') == 1
    assert "This channel was deleted" in console.text(f"/inbox/{chat.id}")


@pytest.mark.parametrize("change", ["deleted", "switched off"])
@pytest.mark.storage
def test_a_delivery_under_way_takes_no_later_reply_along(channel, telegram, admin, model, change):
    model.will(says("Hello."))
    telegram.trouble["sendMessage"] = sending = Gate(None)
    telegram.say("Hi")
    sending.wait()
    chat, path = the_chat(admin), f"/channels/{channel['id']}"
    admin.delete(path) if change == "deleted" else admin.patch(path, json={"enabled": False})

    chat.send("Are you there?", author="staff")
    sending.open()

    eventually(lambda: chat.entries("note") or len(telegram.sent) > 1)
    assert [each.text for each in telegram.shown()] == ["Hello."]
    assert change in chat.entries("note")[0]["text"]


def test_one_that_was_being_tried_again_no_longer_says_so(channel, telegram, admin, console, model):
    model.will(says("Hello."))
    telegram.go_down()
    telegram.say("Hi")
    path = f"/inbox/{the_chat(admin).id}/entries"
    eventually(lambda: "trying again" in console.text(path))

    admin.delete(f"/channels/{channel['id']}")

    eventually(lambda: "trying again" not in console.text(path))
    assert "Not delivered" in console.text(path)
