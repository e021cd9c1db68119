import pytest
from playwright.sync_api import expect

from tests.channels.widget.website import PHONE
from tests.support.console import watched_page
from tests.support.server import eventually, the_chat
from tests.support.widget import hashed, link_to, seen_in

pytestmark = pytest.mark.full


def test_a_reply_counts_as_seen_only_in_an_open_chat(shop, server, admin):
    shop.chat().box.press("Escape")
    chat, launcher = the_chat(admin), shop.page.locator("deskhand-chat button")
    expect(launcher).to_have_attribute("aria-expanded", "false")
    seq = chat.send("Here I am", author="staff")
    expect(launcher).to_have_class("unread")
    shop.page.wait_for_timeout(600)  # longer than the frame gathers its reports
    assert seen_in(server, chat) < seq

    launcher.click()

    eventually(lambda: seen_in(server, chat) == seq)


def test_a_link_opens_a_guests_chat_on_another_device_until_it_is_erased(
    shop, browser, server, admin
):
    shop.chat()
    chat = the_chat(admin)
    seq = chat.send("Here I am", author="staff")
    with watched_page(browser, server, None, **PHONE) as page:
        page.goto(link_to(server, chat))
        page.get_by_label("Your message").fill("Thanks")
        page.reload()
        expect(page.locator("#log .text")).to_have_text(["Hi", "Hello.", "Here I am"])
        page.get_by_role("button", name="Send").click()
        expect(shop.log.last).to_have_text("Thanks")
        assert seen_in(server, chat) >= seq

        admin.delete(f"/contacts/{chat.state()['contact']['id']}")

        expect(page.get_by_text("This link no longer works.")).to_be_visible()
        expect(page.get_by_label("Your message")).to_be_hidden()
        expect(page.locator("#log .text")).to_have_count(0)


def test_a_signed_in_visitors_link_leads_to_their_website(shop, server, admin, backend):
    websites = {"allowed_origins": ["https://shop.example", backend.url]}
    admin.patch(f"/channels/{shop.widget['id']}", json={"config": websites})
    shop.chat(hashed("anna")).page.goto(link_to(server, the_chat(admin)))

    expect(shop.page.get_by_text("Sign in on our website")).to_be_visible()
    expect(shop.page.get_by_role("link")).to_have_attribute("href", backend.url)
    expect(shop.page.locator("#log .text")).to_have_count(0)
