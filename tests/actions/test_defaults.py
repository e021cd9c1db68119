"""A write that the model calls asks the customer, however its tool was made."""

import json

import pytest

from tests.support.console import Console
from tests.support.process import run_deskhand
from tests.support.scripted import call, calls, says
from tests.support.shop import booking_tool, order_tool
from tests.support.tool_editor import fields_in


def approvals(admin):
    return [tool["approval"] for tool in admin.items("/tools")]


@pytest.mark.parametrize("method", ["POST", "PUT", "PATCH", "DELETE"])
def test_nothing_is_sent_before_a_yes_and_then_the_same_as_unasked(admin, backend, model, method):
    tool = order_tool(admin, backend, http_method=method)
    model.will(calls(call("order_status", {"id": "7"})), says("Done."))
    chat = admin.chat()

    question = chat.say("What is your policy? Do not cancel anything")[-1]
    assert (tool["approval"], backend.requests) == ("customer", [])
    assert question["approval_id"]
    chat.say("yes")
    admin.patch(f"/tools/{tool['id']}", json={"approval": "none"})
    model.will(calls(call("order_status", {"id": "8"})), says("Done."))
    chat.say("And 8")

    asked, unasked = backend.requests
    assert (asked.target, unasked.target, asked.body) == ("/orders/7", "/orders/8", unasked.body)
    differing = {name for name in asked.headers if asked.headers[name] != unasked.headers[name]}
    assert (differing, asked.headers.keys()) == ({"Idempotency-Key"}, unasked.headers.keys())


@pytest.mark.parametrize(
    ("fields", "changes", "before", "after"),
    [
        ({"http_method": "GET"}, {"http_method": "DELETE"}, "none", "customer"),
        ({"http_method": "GET", "approval": "none"}, {"http_method": "PUT"}, "none", "customer"),
        ({"read_only": True}, {"read_only": False}, "none", "customer"),
        ({"trigger": "conversation_end"}, {"trigger": "model"}, "none", "customer"),
        ({}, {"read_only": True}, "customer", "none"),
        ({}, {"trigger": "conversation_start"}, "customer", "none"),
        ({"approval": "customer"}, {"read_only": True}, "customer", "customer"),
        ({"approval": "none"}, {"title": "Other"}, "none", "none"),
        ({"approval": "none"}, {"approval": None}, "none", "customer"),
    ],
)
def test_it_follows_the_tool_unless_the_admin_chose(admin, backend, fields, changes, before, after):
    tool = booking_tool(admin, backend, **fields)
    changed = admin.patch(f"/tools/{tool['id']}", json=changes).json()

    assert (tool["approval"], changed["approval"]) == (before, after)


def import_files(url):
    operation = {"operationId": "book", "responses": {"200": {"description": "Done"}}}
    api = {"openapi": "3.0.0", "info": {"title": "Shop", "version": "1"}, "servers": [{"url": url}]}
    return {
        "captain": json.dumps([{"title": "Book", "endpoint_url": url, "http_method": "POST"}]),
        "happ": json.dumps([{"name": "book", "apiCallUrl": url, "type": "webhook_action"}]),
        "openapi": json.dumps(api | {"paths": {"/book": {"post": operation}}}),
        "curl": f"curl -X DELETE {url}/orders/:id",
    }


@pytest.mark.parametrize("kind", ["captain", "happ", "openapi", "curl"])
def test_an_import_asks_and_another_keeps_the_admins_choice(admin, backend, kind):
    content = import_files(backend.url)[kind]
    (tool,) = admin.post("/tools/import", content=content).json()["tools"]
    assert [tool["approval"]] == approvals(admin) == ["customer"]

    admin.patch(f"/tools/{tool['id']}", json={"approval": "none"})
    admin.post("/tools/import", content=content).raise_for_status()
    assert approvals(admin) == ["none"]


@pytest.mark.slow
def test_a_file_asks_unless_it_says_none_and_an_export_says_so(server, admin, backend, tmp_path):
    write = {"description": "Books.", "endpoint_url": backend.url, "http_method": "POST"}
    tools = [write | {"title": "Asks"}, write | {"title": "Sends", "approval": "none"}]
    (file := tmp_path / "deskhand.yaml").write_text(json.dumps({"version": 1, "tools": tools}))
    env = server.env | {"DESKHAND_ALLOW_HOSTS": backend.host}

    assert run_deskhand("apply", file, env=env).returncode == 0
    assert approvals(admin) == ["customer", "none"]
    assert run_deskhand("export", env=env).stdout.count("approval: none") == 1


def test_the_editor_asks_and_the_list_marks_the_writes_that_do_not(server, admin, backend, console):
    form = fields_in(console.text("/tools/new")) | {"title": "Cancel", "description": "Cancels."}
    console.submit("/tools", form | {"endpoint_url": backend.url, "http_method": "DELETE"})
    order_tool(admin, backend)
    booking_tool(admin, backend, slug="log", trigger="conversation_end")
    assert approvals(admin) == ["customer", "none", "none"]
    assert "Sends without asking" not in console.text("/tools")

    path = f"/tools/{booking_tool(admin, backend, approval='none')['id']}"
    console.submit(path, fields_in(console.text(path))).raise_for_status()
    with Console(server, "operator") as operator:
        assert operator.text("/tools").count("Sends without asking") == 1


@pytest.mark.full
def test_the_editor_offers_read_only_for_a_post_that_looks_something_up(page, admin, backend):
    page.goto("/console/tools/new")
    page.get_by_label("Name", exact=True).first.fill("Search products")
    page.get_by_label("Description").first.fill("Finds products. Use it when a customer asks.")
    page.get_by_label("Endpoint URL").fill(f"{backend.url}/products/search")
    page.get_by_label("Method").select_option("POST")
    offer = page.get_by_role("button", name="It only looks something up")
    offer.click()
    offer.wait_for(state="detached")
    page.get_by_role("button", name="Save").click()
    page.get_by_text("Saved", exact=True).wait_for()

    (tool,) = admin.items("/tools")
    assert (tool["read_only"], tool["approval"]) == (True, "none")
