from html import unescape

import pytest

from tests.support.console import MARKUP
from tests.support.loopback import json_answer
from tests.support.tool_editor import fields_in


def test_the_preview_masks_secrets_and_sends_nothing(console, backend, make, form):
    make(param_schema=[{"name": "id"}, {"name": "n", "type": "integer"}], secret="hush-secret")
    changes = {"http_method": "POST", "endpoint_url": backend.url + "/{{ id }}", "title": ""}

    parts = console.submit("/tools/preview", form() | changes | {"sample.id": "RE/26 #7"}).json()

    assert f"{backend.url}/RE%2F26%20%237" in parts["preview"]
    assert '{"n":1}' in unescape(parts["preview"])
    assert "[redacted]" in parts["preview"]
    assert "hush" not in str(parts)
    assert backend.requests == []


def test_a_write_is_tested_only_after_a_warning(admin, console, backend, make, form):
    make(param_schema=[{"name": "zip"}, {"name": "ids", "type": "array"}])
    fields = form() | {"http_method": "POST", "sample.zip": "01067", "sample.ids": "[1, 2]"}

    assert "really writes" in console.submit("/tools/test", fields).text
    assert backend.requests == []
    assert "notice good" in console.submit("/tools/test", fields | {"confirmed": ""}).text

    (request,) = backend.requests
    assert (request.json["zip"], request.json["ids"]) == ("01067", [1, 2])
    assert admin.get("/tools/1").json()["http_method"] == "GET"


def test_a_write_is_not_tested_without_its_values(console, backend, make, form):
    url = backend.url + "/orders/{{ id }}"
    make(http_method="DELETE", endpoint_url=url, param_schema=[{"name": "id"}])

    assert console.submit("/tools/test", form() | {"confirmed": ""}).json()["field"] == "sample.id"
    assert backend.requests == []


def test_a_failure_is_red_and_explained_in_the_readers_language(console, backend, make, form):
    make()
    backend.answer = json_answer({"error": MARKUP}, 401)
    console.headers["Accept-Language"] = "de"

    result = console.submit("/tools/test", form()).text

    assert "notice bad" in result
    assert "Die API verlangt Zugangsdaten. Richten Sie" in result
    assert "<img" not in result


def test_a_new_template_is_applied_to_the_last_response(console, backend, make, form):
    make()
    tested = fields_in(console.submit("/tools/test", form()).text)

    fields = form() | tested | {"response_template": "It is {{ response.result }}."}

    assert "It is ok." in console.submit("/tools/preview", fields).json()["model-sees"]
    assert len(backend.requests) == 1


def test_a_description_is_compared_with_the_others_but_not_itself(console, make, form):
    make(description="Finds an order by its number. Use it when a customer asks about one.")
    fields = form()

    assert console.submit("/tools/preview", fields).json()["nudges"] == ""
    twin = console.submit("/tools/preview", fields | {"tool_id": ""}).json()["nudges"]
    assert "nearly the description of “Orders”" in twin


@pytest.mark.full
def test_a_tool_is_made_and_tested_by_clicking(page, admin, backend):
    backend.answer = json_answer({"state": "covered", "owner": {"full name": MARKUP}})
    page.goto("/console/tools")
    page.get_by_role("link", name="New tool").click()
    page.get_by_label("Name", exact=True).fill(MARKUP)
    page.get_by_label("Description").fill("Warranty API")
    page.get_by_text("Say when to use this tool").wait_for()
    for name in ("spare", "serial"):
        page.get_by_role("button", name="Add a parameter").click()
        page.keyboard.type(name)
    page.get_by_label("Remove the parameter").first.click()
    page.get_by_role("button", name="Edit as JSON Schema").click()
    page.get_by_role("button", name="Edit as a table").click()
    page.get_by_role("button", name="Add a parameter").wait_for()
    page.get_by_label("Method").select_option("POST")
    page.get_by_label("Endpoint URL").fill(backend.url + "/w/{{ serial }}")
    page.get_by_label("Authentication").select_option("bearer")
    page.get_by_label("Token", exact=True).fill("hush-token")
    page.locator("[name='sample.serial']").fill("A 1")
    page.locator("#preview").get_by_text("/w/A%201").wait_for()
    page.get_by_role("button", name="Test", exact=True).click()
    page.get_by_role("button", name="Send it for real").click()
    page.get_by_role("button", name="state").wait_for()  # the result takes the focus
    page.get_by_label("Response template").fill("Is .")
    page.keyboard.press("ArrowLeft")
    page.get_by_role("button", name="state").click()
    page.get_by_role("button", name="full name").click()
    page.locator("#model-sees").get_by_text(f"Is covered {MARKUP}.").wait_for()
    asked = []
    page.on("dialog", lambda dialog: asked.append(dialog.type))
    page.get_by_role("button", name="Save").click()
    page.wait_for_url("**/tools/1")

    saved = admin.get("/tools/1").json()
    assert [each["name"] for each in saved["param_schema"]] == ["serial"]
    assert [each.headers["Authorization"] for each in backend.requests] == ["Bearer hush-token"]
    assert asked == []

    page.get_by_label("Description").press("x")
    page.get_by_role("navigation").get_by_role("link", name="Calls").click()
    page.locator(".calls a").click()
    page.get_by_text("Attempt 1 of 1").wait_for()
    assert asked == ["beforeunload"]
