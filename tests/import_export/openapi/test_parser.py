import copy
import json

import pytest

from deskhand.base.errors import Invalid
from deskhand.import_export.openapi.parser import parse_openapi

TEXT = {"type": "string"}


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def taking(schema, media_type="application/json", **fields):
    return {"requestBody": {"content": {media_type: {"schema": schema}}}, **fields}


def described(operation, path="/x", schemas=None, schemes=None, **fields):
    return {
        "openapi": "3.0.3",
        "servers": [{"url": "https://api.example.com"}],
        "paths": {path: {"post": operation}},
        "components": {"schemas": schemas or {}, "securitySchemes": schemes or {}},
        **fields,
    }


def only(document, base_url=None):
    found = parse_openapi(document, base_url)
    assert found.skipped == []
    (candidate,) = found.candidates
    return candidate


def test_a_category_of_categories_is_cut_and_can_still_be_sent(backend, send):
    category = {"properties": {"name": TEXT, "children": {"items": ref("Category")}}}
    tool = only(described(taking(ref("Category")), schemas={"Category": category}), backend.url)
    assert any("contains itself: children" in note for note in tool.notes)
    tree = {"name": "a", "children": [{"name": "b", "children": [{"name": "c"}]}]}
    assert send(tool, **tree).json == tree


def test_names_that_clash_or_would_be_refused_are_mapped_back(backend, send):
    places = [
        ("id", "path"),
        ("true", "path"),
        ("id", "query"),
        ("f[ö]", "query"),
        ("X-A", "header"),
    ]
    parameters = [{"name": name, "in": location} for name, location in places]
    operation = taking({"properties": {"id": TEXT, "$type": TEXT}}, parameters=parameters)
    tool = only(described(operation, "/x/{id}/{true}"), backend.url)
    request = send(
        tool, id="1", path_true="2", query_id="3", f_o="4", X_A="5", body_id="6", type="7"
    )
    assert (request.path, request.query) == ("/x/1/2", {"id": "3", "f[ö]": "4"})
    assert (request.headers["X-A"], request.json) == ("5", {"id": "6", "$type": "7"})


def test_a_list_is_the_whole_body_under_its_own_media_type(backend, send):
    tool = only(described(taking({"items": TEXT}, "application/json-patch+json")), backend.url)
    request = send(tool, body=["a"])
    assert (request.json, request.headers["Content-Type"]) == (["a"], "application/json-patch+json")
    assert send(tool).body == b""


def test_version_2_has_collection_formats_and_forms(backend, send):
    listed = {"type": "array", "items": TEXT}
    parameters = [
        {"name": "a", "in": "query", **listed},
        {"name": "b", "in": "query", "collectionFormat": "tsv", **listed},
        {"name": "c", "in": "formData", "collectionFormat": "multi", "required": True, **listed},
    ]
    paths = {"/x": {"post": {"parameters": parameters}}}
    tool = only({"swagger": 2.0, "basePath": "/v1", "paths": paths}, backend.url)
    request = send(tool, **{name: ["1", "2"] for name in "abc"})
    assert (request.target, request.body) == ("/v1/x?a=1,2&b=1%092", b"c=1&c=2")


def test_text_from_the_description_never_becomes_liquid(backend, send):
    tool = only(described({}, "/a{{ 7 | plus: 1 }}/{% if"), backend.url)
    assert send(tool, _7_plus_1="v").path == "/a%7Bv%7D/%7B%25%20if"


def test_schemas_are_merged_and_translated():
    pet = {
        "properties": {"id": {"readOnly": True}, "age": {"minimum": 0, "exclusiveMinimum": True}},
        "required": ["id", "age"],
        "oneOf": [ref("Cat"), ref("Dog")],
    }
    fur = {"type": "string", "enum": ["long"], "nullable": True}
    schemas = {
        "Pet": pet,
        "Cat": {"allOf": [ref("Pet"), {"properties": {"fur": fur}}]},
        "Dog": {"allOf": [ref("Pet"), {"properties": {"bark": TEXT}}]},
    }
    assert only(described(taking(ref("Cat")), schemas=schemas)).values["parameters"] == {
        "type": "object",
        "properties": {
            "age": {"exclusiveMinimum": 0},
            "fur": {"type": ["string", "null"], "enum": ["long", None]},
        },
        "required": ["age"],
    }
    any_pet = only(described(taking(ref("Pet")), schemas=schemas))
    assert list(any_pet.values["parameters"]["properties"]) == ["age", "fur", "bark"]


def test_a_schema_that_unfolds_without_end_keeps_its_required_fields():
    schemas = {
        f"S{n}": {"properties": {f"p{k}": ref(f"S{n + 1}") for k in range(30)}} for n in range(30)
    }
    schemas["S30"] = TEXT
    schemas["S0"]["properties"]["last"] = {"type": "string", "description": "Needed."}
    schemas["S0"]["required"] = ["last"]
    tool = only(described(taking(ref("S0")), schemas=schemas))
    assert tool.values["parameters"]["properties"]["last"]["description"] == "Needed."
    assert len(json.dumps(tool.values["parameters"])) < 14_000
    assert "optional fields are left out" in tool.notes[0]


def test_a_reference_reads_no_file_and_no_url(backend, tmp_path):
    (tmp_path / "pet.json").write_text("{}")
    for reference in (f"{backend.url}/pet.json", str(tmp_path / "pet.json")):
        found = parse_openapi(described(taking({"$ref": reference})), None)
        assert "never read" in found.skipped[0].reason
    assert backend.requests == []


def test_slugs_are_unique_and_do_not_depend_on_the_order():
    ids = ["a/b", "a.b", "sendImage", "x" * 70, "x" * 71, "getPet"]
    paths = [(f"/{n}", {"get": {"operationId": each}}) for n, each in enumerate(ids)]
    forward, backward = (
        {
            c.name: c.values["slug"]
            for c in parse_openapi(described({}, paths=dict(p)), None).candidates
        }
        for p in (paths, paths[::-1])
    )
    assert forward == backward
    assert (len(set(forward.values())), forward["getPet"]) == (len(ids), "getPet")


def test_a_relative_server_asks_for_a_base_url():
    server = {"url": "/api/{v}", "variables": {"v": {"default": 3}}}
    document = described({}, servers=[server])
    assert "base URL" in parse_openapi(document, None).skipped[0].reason
    for base_url in ("https://a.example/", "https://a.example/api/3"):
        assert only(document, base_url).values["endpoint_url"] == "https://a.example/api/3/x"


OAUTH = {"type": "oauth2", "flows": {"clientCredentials": {"tokenUrl": "/token"}}}


@pytest.mark.parametrize(
    ("scheme", "auth_type", "config"),
    [
        ({"type": "http", "scheme": "Bearer"}, "bearer", {}),
        (
            {"type": "apiKey", "in": "query", "name": "k"},
            "api_key",
            {"name": "k", "location": "query"},
        ),
        (OAUTH, "oauth2", {"token_url": "https://api.example.com/token"}),
    ],
)
def test_a_tool_that_needs_credentials_arrives_disabled(scheme, auth_type, config):
    values = only(described({}, schemes={"s": scheme}, security=[{"s": []}])).values
    assert (values["auth_type"], values["auth_config"], values["enabled"]) == (
        auth_type,
        config,
        False,
    )
    optional = only(described({}, schemes={"s": scheme}, security=[{"s": []}, {}])).values
    assert not optional.keys() & {"auth_type", "enabled"}


def spoilt(node):
    """Copies with one part replaced by something of the wrong kind."""
    if isinstance(node, dict | list):
        for key in node if isinstance(node, dict) else range(len(node)):
            for wrong in (None, 7, "x", [[]], {"a": {}}, *spoilt(node[key])):
                changed = copy.copy(node)
                changed[key] = wrong
                yield changed


def test_a_malformed_part_is_explained_or_passed_over():
    field = {"type": "string", "enum": ["a"], "pattern": "a", "minLength": 1, "format": "date"}
    schemas = {"A": {"allOf": [{"properties": {"a": field}, "required": ["a"], "oneOf": [TEXT]}]}}
    parameters = [{"name": "q", "in": "query", "style": "form", "schema": {"items": TEXT}}]
    operation = taking(ref("A"), parameters=parameters, security=[{"s": ["read"]}])
    for document in spoilt(described(operation, schemas=schemas, schemes={"s": OAUTH})):
        try:
            found = parse_openapi(document, None)
        except Invalid as error:
            assert "OpenAPI" in error.message
        else:
            assert len(found.candidates) + len(found.skipped) == 1
