import pytest

from tests.support.loopback import DROP, Answer, json_answer


@pytest.fixture
def tool(backend):
    return {
        "title": "Warranty",
        "description": "Checks a warranty.",
        "endpoint_url": backend.url + "/warranty/{{ serial }}",
        "param_schema": [{"name": "serial", "type": "string"}],
        "response_template": "Status: {{ response.state }}",
        "auth_type": "bearer",
        "auth_config": {"token": "hush-token"},
    }


def probe(admin, **body):
    response = admin.post("/tools/test", json=body)
    assert response.status_code == 200, response.text
    return response.json()


def test_without_arguments_variables_are_empty_and_no_contact_is_named(admin, backend, tool):
    report = probe(admin, tool=tool)
    (request,) = backend.requests
    assert (report["ok"], report["status"]) == (True, 200)
    assert request.target == "/warranty/"
    assert request.headers["Authorization"] == "Bearer hush-token"
    assert not [name for name in request.headers if "Contact" in name]
    assert admin.items("/tools") == []


def test_with_arguments_it_shows_the_request_the_response_and_the_models_view(admin, backend, tool):
    backend.answer = json_answer({"state": "active"})
    report = probe(admin, tool_id=admin.create("/tools", **tool)["id"], arguments={"serial": 48})
    assert report["request"] == {
        "method": "GET",
        "url": f"{backend.url}/warranty/48",
        "headers": {
            "Authorization": "[redacted]",
            "X-Chatwoot-Account-Id": "1",
            "X-Chatwoot-Tool-Slug": "custom_warranty",
        },
        "body": None,
    }
    assert report["response"]["body"] == '{"state": "active"}'
    assert report["model_sees"] == "Status: active"


def test_unsaved_edits_are_tried_with_the_stored_credentials(admin, backend, tool):
    saved = admin.create("/tools", **tool)
    probe(admin, tool_id=saved["id"], tool={"http_method": "POST"}, arguments={"serial": "1"})
    (request,) = backend.requests
    assert (request.method, request.headers["Authorization"]) == ("POST", "Bearer hush-token")
    assert request.headers["Idempotency-Key"]
    assert admin.items("/tools") == [saved]


def test_arguments_that_do_not_fit_are_not_sent(admin, backend, tool):
    for arguments in ({"serial": [1]}, {"serial": ".."}, {"other": 1}):
        report = probe(admin, tool=tool, arguments=arguments)
        assert (report["ok"], report["outcome"], report["request"]) == (False, "invalid", None)
        assert "'serial'" in report["hint"]
    assert backend.requests == []


def test_failures_are_explained_after_one_attempt(admin, backend, tool):
    hints = {401: "credentials", 403: "contact headers", 404: "left empty", 301: "Redirects"}
    for status, hint in (hints | {503: "API failed"}).items():
        backend.answer = Answer(status)
        report = probe(admin, tool=tool)
        assert (report["ok"], report["status"]) == (False, status)
        assert hint in report["hint"]
    assert len(backend.requests) == 5


def test_a_timeout_is_explained(admin, backend, tool):
    backend.answer = lambda _: backend.closing.wait() and DROP
    report = probe(admin, tool=tool | {"timeout_seconds": 1, "http_method": "POST"})
    assert (report["ok"], report["status"]) == (False, None)
    assert "timeout_seconds" in report["hint"]
    assert "may have acted" in report["hint"]


def test_a_definition_that_could_not_be_saved_is_refused(admin, tool):
    for body, field in [
        ({}, "tool"),
        ({"tool": tool | {"title": ""}}, "title"),
        ({"tool": tool | {"endpoint_url": "https://localhost/"}}, "endpoint_url"),
    ]:
        response = admin.post("/tools/test", json=body)
        assert (response.status_code, response.json()["field"]) == (422, field)
