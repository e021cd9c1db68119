from urllib.parse import parse_qsl, unquote

from deskhand.base.yamltext import parse_yaml
from deskhand.import_export.openapi.parser import parse_openapi
from tests.support.forms import parse_form

VALUES = {
    "primitive": "blue",
    "array": ["blue", "black"],
    "object": {"name": "R", "description": "G"},
}
JOINED = ["primitive=blue", "array=blue,black", "object=name,R,description,G"]
EXPLODED = ["primitive=blue", "array=blue", "array=black", "name=R", "description=G"]
SIMPLE = "blue/blue,black/name,R,description,G"
SIMPLE_EXPLODED = "blue/blue,black/name=R,description=G"
# By the table "Style Examples" of OpenAPI 3.1.1.
EXPECTED = {
    "cookies_standard": "; ".join(EXPLODED),
    "cookies_form_nonExploded": "; ".join(JOINED),
    "cookies_form_exploded": "; ".join(EXPLODED),
    "headers_standard": SIMPLE,
    "headers_simple_nonExploded": SIMPLE,
    "headers_simple_exploded": SIMPLE_EXPLODED,
    "paths_standard": SIMPLE,
    "paths_simple_nonExploded": SIMPLE,
    "paths_simple_exploded": SIMPLE_EXPLODED,
    "paths_matrix_nonExploded": ";primitive=blue/;array=blue,black/;object=name,R,description,G",
    "paths_matrix_exploded": ";primitive=blue/;array=blue;array=black/;name=R;description=G",
    "paths_label_nonExploded": ".blue/.blue,black/.name,R,description,G",
    "paths_label_exploded": ".blue/.blue.black/.name=R.description=G",
    "query_standard": "&".join(EXPLODED),
    "query_form_nonExploded": "&".join(JOINED),
    "query_form_exploded": "&".join(EXPLODED),
    "query_spaceDelimited_nonExploded": "array=blue%20black&object=name%20R%20description%20G",
    "query_pipeDelimited_nonExploded": "array=blue%7Cblack&object=name%7CR%7Cdescription%7CG",
    "query_deepObject_nonExploded": "object%5Bname%5D=R&object%5Bdescription%5D=G",
}


def test_every_public_description_imports_but_for_files_and_webhooks(public_data):
    paths = [
        path for path in (public_data / "openapi").iterdir() if path.suffix in (".json", ".yaml")
    ]
    assert paths
    for path in paths:
        found = parse_openapi(parse_yaml(path.read_bytes()), "https://api.example.com")
        assert found.candidates, path.name
        for skipped in found.skipped:
            assert any(
                cause in skipped.reason for cause in ("not described", "octet-stream", "webhook")
            )


def test_each_style_reaches_the_backend_as_the_standard_writes_it(public_data, backend, send):
    document = parse_yaml((public_data / "openapi/parameters-style.json").read_bytes())
    sent, forms = {}, {}
    for tool in parse_openapi(document, backend.url).candidates:
        request = send(tool, **VALUES)
        if tool.values.get("body_format") == "multipart":
            forms[tool.name] = parse_form(request)
            continue
        sent[tool.name] = {
            "cookies": request.headers["Cookie"],
            "headers": "/".join(unquote(request.headers.get(name, "")) for name in VALUES),
            "paths": "/".join(request.target.split("/")[-3:]),
            "query": request.target.partition("?")[2],
        }[tool.name.partition("_")[0]]
        assert request.body == b""
    assert sent == EXPECTED
    # In the forms, the object has other fields.
    assert forms["form_data_form_exploded"] == parse_qsl(EXPECTED["query_form_exploded"])[:3]
    assert forms["formData_form_nonExploded"] == parse_qsl(EXPECTED["query_form_nonExploded"])[:2]
