"""Lists that change by themselves, under a hand and under the focus."""

import pytest
from playwright.sync_api import expect

from tests.support.scripted import call, calls, says
from tests.support.server import eventually
from tests.support.shop import booking_tool, decide

pytestmark = pytest.mark.full


@pytest.fixture
def request_for(admin, backend, model):
    booking_tool(admin, backend, approval="staff")
    assistant = admin.create("/assistants", name="Ada")["id"]

    def ask(guests, **contact):
        model.will(calls(call("book", {"guests": guests})))
        chat = admin.chat(contact or None, assistant)
        chat.say(f"A table for {guests}")
        return chat, max(admin.items("/approvals"), key=lambda each: each["id"])

    return ask


def approve_button(page, approval):
    return page.locator(f"#approval-{approval['id']}").get_by_role("button", name="Approve")


def test_enter_after_a_colleague_decided_approves_nobody_else(
    admin, backend, model, page, request_for
):
    (_, first), (_, second) = request_for(2), request_for(3)
    page.goto("/console/actions")
    approve_button(page, first).focus()
    decide(admin, first, "decline")
    expect(page.get_by_text("no longer waiting")).to_be_focused()

    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    expect(page.locator(f"#approval-{second['id']} a")).to_be_focused()
    assert backend.requests == []


def test_nothing_slides_under_a_resting_pointer(admin, backend, model, page, request_for):
    (_, first), (_, second), (_, third) = request_for(2), request_for(3), request_for(4)
    page.goto("/console/actions")
    approve_button(page, second).hover()
    places = [approve_button(page, each).bounding_box() for each in (second, third)]

    decide(admin, first, "decline")
    expect(approve_button(page, first)).to_have_count(0)
    assert approve_button(page, second).bounding_box() == places[0]
    decide(admin, second, "decline")
    expect(approve_button(page, second)).to_have_count(0)
    assert approve_button(page, third).bounding_box() == places[1]

    page.mouse.down(), page.mouse.up()
    page.get_by_role("heading", name="Actions", exact=True).click()
    expect(page.get_by_text("no longer waiting")).to_have_count(0)
    assert backend.requests == []


def test_a_card_stays_put_when_one_above_it_grows(model, page, request_for):
    (chat, _), (_, second) = request_for(2), request_for(3)
    page.goto("/console/actions")
    approve_button(page, second).hover()
    approve_button(page, second).focus()
    place = approve_button(page, second).bounding_box()

    model.will(says("Noted."))
    chat.say("By the window, please.")
    expect(page.get_by_text("By the window")).to_be_attached()
    assert approve_button(page, second).bounding_box()["y"] == pytest.approx(place["y"], abs=1)
    expect(approve_button(page, second)).to_be_focused()


def test_enter_does_not_approve_past_a_message_that_has_just_appeared(
    backend, model, page, request_for
):
    chat, approval = request_for(2)
    page.goto("/console/actions")
    approve_button(page, approval).focus()
    model.will(says("Noted."))
    chat.say("By the window, please.")

    expect(page.locator(f"#approval-{approval['id']}")).to_be_focused()
    assert backend.requests == []


def test_the_focus_follows_a_conversation_when_the_inbox_is_reordered(admin, page):
    chats = [admin.chat({"name": name}) for name in ("Anna", "Ben")]
    for chat in chats:
        chat.say("/human")
    page.goto("/console/inbox?view=all")
    anna = page.get_by_role("link", name="Anna")
    anna.focus()
    admin.chat({"name": "Cem"}).say("/human")
    expect(page.get_by_role("link", name="Cem")).to_be_attached()
    expect(anna).to_be_focused()


def test_a_new_conversation_does_not_push_another_under_the_pointer(admin, page):
    chats = {name: admin.chat({"name": name}) for name in ("Anna", "Ben")}
    for chat in chats.values():
        chat.say("/human")
    page.goto("/console/inbox?view=all")
    page.get_by_role("link", name="Anna").hover()
    admin.chat({"name": "Cem"}).say("/human")
    expect(page.get_by_role("link", name="Cem")).to_be_attached()
    page.mouse.down(), page.mouse.up()
    page.wait_for_url(f"**/{chats['Anna'].id}*")


def test_a_new_conversation_comes_into_view_once_the_pointer_is_idle(admin, page):
    admin.chat({"name": "Anna"}).say("/human")
    page.goto("/console/inbox?view=all")
    anna = page.get_by_role("link", name="Anna")
    anna.hover()
    place = anna.bounding_box()
    admin.chat({"name": "Cem"}).say("/human")
    eventually(lambda: anna.bounding_box()["y"] > place["y"] + 20)
    assert page.get_by_role("link", name="Cem").bounding_box()["y"] == pytest.approx(
        place["y"], abs=2
    )


def test_a_button_that_came_under_a_resting_pointer_waits_for_it_to_move(admin, page):
    chat = admin.chat()
    chat.say("/human")
    page.goto(f"/console/inbox/{chat.id}")
    page.get_by_role("button", name="Close", exact=True).hover()
    chat.change(status="closed")
    reopen = page.get_by_role("button", name="Reopen")
    expect(reopen).to_have_attribute("data-settling", "resting")
    page.mouse.down(), page.mouse.up()
    assert chat.state()["status"] == "closed"

    page.mouse.move(600, 400)
    reopen.click()
    expect(page.get_by_role("button", name="Close", exact=True)).to_be_visible()


def test_a_card_says_what_is_proven_about_the_name_on_it(page, request_for):
    name = {"name": "Anna Roth"}
    _, claimed = request_for(2, **name, email="anna@example.com")
    _, by_mail = request_for(3, **name, email="other@example.com", verified=True)
    _, known = request_for(4, **name, identifier="C-17", verified=True)
    page.goto("/console/actions")
    claimed, by_mail, known = (
        page.locator(f"#approval-{each['id']}").inner_text() for each in (claimed, by_mail, known)
    )

    assert "Not verified" in claimed
    assert "anna@example.com" not in claimed
    assert "other@example.com · The name is not verified." in by_mail
    assert "Proven C-17" in known
    assert "verified" not in known
