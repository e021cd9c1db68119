"""A channel's `problem` says what is so, also where its credentials are good."""

import time

import pytest

from tests.channels.telegram.fake import error
from tests.channels.telegram.fixtures import texts
from tests.support.scripted import says
from tests.support.server import eventually, the_chat
from tests.support.shop import Gate


@pytest.fixture
def path(channel):
    return f"/channels/{channel['id']}"


def conflict(_):
    return error(409, "Conflict: terminated by other getUpdates request")


def test_a_conflict_outlasts_a_check_and_a_reply_and_ends_with_its_cause(
    telegram, admin, console, model, path
):
    model.will(says("Hello."))
    telegram.say("Hi")
    texts(telegram, 1)
    telegram.trouble["getUpdates"] = conflict
    eventually(lambda: admin.get(path).json()["problem"])

    assert "Another program" in admin.post(f"{path}/check").json()["problem"]
    assert console.submit(f"{path}/check").json()["toast"] is None
    the_chat(admin).send("Still there?", author="staff")
    texts(telegram, 2)
    assert "Needs attention" in console.text("/channels")

    telegram.recover()

    assert console.submit(f"{path}/check").json()["toast"] == "The connection works."
    assert ">Connected<" in console.text("/channels")


@pytest.mark.storage
def test_a_conflict_stays_while_the_next_poll_is_under_way(telegram, admin, path):
    telegram.trouble["getUpdates"] = conflict
    eventually(lambda: admin.get(path).json()["problem"])
    telegram.trouble["getUpdates"] = poll = Gate(None)
    poll.wait()

    assert admin.get(path).json()["problem"]
    poll.open()
    eventually(lambda: not admin.get(path).json()["problem"])


def test_a_check_tries_again_what_was_refused_for_good(telegram, admin, path):
    telegram.trouble["getUpdates"] = lambda _: error(403, "Forbidden")
    eventually(lambda: admin.get(path).json()["problem"])
    telegram.recover()

    assert admin.post(f"{path}/check").json()["problem"] is None


def test_a_webhook_that_telegram_cannot_reach_is_a_problem(telegram, admin, path):
    admin.patch(path, json={"config": {"mode": "webhook"}})
    failure = {"last_error_date": int(time.time()), "last_error_message": "Connection refused"}

    telegram.webhook_errors = failure | {"pending_update_count": 3}
    assert "Connection refused" in admin.post(f"{path}/check").json()["problem"]

    telegram.webhook_errors = failure
    assert admin.post(f"{path}/check").json()["problem"] is None


@pytest.mark.parametrize(
    "changes", [[{"enabled": False}, {"enabled": True}], [{"config": {"mode": "webhook"}}]]
)
@pytest.mark.storage
def test_an_earlier_check_does_not_vouch_for_a_changed_channel(
    telegram, admin, console, path, changes
):
    telegram.trouble["getMe"] = check = Gate(None)
    for change in changes:
        admin.patch(path, json=change)

    assert "Not checked yet" in console.text("/channels")
    check.open()
    eventually(lambda: ">Connected<" in console.text("/channels"))


def test_a_channel_without_an_assistant_says_so_until_it_has_another(channel, admin, console, path):
    admin.delete(f"/assistants/{channel['assistant_id']}")

    assert "assistant was deleted" in admin.post(f"{path}/check").json()["problem"]
    for page in (console.text("/channels"), console.text(path)):
        assert ("No assistant" in page, ">Connected<" in page) == (True, False)

    other = admin.create("/assistants", name="Bea")
    assert admin.patch(path, json={"assistant_id": other["id"]}).json()["problem"] is None
