"""Files in the inbox, and text that runs from right to left."""

import pytest
from playwright.sync_api import expect

from deskhand.conversations import store
from tests.channels.twilio_voice.fake import Phone
from tests.console.inbox.test_inbox import listed, waiting
from tests.knowledge.test_sent_images import when_ready, will_send_the_map
from tests.support.console import watched_page
from tests.support.files import PDF, attach, picture, with_staff
from tests.support.search_index import index_everything

PHONE_SIZE = {"width": 375, "height": 740}
BRING_FILE = """([type, name]) => {
  const data = new DataTransfer();
  data.items.add(new File(["Some words"], name));
  const options = { bubbles: true, cancelable: true };
  document.querySelector("textarea").dispatchEvent(type === "paste"
    ? new ClipboardEvent(type, { ...options, clipboardData: data })
    : new DragEvent(type, { ...options, dataTransfer: data }));
}"""
# Whether a text's first character can be seen, and stands to the right of its second.
BEGINS_AT_THE_RIGHT = """(element) => {
  const text = document.createTreeWalker(element, NodeFilter.SHOW_TEXT).nextNode();
  const [first, second] = [0, 1].map((at) => {
    const range = new Range();
    range.setStart(text, at);
    range.setEnd(text, at + 1);
    return range.getBoundingClientRect();
  });
  const edge = element.getBoundingClientRect().right;
  return first.left > second.left && Math.abs(first.right - edge) < 2;
}"""


def file(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def choose(page, *files, button="Attach files"):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name=button).press("Enter")
    chooser.value.set_files(files)


def sent_by_staff(chat):
    messages = chat.entries("message", author="staff")
    return [(each["text"], [file["name"] for file in each["attachments"]]) for each in messages]


def test_a_conversation_is_found_by_the_name_of_a_file(server, admin, console):
    chat, _ = with_staff(admin), waiting(admin)
    attach(chat, ("Rechnung_48213.pdf", PDF))

    for _ in range(2):
        assert listed(console, q="rechnung") == listed(console, q="48213") == [chat.id]
        index_everything(server)


def test_a_note_takes_no_file(admin, console):
    chat = waiting(admin)
    fields = {"kind": "note", "text": "See this"}

    refused = console.submit(f"/inbox/{chat.id}/write", fields, files={"file": ("a.pdf", PDF)})

    assert (refused.status_code, refused.json()["field"]) == (422, "file")
    assert chat.entries("note") == []


@pytest.mark.full
def test_staff_open_a_customers_photo_and_download_a_document(page, admin):
    chat, scan = with_staff(admin), PDF.ljust(1_300_000)
    attach(chat, ("dent.jpg", picture(size=(4000, 3000))), ("Рахунок <1>.pdf", scan))
    attach(chat, ("page.png", b"<script>alert(1)</script>"))
    page.goto(f"/console/inbox/{chat.id}")

    photo = page.get_by_role("img", name="dent.jpg")
    expect(photo).to_have_js_property("naturalWidth", 4000)
    assert photo.bounding_box()["width"] <= 352
    with page.expect_popup() as opened:
        photo.click()
    expect(opened.value.locator("img")).to_have_js_property("naturalWidth", 4000)
    for label, name in [
        ("Рахунок _1_.pdf 1.2 MB", "Рахунок _1_.pdf"),
        ("page.png 1 KB", "page.png"),
    ]:
        with page.expect_download() as download:
            page.get_by_role("link", name=label).click()
        assert download.value.suggested_filename == name


@pytest.mark.full
def test_staff_attach_by_button_paste_and_drop_and_send_once(page, admin):
    chat = waiting(admin)
    page.goto(f"/console/inbox/{chat.id}")
    chips = page.locator(".chips bdi")

    choose(page, file("label.pdf", PDF), file("wrong.jpg", picture()))
    choose(page, file("label.jpg", picture()))
    page.evaluate(BRING_FILE, ["paste", "pasted.txt"])
    page.evaluate(BRING_FILE, ["drop", "dropped.txt"])
    page.get_by_role("button", name="Remove wrong.jpg").press("Enter")
    names = ["label.pdf", "label.jpg", "pasted.txt", "dropped.txt"]
    expect(chips).to_have_text(names)

    page.get_by_text("Note", exact=True).click()
    page.locator("textarea").fill("For the team")
    page.get_by_role("button", name="Add note").click()
    expect(page.locator("textarea")).to_have_value("")
    page.get_by_text("Reply", exact=True).click()
    expect(chips).to_have_text(names)

    page.context.set_offline(True)
    page.get_by_role("button", name="Send").click()
    expect(page.locator("#form-error")).to_be_visible()
    expect(chips).to_have_text(names)
    page.context.set_offline(False)
    page.get_by_role("button", name="Send").dblclick()
    expect(chips).to_have_count(0)
    expect(page.get_by_role("img", name="label.jpg")).to_have_js_property("naturalWidth", 8)
    page.locator("textarea").fill("Anything else?")
    page.locator("textarea").press("Control+Enter")
    expect(page.locator("live-transcript")).to_contain_text("Anything else?")
    assert sent_by_staff(chat) == [("", names), ("Anything else?", [])]


@pytest.mark.full
def test_on_a_german_phone_a_refused_file_loses_nothing(browser, server, admin, tmp_path):
    chat, film = waiting(admin), tmp_path / "film.mov"
    film.write_bytes(bytes(26 * 2**20))
    with watched_page(browser, server, locale="de", viewport=PHONE_SIZE) as page:
        page.goto(f"/console/inbox/{chat.id}")
        box, error = page.locator("textarea"), page.locator("#form-error")
        box.fill("Ihr Etikett")
        long = file(f"{'Etikett' * 20}.pdf", PDF)

        choose(page, long, button="Dateien anhängen")
        choose(page, film, button="Dateien anhängen")
        expect(error).to_contain_text("Eine Datei darf höchstens 25 MB haben")
        choose(page, file("leer.txt", b""), button="Dateien anhängen")
        expect(error).to_contain_text("Eine Datei ist leer.")

        expect(page.get_by_role("button", name="entfernen")).to_be_in_viewport(ratio=1)
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE_SIZE["width"]
        page.get_by_role("button", name="Senden").click()
        expect(box).to_have_value("")
        assert sent_by_staff(chat) == [("Ihr Etikett", [long["name"]])]


@pytest.mark.full
def test_an_upload_shows_its_progress_and_keeps_what_is_added_meanwhile(page, admin):
    chat, held = waiting(admin), []
    page.goto(f"/console/inbox/{chat.id}")
    page.route("**/write", lambda route: held.append(route))
    page.evaluate(BRING_FILE, ["drop", "first.txt"])
    bar = page.get_by_role("progressbar", name="Sending files")

    with page.expect_request("**/write"):
        page.get_by_role("button", name="Send").click()
    expect(bar).to_be_visible()
    page.evaluate(BRING_FILE, ["drop", "second.txt"])
    held[0].continue_()

    expect(bar).to_be_hidden()
    expect(page.locator(".chips bdi")).to_have_text(["second.txt"])
    assert sent_by_staff(chat) == [("", ["first.txt"])]


@pytest.mark.full
def test_the_playground_shows_an_image_that_the_assistant_sends(page, admin, model):
    image = {"file": ("map.png", picture("PNG"))}
    added = admin.post("/knowledge", files=image, data={"description": "A map"}).json()
    when_ready(admin, f"/knowledge/{added['id']}")
    will_send_the_map(model)
    page.goto(f"/console/assistants/{admin.create('/assistants', name='Ada')['id']}")

    page.locator("[name=text]").fill("Where do I park?")
    page.locator("[name=text]").press("Enter")

    expect(page.locator("live-transcript img")).to_have_js_property("naturalWidth", 8)
    expect(page.locator("live-transcript")).to_contain_text("There.")


@pytest.mark.full
def test_leaving_a_draft_with_files_asks_first(page, admin):
    asked = []
    page.on("dialog", lambda dialog: asked.append(dialog.type))
    page.goto(f"/console/inbox/{waiting(admin).id}")
    choose(page, file("label.pdf", PDF))
    expect(page.locator(".chips li")).to_have_count(1)

    page.reload()

    assert asked == ["beforeunload"]


@pytest.mark.full
def test_a_phone_call_says_that_it_cannot_carry_files(page, server, admin):
    with Phone() as phone:
        phone.add_channel(server, admin.create("/assistants", name="Ada")["id"])
        phone.ring()
        (call,) = admin.items("/conversations")
        page.goto(f"/console/inbox/{call['id']}")

        page.get_by_role("button", name="Attach files").press("Enter")

        expect(page.locator("#form-error")).to_have_text("A phone call cannot carry files.")
        page.evaluate(BRING_FILE, ["drop", "dropped.txt"])
        expect(page.locator(".chips li")).to_have_count(0)
        form = {"data": {"author": "staff"}, "files": {"file": ("a.pdf", PDF)}}
        assert admin.post(f"/conversations/{call['id']}/messages", **form).status_code == 422


@pytest.mark.full
def test_arabic_begins_at_the_right_and_the_language_is_named(page, server, admin):
    text = "وصل الطلب 48213 مكسورا، وأريد استرداد المبلغ كاملا في أقرب وقت ممكن! " * 3
    chat = waiting(admin, text, name="ليلى عبد الرحمن " * 6)
    server.run(server.app.db.write(lambda conn: store.update(conn, 1, language="ar")))
    page.goto(f"/console/inbox/{chat.id}")

    for place in (".items b", ".items bdi", ".said .plain", ".who h2"):
        assert page.locator(place).evaluate(BEGINS_AT_THE_RIGHT), place
    page.locator("textarea").fill("שלום")
    expect(page.locator("textarea")).to_have_css("direction", "rtl")
    expect(page.locator("#contact")).to_contain_text("LanguageArabic")


def test_the_list_names_the_files_of_a_message_without_text(admin, console):
    attach(with_staff(admin), ("invoice.pdf", PDF))

    assert "📎 invoice.pdf" in console.text("/inbox", view="all")
