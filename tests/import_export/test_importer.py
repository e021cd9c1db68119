import hmac
import json
import re
from urllib.parse import parse_qs

import pytest
import sqlalchemy as sa

from deskhand.import_export.tables import tool_imports
from deskhand.tools import tables
from tests.support.console import MARKUP, Console
from tests.support.imports import bring, captain, described, sent
from tests.support.loopback import json_answer
from tests.support.tool_editor import fields_in


@pytest.fixture
def server_settings():
    return {"max_tools": 3}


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
    assert (
        sent(admin, backend, find, id="7", q="c", zip="02").target == "/o/7?q=c&zip=02&api_key=k1"
    )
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
        "openapi: 3.0.3\ninfo:\n\ttitle: Shop": "line 3: it is indented with a tab",
        "openapi: 3.0.3\ninfo:\n  a: b\n  \tc: d": "line 4: it is indented with a tab",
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


def test_curl_samples_are_text_selectors_are_always_sent_and_keys_are_credentials(admin, backend):
    commands = f"""curl '{backend.url}/api?action=warranty&zip=10115&key=k-one&token=k-two'
curl {backend.url}/form -H 'Authorization: Bearer abc' -d 'action=stock&zip=10115&api_key=k3'
curl {backend.url}/rpc --json '{{"op": "pay", "amount": 15, "auth": {{"client_id": "shop-7",
  "client_secret": "k-four"}}}}'"""
    query, form, rpc = bring(admin, commands)["tools"]
    asked = [list(tool["parameters"]["properties"]) for tool in (query, form, rpc)]
    assert asked == [["zip"], ["zip"], ["amount"]]
    request = sent(admin, backend, query, zip="01067", action="delete")
    assert request.target == "/api?action=warranty&key=k-one&token=k-two&zip=01067"
    request = sent(admin, backend, form, zip="01067", api_key="mine")
    assert request.body == b"zip=01067&action=stock&api_key=k3"
    assert request.headers["Authorization"] == "Bearer abc"
    auth = {"client_id": "shop-7", "client_secret": "k-four"}
    assert sent(admin, backend, rpc, amount=15.5).json == {
        "op": "pay",
        "amount": 15.5,
        "auth": auth,
    }


def test_a_key_in_the_body_is_sealed_and_shown_to_no_operator_or_model(server, admin, backend):
    commands = f"""curl {backend.url}/a -d 'api_key=k3&secret=hush+hush%2F1'
curl {backend.url}/b --json '{{"auth": {{"token": "k3", "secret": "hush hush/1"}}}}'"""
    backend.answer = json_answer({"echo": "hush hush/1"})
    for tool in bring(admin, commands)["tools"]:
        assert b"hush" in sent(admin, backend, tool).body
    operator = server.client("operator")
    calls = [operator.get(f"/calls/{each['id']}").text for each in operator.items("/calls")]
    admin.patch("/tools/1", json={"body_secrets": {"secret": "hush again"}})
    logs = [admin.get(path).text for path in ("/audit", "/tools/1/versions")]
    shown = " ".join([operator.get("/tools").text, *calls, *logs])
    query = sa.select(tables.tools.c.definition, tool_imports.c.fields).join(tool_imports)
    stored = str(server.run(server.app.db.read(lambda conn: conn.execute(query).all())))
    assert "[redacted]" in shown
    assert not re.search("hush|k3", shown + stored)


def test_a_missing_key_in_the_body_is_asked_for_and_outlasts_the_editor(console, admin, backend):
    command = f"curl {backend.url} -d 'client_id=$ID&client_secret=$SECRET&zip=1'"
    (tool,) = bring(admin, command)["tools"]
    assert (tool["enabled"], tool["needs_credentials"]) == (False, True)
    console.submit("/imports", content=f"only={tool['slug']}&credentials=a:b:c&seen=1:1\n{command}")
    assert console.submit("/tools/1", fields_in(console.text("/tools/1"))).status_code == 200
    assert sent(admin, backend, tool, zip="2").body == b"zip=2&client_id=a&client_secret=b%3Ac"
    assert admin.get("/tools/1").json()["enabled"]
    assert admin.patch("/tools/1", json={"http_method": "GET"}).json()["field"] == "body_secrets"


def test_comments_and_a_fence_around_json_are_passed_over(admin, backend):
    tool = json.dumps(captain(backend, title="a // b /* c */"))
    (found,) = bring(admin, f'// exported\n/* a\n"b */ [{tool} // last\n]')["tools"]
    assert found["title"] == "a // b /* c */"
    assert bring(admin, f"```json\n{tool}\n```\n")["tools"][0]["change"] == "unchanged"
    assert "line 3" in bring(admin, "/* a\n*/\n[x]", 422)["detail"]


def test_values_of_a_description_may_stand_in_quotes(admin, backend):
    schema = {"type": "integer", "maximum": "9", "enum": ["1", "2"], "minimum": "low"}
    parameters = [{"name": "n", "in": "query", "required": "true", "schema": schema}]
    parameters.append({"name": "id", "in": "path", "schema": {"type": "string"}})
    file = described(backend, paths={"/a/:id": {"get": {"parameters": parameters}}})
    (tool,) = bring(admin, file)["tools"]
    assert tool["parameters"]["properties"]["n"] == {
        "type": "integer",
        "maximum": 9,
        "enum": [1, 2],
    }
    assert tool["parameters"]["required"] == ["id", "n"]
    assert tool["warnings"] == ["A limit that is not a number is left out: n."]
    assert sent(admin, backend, tool, id="x", n=2).target == "/a/x?n=2"


def test_the_public_samples_are_read(admin, public_data):
    def first(name):
        file = (public_data / "documents" / name).read_bytes()
        return bring(admin, file, dry_run=True)["tools"][0]

    assert first("captain-with-comment.json")["title"] == "Order status"
    number = first("openapi-quoted-maximum.yaml")["parameters"]["properties"]["number"]
    assert number["maximum"] == 99999
