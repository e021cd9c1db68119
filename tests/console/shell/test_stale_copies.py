"""One thing, open in two tabs."""

import pytest
from playwright.sync_api import expect

from tests.support.console import save
from tests.support.server import eventually
from tests.support.shop import booking_tool
from tests.support.widget import add_widget

pytestmark = pytest.mark.full

PARAMETERS = [{"name": "guests", "description": "How many"}, {"name": "email"}]


@pytest.fixture
def tabs(page):
    def open_both(path):
        other = page.context.new_page()
        other.on("dialog", lambda dialog: dialog.accept())
        for each in (page, other):
            each.goto(f"/console{path}")
        return page, other

    return open_both


def test_an_older_tab_keeps_a_newer_secret_approval_and_schema(admin, backend, tabs):
    booking_tool(admin, backend, auth_type="bearer", auth_config={"token": "old"})
    newer, older = tabs("/tools/1")
    newer.get_by_label("Token", exact=True).fill("new")
    newer.get_by_label("Who must agree first").select_option("staff")
    save(newer)
    schema = {"type": "object", "properties": {"day": {"type": "string", "maxLength": 9}}}
    admin.patch("/tools/1", json={"parameters": schema})

    older.get_by_label("Description").fill("Books.")
    save(older)

    tool = admin.get("/tools/1").json()
    assert (tool["description"], tool["approval"]) == ("Books.", "staff")
    assert (tool["auth_config"], tool["parameters"]) == ({"token": "new"}, schema)
    expect(older.get_by_label("Parameter name")).to_have_value("day")
    expect(older.get_by_text("Unsaved changes")).to_be_hidden()


@pytest.mark.parametrize(
    ("choice", "kept"), [("Your version", "Mine"), ("Saved meanwhile", "Theirs")]
)
def test_a_conflict_shows_both_and_the_user_chooses(admin, backend, tabs, choice, kept):
    booking_tool(admin, backend)
    admin.create("/assistants", name="Ada", instructions="First")
    newer, older = tabs("/assistants/1")
    newer.get_by_label("Instructions").fill("Theirs")
    newer.get_by_label("Search the documents").uncheck()
    save(newer)
    older.get_by_label("Instructions").fill("Mine")
    older.get_by_label("Greeting", exact=True).fill("Hello")
    older.get_by_label("Send images from the documents").uncheck()

    older.get_by_role("button", name="Save").click()
    conflict = older.get_by_role("dialog").get_by_role("group", name="Instructions")
    expect(conflict.locator("pre")).to_have_text(["Theirs", "Mine"])
    older.get_by_role("button", name="Back to the form").click()
    expect(older.get_by_label("Instructions")).to_have_value("Mine")
    assert admin.get("/assistants/1").json()["instructions"] == "Theirs"

    older.get_by_role("button", name="Save").click()
    conflict.get_by_label(choice).check()
    save(older, "Save my choice")
    saved = admin.get("/assistants/1").json()
    assert (saved["instructions"], saved["greeting"]) == (kept, "Hello")
    assert saved["disabled_builtins"] == ["searchKnowledge", "sendImage"]
    expect(older.get_by_label("Instructions")).to_have_value(kept)


def test_two_cells_of_the_parameters_both_hold(admin, backend, tabs):
    booking_tool(admin, backend, param_schema=PARAMETERS)
    newer, older = tabs("/tools/1")
    newer.get_by_label("Who fills email").select_option("contact.email")
    save(newer)
    older.get_by_label("What it is").first.fill("Adults and children")
    save(older)

    tool = admin.get("/tools/1").json()
    assert tool["bound"] == {"email": "contact.email"}
    assert tool["param_schema"][0]["description"] == "Adults and children"


def test_rows_merge_by_what_they_are_and_not_by_their_place(admin, backend, page):
    booking_tool(admin, backend, param_schema=[*PARAMETERS, {"name": "note"}])
    page.goto("/console/tools/1")
    admin.patch("/tools/1", json={"param_schema": [{"name": n} for n in ("email", "note", "day")]})
    page.get_by_label("Who fills email").select_option("contact.email")
    page.get_by_role("button", name="Add a parameter").click()
    page.keyboard.type("wish")
    save(page)

    tool = admin.get("/tools/1").json()
    assert [each["name"] for each in tool["param_schema"]] == ["email", "note", "wish", "day"]
    assert tool["bound"] == {"email": "contact.email"}


def test_choosing_an_older_row_asks_before_it_undoes_a_newer_binding(admin, backend, page):
    booking_tool(admin, backend, param_schema=PARAMETERS)
    page.goto("/console/tools/1")
    asked = []
    page.on("dialog", lambda dialog: asked.append(dialog.message))
    admin.patch(
        "/tools/1", json={"param_schema": PARAMETERS[1:], "bound": {"email": "contact.email"}}
    )
    page.get_by_label("What it is").first.fill("Adults")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("pre.mine")).to_contain_text("guests · What it is: Adults")
    page.get_by_label("Your version").check()
    save(page, "Save my choice")
    assert ["takes away protection" in each for each in asked] == [True]


def test_two_new_holidays_both_hold(admin, page):
    admin.create("/assistants", name="Ada")
    page.goto("/console/assistants/1")
    admin.patch("/assistants/1", json={"opening_hours": {"2031-12-24": []}})
    page.get_by_text("Opening hours and timers").click()
    page.get_by_role("button", name="Add a date").click()
    page.get_by_label("Date", exact=True).fill("2031-12-31")
    save(page)
    assert admin.get("/assistants/1").json()["opening_hours"].keys() == {"2031-12-24", "2031-12-31"}


def test_an_assistant_gets_no_tool_that_the_page_has_not_shown(admin, backend, page):
    booking_tool(admin, backend)
    admin.create("/assistants", name="Ada")
    page.goto("/console/assistants/1")
    booking_tool(admin, backend, title="Refund", slug="refund")
    page.get_by_label("Use all tools").uncheck()
    page.get_by_role("button", name="Save").click()
    page.get_by_label("Your version").check()
    save(page, "Save my choice")
    assert admin.get("/assistants/1").json()["tool_ids"] == [1]


def test_two_new_values_of_a_secret_that_is_never_shown_are_a_conflict(admin, page):
    add_widget(admin)
    page.goto("/console/channels/1")
    admin.patch(
        "/channels/1", json={"config": {"hmac_token": "theirs, and long enough to sign with"}}
    )
    page.get_by_label("HMAC token").fill("mine, and long enough to sign with too")
    page.get_by_role("button", name="Save").click()
    page.get_by_label("Saved meanwhile").check()
    save(page, "Save my choice")
    assert admin.get("/channels/1").json()["config"]["hmac_token"].startswith("theirs")


def test_typing_on_during_a_save_is_no_conflict_and_is_saved_next(admin, backend, page):
    booking_tool(admin, backend)
    page.goto("/console/tools/1")
    page.get_by_label("Description").fill("Books ")
    page.get_by_role("button", name="Add a parameter").click()
    page.keyboard.type("wish")
    held = []
    page.route("**/console/tools/1", lambda route: held.append(route), times=1)
    page.keyboard.press("Control+Enter")
    page.get_by_label("What it is").last.fill("A wish")
    page.get_by_label("Description").fill("Books a table.")
    page.keyboard.press("Control+Enter")
    held[0].continue_()

    expect(page.locator("#toasts p")).to_have_count(2)
    tool = admin.get("/tools/1").json()
    assert (tool["description"], tool["param_schema"][1]["description"]) == (
        "Books a table.",
        "A wish",
    )


def test_a_save_between_the_look_and_the_save_holds_too(admin, backend, page):
    booking_tool(admin, backend)
    page.goto("/console/tools/1")

    def just_before(route):
        if route.request.method == "POST" and not admin.get("/tools/1").json()["max_calls"]:
            admin.patch("/tools/1", json={"max_calls": 2})
        route.continue_()

    page.route("**/console/tools/1", just_before)
    page.get_by_label("Description").fill("Books.")
    save(page)
    tool = admin.get("/tools/1").json()
    assert (tool["description"], tool["max_calls"]) == ("Books.", 2)


def test_what_was_typed_and_pressed_before_the_scripts_came_is_saved(admin, backend, page):
    booking_tool(admin, backend)
    held = []
    page.route("**/shell/edits.js", lambda route: held.append(route))
    page.goto("/console/tools/1", wait_until="commit")
    page.get_by_label("Description").fill("Books.")
    page.get_by_role("button", name="Save").click()
    eventually(lambda: page.title() and held)[0].continue_()
    expect(page.locator("#toasts")).to_contain_text("Saved")
    assert page.url.endswith("/tools/1")
    assert admin.get("/tools/1").json()["description"] == "Books."


def test_channels_documents_and_notifications_merge_too(admin, backend, page):
    add_widget(admin)
    admin.create("/knowledge", title="Hours", text="We open at nine.")
    admin.create("/webhooks", url=backend.url)
    cases = [
        (
            "/channels/1",
            "/channels/1",
            "Name",
            "Shop",
            "name",
            {"config": {"trust_claimed_details": True}},
        ),
        ("/knowledge/1", "/knowledge/1", "Title", "Times", "title", {"text": "We open at ten."}),
        (
            "/notices/1",
            "/webhooks/1",
            "Receiver's URL",
            f"{backend.url}/new",
            "url",
            {"events": ["handoff"]},
        ),
    ]
    for path, api, label, value, field, meanwhile in cases:
        page.goto(f"/console{path}")
        assert admin.patch(api, json=meanwhile).status_code == 200
        page.get_by_label(label, exact=True).fill(value)
        save(page)
        assert admin.get(api).json()[field] == value

    assert admin.get("/channels/1").json()["config"]["trust_claimed_details"] is True
    assert admin.get("/webhooks/1").json()["events"] == ["handoff"]
    page.goto("/console/knowledge/1")
    expect(page.locator("[name=text]")).to_have_value("We open at ten.")


def test_what_was_deleted_meanwhile_says_so_and_keeps_the_typing(admin, backend, page):
    booking_tool(admin, backend)
    page.goto("/console/tools/1")
    page.get_by_label("Description").fill("Books.")
    admin.delete("/tools/1")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#form-error")).to_be_in_viewport()
    expect(page.get_by_label("Description")).to_have_value("Books.")
