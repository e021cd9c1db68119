"""A parameter's settings follow it through a rename, and no save loosens a tool unasked."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.support.console import save

GUARDED = {
    "http_method": "POST",
    "param_schema": [{"name": "id"}, {"name": "email"}, {"name": "shop"}],
    "bound": {"email": "contact.email"},
    "grounded": ["id"],
    "placement": {"shop": {"in": "header", "name": "X-Shop"}},
}


def settings(admin):
    tool = admin.get("/tools/1").json()
    return tool["bound"], tool["grounded"], {n: p["name"] for n, p in tool["placement"].items()}


def rename(page, number, name):
    page.get_by_label("Parameter name").nth(number).fill(name)
    page.get_by_label(f"Who fills {name}", exact=True).wait_for()


@pytest.mark.full
def test_through_renames_saves_and_both_views(admin, make, page):
    make(**GUARDED)
    asked = []
    page.on("dialog", lambda dialog: asked.append(dialog.message))
    page.goto("/console/tools/1")
    for number, name in enumerate(["order", "mail", "store"]):
        rename(page, number, name)
    save(page)
    assert settings(admin) == ({"mail": "contact.email"}, ["order"], {"store": "X-Shop"})

    rename(page, 1, "address")
    page.get_by_role("button", name="Edit as JSON Schema").click()
    schema = page.get_by_label("JSON Schema")
    schema.fill(schema.input_value().replace('"store"', '"branch"'))
    page.get_by_role("button", name="Edit as a table").click()
    rename(page, 0, "number")
    save(page)
    assert settings(admin) == ({"address": "contact.email"}, ["number"], {"branch": "X-Shop"})

    assert asked == []

    page.get_by_label("Receipt for the customer").fill("Sent to {{ arguments.address }}")
    page.get_by_role("button", name="Edit as JSON Schema").click()
    schema.fill(schema.input_value().replace('"address"', '"customer"'))
    save(page)
    assert settings(admin)[0] == {"customer": "contact.email"}
    assert admin.get("/tools/1").json()["receipt_template"] == "Sent to {{ arguments.customer }}"
    assert ["address counts as renamed to customer" in each for each in asked] == [True]


@pytest.mark.full
def test_a_row_that_was_never_saved_keeps_its_rule(admin, make, page):
    make()
    page.goto("/console/tools/1")
    page.get_by_role("button", name="Add a parameter").click()
    page.keyboard.type("email")
    page.get_by_label("Who fills email").select_option("contact.email")
    page.get_by_text("Where it is sent").click()
    page.get_by_label("Place in the request").select_option("header")
    page.get_by_label("What your API calls it").fill("X-Customer")
    rename(page, 0, "customer_email")
    save(page)
    assert settings(admin) == (
        {"customer_email": "contact.email"},
        [],
        {"customer_email": "X-Customer"},
    )


@pytest.mark.full
def test_the_templates_follow_and_their_text_stays(admin, backend, make, page):
    body = '{"id": "{{ id | append: \'id\' | size }}"{% if size %}, "size": {{ size }}{% endif %}}'
    make(
        http_method="POST",
        param_schema=[{"name": "id"}, {"name": "size"}],
        endpoint_url=backend.url + "/id/{{id}}",
        request_template=body,
        receipt_template="id {{ response.id }} {{ arguments.id }} {{ arguments['size'] }}",
    )
    page.goto("/console/tools/1")
    rename(page, 0, "order")
    rename(page, 1, "shoe size")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#toasts")).to_contain_text("Saved")

    tool = admin.get("/tools/1").json()
    assert tool["endpoint_url"].endswith("/id/{{order}}")
    assert tool["request_template"] == (
        '{"id": "{{ order | append: \'id\' | size }}"'
        '{% if ["shoe size"] %}, "size": {{ ["shoe size"] }}{% endif %}}'
    )
    assert tool["receipt_template"] == (
        'id {{ response.id }} {{ arguments.order }} {{ arguments["shoe size"] }}'
    )


def test_a_place_is_changed_and_removed_and_one_without_a_row_is_kept(admin, console, make, form):
    make(**GUARDED | {"placement": GUARDED["placement"] | {"chatId": {"in": "query"}}})
    cells = {"row:id.place.in": "query", "row:id.place.explode": "false", "row:shop.place.in": ""}
    assert console.submit("/tools/1", form() | cells | {"body_format": "form"}).status_code == 200

    tool = admin.get("/tools/1").json()
    places = {name: (each["in"], each["explode"]) for name, each in tool["placement"].items()}
    assert places == {"id": ("query", False), "chatId": ("query", None)}
    assert tool["body_format"] == "form"


@pytest.mark.parametrize(
    "change",
    [
        {"filler.row:email": ""},
        {"filler.row:id": ""},
        {"approval": "none"},
        {"read_only": "on"},
        {"row": ["row:id", "row:shop"]},
        {"row": ["row:id", "row:email", "added1"], "added1.name": "store"},
        {
            "parameter_view": "schema",
            "parameters": json.dumps({"properties": {"a": {}, "b": {}, "shop": {}}}),
        },
    ],
)
def test_a_save_that_loosens_a_protection_asks_first(admin, console, make, form, change):
    before = make(**GUARDED)
    answer = console.submit("/tools/1", form() | change)
    assert (answer.status_code, answer.json()["confirm"]) == (409, True)
    assert admin.get("/tools/1").json() == before
    assert console.submit("/tools/1", form() | change | {"confirmed": ""}).status_code == 200


@pytest.mark.parametrize(("old", "field"), [("email", "bound"), ("shop", "placement")])
def test_the_api_refuses_a_rename_that_leaves_a_setting_behind(admin, make, old, field):
    before = make(**GUARDED)
    renamed = [{"name": "new"} if each["name"] == old else each for each in GUARDED["param_schema"]]
    refusal = admin.patch("/tools/1", json={"param_schema": renamed})
    assert (refusal.status_code, refusal.json()["field"]) == (422, field)

    moved = {"param_schema": renamed, field: {"new": before[field][old]}}
    assert admin.patch("/tools/1", json=moved).status_code == 200


def test_a_lookup_that_gets_another_method_asks_whether_it_still_changes_nothing(
    console, make, form
):
    make(http_method="POST", read_only=True)
    question = console.submit("/tools/1", form() | {"http_method": "DELETE"}).json()["detail"]
    assert "POST → DELETE\nIt is still marked as changing nothing." in question


@pytest.mark.full
def test_the_tab_keeps_a_tools_new_name_and_the_count_of_waiting_customers(admin, make, page):
    make()
    admin.chat().say("/human")
    page.goto("/console/tools/1")
    expect(page).to_have_title(re.compile(r"^\(1\) "))

    page.get_by_label("Name", exact=True).fill("Other")
    save(page)
    expect(page).to_have_title(re.compile(r"^\(1\) Other"))

    admin.chat().say("/human")
    expect(page).to_have_title(re.compile(r"^\(2\) Other"))
