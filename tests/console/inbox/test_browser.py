from uuid import UUID

import pytest
from playwright.sync_api import expect

from deskhand.accounts.roles import Actor
from deskhand.conversations import store
from deskhand.conversations.feed import ReplyDraft
from tests.support.console import MARKUP, close_page
from tests.support.scripted import says
from tests.support.server import eventually
from tests.support.shop import Gate

pytestmark = pytest.mark.full

RECORD_NOTIFICATIONS = """window.told = [];
window.Notification = class { static permission = "granted"; constructor(t) { told.push(t); } };"""


def test_staff_answer_a_handoff_by_keyboard_and_lose_no_draft(page, admin):
    page.add_init_script(RECORD_NOTIFICATIONS)
    page.goto("/console/inbox")
    chat = admin.chat({"name": MARKUP})
    chat.say(f"/human {MARKUP}")
    expect(page).to_have_title("(1) Inbox · Deskhand")
    expect(page.locator(".items")).to_contain_text(MARKUP)
    assert page.evaluate("told") == [f"{MARKUP} is waiting for staff"]

    page.keyboard.press("j")
    transcript, box = page.locator("live-transcript"), page.locator("textarea")
    expect(transcript).to_contain_text("Handed over to staff")
    page.keyboard.type("rOne moment")
    chat.send("Anyone there?")
    expect(transcript).to_contain_text("Anyone there?")
    page.reload()
    expect(box).to_have_value("One moment")
    box.press("Control+Enter")
    expect(transcript).to_contain_text("One moment")
    expect(box).to_have_value("")
    expect(page.locator("#unread")).to_be_hidden()
    page.get_by_role("button", name="Hand back").click()
    expect(transcript).to_contain_text("The assistant answers again")
    assert chat.texts("staff") == ["One moment"]


def test_a_phone_shows_on_the_closed_menu_how_many_wait(page, admin):
    page.set_viewport_size({"width": 375, "height": 740})
    page.goto("/console/tools")

    admin.chat().say("/human")

    expect(page.get_by_role("button", name="Menu").get_by_text("1", exact=True)).to_be_visible()


def test_seven_tabs_share_one_stream_which_carries_drafts_and_outlives_its_tab(
    page, server, admin, model
):
    streams = []
    page.context.on("request", lambda sent: "/events" in sent.url and streams.append(sent))
    chat, answer = admin.chat(), Gate(says("It has shipped."))
    page.goto("/console/inbox")
    for _ in range(6):
        last = page.context.new_page()
        last.goto(f"/console/inbox/{chat.id}")
    model.will(answer)
    seq = chat.send("Where is it?")
    expect(last.locator("live-transcript")).to_contain_text("Where is it?")
    assert {sent.frame.page for sent in streams} == {page}

    async def write_draft():
        actor = Actor(server.account_id, "admin", "test")
        found = await server.app.db.read(store.find, actor, UUID(chat.id))
        ReplyDraft(server.app.db.signals, found.id, seq).add("It has")

    server.run(write_draft())
    expect(last.locator(".draft")).to_contain_text("It has")
    answer.open()
    eventually(lambda: chat.texts("assistant"))
    expect(last.locator(".draft")).to_have_count(0)
    close_page(page)
    chat.say("/human")
    expect(last.locator("live-transcript")).to_contain_text("Handed over to staff")
