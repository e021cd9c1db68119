"""Deleting warns of what depends on the thing, and a channel's pages follow its state."""

import pytest

from tests.support import scenarios
from tests.support.console import MARKUP, Console, chromium, watched_page
from tests.support.loopback import json_answer
from tests.support.scripted import call, calls, says
from tests.support.shop import booking_tool, direct_booking_tool
from tests.support.widget import add_widget


def question(console, path):
    answer = console.submit(f"{path}/delete")
    assert answer.json()["confirm"]
    return answer.json()["detail"]


def test_an_assistant_names_its_channels_and_counts_the_rest(admin, console, backend, model):
    booking_tool(admin, backend, approval="staff")
    ada, bea = (admin.create("/assistants", name=name)["id"] for name in ("Ada", "Bea"))
    for name, id in (("Shop", ada), ("Old", ada), ("Blog", bea)):
        admin.create("/channels", kind="widget", name=name, assistant_id=id)
    admin.delete("/channels/2")
    for readers in ([ada], [ada, bea], None):
        admin.create("/knowledge", text=f"For {readers}", assistant_ids=readers)
    model.will(calls(call("book", {"guests": 2})))
    admin.chat(assistant_id=ada).say("For 2")

    _, channels, *counts, _ = question(console, f"/assistants/{ada}").split("\n\n")

    assert "answers: Shop. " in channels
    assert [(each.split()[0], each[-2]) for each in counts] == [
        (word, "1") for word in ("Open", "Waiting", "Documents")
    ]
    assert question(console, f"/assistants/{bea}").count("\n\n") == 2
    assert len(admin.items("/assistants")) == 2


def test_a_tool_names_its_assistants_and_its_unsettled_writes(
    server, admin, console, backend, model
):
    id = direct_booking_tool(admin, backend)["id"]
    for name, tool_ids in (("Ada", None), ("Bea", []), ("Cem", [id])):
        admin.create("/assistants", name=name, tool_ids=tool_ids)
    backend.answer = json_answer({}, 504)
    model.will(calls(call("book", {"guests": 2})), says("We check."))
    admin.chat(assistant_id=1).say("For 2")

    turns = "conversation: [{customer: For 2, expect: {calls: [book]}}]"
    scenarios.add(console, f"{{name: Booking, assistant: Cem, {turns}}}")

    asked = question(console, f"/tools/{id}")

    assert "lose it: Ada, Cem." in asked
    assert "sent again: 1." in asked
    assert "name it: Booking." in asked
    assert "name it: Booking." in question(console, "/assistants/3")
    assert "Booking" not in question(console, "/assistants/1")
    with Console(server, account_id=server.add_account("b@other.example")[0]) as stranger:
        assert stranger.submit(f"/tools/{id}/delete").status_code == 404


@pytest.mark.full
def test_the_list_and_the_editor_follow_a_channel_to_its_end(server, admin):
    channel = add_widget(admin)
    admin.patch(f"/channels/{channel['id']}", json={"name": MARKUP})
    with chromium() as browser, watched_page(browser, server) as page:
        asked = []
        page.on("dialog", lambda dialog: asked.append(dialog.message))
        page.goto("/console/channels")
        badge = page.locator("td .badge")

        page.get_by_role("switch").click()
        badge.get_by_text("Switched off").wait_for()
        admin.patch(f"/channels/{channel['id']}", json={"enabled": True})
        badge.get_by_text("Switched on").wait_for()
        assert page.get_by_role("switch").is_checked()

        admin.delete(f"/assistants/{channel['assistant_id']}")
        badge.get_by_text("No assistant").wait_for()

        page.get_by_role("link", name=MARKUP).click()
        page.get_by_text("Its assistant was deleted").wait_for()
        page.get_by_role("switch").click()
        page.get_by_text("This channel is switched off.").wait_for()
        page.get_by_role("switch").click()
        page.get_by_text("This channel is switched off.").wait_for(state="detached")
        page.get_by_role("button", name="Delete").click()
        page.get_by_text("No channels yet").wait_for()

    (only,) = asked
    assert MARKUP in only
    assert "disappears from each website" in only
