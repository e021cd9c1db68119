"""Imported uploads become tools with file parameters."""

from typing import Annotated

import pytest
from fastapi import FastAPI, Form, UploadFile

from deskhand.import_export.curl.parser import parse_curl
from deskhand.import_export.openapi.parser import parse_openapi
from tests.support.forms import parse_form


@pytest.fixture
def send(admin, backend):
    """Tests a description's only tool, and gives the form with each file as its name and type."""

    def run(found, **arguments):
        [candidate] = found.candidates
        report = admin.post("/tools/test", json={"tool": candidate.values, "arguments": arguments})
        assert report.json().get("ok"), report.text
        form = parse_form(backend.requests[-1])
        return [(name, each if isinstance(each, str) else each[:2]) for name, each in form]

    return run


def test_what_fastapi_describes(send, backend):
    app = FastAPI()

    @app.post("/claims")
    def claim(
        order: Annotated[str, Form()], photos: list[UploadFile], bill: UploadFile | None = None
    ):
        """Reports damage."""

    found = parse_openapi(app.openapi(), backend.url)
    assert send(found, order="A-1", photos=["a.jpg", "b.png"], bill="c.pdf") == [
        ("order", "A-1"),
        ("photos", ("a.jpg", "image/jpeg")),
        ("photos", ("b.png", "image/png")),
        ("bill", ("c.pdf", "application/pdf")),
    ]


def test_swaggers_file(send, backend):
    fields = [{"name": "note", "type": "string"}, {"name": "the file", "type": "file"}]
    upload = {"parameters": [each | {"in": "formData"} for each in fields]}
    found = parse_openapi({"swagger": "2.0", "paths": {"/images": {"post": upload}}}, backend.url)
    sent = send(found, note="Hi", the_file="a.png")
    assert sent == [("note", "Hi"), ("the file", ("a.png", "image/png"))]


def test_curls_form(send, backend):
    found = parse_curl(
        f"""curl {backend.url}/claims -H 'Content-Type: multipart/form-data' -F action=claim \\
        --form 'order="A-1"' -F 'box={{"wet": true}};type=application/json' -F api_key=k3y-k3y \\
        --form-string 'handle=@ada' \\
        -F 'bill=@"/home/a/bill.pdf"' -F 'photos[]=@a.jpg;type=image/jpeg'"""
    )
    texts = {"order": "B-2", "box": {"wet": False}, "handle": "@bo"}
    assert send(found, **texts, bill="c.pdf", photos=["a.jpg"]) == [
        ("api_key", "k3y-k3y"),
        ("order", "B-2"),
        ("box", '{"wet":false}'),
        ("handle", "@bo"),
        ("action", "claim"),
        ("bill", ("c.pdf", "application/pdf")),
        ("photos[]", ("a.jpg", "image/jpeg")),
    ]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("-T a.jpg", "whole body"),
        ("-F 'note=<note.txt'", "reads from a file"),
        ("-F @a.jpg", "no name"),
        ("-F a=@a.jpg -d b=1", "both a form"),
        ("-X GET -F a=@a.jpg", "GET request"),
    ],
)
def test_uploads_that_no_tool_can_make(options, cause):
    [skipped] = parse_curl(f"curl https://api.example.com/claims {options}").skipped
    assert cause in skipped.reason
