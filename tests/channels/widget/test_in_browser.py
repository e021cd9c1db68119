import json
from importlib.resources import files

import pytest
from playwright.sync_api import expect

from tests.support.console import MARKUP, open_page
from tests.support.loopback import Answer
from tests.support.scripted import call, calls, says
from tests.support.server import eventually
from tests.support.shop import Gate, booking_tool
from tests.support.widget import add_widget, hashed

pytestmark = pytest.mark.full


@pytest.fixture
def visit(page, admin, backend):
    """Opens a shop's page, and gives the frame."""

    def open_shop(script=""):
        widget = add_widget(admin, {"greeting": "Welcome!"}, allowed_origins=[backend.url])
        html = f"<!doctype html>{widget['script_tag']}<script>{script}</script>"
        backend.answer = Answer(body=html.encode(), headers={"Content-Type": "text/html"})
        page.goto(backend.url)
        return page.frame_locator("iframe")

    return open_shop


def write(frame, text):
    frame.get_by_label("Your message").fill(text)
    frame.get_by_label("Your message").press("Enter")


def test_a_chat_survives_reloads_and_an_outage_and_reaches_a_person(
    visit, page, server, admin, model
):
    model.will(says(f"**Hi** {MARKUP} ![x]({server.url}/x.png)"), says("Back."))
    frame = visit()
    for assistant in admin.items("/assistants"):
        admin.patch(f"/assistants/{assistant['id']}", json={"instructions": f"{server.url}/x.png"})
    messages = frame.locator("#log .text")
    page.get_by_label("Open the chat").click()
    expect(frame.get_by_text("Welcome!")).to_be_visible()
    expect(frame.get_by_label("Your message")).to_be_focused()
    write(frame, MARKUP)
    expect(messages).to_contain_text([MARKUP, f"Hi {MARKUP}"])
    expect(frame.locator("img")).to_have_count(0)

    server.stop()
    write(frame, "Again")
    expect(frame.get_by_role("alert")).to_contain_text("No connection")
    page.goto("about:blank")
    server.start(int(server.url.rpartition(":")[2]))
    page.go_back()
    page.reload()
    expect(messages).to_have_count(4)
    expect(frame.get_by_text("Again")).to_have_count(1)

    frame.get_by_role("button", name="Talk to a person").click()
    expect(frame.get_by_text("A person from our team will answer.")).to_be_visible()
    frame.get_by_label("Your message").press("Escape")
    expect(page.get_by_label("Open the chat")).to_be_focused()
    path = f"/conversations/{admin.items('/conversations')[0]['id']}/messages"
    admin.post(path, json={"text": "Here I am", "author": "staff"})
    page.get_by_label("new message").click()
    expect(messages).to_have_count(7)


@pytest.mark.parametrize("where", ["preview", "shop"])
def test_a_chat_that_a_busy_page_opens_at_once_takes_the_focus(visit, page, admin, where):
    # The page hears the frame late, and so shows it late.
    page.add_init_script("""if (window === top) addEventListener("message", (event) => {
      if (!event.isTrusted) return;
      event.stopImmediatePropagation();
      setTimeout(() => dispatchEvent(new MessageEvent("message", event)), 300);
    })""")
    if where == "preview":
        page.goto(add_widget(admin)["preview_url"])
    else:
        visit("addEventListener('deskhand:ready', () => deskhand.toggle('open'))")
    expect(page.frame_locator("iframe").get_by_label("Your message")).to_be_focused()


def test_chatwoots_site_code_signs_in_and_out(visit, page, admin, model):
    model.will(says("Hello Anna."))
    anna, ben = json.dumps(hashed("anna", name="Anna")), json.dumps(hashed("ben"))
    frame = visit(
        f"addEventListener('chatwoot:ready', () => {{"
        f" $chatwoot.setUser('anna', {anna}); $chatwoot.setLabel('vip'); $chatwoot.toggle() }})"
    )
    write(frame, "Hi")
    reply = frame.locator("#log").get_by_text("Hello Anna.")
    expect(reply).to_be_visible()
    assert admin.items("/conversations")[0]["contact"]["verified"]

    page.evaluate(f"$chatwoot.setUser('ben', {ben})")
    expect(reply).to_have_count(0)
    page.evaluate(f"$chatwoot.setUser('anna', {anna})")
    expect(reply).to_be_visible()
    page.evaluate("$chatwoot.setUser('ben', {identifier_hash: 'wrong'})")
    expect(reply).to_have_count(0)
    page.evaluate(f"$chatwoot.setUser('anna', {anna})")
    expect(reply).to_be_visible()

    token = page.evaluate("JSON.parse(Object.values(localStorage)[0]).token")
    page.evaluate("$chatwoot.reset(); $chatwoot.toggle('open')")
    expect(frame.get_by_text("Welcome!")).to_be_visible()
    expect(reply).to_have_count(0)
    messages = admin.items("/channels")[0]["preview_url"].replace("/preview", "/messages")
    headers = {"Authorization": f"Bearer {token}"}
    eventually(lambda: admin.post(messages, json={}, headers=headers).status_code == 401)


def test_an_image_from_the_knowledge_is_shown(visit, page, admin, model):
    picture = (files("deskhand.demo") / "documents" / "map.png").read_bytes()
    described = {"title": "Map", "description": "A map of the way to the shop."}
    admin.post("/knowledge", data=described, files={"file": ("map.png", picture)})
    eventually(lambda: admin.items("/knowledge")[0]["status"] == "ready")
    model.will(calls(call("sendImage", {"query": "map"})), says("There."))
    frame = visit("addEventListener('deskhand:ready', () => deskhand.send('A map?'))")

    expect(frame.locator("#log")).to_contain_text("There.")
    eventually(lambda: frame.locator("img").evaluate("image => image.naturalWidth"))


def test_a_website_that_is_not_allowed_shows_nothing(browser, admin, backend):
    html = add_widget(admin, allowed_origins=["https://shop.example"])["script_tag"]
    backend.answer = Answer(body=html.encode(), headers={"Content-Type": "text/html"})
    with open_page(browser) as page:
        with page.expect_console_message(lambda line: "frame-ancestors" in line.text):
            page.goto(backend.url)
        expect(page.locator("deskhand-chat button")).to_be_hidden()


def test_a_yes_that_was_typed_before_a_new_question_does_not_answer_it(
    visit, admin, backend, model
):
    booking_tool(admin, backend)
    two, twenty = (calls(call("book", {"guests": guests})) for guests in (2, 20))
    model.will(two, thinking := Gate(twenty), twenty, says("See you."))
    frame = visit("addEventListener('deskhand:ready', () => deskhand.send('For 2'))")
    cards, box = frame.locator(".card"), frame.get_by_label("Your message")
    expect(cards).to_have_count(1)
    write(frame, "Could 20 come?")
    thinking.wait()

    box.fill("yes")
    thinking.open()
    expect(cards).to_have_count(2)
    box.press("Enter")
    expect(cards).to_have_count(3)
    assert admin.items("/actions") == []

    write(frame, "yes")
    expect(frame.locator(".outcome.done")).to_contain_text("“Book a table” was carried out.")
    expect(frame.get_by_text("See you.")).to_be_visible()
