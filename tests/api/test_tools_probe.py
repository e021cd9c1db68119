import pytest

from tests.support.loopback import DROP, Answer, json_answer
from tests.support.orders import OWNER, Orders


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


@pytest.mark.sqlite
def test_rules_are_judged_on_sample_variables_and_a_sample_contact(admin, backend):
    orders = Orders(admin, backend)
    admin.create("/assistants", name="Ada", timezone="Asia/Tokyo", language="de")
    midnight = 'timestamp("2030-01-02") == timestamp("2030-01-01T15:00:00Z")'
    gold = {"require": 'contact.attributes.tier == "gold" && channel == "telegram"'}
    refund = orders.add_refund(
        bound={"customer": "vars.customer_id"},
        confirmation_template="{{ arguments.amount }} für {{ order.item }}",
        remember={"state": "response.state"},
        success_when='response.state == "accepted"',
    )
    rules = [*refund["rules"], {"require": midnight}, gold | {"otherwise": "handoff"}]
    given = {"tool_id": refund["id"], "tool": {"rules": rules}, "channel": "telegram"}
    given |= {"arguments": {"order_id": "1", "amount": 150}, "variables": {"customer_id": 7}}
    given |= {"contact": {"verified": True, "attributes": {"tier": "gold"}}}

    checked = probe(admin, **given, dry_run=True)
    assert (checked["ok"], checked["decision"], checked["request"]) == (True, "staff", None)
    assert [each["verdict"] for each in checked["rules"]] == ["held", "broken", "held", "held"]
    assert checked["rules"][0]["values"] == {"order.customer_id": 7, "vars.customer_id": 7}
    assert checked["confirmation"].startswith("Bitte bestätigen")
    assert "Refund order\n150 für Tent" in checked["confirmation"]
    assert (checked["timezone"], checked["looked_up"]["order"]["total"]) == ("Asia/Tokyo", 59.9)
    for change, decision, hint in [
        ({"variables": {"customer_id": 8}}, "refuse", "A rule refuses"),
        ({"variables": {"customer_id": "7"}}, "refuse", "wrong types: number, string"),
        ({"variables": {}, "arguments": None}, "refuse", "a sample value for vars.customer_id"),
        ({"channel": "widget"}, "handoff", "hands the conversation"),
    ]:
        report = probe(admin, **given | change)
        assert (report["ok"], report["decision"], hint in report["hint"]) == (False, decision, True)
    assert orders.writes == []

    sent = probe(admin, **given)
    assert backend.requests[-1].json == {"amount": 150, "customer": 7}
    assert (sent["remembered"], sent["success_when"]["verdict"]) == ({"state": "accepted"}, "held")

    own = OWNER | {"require": "response.customer_id == vars.customer_id"}
    read = {"tool_id": orders.get["id"], "tool": {"rules": [own]}, "arguments": {"id": "3"}}
    for variables in ({}, {"customer_id": 7}):
        withheld = probe(admin, **read, variables=variables)
        assert ("Secret" in withheld["response"]["body"], withheld["outcome"]) == (True, "refused")
        assert "Secret" not in withheld["model_sees"]
