import json
import re

import pytest

from tests.support.imports import bring, captain, described, forget_imports, sent
from tests.support.tool_editor import fields_in

BEARER = {
    "components": {"securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}},
    "security": [{"key": []}],
}


def openapi(backend, path="/orders", summary="Finds it", names=("id",), **more):
    parameters = [{"name": name, "in": "query", "description": summary} for name in names]
    operation = {"operationId": "find", "summary": summary, "parameters": parameters}
    return described(backend, paths={path: {"get": operation}}, **more)


def happ(backend, **fields):
    return {"name": "book", "apiCallUrl": backend.url, "webhookSecret": "s-one"} | fields


def one(admin, file, **query):
    (tool,) = bring(admin, file, **query)["tools"]
    return tool


def fields_of(differences):
    return [each["field"] for each in differences]


def test_a_tool_that_is_not_provably_the_same_is_added(admin, backend):
    url, key = backend.url, "-H 'X-Api-Key: k-one'"
    pairs = [
        (f"curl '{url}/api?action=warranty' {key}", f"curl '{url}/api?action=stock'"),
        (f"curl '{url}/api?what=warranty' {key}", f"curl '{url}/api?what=stock'"),
        (f"curl '{url}/api?type=1' {key}", f"curl '{url}/api?type=2'"),
        (f"curl '{url}/api?serial=1' {key}", f"curl '{url}/api?zip=1'"),
        (f"curl {url} -d action=a -d api_key=k", f"curl {url} -d action=b"),
        (f"""curl {url} -d '{{"query":"{{a}}"}}'""", f"""curl {url} -d '{{"query":"{{b}}"}}'"""),
        (f"curl {url} -H 'X-Shop: a'", f"curl {url} -H 'X-Shop: b'"),
        (openapi(backend), openapi(backend, "/invoices")),
        (openapi(backend), openapi(backend, servers=[{"url": f"{url}/crm"}])),
        (captain(backend), captain(backend, id=8)),
        (captain(backend), captain(backend, account_id=2, endpoint_url=f"{url}/refunds")),
        (captain(backend), captain(backend, title="Refund", http_method="POST", endpoint_url=url)),
        (happ(backend, id=1, companyId=1), happ(backend, id=1, companyId=2)),
        (captain(backend, id=None), captain(backend, id=None, endpoint_url=f"{url}/other")),
        (happ(backend), happ(backend, apiCallUrl=f"{url}/other")),
        (happ(backend, name="find"), openapi(backend)),
    ]
    for first, second in pairs:
        path = f"/tools/{one(admin, first)['id']}"
        before = admin.get(path).json()

        assert one(admin, second)["change"] == "new", second

        assert admin.get(path).json() == before
        assert [one(admin, each)["change"] for each in (second, first)] == ["unchanged"] * 2
        tools = admin.items("/tools")
        assert len(tools) == 2
        for tool in tools:
            admin.delete(f"/tools/{tool['id']}")


def test_credentials_do_not_follow_a_tool_to_another_host(admin, backend):
    one(admin, captain(backend))
    moved = captain(backend, auth_config=None, endpoint_url="https://other.example/")
    tool = one(admin, moved, dry_run=True)
    assert (tool["slug"], tool["auth_config"]) == ("custom__2", {"token": ""})
    assert "Another tool is named custom_" in " ".join(tool["warnings"])


def test_an_update_shows_its_difference_and_keeps_every_edit(admin, backend):
    one(admin, openapi(backend, names=("id", "old"), **BEARER))
    schema = admin.get("/tools/1").json()["parameters"]
    schema["properties"]["id"]["description"] = "Mine"
    edits = {
        "slug": "mine",
        "description": "Mine",
        "auth_config": {"token": "t0ken"},
        "headers": {"X-Tenant": "a"},
        "response_template": "{{ r.result }}",
        "requires_verified": True,
        "rules": [{"require": 'arguments.id != "0"', "message": "No.", "otherwise": "refuse"}],
        "remember": {"found": "response.result"},
        "timeout_seconds": 5,
        "enabled": True,
    }
    before = admin.patch("/tools/1", json=edits | {"parameters": schema}).json()
    file = openapi(backend, summary="New", names=("id", "lang"), **BEARER)

    preview = one(admin, file, dry_run=True)

    assert (preview["id"], preview["slug"], preview["change"]) == (1, "mine", "updated")
    assert fields_of(preview["differences"]) == ["title", "parameters.old", "parameters.lang"]
    assert (
        preview["differences"][0] | {"old": "Finds it", "new": "New"} == preview["differences"][0]
    )
    assert fields_of(preview["kept"]) == ["description", "parameters.id.description"]
    assert admin.items("/tools") == [before]
    assert one(admin, file, only="mine")["differences"] == preview["differences"]
    (saved,) = admin.items("/tools")
    assert saved == saved | edits | {"title": "New"}
    described = {
        name: each["description"] for name, each in saved["parameters"]["properties"].items()
    }
    assert described == {"id": "Mine", "lang": "New"}
    assert one(admin, file)["change"] == "unchanged"
    taken = one(admin, file, overwrite="find")
    assert taken == taken | edits | {"description": "New.", "kept": []}


@pytest.mark.parametrize("kind", ["captain", "happ", "curl", "openapi"])
def test_saving_in_the_editor_is_no_edit_and_an_edit_there_stays(admin, console, backend, kind):
    file = {
        "captain": captain(backend),
        "happ": happ(backend, params=[{"name": "guests"}]),
        "curl": f"curl {backend.url}/:id -d action=a -d 'b[c]=1' -H 'X-Api-Key: k'",
        "openapi": openapi(backend),
    }[kind]
    one(admin, file)
    console.submit("/tools/1", fields_in(console.text("/tools/1")))
    assert (one(admin, file)["change"], one(admin, file)["kept"]) == ("unchanged", [])
    edits = {
        "title": "Mine",
        "slug": "mine",
        "secret": "s-two",
        "endpoint_url": backend.url + "/v2",
    }
    console.submit("/tools/1", fields_in(console.text("/tools/1")) | edits)
    before = admin.items("/tools")

    assert one(admin, file)["change"] == "unchanged"

    assert admin.items("/tools") == before == [before[0] | edits]


def test_an_export_replaces_its_own_credentials_and_never_an_admins(admin, backend):
    one(admin, captain(backend))
    admin.patch("/tools/1", json={"description": "Mine", "enabled": False})
    moved = {"endpoint_url": backend.url + "/v2/{{ id }}"}
    tool = one(admin, captain(backend, auth_config={"token": "second"}, **moved))
    assert fields_of(tool["differences"]) == ["endpoint_url", "auth_config"]
    assert "second" not in str(tool["differences"])
    assert (tool["auth_config"], tool["enabled"]) == ({"token": "second"}, False)
    for lacking in ({"auth_config": None}, {"auth_config": None, "auth_type": "none"}):
        assert one(admin, captain(backend, **lacking))["auth_config"] == {"token": "second"}
    assert one(admin, captain(backend))["auth_config"] == {"token": "t0ken"}
    admin.patch("/tools/1", json={"auth_config": {"token": "mine"}})
    tool = one(admin, captain(backend, auth_config={"token": "third"}))
    assert (tool["auth_config"]["token"], "auth_config" in fields_of(tool["kept"])) == (
        "mine",
        True,
    )


def test_a_commands_sample_replaces_no_key_unless_asked(admin, backend):
    def command(key, serial):
        return f"curl '{backend.url}?serial={serial}' -H 'X-Api-Key: {key}' -d api_key={key}"

    def keys(tool):
        return tool["auth_config"]["key"], tool["body_secrets"]["api_key"], tool["enabled"]

    assert keys(one(admin, command("$KEY", 1))) == ("", "", False)
    assert keys(one(admin, command("first", 2))) == ("first", "first", True)
    assert keys(one(admin, command("$KEY", 3))) == ("first", "first", True)
    tool = one(admin, command("second", 4))
    assert keys(tool) == ("first", "first", True)
    assert keys(one(admin, command("second", 4), overwrite=tool["slug"])) == (
        "second",
        "second",
        True,
    )
    assert len(admin.items("/tools")) == 1


def test_a_rule_is_not_lost_when_the_file_renames_its_parameter(admin, backend):
    one(admin, openapi(backend, names=["email"]))
    admin.patch("/tools/1", json={"bound": {"email": "contact.email"}})

    tool = one(admin, openapi(backend, summary="New", names=["mail"]))

    assert (tool["title"], list(tool["parameters"]["properties"])) == ("New", ["email"])
    assert "keeps its own" in " ".join(tool["warnings"])


def test_a_rule_is_not_lost_over_two_imports(admin, backend):
    one(admin, openapi(backend, names=["email", "lang"]))
    admin.patch("/tools/1", json={"bound": {"email": "contact.email"}})
    assert "The file lacks email" in " ".join(
        one(admin, openapi(backend, names=["lang"]))["warnings"]
    )

    tool = one(admin, openapi(backend, names=["lang", "customer_email"]))

    assert tool["parameters"]["properties"].keys() == {"email", "lang"}
    assert "keeps its own" in " ".join(tool["warnings"])


def test_credentials_that_stay_behind_with_the_files_host_are_reported(admin, backend):
    one(admin, captain(backend))
    admin.patch("/tools/1", json={"endpoint_url": "https://other.example/orders/{{ id }}"})

    tool = one(admin, captain(backend, auth_config={"token": "second"}))

    assert (tool["auth_config"], fields_of(tool["kept"])) == ({"token": "t0ken"}, ["auth_config"])
    assert "not imported whole" in " ".join(tool["warnings"])


def test_an_unedited_tool_from_before_the_records_takes_its_export(server, admin, backend):
    for slug in ("moved", "edited", "other"):
        admin.create(
            "/tools", **captain(backend, slug, max_calls=3, endpoint_url=f"{backend.url}/{slug}")
        )
    admin.patch("/tools/2", json={"description": "Mine"})
    forget_imports(server)
    new = {"description": "New", "auth_config": {"token": "second"}}
    file = [
        captain(backend, "moved", endpoint_url=f"{backend.url}/v2", **new),
        captain(backend, "edited", endpoint_url=f"{backend.url}/edited", **new),
        captain(backend, "other", title="Stock", **new),
    ]

    moved, edited, other = bring(admin, file)["tools"]

    assert moved == moved | new | {"id": 1, "endpoint_url": f"{backend.url}/v2", "max_calls": 3}
    assert (edited["description"], edited["auth_config"]) == ("Mine", {"token": "t0ken"})
    assert other["slug"] == "other_2"


def test_a_request_that_does_not_fit_the_edits_is_not_taken(admin, backend):
    one(admin, captain(backend))
    admin.patch("/tools/1", json={"endpoint_url": backend.url + "/{{ id }}/{{ why }}"})

    tool = one(admin, captain(backend, param_schema=[{"name": "id"}]))

    assert sent(admin, backend, tool, id="1", why="late").target == "/1/late"


def test_a_tool_without_a_record_loses_nothing(admin, backend):
    """As one that was made by hand."""
    own = admin.create("/tools", **captain(backend, description="Mine", send_arguments=False))
    file = captain(backend, description="New", auth_config={"token": "other"}, title="First")

    tool = one(admin, file)

    assert (tool["change"], admin.items("/tools")) == ("unchanged", [own])
    assert {"title", "description", "auth_config"} <= set(fields_of(tool["kept"]))
    assert one(admin, file | {"timeout_seconds": 9})["timeout_seconds"] == 9
    assert one(admin, file, overwrite="custom_")["description"] == "New"


def test_the_console_makes_only_the_update_that_it_showed(console, admin, backend):
    one(admin, captain(backend))
    file = json.dumps(
        [captain(backend, description="New"), captain(backend, "b", auth_config=None)]
    )

    def save(preview):
        seen = re.search('name="seen" value="(.*?)"', preview)[1]
        fields = f"only=custom_&only=b&credentials=typed&seen={seen}"
        return console.submit("/imports", content=f"{fields}\n{file}")

    preview = console.submit("/imports/preview", content=f"\n{file}").text
    admin.patch("/tools/1", json={"title": "Mine"})
    assert save(preview).status_code == 409
    assert len(admin.items("/tools")) == 1
    done = save(console.submit("/imports/preview", content=f"\n{file}").text).json()
    assert done["toast"] == (
        "Added: 1. Updated: 1. Unchanged: 0. Tools that keep values other than the file's: 1."
    )
    assert [tool["auth_config"]["token"] for tool in admin.items("/tools")] == ["t0ken", "typed"]
