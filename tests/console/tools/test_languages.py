"""The console's controls for texts by language, and where else such texts are shown."""

import pytest
from playwright.sync_api import expect

from tests.support.imports import bring, captain
from tests.support.scenarios import words
from tests.support.shop import booking_tool
from tests.support.tool_editor import fields_in

SEAT = {"type": "object", "properties": {"seat": {"type": "string", "enum": ["terrace", "inside"]}}}
TEXTS = {
    "label": {"uk": "Бронювання", "sv": "Bokning"},
    "parameter_labels": {"seat": {"uk": "Місце", "sv": "Plats"}},
    "value_labels": {"seat": {"terrace": {"uk": "Тераса", "sv": "Terrass"}}},
    "receipt_template": {"uk": "Бронь {{ r.id }}", "sv": "Bokning {{ r.id }}"},
}


def test_saving_keeps_every_language_and_a_label_follows_its_parameter(admin, console, backend):
    booking_tool(admin, backend, param_schema=None, parameters=SEAT, **TEXTS)
    form = fields_in(console.text("/tools/1"))

    console.submit("/tools/1", form | {"row:seat.name": "place", "label": "Столик"})

    saved = admin.get("/tools/1").json()
    assert {name: saved[name] for name in TEXTS} == TEXTS | {
        "label": {"uk": "Столик", "sv": "Bokning"},
        "parameter_labels": {"place": TEXTS["parameter_labels"]["seat"]},
        "value_labels": {"place": TEXTS["value_labels"]["seat"]},
    }
    assert "place · terrace · Ukrainian: Тераса" in words(console.text("/tools/1/history"))


def test_an_import_keeps_the_labels(admin, backend):
    bring(admin, captain(backend))
    admin.patch("/tools/1", json=TEXTS)

    bring(admin, captain(backend, description="New"))

    [tool] = admin.items("/tools")
    assert {name: tool[name] for name in TEXTS} == TEXTS
    assert tool["description"] == "New"
    assert "These labels are never shown, as there is no such parameter: seat." in tool["warnings"]


@pytest.mark.full
def test_an_admin_adds_languages_to_a_tool_and_tests_one(page, admin, backend):
    booking_tool(admin, backend, param_schema=None, parameters=SEAT, receipt_template="Booked.")
    page.goto("/console/tools/1")
    page.get_by_text("Names for customers").click()
    for group, text in [("label", "Бронювання"), ("receipt_template", "{% if %}")]:
        place = page.locator(f"[data-group={group}]")
        place.get_by_role("button", name="Add a language").click()
        place.get_by_role("combobox").last.select_option(label="Ukrainian")
        place.get_by_role("textbox").last.fill(text)
    page.get_by_role("button", name="Save").click()
    receipt = page.get_by_label("Receipt for the customer · Ukrainian")
    expect(receipt).to_have_attribute("aria-invalid", "true")

    receipt.fill("Місце: ")
    page.locator("#receipt-fields").get_by_role("button", name="seat").click()
    page.get_by_label("The customer's language").select_option("uk")
    page.locator("[name='sample.seat']").select_option("inside")
    page.get_by_role("button", name="Test", exact=True).click()
    expect(page.locator("#confirmation")).to_contain_text("підтвердьте: Бронювання")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("[name='label@uk']")).to_have_value("Бронювання")
    saved = admin.get("/tools/1").json()
    assert saved["label"] == {"en": "Book a table", "uk": "Бронювання"}
    assert saved["receipt_template"] == {"en": "Booked.", "uk": "Місце: {{ arguments.seat }}"}

    page.locator("[data-group=label]").get_by_role("button", name="Remove this language").click()
    page.get_by_role("button", name="Save").click()
    expect(page.locator("[data-unsaved]")).to_be_hidden()
    assert admin.get("/tools/1").json()["label"] == "Book a table"


@pytest.mark.full
def test_an_admin_words_a_greeting_and_a_sentence_by_language(page, admin):
    admin.create("/assistants", name="Ada", greeting="Hello!", sentences={"yes": {"pl": "Jasne"}})
    page.goto("/console/assistants/1")
    greeting = page.locator("[data-group=greeting]")

    greeting.get_by_role("button", name="Add a language").click()
    greeting.get_by_role("combobox").last.select_option(label="Swedish")
    greeting.get_by_role("textbox").last.fill("Hej!")
    page.get_by_role("button", name="Save").click()

    expect(page.locator("[name='greeting@sv']")).to_have_value("Hej!")
    saved = admin.get("/assistants/1").json()
    assert saved["greeting"] == {"en": "Hello!", "sv": "Hej!"}
    assert saved["sentences"] == {"yes": {"pl": "Jasne"}}
    page.goto("/console/assistants/1/history")
    expect(page.locator("main")).to_contain_text("Swedish: Hej!")
