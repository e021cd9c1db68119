import pytest
from playwright.sync_api import expect

from deskhand.channels.widget import limits
from deskhand.conversations.attachments import MAX_FILE_BYTES
from tests.channels.widget.website import PHONE, Shop
from tests.llm.providers.vendors import BY_ADDRESS, BY_NAME, point_providers_at
from tests.support.console import watched_page
from tests.support.documents import pdf, png
from tests.support.files import attach
from tests.support.scripted import says
from tests.support.server import Server, eventually, the_chat
from tests.support.vision import assert_has_photo_and_document, phone_photo
from tests.support.widget import Visitor, add_widget

pytestmark = pytest.mark.full

PHOTO = ("box.jpg", "image/jpeg", phone_photo())
INVOICE = ("invoice.pdf", "application/pdf", pdf(["Order BK-4471"]))
PROVIDERS = dict.fromkeys(BY_ADDRESS) | {kind: name for name, kind in BY_NAME.items()}

TRANSFER = """(box, [type, name, bytes, texts]) => {
  const data = new DataTransfer();
  data.items.add(new File([new Uint8Array(bytes)], name, { type: "image/png" }));
  for (const [format, text] of Object.entries(texts)) data.setData(format, text);
  const options = { clipboardData: data, dataTransfer: data, bubbles: true, cancelable: true };
  box.dispatchEvent(new (type === "paste" ? ClipboardEvent : DragEvent)(type, options));
}"""


def is_drawn(image):
    return eventually(lambda: image.evaluate("image => image.naturalWidth"))


def downloaded(shop, name):
    button = shop.frame.get_by_role("button", name=f"Download {name}")
    assert button.text_content() in button.get_attribute("aria-label")
    with shop.page.expect_download() as download:
        button.click()
    assert download.value.suggested_filename == name
    return download.value.path().read_bytes()


def names_sent(admin):
    messages = the_chat(admin).entries("message", author="customer")
    return [[file["name"] for file in each["attachments"]] for each in messages]


@pytest.mark.parametrize("device", [{}, PHONE], ids=["desktop", "phone"])
def test_a_photo_and_a_pdf_reach_the_inbox_and_no_other_visitor(
    shop, browser, server, admin, model, device
):
    with watched_page(browser, server, None, **device) as page:
        own, fetched = Shop(page, shop.backend, shop.widget).go(), []
        page.on("request", lambda request: fetched.append(request.url))
        own.attach(PHOTO, INVOICE)
        assert is_drawn(own.chips.locator("img"))
        own.write("It came like this.")
        expect(own.log).to_have_text(["It came like this.", "Hello."])
        expect(own.chips).to_have_count(0)
        page.reload()
        assert is_drawn(own.frame.locator("#log img"))
        assert downloaded(own, "invoice.pdf") == INVOICE[2]
        assert own.frame.locator("main").evaluate("main => main.scrollWidth <= main.clientWidth")
        own.frame.get_by_role("button", name="Enlarge box.jpg").click()
        expect(own.frame.get_by_role("dialog").get_by_alt_text("box.jpg")).to_be_visible()
        page.keyboard.press("Escape")
        expect(own.frame.get_by_role("button", name="Enlarge box.jpg")).to_be_focused()
    assert_has_photo_and_document(model.requests[-1], "invoice.pdf", "Order BK-4471")

    chat, inbox = the_chat(admin), shop.page
    inbox.goto(f"/console/inbox/{chat.id}")
    assert is_drawn(inbox.get_by_alt_text("box.jpg"))
    expect(inbox.get_by_role("link", name="invoice.pdf")).to_be_visible()

    in_inbox = inbox.locator(".attachments a").evaluate_all("all => all.map((each) => each.href)")
    in_api = [each["url"] for each in chat.entries("message")[0]["attachments"]]
    in_widget = [url for url in set(fetched) if "/files/" in url]
    assert len(in_inbox) == len(in_api) == len(in_widget) == 2
    other = Visitor(server, shop.widget)
    other.say("Hi")
    for address in (*in_inbox, *in_api, *in_widget):
        for client in (other.http, server.client(None)):
            assert client.get(address).status_code in (303, 401, 404), address


@pytest.mark.parametrize("kind", PROVIDERS, ids=lambda kind: kind.__name__)
def test_they_reach_each_provider(browser, backend, tmp_path, monkeypatch, kind):
    with kind() as provider:
        point_providers_at(provider.url, monkeypatch)
        name = PROVIDERS[kind]
        url = None if name else provider.url + provider.base
        provider.will(says("I am sorry."))
        with (
            Server(data_dir=tmp_path, model=name or "support", model_url=url) as server,
            watched_page(browser, server, None, **PHONE) as page,
        ):
            shop = Shop(page, backend, add_widget(server.admin, allowed_origins=[backend.url]))
            shop.go().attach(PHOTO, INVOICE)
            shop.frame.get_by_role("button", name="Send").click()
            expect(shop.log).to_have_text(["I am sorry."])
    assert_has_photo_and_document(provider.accepted[-1], "invoice.pdf", "Order BK-4471")


def test_files_are_pasted_dropped_removed_and_checked_before_they_are_sent(shop, server, admin):
    def transfer(type, name, texts=None):
        shop.box.evaluate(TRANSFER, [type, name, list(png()), texts or {}])

    shop.go()
    transfer("paste", "pasted.png")
    transfer("paste", "cells.png", {"text/html": "<td>48213</td>", "text/plain": "48213"})
    transfer("dragenter", "dropped.png")
    expect(shop.frame.get_by_text("Drop files here")).to_be_visible()
    transfer("drop", "dropped.png")
    expect(shop.chips).to_contain_text(["pasted.png", "dropped.png"])
    shop.attach(("empty.txt", "text/plain", b""))
    expect(shop.notice).to_have_text("empty.txt is empty.")
    shop.box.evaluate(TRANSFER, ["drop", "film.mov", MAX_FILE_BYTES + 1, {}])
    expect(shop.notice).to_have_text("film.mov is too large. A file can have at most 25 MB.")
    shop.attach(*[INVOICE] * 9)
    expect(shop.notice).to_contain_text("at most 10 files")
    for _ in range(8):
        shop.frame.get_by_role("button", name="Remove invoice.pdf").first.press("Enter")
    shop.box.press("Enter")
    expect(shop.log).to_have_text(["Hello."])
    assert names_sent(admin) == [["pasted.png", "dropped.png"]]

    used_up = limits.FILES_OF_NETWORK
    server.run(server.app.db.write(used_up.add, "127.0.0.1", used_up.times))
    shop.attach(INVOICE)
    shop.write("One more")
    expect(shop.notice).to_contain_text("Try again in 60 minutes.")
    expect(shop.chips).to_have_count(1)
    expect(shop.box).to_have_value("One more")


def test_an_upload_can_be_cancelled_and_outlasts_a_lost_answer_and_a_reload(shop, admin):
    shop.chat().page.route("**/messages", lambda route: route.abort())
    shop.attach(INVOICE)
    shop.write("The bill")
    expect(shop.notice).to_contain_text("No connection")
    expect(shop.frame.get_by_role("progressbar", name="Sending files")).to_be_visible()
    shop.frame.get_by_role("button", name="Cancel").click()
    expect(shop.box).to_have_value("The bill")
    expect(shop.chips).to_contain_text(["invoice.pdf"])
    shop.box.press("Enter")
    shop.attach(PHOTO)
    assert is_drawn(shop.chips.locator("img"))

    # The next page sends it, does not hear that it arrived, and sends it again.
    shop.page.add_init_script("""const { get } = Object.getOwnPropertyDescriptor(
      XMLHttpRequest.prototype, "status");
    Object.defineProperty(XMLHttpRequest.prototype, "status", { get() {
      window.first ??= this;
      return this === first ? 0 : get.call(this);
    } })""")
    shop.page.goto("about:blank")
    shop.page.unroute("**/messages")
    shop.page.route("**/events", lambda route: route.abort())
    with shop.page.expect_response("**/messages") as first:
        shop.go()
    with shop.page.expect_response("**/messages") as second:
        assert is_drawn(shop.chips.locator("img"))
    assert first.value.json() == second.value.json()
    shop.page.unroute("**/events")
    shop.box.press("Enter")

    expect(shop.frame.locator("#log img")).to_be_visible()
    assert names_sent(admin) == [[], ["invoice.pdf"], ["box.jpg"]]


def test_staffs_files_are_shown_and_what_is_no_safe_picture_is_a_download(shop, admin):
    heic = b"\0\0\0\x18ftypheic\0\0\0\0mif1heic" + bytes(64)
    svg = b'<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"/>'
    shop.chat()

    files = ("map.png", png()), ("IMG_1.heic", heic), ("logo.svg", svg)
    attach(the_chat(admin), *files, author="staff")

    assert is_drawn(shop.frame.locator(".staff img"))
    assert [downloaded(shop, name) for name in ("IMG_1.heic", "logo.svg")] == [heic, svg]
