from tests.support.console import MARKUP, Console
from tests.support.tool_editor import add_calls, fields_in

SCHEMA = {
    "type": "object",
    "additionalProperties": False,
    "$defs": {"place": {"type": "object", "properties": {"zip": {"type": "string"}}}},
    "properties": {
        "size": {"type": "string", "enum": ["S", "a, b", '27"', ""], "description": " Two\nlines "},
        "day": {"type": "string", "format": "date"},
        "guests": {"type": "integer", "minimum": 1, "enum": [1, 2]},
        "note": {"type": ["string", "null"]},
        "place": {"$ref": "#/$defs/place"},
        "tags": {"type": "array", "items": {"type": "string"}},
        "anything": True,
    },
    "required": ["guests", "size"],
}
LISTED = [{"name": "id", "type": "array", "description": MARKUP, "required": False}]
SECRETS = {
    "auth_type": "api_key",
    "auth_config": {"name": "key", "key": "hush-key", "location": "query"},
    "secret": "hush-secret",
    "headers": {"X-One": "hush: one", "X-Empty": ""},
}


def test_saving_an_untouched_form_changes_nothing(admin, console, make, form):
    rare = {"http_method": "PUT", "send_chat_id": False, "send_context": False, "read_only": True}
    for tool in (
        make(parameters=SCHEMA, response_template="\n{{ r.a }}\n", timeout_seconds=7),
        make(param_schema=LISTED, idempotent=True, enabled=False, **rare, **SECRETS),
        make(parameters={"allOf": [{"properties": {"a": {}}}], "required": ["a"]}),
        make(title=MARKUP),
    ):
        path, fields = f"/tools/{tool['id']}", form(tool["id"])
        as_schema = fields | fields_in(console.submit("/tools/parameters", fields).text)
        assert as_schema["parameter_view"] == "schema"
        for sent in (fields, as_schema):
            assert console.submit(path, sent).status_code == 200
            assert admin.get(path).json() | {"updated_at": tool["updated_at"]} == tool


def test_a_changed_cell_keeps_the_rules_that_the_table_cannot_show(admin, console, make, form):
    make(parameters=SCHEMA)
    changes = {
        "row:guests.name": "people",
        "row:guests.choices": "2,4 , 6",
        "row:day.kind": "string",
    }

    console.submit("/tools/1", form() | changes | {"row": ["row:day", "row:guests", "row:place"]})

    assert admin.get("/tools/1").json()["parameters"] == SCHEMA | {
        "properties": {
            "day": {"type": "string"},
            "people": {"type": "integer", "minimum": 1, "enum": [2, 4, 6]},
            "place": {"$ref": "#/$defs/place"},
        },
        "required": ["people"],
    }


def test_a_list_becomes_a_schema_once_it_needs_one(admin, console, make, form):
    make(param_schema=[{"name": "day"}])

    console.submit("/tools/1", form() | {"row:day.kind": "date"})

    saved = admin.get("/tools/1").json()
    assert saved["param_schema"] is None
    assert saved["parameters"]["properties"] == {"day": {"type": "string", "format": "date"}}


def test_each_mistake_names_its_field(console, make, form):
    make(parameters=SCHEMA)
    fields = form()
    for field, changes in [
        ("title", {"title": " "}),
        ("row:day.name", {"row:day.name": "size"}),
        ("row:size.name", {"row:size.name": ""}),
        ("row:guests.choices", {"row:guests.choices": "1, many"}),
        ("parameters", {"parameter_view": "schema", "parameters": '{"properties": 3}'}),
        ("parameters", {"parameters": "[1"}),
        ("headers", {"headers": "no colon"}),
        ("auth_config.token", {"auth_type": "bearer"}),
        ("timeout_seconds", {"timeout_seconds": "soon"}),
        ("response_template", {"response_template": "{% if %}"}),
    ]:
        refused = console.submit("/tools/1", fields | changes)
        assert (refused.status_code, refused.json()["field"]) == (422, field)


def test_a_copy_has_everything_but_is_switched_off(admin, console, make):
    original = make(title="x" * 55, parameters=SCHEMA, **SECRETS)

    assert console.submit("/tools/1/duplicate").json()["location"] == "/console/tools/2"
    console.submit("/tools/1/delete", {"confirmed": ""})

    (copy,) = admin.items("/tools")
    differing = {name for name in copy if copy[name] != original[name]}
    assert differing == {"id", "title", "slug", "enabled", "created_at", "updated_at"}


def test_operators_only_look_and_other_accounts_see_nothing(server, make):
    make(title=MARKUP, param_schema=LISTED, **SECRETS)
    posts = ["/1", "/1/enabled", "/1/duplicate", "/1/delete"]
    with Console(server, "operator") as operator:
        pages = operator.text("/tools") + operator.text("/tools/1")
        assert "&lt;img" in pages
        assert "hush" not in pages
        assert "<img src=x" not in pages
        for path in [*posts, "", "/preview", "/test", "/parameters"]:
            assert operator.submit(f"/tools{path}").status_code == 403
    with Console(server, account_id=server.add_account("a@other.example")[0]) as stranger:
        assert stranger.get("/tools/1").status_code == 404
        for path in [*posts, "/preview", "/test"]:
            assert stranger.submit(f"/tools{path}", {"tool_id": 1}).status_code == 404


def test_the_list_counts_and_warns_above_ten_that_are_on(console, make):
    for _ in range(11):
        make()
    assert "11 of 15 tools" in console.text("/tools")
    assert "11 tools are switched on" in console.text("/tools")

    console.submit("/tools/1/enabled")

    assert "are switched on" not in console.text("/tools?part")


def test_the_list_rates_the_last_hundred_calls_without_tests(server, admin, console, make):
    slug = make()["slug"]
    admin.chat()
    add_calls(server, 1, slug, "failed", ms=9000, times=30)
    add_calls(server, 1, slug, "ok", ms=40, times=75)
    add_calls(server, None, slug, "failed", ms=9000, times=20)

    listed = console.text("/tools")

    assert ">75%<" in listed
    assert ">100 calls<" in listed
    assert ">40 ms<" in listed
