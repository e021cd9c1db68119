"""The console and the widget together, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support.console import MARKUP, create_first_account, watched_page
from tests.support.loopback import Answer, Loopback, json_answer
from tests.support.process import ServerProcess
from tests.support.scripted import call, calls, says
from tests.support.server import eventually
from tests.support.widget import add_widget, hashed

pytestmark = pytest.mark.full


@pytest.fixture
def website():
    with Loopback() as site:
        yield site


@pytest.fixture
def fresh(tmp_path, model, backend):
    env = {
        "DESKHAND_DATA_DIR": tmp_path,
        "DESKHAND_MODEL": "scripted",
        "DESKHAND_MODEL_URL": model.url,
        "DESKHAND_ALLOW_HOSTS": backend.host,
    }
    with ServerProcess(env) as process:
        yield process


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def go_to(page, area):
    page.get_by_role("navigation", name="Menu").get_by_role("link", name=area).click()
    page.wait_for_load_state()


def open_chat(page, website, script_tag):
    html = f"<!doctype html>{script_tag}"
    website.answer = Answer(body=html.encode(), headers={"Content-Type": "text/html"})
    page.goto(website.url)
    page.get_by_label("Open the chat").click()
    return page.frame_locator("iframe")


def write(chat, text):
    chat.get_by_label("Your message").fill(text)
    press(chat, "Send")


def create_assistant(page):
    go_to(page, "Assistants")
    press(page, "New assistant")
    page.get_by_label("Name").fill("Ada")
    press(page, "Create assistant")
    expect(page.get_by_role("heading", name="Ada")).to_be_visible()


def create_and_test_tool(page, backend):
    go_to(page, "Tools")
    page.get_by_role("link", name="New tool").click()
    page.get_by_label("Name", exact=True).fill("Warranty")
    page.get_by_label("Description").fill("Use it when a customer asks about a warranty.")
    press(page, "Add a parameter")
    page.keyboard.type("serial")
    page.get_by_label("Endpoint URL").fill(backend.url + "/warranties/{{ serial }}")
    page.locator("[name='sample.serial']").fill("SN-1")
    press(page, "Test")
    expect(page.locator("#result .notice.good")).to_contain_text("200")
    page.get_by_label("Response template").fill("Covered until ")
    page.get_by_role("button", name="ends_on").click()
    expect(page.locator("#model-sees")).to_contain_text("Covered until 2031-05-04")
    press(page, "Save")
    expect(page.get_by_role("heading", name="Warranty")).to_be_visible()


def create_widget(page, website):
    """Gives the line for the website."""
    go_to(page, "Channels")
    page.get_by_role("link", name="Add:").first.click()
    page.get_by_label("Allowed websites").fill(website.url)
    press(page, "Save")
    return page.get_by_text("<script").inner_text()


def test_from_the_first_start_to_a_customer_who_is_helped(browser, fresh, model, backend, website):
    backend.answer = json_answer({"ends_on": "2031-05-04"})
    model.will(
        calls(call("custom_warranty", {"serial": "SN-48213"})),
        says("It is covered until May 2031."),
        says("You are welcome."),
    )
    with watched_page(browser, fresh, None) as staff, watched_page(browser, fresh, None) as shop:
        create_first_account(staff, fresh, "Kestrel Coffee", "Mira")
        create_assistant(staff)
        create_and_test_tool(staff, backend)
        chat = open_chat(shop, website, create_widget(staff, website))

        write(chat, "Is SN-48213 under warranty?")
        expect(chat.locator("#log")).to_contain_text("It is covered until May 2031.")
        asked = [request.path for request in backend.requests]
        assert asked == ["/warranties/SN-1", "/warranties/SN-48213"]
        assert "Covered until 2031-05-04" in str(model.requests[-1])

        press(chat, "Talk to a person")
        go_to(staff, "Inbox")
        staff.locator(".items a").filter(has_text="Asks for a person").click()
        staff.get_by_role("textbox", name="Your reply or note").fill("Mira here. We collect it.")
        press(staff, "Send")
        expect(chat.locator("#log")).to_contain_text("Mira here. We collect it.")

        press(staff, "Hand back")
        expect(chat.get_by_text("AI assistant. It can make mistakes.")).to_be_visible()
        write(chat, "Thank you")
        expect(chat.locator("#log")).to_contain_text("You are welcome.")
        newest = staff.locator("live-transcript .entries").get_by_text("You are welcome.")
        expect(newest).to_be_in_viewport()
        staff.set_viewport_size({"width": 390, "height": 480})
        expect(newest).to_be_in_viewport()


def assert_is_text(page):
    for summary in page.locator("details:not([open]) > summary").element_handles():
        summary.evaluate("summary => summary.click()")
    expect(page.locator("img[src=x], [onerror]")).to_have_count(0)
    assert "alert(2)" not in "".join(page.locator("script").all_text_contents())


def test_markup_stays_text_on_every_page(page, admin, model, backend, website):
    backend.answer = json_answer({MARKUP: MARKUP})
    described = {"title": MARKUP, "description": MARKUP, "endpoint_url": backend.url}
    tool = admin.create("/tools", slug="look", param_schema=[{"name": "q"}], **described)
    document = admin.create("/knowledge", title=MARKUP, text=f"Refunds. {MARKUP}")
    widget = add_widget(admin, {"greeting": MARKUP}, allowed_origins=[website.url])
    assistant = f"/assistants/{widget['assistant_id']}"
    admin.patch(assistant, json={"name": MARKUP, "instructions": MARKUP}).raise_for_status()
    admin.patch(f"/channels/{widget['id']}", json={"name": MARKUP}).raise_for_status()
    eventually(lambda: admin.items("/knowledge")[0]["status"] == "ready")
    both = call("look", {"q": MARKUP}), call("searchKnowledge", {"query": "refunds"})
    model.will(calls(*both), says(f"Found: {MARKUP}"))

    chat = open_chat(page, website, widget["script_tag"])
    page.evaluate("user => $chatwoot.setUser('anna', user)", hashed("anna", name=MARKUP))
    write(chat, MARKUP)
    expect(chat.locator("#log .text")).to_contain_text([MARKUP, f"Found: {MARKUP}"])
    assert_is_text(chat)

    def shows_markup(path=None):
        if path:
            page.goto(f"/console{path}")
        expect(page.get_by_role("main")).to_contain_text(MARKUP)
        assert_is_text(page)

    shows_markup("/inbox?view=all")
    page.locator(".items a").click()
    expect(page.locator("live-transcript")).to_contain_text("Found:")
    shows_markup()
    expect(page.locator("live-transcript pre").filter(has_text="Refunds.")).to_be_visible()
    shows_markup("/calls")
    page.get_by_role("link", name=MARKUP).first.click()
    page.get_by_text("Attempt 1 of").wait_for()
    shows_markup()
    shows_markup(f"/tools/{tool['id']}")
    page.locator("[name='sample.q']").fill(MARKUP)
    press(page, "Test")
    expect(page.locator("#result")).to_contain_text("<img src=x")
    shows_markup()
    shows_markup("/knowledge")
    page.get_by_role("searchbox").fill("refunds")
    expect(page.get_by_text(f"Refunds. {MARKUP}")).to_be_visible()
    shows_markup()
    details = (assistant, f"/knowledge/{document['id']}", f"/channels/{widget['id']}")
    for path in ("/assistants", "/tools", "/channels", *details):
        shows_markup(path)
    for path in ("/overview", "/team", "/tokens", "/profile"):
        assert page.goto(f"/console{path}").ok
        assert_is_text(page)
