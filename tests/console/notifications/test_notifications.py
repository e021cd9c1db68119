import pytest

from tests.support.console import MARKUP, Console
from tests.support.server import eventually


def test_an_admin_sets_up_a_webhook_and_reads_its_log(server, console, admin, backend):
    fields = {"url": f"{backend.url}/{MARKUP}"}
    assert console.submit("/notices/new/webhook", fields).json()["field"] == "events"
    created = console.submit("/notices/new/webhook", fields | {"events": ["message"]})
    path = created.json()["location"].removeprefix("/console")
    admin.chat().send(MARKUP, author="staff")

    page = eventually(lambda: text if "Resend" in (text := console.text(path)) else None)
    assert admin.items("/webhooks")[0]["secret"] in page
    assert "<img src=x" not in page + console.text("/notices")
    assert console.submit(f"{path}/test").json()["toast"] == "It was delivered."
    with Console(server, "operator") as operator:
        assert operator.get(path).status_code == 403
    with Console(server, account_id=server.add_account("b@other.example")[0]) as stranger:
        assert stranger.submit(f"{path}/delete").status_code == 404
    console.submit(f"{path}/switch")
    assert admin.items("/webhooks")[0]["enabled"] is False


def test_a_bots_token_is_not_shown_again(console, admin):
    fields = {"config.chat_id": "-1", "events": ["handoff"]}
    created = console.submit("/notices/new/telegram", fields | {"config.bot_token": "1:hush"})
    path = created.json()["location"].removeprefix("/console")

    assert console.submit(path, fields | {"config.chat_id": "-2"}).status_code == 200
    assert admin.items("/alerts")[0]["config"]["chat_id"] == "-2"
    assert "hush" not in console.text(path)


@pytest.mark.full
def test_a_webhook_is_added_and_tested_by_clicking(page, backend):
    page.goto("/console/notices")
    page.get_by_role("link", name="Add webhook").click()
    page.get_by_label("Receiver's URL").fill(f"{backend.url}/{MARKUP}")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("button", name="Send a test").click()
    page.get_by_role("button", name="Resend").wait_for()

    assert backend.requests[0].json["type"] == "test"
