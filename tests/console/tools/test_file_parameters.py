import re

import pytest
from playwright.sync_api import expect

from tests.support.forms import parse_form


@pytest.mark.full
def test_a_tool_with_files_is_made_tested_and_saved(page, admin, backend, make):
    make(param_schema=[{"name": "photo"}, {"name": "papers"}], http_method="POST")
    page.goto("/console/tools/1")

    page.locator("[name='row:photo.kind']").select_option(label="A customer's file")
    page.locator("[name='row:papers.kind']").select_option(label="Several files")
    expect(page.locator("#preview")).to_contain_text("Choose a multipart form")
    page.get_by_label("Format of the body").select_option("multipart")
    page.locator("select[name='sample.photo']").select_option("sample.jpg")
    page.locator("select[name='sample.papers']").select_option("sample.pdf")
    expect(page.locator("#preview")).to_contain_text('name="photo"; filename="sample.jpg"')
    page.get_by_role("button", name="Test", exact=True).click()
    page.locator("[name=confirmed]").click()
    expect(page.locator(".notice.good")).to_be_visible()

    sent = dict(parse_form(backend.requests[0]))
    assert (sent["photo"][1], sent["papers"][1]) == ("image/jpeg", "application/pdf")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("[name=parameters]")).to_have_value(re.compile('"format": "file"'))
    saved = admin.get("/tools/1").json()
    assert [each["type"] for each in saved["param_schema"]] == ["file", "files"]
    assert saved["body_format"] == "multipart"


def test_a_file_becomes_a_text_again(console, admin, make, form):
    parameters = [{"name": "photo", "type": "file"}, {"name": "papers", "type": "files"}]
    make(param_schema=parameters, http_method="POST", body_format="multipart")

    console.submit("/tools/1", form() | {"row:photo.kind": "string", "row:papers.kind": "array"})

    saved = admin.get("/tools/1").json()
    assert [each["type"] for each in saved["param_schema"]] == ["string", "array"]
