from datetime import timedelta

import pytest

from deskhand.base import clock
from deskhand.base.db import publish_on_commit
from deskhand.channels.store import TOPIC
from deskhand.channels.tables import channels
from tests.channels.instagram.fake import Instagram, InstagramThroughPage
from tests.channels.meta.fake import graph_error
from tests.support.scripted import says
from tests.support.server import eventually


@pytest.fixture
def platform(request):
    with getattr(request, "param", Instagram)() as entered:
        yield entered


@pytest.fixture
def server_settings(platform, backend):
    return {"allow_hosts": f"{backend.host},{platform.host}"}


@pytest.fixture(autouse=True)
def channel(server, admin, platform):
    return platform.create_channel(server, admin.create("/assistants", name="Ada")["id"])


def let_two_days_pass(server):
    def age(conn):
        conn.execute(channels.update().values(updated_at=clock.now() - timedelta(days=2)))
        publish_on_commit(conn, TOPIC)

    server.run(server.app.db.write(age))


def requests_to(platform, end):
    return sum(request.path.endswith(end) for request in platform.requests)


def answers(platform, model):
    model.will(says("Hello."))
    platform.say("Hi")
    return eventually(platform.shown)[0].text == "Hello."


def test_a_token_is_renewed_once_and_then_used(platform, server, model):
    assert not requests_to(platform, "refresh_access_token")
    let_two_days_pass(server)
    eventually(lambda: requests_to(platform, "subscribed_apps") == 3)
    assert answers(platform, model)
    assert platform.stored().config["access_token"] == "IGAAmadeUpRenewed"
    assert requests_to(platform, "refresh_access_token") == 1


def test_a_failed_renewal_shows_and_messages_go_on(platform, server, admin, channel, model):
    platform.renewal_trouble = graph_error(10)
    let_two_days_pass(server)
    assert "could not be renewed" in eventually(lambda: platform.stored().problem)
    assert answers(platform, model)
    assert "not be renewed" in admin.post(f"/channels/{channel['id']}/check").json()["problem"]


@pytest.mark.parametrize("platform", [InstagramThroughPage], indirect=True)
def test_a_page_token_subscribes_sends_and_is_never_renewed(platform, server, model):
    assert (platform.stored().known_as, platform.subscribed[0]) == ("@shop", "messages")
    let_two_days_pass(server)
    eventually(lambda: requests_to(platform, "subscribed_apps") == 2)
    assert answers(platform, model)
    assert not requests_to(platform, "refresh_access_token")


def test_a_wrong_account_id_is_named(platform, admin, channel):
    admin.patch(f"/channels/{channel['id']}", json={"config": {"account_id": 42}})
    assert "17841400000000001, not 42" in eventually(lambda: platform.stored().problem)


def test_files_shares_and_postbacks_are_kept_but_not_story_mentions(platform):
    def attached(type, path):
        attachment = {"type": type, "payload": {"url": platform.url + path}}
        return platform.item(message={"attachments": [attachment]})

    chat = platform.staffed_chat()
    platform.files["/photo"] = b"a photo"
    items = [attached("story_mention", "/story"), attached("image", "/photo")]
    items += [
        attached("share", "/post"),
        platform.item(postback={"title": "Hours", "payload": "H"}),
    ]
    platform.deliver(platform.batch(*items, platform.item(reaction={"emoji": "❤"})))

    eventually(lambda: "Hours" in chat.texts("customer"))
    assert chat.texts("customer") == ["", f"[share] {platform.url}/post", "Hours"]
    assert len(chat.entries("message", author="customer")[0]["attachments"]) == 1
    assert chat.state()["owner"] == "staff"


def test_a_wrong_signature_shows_until_a_right_one_comes(platform, admin, channel, model):
    platform.forge("Hi")

    assert "wrong signature" in admin.post(f"/channels/{channel['id']}/check").json()["problem"]
    assert answers(platform, model)
    assert platform.stored().problem is None
