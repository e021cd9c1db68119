import pytest
from playwright.sync_api import expect

from tests.support.server import PATIENCE, the_chat

pytestmark = pytest.mark.full


def test_a_visitor_rates_and_comments_by_keyboard_and_staff_see_it(shop, page, admin, console):
    shop.chat().write("Thanks, bye")
    choice = shop.frame.get_by_role("group", name="How would you rate this conversation?")
    good, bad = (choice.get_by_role("button", name=name) for name in ("Good", "Bad"))
    comment = shop.frame.get_by_role("textbox", name="Add a comment (optional)")
    thanks = shop.frame.locator(".rating").get_by_role("status")
    expect(good).to_be_visible(timeout=1000 * PATIENCE)
    expect(shop.box).to_be_focused()
    expect(comment).to_be_hidden()

    good.click()
    expect(thanks).to_have_text("Thank you for your feedback.")
    page.reload()
    expect(good).to_have_attribute("aria-pressed", "true")
    bad.press("Enter")
    expect(bad).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("Tab")
    page.keyboard.type("<b>Too slow</b>\n")
    expect(thanks).to_be_focused()

    page.reload()
    expect(bad).to_have_attribute("aria-pressed", "true")
    expect(bad).to_be_disabled()
    expect(comment).to_be_hidden()
    chat = the_chat(admin)
    assert chat.state()["rating"] == {"score": "bad", "comment": "<b>Too slow</b>"}
    transcript = console.text(f"/inbox/{chat.id}/entries")
    assert "Rated as bad" in transcript and "&lt;b&gt;Too slow" in transcript


def test_the_question_does_not_mark_a_closed_chat_as_unread(shop, page, admin):
    shop.chat()
    page.evaluate("deskhand.toggle('close')")
    launcher = page.get_by_label("Open the chat")
    expect(launcher).to_be_visible()
    chat = the_chat(admin)

    chat.change(status="closed")
    expect(shop.frame.locator(".rating")).to_be_attached(timeout=1000 * PATIENCE)
    admin.post(f"{chat.path}/rating", json={"score": "good"})  # to know that the page has heard
    expect(shop.frame.locator(".rating [aria-pressed=true]")).to_be_attached()

    expect(launcher).to_have_accessible_name("Open the chat")
