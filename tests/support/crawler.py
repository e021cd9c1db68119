"""Walks the console in a German browser, and keeps count of its forms and of any English."""

import re
from contextlib import suppress
from functools import reduce
from urllib.parse import urlsplit

from playwright.sync_api import Error

from deskhand.console.shell.translation import catalog
from tests.support.server import eventually

KEEP = object()  # as a field's value: leave it as it is

# A form is known by its address without ids, and by whatever tells it from others that go there.
_NAME = """(form) => {
  const address = form.getAttribute("action")?.replace(/^\\/console|\\?.*/g, "")
    .replace(/\\/(\\d+|[\\w-]{30,})(?=\\/|$)/g, "/{id}");
  const choice = form.querySelector("[type=hidden]:is([name=decision], [name=resolution])")?.value;
  const label = form.getAttribute("id") ?? [...form.classList].at(-1);
  const own = address ? form.closest("dialog")?.id : label;
  return [address, choice, own].filter(Boolean).join(" ");
}"""
# What a reader is shown, but for code and for what was typed.
_TEXTS = """() => {
  const texts = [document.title];
  const isShown = /^(title|alt|placeholder|aria-label|data-(?!live|is|shape|field|search|group))/;
  const read = (root) => {
    for (const element of root.querySelectorAll("*")) {
      if (element.content?.querySelectorAll) read(element.content);
      for (const { name, value } of element.attributes) {
        if (isShown.test(name)) texts.push(value);
      }
      if (element.closest("pre, code, .mono, textarea, script, [lang=en]")) continue;
      for (const node of element.childNodes) if (node instanceof Text) texts.push(node.data);
    }
  };
  read(document.body);
  return texts.map((text) => text.trim()).filter(Boolean);
}"""
# The form is held on to, as a live update can take it off the page before its answer comes.
_FOLLOW = """() => {
  window.sentForm = {};
  addEventListener("submit", ({ target }) => { window.sentForm = target }, true);
  navigation.onnavigate = () => { window.leaves = true };
}"""
# A `goto` that meets the page's own navigation is aborted, or waits for ever.
_IS_DONE = "!window.sentForm || !(window.leaves || sentForm.ariaBusy)"
_ENGLISH = re.compile(
    r"(?<![\w/.=-])(the|is|are|not|and|of|to|for|with|this|that|it|you|your|has|have|be|from|or|no"
    r"|cannot|could|should|must|use|give)(?![\w/=-])",
    re.IGNORECASE,
)
_NOT_A_PAGE = re.compile(r"/(download|export)$")


def is_english(text):
    german = catalog("de")
    has_german = german.get(text, text) != text and text not in german.values()
    return has_german or (" " in text and bool(_ENGLISH.search(text)))


class Crawler:
    def __init__(self, page):
        self.page = page
        self.found = {}  # each form's name, with a page that has it
        self.submitted = set()
        self.english = {}  # each text, with a page that shows it
        self.data = set()  # texts that are stored, and no message of the console
        self.posted = set()  # the paths that have taken a form
        page.on("dialog", lambda dialog: self._read([dialog.message]))
        page.on("response", self._note)

    def _note(self, response):
        if response.request.method == "POST" and response.ok:
            self.posted.add(urlsplit(response.url).path.removeprefix("/console"))

    def _read(self, texts):
        for text in texts:
            if is_english(reduce(lambda rest, data: rest.replace(data, ""), self.data, text)):
                self.english[text] = self.page.url

    def look(self):
        both = f"() => [({_TEXTS})(), [...document.forms].map({_NAME})]"
        texts, names = eventually(lambda: self._ask(both))
        self._read(texts)
        self.found = dict.fromkeys(names, self.page.url) | self.found

    def open(self, path):
        response = self.page.goto(path if "/console" in path else f"/console{path}")
        assert response.ok, path
        if self.page.locator("live-transcript").count():
            self.page.locator("live-transcript .entries > *").first.wait_for(state="attached")
        self.look()
        return self

    def crawl(self):
        """Open every page that a link leads to, once for each kind of query."""
        waiting, seen = ["/console/"], set()
        while waiting:
            self.open(waiting.pop())
            for link in self.page.evaluate("[...document.links].map((a) => a.pathname + a.search)"):
                path, _, query = link.partition("?")
                is_chat = re.fullmatch(r"/console/inbox/.*", path)
                kind = path, "" if is_chat else re.sub(r"=\d*[^&]*", "", query)
                if (
                    path.startswith("/console/")
                    and kind not in seen
                    and not _NOT_A_PAGE.search(path)
                ):
                    seen.add(kind)
                    waiting.append(link)
        return {path for path, _ in seen}

    def form(self, name, nth=0):
        """Return it by its address where it has one, as live parts move forms about."""
        find = f"""([name, nth]) => {{
          const form = [...document.forms].filter((each) => ({_NAME})(each) === name).at(nth);
          const action = form?.getAttribute("action");
          const selector = action ? `form[action="${{action}}"]` : "form:not([action])";
          return form && [selector, [...document.querySelectorAll(selector)].indexOf(form)];
        }}"""
        selector, index = eventually(lambda: self.page.evaluate(find, [name, nth]))
        return self.page.locator(selector).nth(index)

    def fill(self, form, values):
        """Fill each field that can be seen. `values` names them by patterns, and must know all."""
        dialog = form.evaluate("(form) => form.closest('dialog:not([open])')?.id")
        if dialog:
            self.page.locator(f"[data-open={dialog}]").first.click()
        unfold = "(form) => form.querySelectorAll('details').forEach((each) => each.open = true)"
        unfilled = """(form, done) => [...form.elements].find((each) => each.name && !each.disabled
            && !each.matches("button, [type=hidden]") && each.checkVisibility()
            && !done.includes(each.name))?.name"""
        filled = {}
        while (form.evaluate(unfold), name := form.evaluate(unfilled, list(filled)))[1]:
            known = [value for each, value in values.items() if re.fullmatch(each, name)]
            assert known, f"There is no value for the field {name} at {self.page.url}."
            filled[name] = known[0]
            if known[0] is not KEEP:
                _set(form.locator(f"[name='{name}']"), known[0])
        return filled

    def submit(self, name, values=None, nth=0, button="button:not([type=button])"):
        """Fill a form of the present page and send it. Return what was filled in."""
        form = self.form(name, nth)
        self.page.evaluate(_FOLLOW)

        def is_taken(response):
            is_aside = response.url.endswith("/tools/preview")
            return response.request.method == "POST" and response.status != 409 and not is_aside

        with self.page.expect_response(is_taken) as answer:
            if (switch := form.locator("[data-send-on-change]")).count():
                filled = values
                _set(switch, values[switch.get_attribute("name")])
            else:
                filled = self.fill(form, values or {})
                form.locator(button).first.click()
        assert answer.value.ok, f"{name}: {answer.value.text()}"
        eventually(lambda: self._ask(_IS_DONE))
        self.page.wait_for_load_state()
        self.submitted.add(name)
        self.look()
        return filled

    def refuse(self, name, values):
        """Send a form with a mistake, so that its message is read too."""
        form = self.form(name)
        self.fill(form, values | {".*": KEEP})
        form.locator("button:not([type=button])").first.click()
        self.page.locator("#form-error").wait_for()
        self.look()

    def shows(self, name, filled):
        """Assert that a form, loaded anew, holds what was filled in, but for secrets."""
        self.page.reload()
        form = self.form(name)
        for field, value in filled.items():
            controls = form.locator(f"[name='{field}']:not([type=password], [type=file])")
            if value is not KEEP and controls.count():
                assert _get(controls, value) == value, field

    def _ask(self, script):
        with suppress(Error):  # the next page is just taking this one's place
            return self.page.evaluate(script)


def _set(controls, value):
    if isinstance(value, bool):
        controls.set_checked(value)
    elif isinstance(value, set):
        for box in controls.all():
            if box.get_attribute("type") == "checkbox" or box.get_attribute("value") in value:
                box.set_checked(box.get_attribute("value") in value, force=True)
    elif isinstance(value, dict):
        controls.set_input_files(value)
    elif controls.evaluate("(control) => control.matches('select')"):
        controls.select_option(value)
    else:
        controls.fill(value)


def _get(controls, like):
    if isinstance(like, bool):
        return controls.is_checked()
    if isinstance(like, set):
        return {box.get_attribute("value") for box in controls.all() if box.is_checked()}
    return controls.input_value()
