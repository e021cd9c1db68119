import pytest

from deskhand.tools import store
from deskhand.tools.definition import ToolDefinition
from tests.support.loopback import json_answer
from tests.support.tool_editor import fields_in

USUAL = {"title": "Warranty", "description": "Checks it.", "param_schema": [{"name": "serial"}]}


@pytest.fixture
def tried(admin, backend):
    """Saves a tool and tests it. Gives the report, or the problem if it was refused."""

    def run(path="/w", **fields):
        saved = admin.post("/tools", json=USUAL | {"endpoint_url": backend.url + path} | fields)
        if saved.status_code != 201:
            return saved.json()
        probe = {"tool_id": saved.json()["id"], "arguments": {"serial": "A1"}}
        report = admin.post("/tools/test", json=probe).json()
        admin.delete(f"/tools/{saved.json()['id']}")
        return report

    return run


def test_a_placeholder_of_another_notation_is_filled_in(tried, backend):
    for written in ("{serial}", ":serial", "<serial>", "${serial}", "$serial", "[serial]"):
        for place in ("/w/%s", "/w/%s.json", "/%s/w?a=1", "/w?s=%s&a=1"):
            assert tried(place % written)["ok"]
            assert backend.requests[-1].target == place % "A1"
    tried("/w/sn-{ serial }/<int:serial>")
    assert backend.requests[-1].target == "/w/sn-A1/A1"
    tried(http_method="POST", request_template='{"a": "{serial}", "b": ${serial}, "c": "<b>"}')
    assert backend.requests[-1].json == {"a": "A1", "b": "A1", "c": "<b>"}
    assert tried(response_template="Is {response.result}.")["model_sees"] == "Is ok."


def test_a_placeholder_without_its_parameter_is_explained(tried):
    for path in ("/w/{number}", "/:number", "/w/{serial}/<number>", "/w?n=${number}"):
        problem = tried(path)
        assert problem["field"] == "endpoint_url"
        assert "Add a parameter named number" in problem["detail"]


def test_colons_and_braces_that_are_meant_stay(tried, backend):
    for path, target in {
        "/v1/models:predict": "/v1/models:predict",
        "/v1/{{ serial }}:serial": "/v1/A1:serial",
        "/at/12:30/$metadata/:x:/a": "/at/12:30/$metadata/:x:/a",
        "/w?fields=posts{serial}&$top=1&o=:asc": "/w?fields=posts%7Bserial%7D&$top=1&o=:asc",
        "/{% raw %}:serial/{id}{% endraw %}": "/:serial/%7Bid%7D",
    }.items():
        assert tried(path, send_arguments=False)["ok"], path
        assert backend.requests[-1].target == target


def test_a_token_is_sent_once_however_it_was_pasted(tried, backend):
    for token in ("Bearer abc", " bearer  abc\n", "Authorization: Bearer abc", '"Bearer abc"'):
        tried(auth_type="bearer", auth_config={"token": token})
        assert backend.requests[-1].headers["Authorization"] == "Bearer abc"
    tried(auth_type="bearer", auth_config={"token": "Bearer-1"})
    assert backend.requests[-1].headers["Authorization"] == "Bearer Bearer-1"
    tried(auth_type="api_key", auth_config={"name": "X-Key", "key": "x-key: abc"})
    assert backend.requests[-1].headers["X-Key"] == "abc"
    for token in ("Token abc", "Bearer "):
        problem = tried(auth_type="bearer", auth_config={"token": token})
        assert problem["field"] == "auth_config.token"


def test_a_binding_to_another_tools_result_is_explained(tried, backend):
    for text in ("find_user.result", "lookup.response.id", "{{ user_id }}", "getUser.id"):
        problem = tried(bound={"user": text})
        assert (problem["field"], text in problem["detail"]) == ("bound.user", True)
    for text in ("order.created", "shop.example.com", "v1.2"):
        assert tried(bound={"user": text})["warnings"] == []
    assert "fixed text" in tried(bound={"user": {"constant": "find_user.result"}})["hint"]
    assert "user=find_user.result" in backend.requests[-1].target


def test_a_field_that_the_response_lacks_is_named(tried, backend):
    items = [{"name": "a"}, {"name": "b", "note": "c"}]
    data = {"status": "ok", "data": {"expires": 1}, "gift": None, "items": items}
    backend.answer = json_answer({"filler": "x" * 20_000} | data)
    for template, meant in {
        "{{ response.staus }}": "response.status",
        "{{ r.expires }}": "r.data.expires",
        "{% for i in r.items %}{{ i.Name }}{% endfor %}": "i.name",
        "{% for i in r.itmes %}{{ i.name }}{% endfor %}": "r.items",
    }.items():
        report = tried(response_template=template)
        assert (report["ok"], f"You may mean {meant}." in report["hint"]) == (False, True)
    for template in ("{{ r.colour }}", "{% if r.stats %}x{% endif %}", "{{ arguments.seral }}"):
        assert len(tried(response_template=template)["warnings"]) == 1, template
    assert not tried(http_method="POST", receipt_template="{{ r.staus }}")["ok"]
    optional = """{% if r.error %}{{ r.error }}{% endif %}{{ r.eta | default: "soon" }}
        {{ r.gift.text }}{{ r.items[5].name }}{% for i in r.items %}{{ i.note }}{% endfor %}"""
    assert tried(response_template=optional)["warnings"] == []


def test_a_stored_tool_sends_the_same_until_the_field_is_edited(server, admin, console, backend):
    stored = USUAL | {
        "endpoint_url": backend.url + "/:serial/{x}",
        "auth_type": "bearer",
        "auth_config": {"token": "Bearer abc"},
        "bound": {"user": "find_user.result"},
        "send_chat_id": False,
    }
    place = (server.app.vault, server.account_id)
    server.run(server.app.db.write(store.insert_tool, *place, ToolDefinition(**stored), 9))

    assert len(admin.patch("/tools/1", json={"title": "New"}).json()["warnings"]) == 3
    assert console.submit("/tools/1", fields_in(console.text("/tools/1"))).status_code == 200
    report = admin.post("/tools/test", json={"tool_id": 1, "arguments": {"serial": "A"}}).json()

    assert not report["ok"]
    assert backend.requests[-1].target == "/:serial/%7Bx%7D?serial=A&user=find_user.result"
    assert backend.requests[-1].headers["Authorization"] == "Bearer Bearer abc"
    edited = admin.patch("/tools/1", json={"endpoint_url": backend.url + "/:serial"}).json()
    assert edited["endpoint_url"] == backend.url + "/{{ serial }}"


def test_the_editor_explains_a_misspelt_field_in_german(admin, console, backend):
    admin.create("/tools", **USUAL, endpoint_url=backend.url, response_template="{{ r.reslt }}")
    console.headers["Accept-Language"] = "de"
    form = fields_in(console.text("/tools/1"))

    result = console.submit("/tools/test", form).text

    assert "notice good" not in result
    assert "meinen Sie r.result." in result
    assert "You may mean" not in result
    mended = form | fields_in(result) | {"response_template": "{{ r.result }}"}
    assert "meinen Sie" not in console.submit("/tools/preview", mended).json()["model-sees"]


@pytest.mark.full
def test_clicked_fields_arrive_with_their_labels(page, admin, backend):
    backend.answer = json_answer({"status": "covered", "valid_until": "2031"})
    admin.create("/tools", **USUAL, endpoint_url=backend.url)
    page.goto("/console/tools/1")
    page.get_by_role("button", name="Test", exact=True).click()
    page.get_by_role("button", name="status").click()
    page.get_by_role("button", name="valid_until").click()
    assert page.get_by_label("Response template").input_value() == (
        "Status: {{ response.status }}\nValid until: {{ response.valid_until }}"
    )
