import io
import re

import pytest
from PIL import Image

from tests.support.console import MARKUP, Console
from tests.support.loopback import Answer
from tests.support.server import eventually

_HTML = {"Content-Type": "text/html"}


def send(console, path, file=None, **fields):
    parts = {name: (None, str(value)) for name, value in fields.items()}
    return console.submit(path, files=parts | ({"file": file} if file else {}))


def settled(console):
    return eventually(lambda: "data-pending" not in (html := console.text("/knowledge")) and html)


def test_a_pasted_text_is_found_changed_and_deleted(console, admin):
    assert send(
        console, "/knowledge", title=MARKUP, text=f"Refunds take a week. {MARKUP}"
    ).is_success
    listed = settled(console)
    path = f"/knowledge/{admin.items('/knowledge')[0]['id']}"

    found = console.text("/knowledge/search", q="refunds")
    assert "take a week" in found
    assert "<img src=x" not in listed + found + console.text(path)

    send(console, path, text="Refunds take a day.")
    settled(console)
    assert "take a day" in console.text("/knowledge/search", q="refunds")
    console.submit(f"{path}/delete")
    assert "Nothing fits" in console.text("/knowledge/search", q="refunds")


@pytest.mark.storage
def test_the_search_shows_only_what_the_chosen_assistant_may_use(console, admin):
    ada, bob = (admin.create("/assistants", name=name)["id"] for name in ("Ada", "Bob"))
    send(console, "/knowledge", text="Refunds take a week.", readers="chosen", assistant_ids=ada)
    settled(console)

    assert "a week" in console.text("/knowledge/search", q="refunds", assistant_id=ada)
    assert "a week" not in console.text("/knowledge/search", q="refunds", assistant_id=bob)


def test_what_was_left_out_of_a_file_is_shown(console):
    send(console, "/knowledge", ("faq.csv", b"Question,Answer\nOpen?,Yes\nFree?,\n"))

    assert "Left out row 3: no answer." in settled(console)


def test_a_documents_page_shows_the_text_that_the_assistant_reads(console, admin):
    rows = "".join(f"Lamp {number},{number}.90\n" for number in range(250))
    markup = MARKUP.replace('"', '""')
    send(console, "/knowledge", ("prices.csv", f'Name,Price\n"{markup}",1\n{rows}'.encode()))
    settled(console)
    path = f"/knowledge/{admin.items('/knowledge')[0]['id']}"

    first = console.text(path)
    second = console.text(path, after=re.search(r"after=(\d+)", first)[1])

    assert "Name: Lamp 0 | Price: 0.90" in first
    assert "<img src=x" not in first
    assert [n for n in range(250) if (f"Lamp {n} |" in first) == (f"Lamp {n} |" in second)] == []


def test_an_operator_only_reads_and_another_account_sees_nothing(server, admin):
    path = f"/knowledge/{admin.create('/knowledge', text='Lamps')['id']}"
    other, _ = server.add_account("other@example.org")
    with Console(server, "operator") as operator, Console(server, account_id=other) as stranger:
        assert "Lamps" in operator.text(path)
        assert stranger.get(path).status_code == 404
        for target in (path, f"{path}/refresh", f"{path}/delete"):
            assert send(operator, target, text="Mine").status_code == 403
            assert send(stranger, target, text="Mine").status_code == 404


@pytest.mark.full
def test_files_are_uploaded_and_searched_by_clicking(page):
    Image.new("RGB", (8, 8)).save(image := io.BytesIO(), "PNG")
    files = {"terms.txt": f"Refunds. {MARKUP}".encode(), "none.txt": b"", "a.png": image.getvalue()}
    page.goto("/console/knowledge")

    page.locator("#drop input").set_input_files(
        [{"name": name, "mimeType": "", "buffer": content} for name, content in files.items()]
    )
    page.get_by_text("The file is empty.").wait_for()
    page.locator(".describe:visible input").fill("A map of the car park")
    page.keyboard.press("Enter")
    page.get_by_text("Ready", exact=True).nth(1).wait_for()
    page.get_by_role("searchbox").fill("refunds")
    page.locator("#found").get_by_text("Refunds.").wait_for()
    page.get_by_role("searchbox").fill("car park")
    page.locator("#found", has_text="A map").get_by_role("link").click()
    page.wait_for_load_state()
    eventually(lambda: page.locator("img.preview").evaluate("image => image.naturalWidth") == 8)


@pytest.mark.full
@pytest.mark.parametrize("assistants", [1, 2])
def test_each_form_saves_when_it_is_submitted_in_a_browser(page, admin, backend, assistants):
    for number in range(assistants):
        admin.create("/assistants", name=f"Ada {number}")
    backend.answer = Answer(200, b"<h1>Hours</h1><p>We open at nine.</p>", _HTML)
    admin.post("/knowledge", files={"file": ("terms.txt", b"No refunds.")}).raise_for_status()
    page.goto("/console/knowledge")

    for button, label, value in [
        ("Paste text", "Text", "Parking is free."),
        ("Add a website", "Web address", f"{backend.url}/hours"),
    ]:
        page.get_by_role("button", name=button).click()
        dialog = page.get_by_role("dialog", name=button)
        dialog.get_by_role("textbox", name=label).fill(value)
        dialog.get_by_role("button", name="Add", exact=True).click()
        dialog.wait_for(state="hidden")
    for document in admin.items("/knowledge"):
        page.goto(f"/console/knowledge/{document['id']}")
        page.get_by_label("Title").fill(f"Renamed {document['kind']}")
        page.get_by_role("button", name="Save").click()
        page.get_by_text("Saved", exact=True).wait_for()

    eventually(lambda: {each["status"] for each in admin.items("/knowledge")} == {"ready"})
    titles = {each["title"] for each in admin.items("/knowledge")}
    assert titles == {"Renamed file", "Renamed text", "Renamed url"}


def test_the_newest_document_is_on_the_first_page(console, admin):
    for number in range(1, 102):
        admin.create("/knowledge", title=f"Sheet {number}.", text="We open at nine.")
    first = console.text("/knowledge")
    assert "Sheet 101." in first
    assert "Sheet 1." in console.text("/knowledge", cursor=re.search(r"cursor=(\d+)", first)[1])


def test_only_chosen_assistants_needs_one_and_a_document_without_any_is_marked(console, admin):
    admin.create("/assistants", name="Ada")
    refusal = send(console, "/knowledge", text="We open at nine.", readers="chosen")
    assert (refusal.status_code, refusal.json()["field"]) == (422, "assistant_ids")

    send(console, "/knowledge", text="We open at nine.", readers="chosen", assistant_ids=1)
    assert "No assistant uses it" not in console.text("/knowledge")
    admin.delete("/assistants/1")
    assert "No assistant uses it" in console.text("/knowledge/rows")


def test_a_pasted_text_may_be_as_large_as_a_file(console):
    assert send(console, "/knowledge", text="We open at nine.\n\n" * 60_000).is_success
