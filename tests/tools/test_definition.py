import pytest

from deskhand.base.errors import Invalid
from deskhand.tools.manage import prepare_tool

TOOL = {"title": "Orders", "description": "Finds one.", "endpoint_url": "https://shop.example/o"}


def schema(part, **more):
    return {"parameters": {"type": "object", "properties": {"v": part}, **more}}


def test_a_definition_exported_from_captain_is_accepted_as_it_is():
    exported = {
        "id": 7,
        "account_id": 1,
        "slug": "custom_",
        "title": "Заказ",
        "description": None,
        "endpoint_url": "https://shop.example/orders/{{ id }}",
        "http_method": "GET",
        "request_template": "",
        "response_template": None,
        "auth_type": "api_key",
        "auth_config": {"name": "X-Key", "key": "k-123\n", "location": "header", "token": "old"},
        "param_schema": [
            {"name": "id", "type": "String", "description": "The number."},
            {"name": "tags", "type": "array", "description": "", "required": False},
        ],
        "enabled": True,
        "created_at": 1750000000,
        "updated_at": 1750000000,
    }
    tool = prepare_tool(exported)
    assert (tool.spec.name, tool.spec.description) == ("custom_", "Заказ")
    assert tool.definition.auth_config == {"name": "X-Key", "key": "k-123", "location": "header"}
    assert tool.spec.parameters == {
        "type": "object",
        "properties": {
            "id": {"type": "string", "description": "The number."},
            "tags": {"type": "array", "items": {}},
        },
        "required": ["id"],
    }


@pytest.mark.parametrize(
    ("values", "field", "message"),
    [
        ({"title": "x" * 56}, "title", "55"),
        ({"title": " "}, "title", "required"),
        ({"description": ""}, "description", "required"),
        ({"slug": "größe"}, "slug", "ASCII"),
        ({"slug": "turnOffAiMode"}, "slug", "built-in"),
        ({"http_method": "TRACE"}, "http_method", "PATCH"),
        ({"timeout_seconds": 31}, "timeout_seconds", "30"),
        ({"endpoint": None}, "endpoint", "no such field"),
        ({"endpoint_url": "https://{{ v }}.example/", **schema({})}, "endpoint_url", "fixed"),
        ({"endpoint_url": "https://a.example/{{ w }}", **schema({})}, "endpoint_url", "column 22"),
        ({"http_method": "POST", "request_template": "{\n{% if %}"}, "request_template", "Line 2"),
        ({"response_template": "{{ result }}"}, "response_template", "no variable 'result'"),
        ({"param_schema": [{"name": "a"}, {"name": "a"}]}, "param_schema", "two"),
        ({"param_schema": [{"name": "a", "type": "text"}]}, "param_schema.0.type", "string"),
        ({"param_schema": [{"name": "a"}], **schema({})}, "parameters", "not both"),
        ({"parameters": {"type": "string"}}, "parameters", "object"),
        ({"parameters": {"phone": {"type": "string"}}}, "parameters", "properties"),
        (schema({"type": "text"}), "parameters", "properties.v.type"),
        (schema({}, required=["w"]), "parameters", "'w' is required"),
        (schema({"$ref": "other.json"}), "parameters", "into this schema"),
        (schema({"$ref": "#/x"}, x={"$ref": "other.json"}), "parameters", "into this schema"),
        (schema({"$ref": "#/$defs/gone"}), "parameters", "points to nothing"),
        (schema({"$ref": "#/type"}), "parameters", "no JSON Schema"),
        (schema({"$ref": "#/properties/v"}), "parameters", "circle"),
        (schema({"not": {"$ref": "#/properties/v"}}), "parameters", "circle"),
        (schema({"pattern": "(" * 30 + "a" + ")+" * 30}), "parameters", "written out"),
        (schema({"pattern": "(?x) a"}), "parameters", "JavaScript"),
        (schema({"pattern": "[[:alpha:]]"}), "parameters", "JavaScript"),
        (schema({"pattern": "("}), "parameters", "not valid"),
        (schema({"pattern": "((a{999}){999}){999}"}), "parameters", "written out"),
        (schema({"patternProperties": {"a": {}}}), "parameters", "propertyNames"),
        (schema({"description": "x" * 64_000}), "parameters", "64,000"),
        ({"auth_type": "bearer"}, "auth_config.token", "required"),
        ({"auth_config": {"token": "abc"}}, "auth_type", "bearer"),
        (
            {"auth_type": "basic", "auth_config": {"username": "a:b"}},
            "auth_config.username",
            "colon",
        ),
        ({"secret": "a\r\nb"}, "secret", "one line"),
        ({"headers": {"X-A": "a\nb"}}, "headers.X-A", "one line"),
        ({"headers": {"X A": "a"}}, "headers", "letters"),
        ({"headers": {"Host": "a"}}, "headers", "itself"),
        ({"headers": {"x_chatwoot-contact-inbox-verified": "true"}}, "headers", "itself"),
    ],
)
def test_a_bad_definition_is_refused_with_its_field_and_cause(values, field, message):
    with pytest.raises(Invalid) as caught:
        prepare_tool(TOOL | values)
    assert caught.value.field == field
    assert message in caught.value.message


def test_a_reference_is_never_fetched(backend):
    with pytest.raises(Invalid):
        prepare_tool(TOOL | schema({"$ref": f"{backend.url}/schema.json"}))
    assert backend.requests == []


@pytest.mark.parametrize(
    ("values", "writes"),
    [
        ({}, False),
        ({"http_method": "put"}, True),
        ({"http_method": "POST", "read_only": True}, False),
    ],
)
def test_any_method_but_get_writes_unless_the_tool_is_read_only(values, writes):
    assert prepare_tool(TOOL | values).spec.writes is writes


def test_printing_a_tool_shows_no_credential():
    secrets = {"secret": "hush", "headers": {"X-A": "hush"}, "auth_config": {"token": "hush"}}
    assert "hush" not in repr(prepare_tool(TOOL | secrets | {"auth_type": "bearer"}))
