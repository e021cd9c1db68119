import hmac
import json
from urllib.parse import parse_qs

import pytest

from tests.support.console import MARKUP, Console


@pytest.fixture
def server_settings():
    return {"max_tools": 3}


def bring(admin, file, status=200, **query):
    content = file if isinstance(file, str | bytes) else json.dumps(file)
    response = admin.post("/tools/import", content=content, params=query)
    assert response.status_code == status, response.text
    return response.json()


def sent(admin, backend, tool, **arguments):
    report = admin.post("/tools/test", json={"tool_id": tool["id"], "arguments": arguments}).json()
    assert report["ok"], report
    return backend.requests[-1]


def captain(backend, slug="custom_", **fields):
    return {
        "id": 7,
        "account_id": 1,
        "slug": slug,
        "title": "Заказ",
        "description": None,
        "endpoint_url": f"{backend.url}/orders/{{{{ id }}}}",
        "auth_type": "bearer",
        "auth_config": {"token": "t0ken"},
        "param_schema": [{"name": n, "type": "string", "description": n} for n in ("id", "why")],
    } | fields


def test_a_captain_backend_sees_what_it_saw_before(admin, backend):
    (tool,) = bring(admin, {"payload": [captain(backend, colour="red")]})["tools"]
    assert "nothing like colour" in " ".join(tool["warnings"])
    request = sent(admin, backend, tool, id="5", why="late")
    assert request.target == "/orders/5"
    assert request.headers["X-Chatwoot-Tool-Slug"] == "custom_"
    assert request.headers["Authorization"] == "Bearer t0ken"


def test_importing_again_changes_nothing_however_the_file_was_saved(admin, backend):
    bring(admin, captain(backend))
    before = admin.items("/tools")
    again = "\ufeff" + json.dumps([captain(backend)], indent="\t").replace("\n", "\r\n")
    assert bring(admin, again)["tools"][0]["change"] == "unchanged"
    assert admin.items("/tools") == before


def test_an_update_keeps_credentials_and_what_an_admin_set(admin, backend):
    (tool,) = bring(admin, captain(backend))["tools"]
    own = {"approval": "staff", "response_template": "{{ r.a }}", "enabled": False}
    admin.patch(f"/tools/{tool['id']}", json=own)
    bring(admin, captain(backend, auth_config=None, description="New", enabled=True))
    (saved,) = admin.items("/tools")
    assert saved == saved | own | {"description": "New", "auth_config": {"token": "t0ken"}}


def test_credentials_do_not_follow_a_tool_to_another_host(admin, backend):
    bring(admin, captain(backend))
    moved = captain(backend, auth_config=None, endpoint_url="https://other.example/")
    (tool,) = bring(admin, moved, dry_run=True)["tools"]
    assert (tool["auth_config"], tool["enabled"]) == ({"token": ""}, False)


def test_a_broken_tool_or_one_too_many_stops_the_whole_list(admin, backend):
    broken = [captain(backend), captain(backend, "b", title="Bad", response_template="{% if %}")]
    assert "Bad" in bring(admin, broken, 422)["detail"]
    assert [each["name"] for each in bring(admin, broken, dry_run=True)["skipped"]] == ["Bad"]
    many = [captain(backend, slug) for slug in "abcd"]
    assert "DESKHAND_MAX_TOOLS" in bring(admin, many, 422)["detail"]
    assert len(bring(admin, many, dry_run=True)["tools"]) == 4
    assert "named e" in bring(admin, many, 422, only="e")["detail"]
    assert admin.items("/tools") == []
    assert [tool["slug"] for tool in bring(admin, many, only=["b", "d"])["tools"]] == ["b", "d"]


def test_happ_tools_are_signed_and_what_is_lost_is_listed(admin, backend):
    common = {"apiCallUrl": backend.url, "webhookSecret": "s3cret", "httpMethod": "post"}
    params = [{"name": "guests", "type": "number", "isRequired": True}]
    tools = [
        common | {"name": "Tisch buchen", "params": params, "toolCallSound": "typing"},
        common | {"name": "load", "type": "webhook_init"},
        {"name": "scroll", "type": "webhook_client"},
    ]
    report = bring(admin, {"data": tools})
    book, load = report["tools"]
    assert book["slug"] == "Tisch_buchen"
    assert "toolCallSound" in " ".join(book["warnings"])
    assert (load["trigger"], load["read_only"]) == ("conversation_start", True)
    assert [each["name"] for each in report["skipped"]] == ["scroll"]
    request = sent(admin, backend, book, guests=2)
    assert request.json.keys() == {"guests", "chatId"}
    assert (
        request.headers["X-Signature"][7:] == hmac.digest(b"s3cret", request.body, "sha256").hex()
    )


@pytest.mark.parametrize("kind", ["webhook_init", "webhook_postcall"])
def test_parameters_that_nobody_fills_in_are_listed(admin, backend, kind):
    bare = {"name": "a", "apiCallUrl": backend.url, "type": kind}
    tools = bring(admin, [bare, bare | {"name": "b", "params": [{"name": "phone"}]}])["tools"]
    assert ["are not sent" in " ".join(tool["warnings"]) for tool in tools] == [False, True]


def test_curl_commands_become_tools_that_send_requests_like_them(admin, backend):
    commands = f"""curl -G '{backend.url}/o/:id?api_key=k1' --data-urlencode 'q=a b' -d zip=01067
curl '{backend.url}/o?v=2' --json '{{"v": "{{{{ x }}}}", "a{{{{b": {{"n": 1}}}}' | jq .
curl {backend.url}/refunds -u sk_1: -d amount=15"""
    find, order, refund = bring(admin, commands)["tools"]
    assert [tool["approval"] for tool in (find, order)] == ["none", "customer"]
    assert sent(admin, backend, find, id="7", zip="02").target == "/o/7?zip=02&api_key=k1"
    request = sent(admin, backend, order, v="x", v_2=3, a_b={"n": 4})
    assert (request.target, request.json) == ("/o?v=3", {"v": "x", "a{{b": {"n": 4}})
    request = sent(admin, backend, refund, amount=3)
    assert (request.body, request.headers["Authorization"]) == (b"amount=3", "Basic c2tfMTo=")


def test_form_names_that_a_provider_would_refuse_are_mapped_and_mapped_back(admin, backend):
    command = f"curl {backend.url} --data-raw 'ctl$id=1&a%5Bb%5D=x&a_b=y&tags[]=p&tags[]=q'"
    (tool,) = bring(admin, command)["tools"]
    assert tool["parameters"]["properties"].keys() == {"ctl_id", "a_b_2", "a_b", "tags"}
    request = sent(admin, backend, tool, ctl_id=2, a_b_2="m", a_b="n", tags=["r", "s"])
    fields = parse_qs(request.body.decode())
    assert fields == {"ctl$id": ["2"], "a[b]": ["m"], "a_b": ["n"], "tags[]": ["r", "s"]}


def described(backend, **more):
    upload = {"operationId": "upload", "requestBody": {"content": {"image/png": {}}}}
    paths = {"/orders": {"get": {"operationId": "find"}, "post": upload}}
    return {"openapi": "3.0.3", "servers": [{"url": backend.url}], "paths": paths} | more


def test_an_import_that_misses_a_chosen_operation_or_all_of_them_is_refused(admin, backend):
    assert "image/png" in bring(admin, described(backend), 422, only=["find", "upload"])["detail"]
    assert "base URL" in bring(admin, described(backend, servers=[]), 422)["detail"]
    assert admin.items("/tools") == []
    assert [tool["slug"] for tool in bring(admin, described(backend))["tools"]] == ["find"]


def test_missing_credentials_are_named_once_and_only_while_they_are_missing(admin, backend):
    schemes = {"securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}}
    file = described(backend, components=schemes, security=[{"key": []}])
    (tool,) = bring(admin, file)["tools"]
    (warning,) = tool["warnings"]
    assert "switched off until it has its credentials" in warning
    admin.patch(f"/tools/{tool['id']}", json={"auth_config": {"token": "t"}, "enabled": True})
    (tool,) = bring(admin, file)["tools"]
    assert (tool["enabled"], tool["warnings"]) == (True, [])


def test_files_that_cannot_be_imported_are_refused_with_the_cause(admin, backend):
    for file, cause in {
        "": "No tools were found",
        "{": "not valid JSON",
        b"\xff\xfe": "UTF-8",
        "curl 'open": "never closed",
        f"curl {backend.url} -d @order.json": "reads from a file",
    }.items():
        assert cause in bring(admin, file, 422)["detail"]


def test_only_admins_import(server):
    assert server.client("operator").post("/tools/import", content="x").status_code == 403
    with Console(server, "operator") as operator:
        assert operator.submit("/imports/preview", content="\nx").status_code == 403


def test_the_console_previews_without_secrets_and_takes_credentials_once(console, admin, backend):
    tools = [captain(backend, "a", title=MARKUP[:50]), captain(backend, "b", auth_config=None)]
    preview = console.submit("/imports/preview", content=f"\n{json.dumps(tools)}").text
    assert "&lt;img" in preview
    assert "t0ken" not in preview
    console.submit("/imports", content=f"only=a&only=b&credentials=k2\n{json.dumps(tools)}")
    saved = {t["slug"]: (t["auth_config"]["token"], t["enabled"]) for t in admin.items("/tools")}
    assert saved == {"a": ("t0ken", True), "b": ("k2", True)}


@pytest.mark.full
def test_an_admin_pastes_filters_ticks_and_imports(page, admin, backend):
    tools = [captain(backend, slug, title=f"{slug} {MARKUP[:40]}") for slug in ("one", "two")]
    page.goto("/console/tools")
    page.get_by_role("link", name="Import tools").click()
    page.get_by_label("Paste it here").fill(json.dumps(tools))
    page.get_by_role("button", name="Show the tools").click()
    page.get_by_label("Filter the tools").fill("one <")
    page.get_by_role("button", name="Tick all or none").click()
    page.get_by_role("button", name="Import the ticked tools").click()
    page.wait_for_url("**/console/tools")
    assert [tool["slug"] for tool in admin.items("/tools")] == ["two"]
