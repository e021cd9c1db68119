"""The pages that show versions and restore them."""

import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from deskhand.assistants.definition import AssistantDefinition
from deskhand.console.history.formatter import LABELS
from deskhand.console.history.text_diff import MAX_LINES, diff_texts
from deskhand.knowledge.definition import DocumentFields
from deskhand.tools.definition import ToolDefinition
from tests.support.console import MARKUP, Console, add_login, open_page, save
from tests.support.knowledge import add, change, found
from tests.support.scripted import call, calls
from tests.support.server import eventually
from tests.support.shop import booking_tool

BEARER = {"auth_type": "bearer", "auth_config": {"token": "hush-token-1"}}


@pytest.fixture
def server_settings(backend):
    return {"allow_hosts": f"{backend.host},{backend.host.replace('127.0.0.1', 'localhost')}"}


def edit(admin, path, **changes):
    return admin.patch(path, json=changes).raise_for_status()


def words(page):
    main = page.partition("<main")[2]
    return " ".join(
        html.unescape(re.sub(r"</?mark>|(<[^>]*>)", lambda m: " " * bool(m[1]), main)).split()
    )


def test_every_field_has_a_label():
    assert LABELS["tool"].keys() == ToolDefinition.model_fields.keys()
    assert LABELS["assistant"].keys() == AssistantDefinition.model_fields.keys()
    assert LABELS["document"].keys() == {*DocumentFields.model_fields, "file"}


def test_a_tools_changes_read_in_the_screens_words_for_operators_too(server, admin, backend):
    booking_tool(admin, backend, title=MARKUP[:55], **BEARER)
    schema = {"properties": {"email": {"type": "string", "format": "email"}}}
    edit(
        admin,
        "/tools/1",
        approval="staff",
        parameters=schema,
        bound={"email": "contact.email"},
        placement={"email": {"in": "header", "name": "X-Mail"}},
        auth_config={"token": "hush-token-2"},
        description=MARKUP,
    )
    with Console(server, "operator") as operator:
        page = operator.text("/tools/1/history")
        operator.headers["Accept-Language"] = "de"
        german = words(operator.text("/tools/1/history"))

    for text in (
        "Version 2 Current test admin",
        "Who must agree first The customer → Someone from your team",
        "guests (Decimal number, Required): How many come",
        'email (Text) {"format": "email"}',
        "email = the customer's proven e-mail address",
        'email: A header, name = "X-Mail"',
        "Credentials of the API changed",
        "The last 50 versions are kept",
    ):
        assert text in words(page)
    assert "Zugangsdaten der API geändert" in german
    assert not re.search(r"hush|<img src=x|/restore|auth_config|param_schema", page)


def test_an_assistants_changes_name_tools_days_and_sentences(admin, backend, console):
    tool = booking_tool(admin, backend)
    admin.create("/assistants", name="Ada")
    hours, sentences = {"mon": ["09:00-17:00"]}, {"call_filler": "Hang on."}
    edit(admin, "/assistants/1", tool_ids=[tool["id"]], opening_hours=hours, sentences=sentences)
    edit(admin, "/assistants/1", disabled_builtins=["sendImage"], daily_token_budget=5000)

    page = words(console.text("/assistants/1/history"))
    for text in (
        "Tools All tools → Book a table",
        "Opening hours – → Monday: 09:00-17:00",
        "One moment, please. → Hang on.",
        "What it may not do – → Send images from the documents",
        "Tokens a day 2,000,000 → 5,000",
    ):
        assert text in page
    question = console.submit("/assistants/1/history/1/restore").json()["detail"]
    assert "Tools: Book a table → All tools" in question
    assert "Tokens a day: 5,000 → 2,000,000" in question


def test_a_documents_text_is_compared_and_a_file_is_named(admin, console):
    lines = [f"Rule {number} stands." for number in range(40)]
    document = add(admin, title="Rules", text="\n".join(lines))
    lines[20] = "Rule 20 falls."
    change(admin, document, json={"text": "\n".join(lines)})
    change(admin, document, files={"file": ("rules.txt", b"No rules.")})
    for number in range(9):
        edit(admin, "/knowledge/1", title=f"Rules {number}")

    assert "rules.txt · 9 bytes" in console.text("/knowledge/1/history")
    older = console.text("/knowledge/1/history", cursor=3)
    assert "<ins>Rule 20 <mark>falls</mark>.</ins>" in older
    assert "Unchanged lines: 18 Rule 18 stands." in words(older)


def test_choosing_documents_for_an_assistant_is_a_version_of_each(admin, console):
    admin.create("/assistants", name="Ada")
    add(admin, text="Parking is free.", assistant_ids=[])
    fields = {"name": "Ada", "all_tools": "on", "offered_document": "1", "document": "1"}
    console.submit("/assistants/1", fields).raise_for_status()

    assert "Who may use it – → Ada" in words(console.text("/knowledge/1/history"))
    console.submit("/assistants/1", fields | {"name": "Bo"}).raise_for_status()
    count = len(admin.items("/assistants/1/versions"))
    console.submit("/assistants/1", fields | {"name": "Bo", "document": []}).raise_for_status()
    assert len(admin.items("/assistants/1/versions")) == count
    admin.post(f"/assistants/1/versions/{count - 1}/restore").raise_for_status()
    assert admin.get("/knowledge/1").json()["assistant_ids"] == []


@pytest.mark.parametrize(
    ("protection", "warning"),
    [
        ({"approval": "staff"}, "Someone from your team → The customer"),
        ({"requires_verified": True}, "proven who they are: yes → no"),
        ({"bound": {"guests": 2}}, "Filled by Deskhand: guests = 2 → –"),
        ({"grounded": ["guests"]}, "words or a result: guests → –"),
        ({"max_calls": 3}, "a day: 3 → –"),
        ({"enabled": False}, "may use this tool: no → yes"),
        ({"secret": "hush"}, "so they are removed: Shared secret"),
    ],
)
def test_a_restore_that_loosens_or_sets_back_a_secret_asks_first(
    admin, backend, console, protection, warning
):
    booking_tool(admin, backend)
    edit(admin, "/tools/1", **protection)

    asked = console.submit("/tools/1/history/1/restore").json()
    assert (asked["confirm"], warning in asked["detail"]) == (True, True)
    assert len(admin.items("/tools/1/versions")) == 2
    console.submit("/tools/1/history/1/restore", {"confirmed": asked["about"]}).raise_for_status()
    assert admin.items("/tools/1/versions")[0]["by"] == "Test admin"
    back = console.submit("/tools/1/history/2/restore")
    assert back.status_code == (409 if "secret" in protection else 200)


def test_a_restore_warns_of_waiting_requests_and_of_a_version_that_was_not_seen(
    admin, backend, console, model
):
    booking_tool(admin, backend, approval="staff")
    seen = edit(admin, "/tools/1", endpoint_url=backend.url + "/v2").headers["ETag"]
    edit(admin, "/tools/1", description="Books.")
    model.will(calls(call("book", {"guests": 2})))
    admin.chat().say("For two")

    assert "wait for approval: 1" in console.submit("/tools/1/history/1/restore").json()["detail"]
    unseen = console.submit("/tools/1/history/2/restore", {"version": seen}).json()["detail"]
    assert "test admin has saved a newer version" in unseen
    assert console.submit("/tools/1/history/2/restore").status_code == 200
    assert admin.items("/approvals")[0]["status"] == "pending"


def test_a_key_that_cannot_be_kept_for_another_provider_is_not_dropped_unasked(
    admin, backend, console
):
    admin.create("/assistants", name="Ada")
    edit(admin, "/assistants/1", model="own", model_url=backend.url, model_key="hush")

    asked = console.submit("/assistants/1/history/1/restore", {"keep_secrets": "on"})
    assert "are removed: Key for the model" in asked.json()["detail"]
    assert "set back" not in asked.text


@pytest.mark.parametrize(
    ("host", "token", "keep", "warned"),
    [
        ("localhost", "hush-token-2", True, True),
        ("localhost", "hush-token-2", False, False),
        ("localhost", "hush-token-1", True, False),
        ("127.0.0.1", "hush-token-2", True, False),
    ],
)
def test_keeping_credentials_names_a_server_that_never_had_them(
    admin, backend, console, host, token, keep, warned
):
    booking_tool(admin, backend, **BEARER)
    url = backend.url.replace("127.0.0.1", host) + "/live"
    edit(admin, "/tools/1", endpoint_url=url, auth_config={"token": token})

    answer = console.submit("/tools/1/history/1/restore", {"keep_secrets": "on"} if keep else {})
    assert (f"will be sent to another server: {backend.url}" in answer.text) == warned
    assert ("may no longer be valid: Credentials of the API" in answer.text) == (not keep)


@pytest.mark.parametrize("kind", ["tools", "assistants", "knowledge"])
def test_a_yes_does_not_hold_for_saves_that_came_after_the_question(admin, backend, console, kind):
    booking_tool(admin, backend)
    admin.create("/assistants", name="Ada")
    add(admin, text="Parking is free.")
    path, restore = f"/{kind}/1", f"/{kind}/1/history/1/restore"
    name, text = ("name", "instructions") if kind == "assistants" else ("title", "description")
    form = {"version": admin.get(path).headers["ETag"]}
    edit(admin, path, **{name: "Second"})
    first = console.submit(restore, form).json()
    edit(admin, path, **{text: "Third"})
    edit(admin, path, **{name: "Fourth"})

    second = console.submit(restore, form | {"confirmed": first["about"]}).json()
    assert (text.title() in first["detail"], text.title() in second["detail"]) == (False, True)
    assert admin.get(path).json()[text] == "Third"
    console.submit(restore, form | {"confirmed": second["about"]}).raise_for_status()
    assert admin.get(path).json()[text] != "Third"


@pytest.mark.full
def test_a_save_while_the_question_is_open_is_asked_about(server, admin, backend, browser):
    booking_tool(admin, backend, approval="none")
    edit(admin, "/tools/1", approval="staff")
    questions = []

    def answer(dialog):
        questions.append(dialog.message)
        if len(questions) > 1:
            return dialog.dismiss()
        edit(admin, "/tools/1", **BEARER)
        return dialog.accept()

    with open_page(browser, base_url=server.url) as page:
        add_login(page, server)
        page.on("dialog", answer)
        page.goto("/console/tools/1/history")
        page.get_by_role("button", name="Restore").click()
        expect(page.locator("form[aria-busy]")).to_have_count(0)

    assert "are removed: Credentials of the API" in questions[1]
    assert admin.get("/tools/1").json()["auth_config"] == BEARER["auth_config"]


@pytest.mark.full
def test_an_older_editor_keeps_an_approval_that_was_spelled_out(admin, backend, page):
    booking_tool(admin, backend)
    page.goto("/console/tools/1")
    edit(admin, "/tools/1", approval="customer")
    page.get_by_label("Name", exact=True).fill("Other")
    save(page)

    assert edit(admin, "/tools/1", read_only=True).json()["approval"] == "customer"


def test_going_back_to_the_default_approval_is_a_version_and_can_be_undone(admin, backend, console):
    read = booking_tool(admin, backend, approval="customer")
    seen = {"If-Match": admin.get("/tools/1").headers["ETag"]}
    edit(admin, "/tools/1", approval=None)

    assert admin.patch("/tools/1", json=read, headers=seen).status_code == 412
    for page in ("/tools/1/history", "/audit"):
        assert "The customer → The customer, if it changes something" in words(console.text(page))
    console.submit("/tools/1/history/1/restore").raise_for_status()
    assert admin.items("/tools/1/versions")[0]["restored_from"] == 1
    assert edit(admin, "/tools/1", read_only=True).json()["approval"] == "customer"


def test_another_account_finds_no_history(server, admin):
    admin.create("/assistants", name="Ada")
    with Console(server, account_id=server.add_account("boss@other.example")[0]) as other:
        assert other.get("/assistants/1/history").status_code == 404
        assert other.submit("/assistants/1/history/1/restore").status_code == 404


@pytest.mark.full
def test_restoring_in_a_browser(admin, backend, page):
    booking_tool(admin, backend, **BEARER)
    edit(admin, "/tools/1", title="Other", auth_config={"token": "hush-token-2"})
    change(admin, add(admin, text="Parking is free."), json={"text": "Parking is dear."})

    page.goto("/console/tools/1/history")
    page.get_by_label("Keep the present credentials").check()
    page.get_by_role("button", name="Restore").dblclick()
    expect(page.locator("#version-3")).to_contain_text("Restored from version 1")
    tool = admin.get("/tools/1").json()
    assert (tool["title"], tool["auth_config"]) == ("Book a table", {"token": "hush-token-2"})

    page.goto("/console/knowledge/1/history")
    page.get_by_role("button", name="Restore").click()
    expect(page.locator("#version-3")).to_contain_text("Restored from version 1")
    eventually(lambda: found(admin, "parking") == "Parking is free.")


_TEXTS = st.lists(st.sampled_from(["a", "b c", " ", "\n", "\n", "10", "订单"])).map("".join)


@given(_TEXTS, _TEXTS)
def test_a_difference_accounts_for_every_line_of_both_texts(old, new):
    lines = diff_texts(old, new)
    for text, other in ((old, "added"), (new, "removed")):
        left = text.split("\n") if text else []
        for line in (each for each in lines if each.mark != other):
            taken, left = left[: line.skipped or 1], left[line.skipped or 1 :]
            assert line.skipped or taken == ["".join(part for part, _ in line.parts)]
        assert left == []


def test_a_difference_of_huge_texts_says_what_it_leaves_out():
    old, new = ("\n".join(f"{word} {number}" for number in range(50_000)) for word in "ab")

    lines = diff_texts(old, new)

    assert len(lines) == 2 * (MAX_LINES + 1)
    assert (lines[-1].mark, lines[-1].skipped) == ("added", 50_000 - MAX_LINES)


def test_two_small_changes_in_a_huge_text_are_found():
    same = [f"Line {number}" for number in range(50_000)]

    lines = diff_texts("\n".join(same), "\n".join(["First", *same[1:-1]]))

    assert [line.mark for line in lines] == [
        *("removed", "added", "same", "same", "skipped", "same", "same", "removed")
    ]
