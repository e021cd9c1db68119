import json
import re
from html import unescape

import pytest
from playwright.sync_api import expect

from tests.support.console import MARKUP, lose_the_next_answer
from tests.support.imports import bring, captain, described

ENGLISH = re.compile(r"\b(the|is|it|its|has|of|and|not|with|to|must|may|use|expected)\b", re.I)


def paste(page, file):
    page.goto("/console/tools")
    page.get_by_role("link", name="Import tools").click()
    page.get_by_label("Paste it here").fill(json.dumps(file))
    page.get_by_role("button", name="Show the tools").click()


@pytest.mark.full
def test_the_button_says_how_many_and_takes_what_is_shown(page, admin, backend):
    slugs = ("one", "two", "twenty")
    paste(page, [captain(backend, slug, title=f"{slug} {MARKUP[:40]}") for slug in slugs])
    button, search = page.locator("#import"), page.get_by_label("Filter the tools")
    expect(button).to_have_text("Import 3 tools")
    search.fill("nothing")
    expect(button).to_be_disabled()
    search.fill("twenty")
    page.get_by_role("button", name="Tick all or none").click()
    search.fill("TW")
    expect(button).to_have_text("Import 1 tool")
    expect(page.get_by_text("hidden by the filter and not imported: 1")).to_be_visible()

    button.dblclick()

    page.wait_for_url("**/console/tools")
    assert [tool["slug"] for tool in admin.items("/tools")] == ["two"]


@pytest.mark.full
def test_an_update_names_its_tool_and_shows_what_changes_and_what_stays(page, admin, backend):
    bring(admin, captain(backend, description="Old"))
    admin.patch("/tools/1", json={"slug": "mine", "title": "My title", "max_calls": 3})
    parameters = [{"name": "id", "required": False}, {"name": "mail", "source": "contact.email"}]
    changed = {"auth_config": {"token": "s3cond"}, "param_schema": parameters}
    paste(page, captain(backend, description=MARKUP, **changed))
    changes, kept = page.locator("table").first, page.locator("table").last

    expect(page.get_by_text("Updates “My title”")).to_be_visible()
    expect(changes).to_contain_text(f"Description Old {MARKUP}", use_inner_text=True)
    expect(changes).to_contain_text("mail (Text, Required)")
    expect(changes).to_contain_text("mail = the customer's proven e-mail address")
    expect(kept).to_contain_text("My title Заказ", use_inner_text=True)
    assert "s3cond" not in page.locator("#choice").inner_html()
    page.get_by_label("Replace these with the file's values too").check()
    page.get_by_role("button", name="Import 1 tool").click()

    page.wait_for_url("**/console/tools")
    (tool,) = admin.items("/tools")
    assert tool == tool | {"slug": "mine", "title": "Заказ", "description": MARKUP, "max_calls": 3}


@pytest.mark.full
def test_leaving_asks_while_pasted_text_is_not_imported(page, backend):
    asked = []
    page.on("dialog", lambda dialog: asked.append(dialog.type))
    paste(page, captain(backend))

    page.get_by_role("link", name="Team").click()
    page.wait_for_url("**/team")
    assert asked == ["beforeunload"]

    paste(page, captain(backend))
    page.get_by_role("button", name="Import 1 tool").click()

    page.wait_for_url("**/console/tools")
    assert asked == ["beforeunload"]


@pytest.mark.full
def test_saying_no_to_a_second_import_after_a_lost_answer_shows_no_error(page, admin, backend):
    paste(page, [captain(backend, slug, title=slug) for slug in ("one", "two")])
    lose_the_next_answer(page)
    page.get_by_role("button", name="Import 2 tools").click()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    page.evaluate("() => { window.confirm = (question) => { document.title = question } }")
    page.locator("[name=only]").first.uncheck()

    page.get_by_role("button", name="Import 1 tool").click()

    expect(page).to_have_title(re.compile("saved after all"))
    expect(page.locator("#choice")).not_to_have_attribute("aria-busy", "true")
    expect(page.get_by_role("alert")).to_have_count(0)
    assert len(admin.items("/tools")) == 2


def troubled_files(backend):
    url = backend.url
    loop = {"$ref": "#/components/schemas/A"}
    query = {"name": "n", "in": "query", "schema": {"maximum": "x", "enum": list(range(2000))}}
    paths = {
        "/a": {"head": {}, "get": {"deprecated": True, "parameters": [query]}},
        "/b": {"post": {"requestBody": {"content": {"image/png": {}, "text/xml": {}}}}},
        "/c": {"post": {"requestBody": {"content": {"application/json": {"schema": loop}}}}},
        "/d": {"get": {"parameters": [{"$ref": "b.yaml"}]}, "put": {"security": [{"x": []}]}},
        "/e": {"get": {"parameters": [{"in": "query"}]}, "put": {"servers": [{"url": "/v1"}]}},
    }
    schemas = {"A": {"properties": {"a": loop}}}
    yield described(backend, paths=paths, components={"schemas": schemas}, webhooks={"w": {}})
    yield described(backend, paths={})
    yield described(backend, openapi="9")
    yield [
        captain(backend, "a", colour="x", auth_config=None, response_template="{{ arguments.x }}"),
        captain(backend, "a"),
        captain(backend, "b", response_template="{{ respnse }}"),
        captain(backend, "c", endpoint_url=f"{url}/:x"),
        captain(backend, "d", endpoint_url="ftp://x"),
        captain(backend, "e", timeout_seconds=99),
        captain(backend, "f", http_method="FETCH"),
        captain(backend, "g", bound={"id": "find_user.result"}),
        captain(backend, "h", http_method="POST", request_template="{a}"),
        captain(backend, "i", endpoint_url="http://shop.example/"),
        captain(backend, "j", response_template="{% if %}"),
    ]
    kinds = ("webhook_init", "webhook_postcall", "system", "webhook_client", "x")
    yield [{"name": "a b", "apiCallUrl": url, "type": k, "params": [{"name": "n"}]} for k in kinds]
    yield f"""curl -k {url}/1/:token?action=a -b a=1 -H 'X-A: $A' -d api_key=k -d gift_key=g
curl {url} -F a=b\ncurl {url} -d @a\ncurl $URL\ncurl -s
curl {url} -d '<a/>'\ncurl {url} -d '{{a'"""
    yield from ("", "curl 'a", "{", "[1,]", '[{"endpoint_url": 1}, 2]', "a: 1\n\tb: 2", "a: b: c")
    yield from ("a: [", 'a: "b', "a: @", "a: 1\na: 2", "a:\n    b: 1\n  c: 2", 'a: "\\q"')


def test_all_that_the_page_says_is_german(console, backend):
    console.headers["Accept-Language"] = "de"
    said = []
    for file in troubled_files(backend):
        text = file if isinstance(file, str) else json.dumps(file)
        for path, fields in (("/imports/preview", ""), ("/imports", "only=b")):
            answer = console.submit(path, content=f"{fields}\n{text}")
            if answer.is_error:
                said.append(answer.json()["detail"])
            else:
                said += unescape(re.sub("<[^>]*>", "", answer.text)).splitlines()

    assert len(said) > 100
    assert [line for line in said if ENGLISH.search(line)] == []
