"""Follows docs/tutorial.md in Chromium, with the values on that page and the embedded model.

With DESKHAND_TEST_PICTURES=docs/images, it takes the page's pictures again.
"""

import io
import os
import re
import subprocess
import sys
from pathlib import Path

import httpx2
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support.console import create_first_account, watched_page
from tests.support.process import ServerProcess

pytestmark = [pytest.mark.full, pytest.mark.alone]

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "tutorial.md").read_text("utf-8")
LOOKUP, CANCELLATION = (
    dict(re.findall(r"^\| (.+?) \| `(.+)` \|$", table, re.MULTILINE))
    for table in PAGE.split("| Field | Value |")[1:]
)
QUESTION, WISH = re.findall(r"^> (.+)$", PAGE, re.MULTILINE)
DOWNLOAD_MS = 30 * 60 * 1000


@pytest.fixture
def shop():
    """Yield the `host:port` of the example's API."""
    command = [sys.executable, ROOT / "examples" / "lamp_shop.py", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        yield process.stdout.readline().strip().rpartition("/")[2]
        process.kill()


@pytest.fixture
def installation(tmp_path, shop):
    env = {"DESKHAND_DATA_DIR": tmp_path, "DESKHAND_ALLOW_HOSTS": shop, "DESKHAND_EMBEDDER": ""}
    env["DESKHAND_DELAY_NOTICE_SECONDS"] = "0"  # or a slow machine would put one into the pictures
    with ServerProcess(env) as process:
        yield process


def take_picture(subject, name):
    assert f"images/tutorial-{name}.webp" in PAGE
    if folder := os.environ.get("DESKHAND_TEST_PICTURES"):
        picture = Image.open(io.BytesIO(subject.screenshot(animations="disabled")))
        picture.save(Path(folder, f"tutorial-{name}.webp"), quality=85)


def press(page, name):
    """Press a button or link that the tutorial names."""
    assert f"**{name}**" in PAGE
    named = {"name": name, "exact": True}
    page.get_by_role("button", **named).or_(page.get_by_role("link", **named)).first.click()


def fill_in_tool(page, fields, shop):
    for name in ("Tools", "New tool", "Add a parameter"):
        press(page, name)
    for label, value in fields.items():
        control = page.get_by_label(label, exact=True)
        if label == "Method":
            control.select_option(value)
        else:
            control.fill(value.replace("127.0.0.1:9000", shop))


def save_tool(page, fields):
    press(page, "Save")
    expect(page.get_by_role("heading", name=fields["Name"])).to_be_visible()


def write(chat, text):
    chat.get_by_label("Your message").fill(text)
    chat.get_by_label("Your message").press("Enter")


def test_the_tutorial_works_as_it_is_written(browser, installation, shop):
    def status():
        return httpx2.get(f"http://{shop}/orders/A-1042", trust_env=False).json()["status"]

    with watched_page(browser, installation, None, viewport={"width": 1200, "height": 860}) as page:
        assert "**Create account**" in PAGE
        create_first_account(page, installation, "Lumen Lamps", "Admin")
        expect(page.get_by_role("navigation", name="Menu")).to_be_visible()
        page.wait_for_load_state()
        take_picture(page, "console")

        press(page, "Assistants")
        press(page, "New assistant")
        page.get_by_label("Name").fill("Ada")
        press(page, "Create assistant")
        expect(page.get_by_role("heading", name="Ada")).to_be_visible()

        fill_in_tool(page, LOOKUP, shop)
        page.locator("[name='sample.order_number']").fill("A-1042")
        press(page, "Test")
        expect(page.locator("#model-sees")).to_contain_text("Your brass desk lamp is being packed.")
        page.get_by_role("heading", name="New tool").scroll_into_view_if_needed()
        take_picture(page, "tool")
        save_tool(page, LOOKUP)

        press(page, "Channels")
        page.get_by_role("link", name="Website widget").click()
        press(page, "Save")
        with page.expect_popup() as opened:
            press(page, "Open the preview")
        widget = opened.value.locator("iframe")
        chat = widget.content_frame
        write(chat, QUESTION)
        expect(chat.locator("#log")).to_contain_text("lamp is being packed", timeout=DOWNLOAD_MS)
        take_picture(widget, "answer")

        fill_in_tool(page, CANCELLATION, shop)
        save_tool(page, CANCELLATION)
        write(chat, WISH)
        expect(chat.get_by_role("button", name="Yes", exact=True)).to_be_visible()
        take_picture(widget, "confirm")
        assert status() == "being packed"
        press(chat, "Yes")
        expect(chat.locator("#log")).to_contain_text("Order A-1042 is cancelled.")
        assert status() == "cancelled"

        press(page, "Inbox")
        press(page, "All")
        page.locator(".items a").click()
        expect(page.locator("live-transcript")).to_contain_text("Order A-1042 is cancelled.")
        take_picture(page, "inbox")
        take_picture(widget, "receipt")
