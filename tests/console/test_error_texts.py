"""What goes wrong is told in the screen's words, in both languages."""

import re

import pytest
from lxml import html
from yarl import URL

from deskhand.channels.registry import KINDS
from tests.support.loopback import DROP, json_answer
from tests.support.scripted import fails
from tests.support.tool_editor import fields_in

_JARGON = re.compile(r"should|pars(e|ing)|(?<![\w{'„])[a-z]+_[a-z_]+\b")
_ENGLISH = re.compile(r"\b(the|is|not|of|and|with|must|this|use|give|check)\b", re.IGNORECASE)
_QUOTATION = re.compile("„.*?“")
_BAD = ("", "-1", "1.5", "9" * 30, "a\x01b", "{{ b", "{% if %}", "{{ b }}", "[1,", "x" * 70_000)
# Neither of these names a host, and an empty one would mean the vendor's.
_BAD_ADDRESSES = ("ht tp://[", "https://a\x01/")
_NOT_TYPED = ("hidden", "file", "checkbox", "radio")
_GOOD = {
    "name": "Shop",
    "title": "Orders",
    "description": "Finds an order. Use it when a customer asks.",
    "text": "We are open from nine.",
    "email": "anna@example.com",
    "to": "anna@example.com",
    "bot_token": "123456:" + "A" * 35,
    "chat_id": "-100123",
}
PAGES = [
    "/tools/new",
    "/assistants",
    "/assistants/1",
    "/knowledge",
    "/mcp",
    "/team",
    "/tokens",
    "/profile",
    "/scenarios/new",
    *(f"/notices/new/{kind}" for kind in ("webhook", "email", "telegram")),
    *(f"/channels/new/{kind}" for kind in KINDS),
]


def _assert_plain(english, german):
    assert not _JARGON.search(english)
    assert not _JARGON.search(german)
    assert german != english
    assert not _ENGLISH.search(_QUOTATION.sub("", german))


def _in_both(console, look):
    for language in ("en", "de"):
        console.headers["Accept-Language"] = language
        yield look()


def _forms(page, address):
    """Yield each form's path, values that name no server but the test's, and what is typed."""
    document = html.fromstring(page)
    for unused in document.xpath("//template"):
        unused.drop_tree()
    for form in document.xpath("//form[@method='post'][@action]"):
        if "playground" in form.action:  # any text is a good one there
            continue
        values, names = dict(form.form_values()), []
        for each in form.xpath(".//textarea[@name] | .//input[@name]"):
            last = each.name.rpartition(".")[2]
            if each.get("type") in _NOT_TYPED:
                continue
            names.append(each.name)
            if last.endswith("url") and last != "model_url":
                values[each.name] = address
            elif not values.get(each.name, "").strip():
                values[each.name] = _GOOD.get(last, "12345678" if "required" in each.attrib else "")
        yield form.action.removeprefix("/console"), values, names


@pytest.mark.full
@pytest.mark.parametrize("path", PAGES)
def test_a_bad_value_in_any_field(console, admin, backend, path):
    admin.post("/assistants", json={"name": "Shop"})
    refusals = set()

    def refusal():
        parts = {name: (None, value) for name, value in sent.items()}
        body = {"files": parts} if action == "/knowledge" else {"fields": sent}
        response = console.submit(action, **body)
        assert response.status_code < 500, (action, name, bad[:20])
        return response.json()["detail"] if response.is_client_error else None

    for action, values, names in _forms(console.text(path), backend.url):
        if kind := KINDS.get(action.removeprefix("/channels/new/")):
            addresses = {f"config.{name}" for name in kind.config.model_fields if "url" in name}
            assert addresses <= set(values), "It would call the vendor."
        for name in names:
            for bad in _BAD_ADDRESSES if name.endswith("url") else _BAD:
                sent = values | {name: bad}
                console.headers["Accept-Language"] = "de"
                if (german := refusal()) and german not in refusals:
                    refusals.add(german)
                    _assert_plain(*_in_both(console, refusal))

    assert refusals


@pytest.mark.parametrize(
    "file",
    [
        b"\xff\xfe\x00",
        b'[{"title": "a",]',
        b"[1]",
        b"a: b: c",
        b"a:\n  - b\n c: d",
        b"openapi: 3.0.0\npaths: {}",
        b"openapi: 3.0.0\npaths: {/a: {get: {}}}",
        b'[{"title": "A", "description": "B", "endpoint_url": "ht tp://["}]',
        b'[{"title": "A", "description": "B", "endpoint_url": "x", "http_method": 7}]',
        b'[{"title": "A", "description": "B", "endpoint_url": "x", "param_schema": [{"name": 7}]}]',
        b"curl -X POST",
        b"curl 'unclosed",
    ],
)
def test_a_file_that_cannot_be_imported(console, file):
    def refusal():
        response = console.submit("/imports/preview", content=b"\n" + file)
        if response.is_client_error:
            return response.json()["detail"]
        return html.fromstring(response.text).xpath("//p[strong]")[-1].xpath("text()")[-1]

    _assert_plain(*_in_both(console, refusal))


@pytest.mark.parametrize("status", [200, 302, 400, 401, 403, 404, 405, 415, 500, None])
def test_the_hint_of_a_tools_test(console, backend, status):
    backend.answer = json_answer({}, status) if status else DROP
    fields = fields_in(console.text("/tools/new")) | {"endpoint_url": backend.url}

    def hint():
        result = html.fromstring(console.submit("/tools/test", fields).text)
        return result.xpath("//*[@role='status']/p")[1].text_content()

    _assert_plain(*_in_both(console, hint))


@pytest.fixture
def server_settings(backend, model):
    return {"allow_hosts": f"{backend.host},{URL(model.url).authority}"}


@pytest.mark.parametrize("status", [400, 401, 402, 403, 404])
def test_the_note_on_a_model_that_failed(console, admin, model, status):
    model.always(fails(status, "Ask the owner of this key."))
    chat = admin.chat(model="own", model_url=model.url, model_key="key-1")
    chat.say("Hello")

    def note():
        page = html.fromstring(console.text(f"/inbox/{chat.id}/entries"))
        return page.find_class("note")[0].find_class("bubble")[0].text_content()

    _assert_plain(*_in_both(console, note))
