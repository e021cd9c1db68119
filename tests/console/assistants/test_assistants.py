import pytest

from deskhand.assistants.definition import AssistantFields
from deskhand.conversations.sentences import ENGLISH
from tests.support.console import MARKUP, Console
from tests.support.loopback import json_answer
from tests.support.scripted import call, calls, says
from tests.support.server import Chat, Server, eventually
from tests.support.shop import order_tool, text_of

ANNA = {"identifier": "c-7", "name": "Anna", "email": "anna@example.com", "verified": True}


@pytest.fixture
def path(admin):
    return f"/assistants/{admin.create('/assistants', name=MARKUP)['id']}"


def test_the_editor_has_every_field_and_sentence_and_markup_stays_text(console, path):
    html = console.text(path)

    composed = {"tool_ids", "disabled_builtins", "opening_hours", "sentences"}
    names = [
        *AssistantFields.model_fields.keys() - composed,
        *(f"sentences.{k}" for k in ENGLISH),
    ]
    assert [name for name in names if f'name="{name}"' not in html] == []
    assert "<img src=x" not in html + console.text("/assistants")


def test_the_form_is_saved(console, admin, backend, path):
    tool = order_tool(admin, backend)["id"]
    document = admin.create("/knowledge", text="Lamps", assistant_ids=[])["id"]
    form = {
        "greeting": "Hello",
        "tool": tool,
        "builtin": ["searchKnowledge", "sendImage", "turnOffAiMode"],
        "opening_hours.mon": "9-12, 13:30-17",
        "holiday.added1": "2026-12-24",
        "holiday.added2": "",
        "sentences.handoff": "One moment.",
        "offered_document": document,
        "document": document,
    }

    assert console.submit(path, form).status_code == 200

    saved = admin.get(path).json()
    assert (saved["greeting"], saved["tool_ids"]) == ("Hello", [tool])
    assert saved["disabled_builtins"] == ["searchPreviousConversations"]
    assert saved["opening_hours"]["mon"] == ["09:00-12:00", "13:30-17:00"]
    assert saved["opening_hours"]["2026-12-24"] == []
    assert saved["sentences"] == {"handoff": "One moment."}
    assert admin.get(f"/knowledge/{document}").json()["assistant_ids"] == [saved["id"]]
    refused = console.submit(path, {"opening_hours.tue": "mornings"})
    assert refused.json()["field"].startswith("opening_hours.tue")


def test_the_key_is_never_shown_and_is_kept_until_it_is_removed(console, admin, model, path):
    choice = {"model": "openai:gpt-5", "model_url": ""}
    console.submit(path, choice | {"model_key": "sk-secret"})

    console.submit(path, choice | {"model_key": ""})

    assert admin.get(path).json()["has_model_key"]
    assert "sk-secret" not in console.text(path)
    console.submit(path, {"model": "", "forget_key": "on"})
    assert not admin.get(path).json()["has_model_key"]


def test_an_operator_only_reads_and_another_account_sees_nothing(server, path):
    other, _ = server.add_account("other@example.org")
    with Console(server, "operator") as operator, Console(server, account_id=other) as stranger:
        assert 'name="model_key"' not in operator.text(path)
        for target in (path, f"{path}/delete", f"{path}/playground"):
            assert operator.submit(target, {"text": "Hi"}).status_code == 403
            assert stranger.submit(target, {"text": "Hi"}).status_code == 404


def test_the_playground_neither_reads_nor_changes_the_real_contact(console, admin, model, path):
    model.will(says("Noted."), calls(call("searchPreviousConversations", {"query": "code"})))
    model.will(says("I know of none."))
    real = admin.chat(ANNA)
    real.say("My door code is 4711")
    before = real.state()["contact"]

    played = ANNA | {"name": "Tester", "email": "test@example.com", "text": "What is my code?"}
    id = console.submit(f"{path}/playground", played).json()["conversation"]

    eventually(lambda: Chat(admin, {"id": id}).texts("assistant"))
    assert "No earlier conversation" in text_of(model.requests[-1], "tool")
    assert real.state()["contact"] == before


def test_a_tool_is_told_who_is_played(console, admin, backend, model, path):
    order_tool(admin, backend, bound={"tier": "contact.attributes.tier", "shop": "vars.shop"})
    model.will(calls(call("order_status", {"id": "1"})), says("Shipped."))
    played = ANNA | {"contact.attributes": "tier: gold", "variables": "shop: 7", "text": "Order 1?"}

    id = console.submit(f"{path}/playground", played).json()["conversation"]

    eventually(lambda: Chat(admin, {"id": id}).texts("assistant"))
    headers = {name.lower(): value for name, value in backend.requests[0].headers.items()}
    assert headers["x-deskhand-contact-identifier"] == "c-7"
    assert headers["x-chatwoot-contact-inbox-verified"] == "true"
    assert backend.requests[0].query == {"tier": "gold", "shop": "7"}


def test_a_real_customer_does_not_inherit_what_was_played(console, admin, model, path):
    model.always(says("Hello."))
    id = console.submit(f"{path}/playground", ANNA | {"text": "Hi"}).json()["conversation"]

    real = admin.chat(ANNA)

    assert real.state()["contact"]["id"] != Chat(admin, {"id": id}).state()["contact"]["id"]


def test_the_playground_cannot_write_as_a_real_customer(console, admin):
    real = admin.chat()
    path = f"/assistants/{real.created['assistant_id']}/playground?conversation={real.id}"

    assert console.submit(path, {"text": "Hi"}).status_code == 404
    assert real.entries() == []


def test_the_banner_tells_that_the_local_model_failed(tmp_path):
    broken = tmp_path / "missing.gguf"
    with Server(data_dir=tmp_path, model=f"local:{broken}") as server, Console(server) as console:
        id = server.admin.create("/assistants", name="Ada")["id"]
        assert not console.text("/preparing").strip()

        console.submit(f"/assistants/{id}/playground", {"text": "Hi"})

        eventually(lambda: "could not be prepared" in console.text("/preparing"))


@pytest.mark.full
def test_an_assistant_is_made_and_tried_by_clicking(page, admin, backend, model):
    order_tool(admin, backend)
    backend.answer = json_answer({"status": MARKUP})
    model.will(calls(call("order_status", {"id": "5521"})), says("It has shipped."), says("Bye."))
    page.goto("/console/assistants")
    page.get_by_role("button", name="New assistant").click()
    page.get_by_label("Name").fill(MARKUP)
    page.get_by_role("button", name="Create assistant").click()
    page.get_by_text("Opening hours and timers").click()
    page.get_by_role("button", name="Add a date").click()
    page.get_by_label("Date", exact=True).fill("2026-12-24")
    page.get_by_role("button", name="Save").click()
    page.get_by_text("Saved", exact=True).wait_for()
    assert admin.items("/assistants")[0]["opening_hours"] == {"2026-12-24": []}

    for question, answer in (("Where is 5521?", "It has shipped."), (MARKUP, "Bye.")):
        page.locator("#playground [name=text]").fill(question)
        page.keyboard.press("Enter")
        page.locator("#trial .entries").get_by_text(answer).wait_for()
    page.reload()
    page.locator("#trial .tool-call[open]").wait_for()
    page.get_by_role("button", name="Start again").click()
    eventually(lambda: admin.items("/conversations")[0]["status"] == "closed")
