"""A website with the widget, in a browser."""

import json

from playwright.sync_api import expect

from tests.support.loopback import Answer

HEAD = '<!doctype html><meta name="viewport" content="width=device-width">'
PHONE = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}
SITE = """window.errors = [];
addEventListener("deskhand:error", ({ detail }) => {
  errors.push(detail.code);
  if (detail.code === "ended" && window.fresh) deskhand.setUser(fresh.identifier, fresh);
});
addEventListener("deskhand:ready", () => {
  if (user) deskhand.setUser(user.identifier, user);
  deskhand.toggle("open");
});"""


class Shop:
    """A website in one tab."""

    def __init__(self, page, backend, widget):
        self.page, self.backend, self.widget = page, backend, widget
        self.frame = page.frame_locator("iframe")
        self.box = self.frame.locator("#text")
        self.log = self.frame.locator("#log .text")
        self.unsent = self.frame.locator("#unsent .text")
        self.chips = self.frame.locator("#tray li")
        self.notice = self.frame.locator("#notice")
        self.guest = self.frame.get_by_role("button", name="Chat without signing in")

    def go(self, user=None, renews_with=None, path="/"):
        script = f"user = {json.dumps(user)}; fresh = {json.dumps(renews_with)}; {SITE}"
        html = f"{HEAD}{self.widget['script_tag']}<script>{script}</script>"
        self.backend.answer = Answer(body=html.encode(), headers={"Content-Type": "text/html"})
        self.page.goto(self.backend.url + path)
        expect(self.box).to_be_visible()
        return self

    def write(self, text):
        self.box.fill(text)
        self.box.press("Enter")

    def type(self, text):
        self.box.fill(text)
        self.page.wait_for_function(
            "text => JSON.stringify(sessionStorage).includes(text)", arg=text
        )

    def attach(self, *files):
        """Choose files with the button, each a name, a type and its bytes."""
        with self.page.expect_file_chooser() as chooser:
            self.frame.get_by_role("button", name="Attach photos or files").click()
        fields = ("name", "mimeType", "buffer")
        chooser.value.set_files([dict(zip(fields, each, strict=True)) for each in files])

    def chat(self, user=None, **options):
        self.go(user, **options).write("Hi")
        expect(self.log).to_have_text(["Hi", "Hello."])
        return self

    def other_tab(self):
        return Shop(self.page.context.new_page(), self.backend, self.widget)
