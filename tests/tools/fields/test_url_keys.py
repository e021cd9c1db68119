"""A key in a URL becomes a sealed credential, and the request stays as it was."""

import pytest

from deskhand.operations.backup import back_up
from deskhand.tools.fields.url_keys import mask_keys, unmask_keys
from tests.support.console import Console
from tests.support.loopback import json_answer
from tests.support.process import run_deskhand
from tests.support.scripted import call, calls, says
from tests.support.shop import of_kind, order_tool
from tests.support.tool_editor import fields_in

KEY = "sk_live_4f9a%2B7"


@pytest.mark.parametrize(
    ("query", "masked"),
    [
        ("api_key=abc&id={{ id }}", "api_key=***&id={{ id }}"),
        ("a=1&KEY=AIzaSyD-9t==#top", "a=1&KEY=***#top"),
        ("access_token=t&client-secret=s&sig=a%2Fb", "access_token=***&client-secret=***&sig=***"),
        ("hapikey=1&subscription-key=2&appid=3", "hapikey=***&subscription-key=***&appid=***"),
        ("code=x9Fh27aaQ1mm0Lp4zz==&x=sk_live_12345678", "code=***&x=***"),
        ("key=one&key=two{% if a %}&a=1{% endif %}", "key=***&key=***{% if a %}&a=1{% endif %}"),
        (
            "{% if a %}a=1&{% endif %}pw=x&api_key_v2=y",
            "{% if a %}a=1&{% endif %}pw=***&api_key_v2=***",
        ),
        ("product_code=SUMMER-SALE-2025-XL", None),
        ("code=DE&sort_key=name&page_token=2&keyword=lamp", None),
        ("key={{ key }}&token=t-{{ id }}&api_key=", None),
    ],
)
def test_keys_are_found_and_put_back_as_they_were(query, masked):
    url = f"https://a.example/key=1?{query}"
    shown, keys = mask_keys(url, {})

    assert shown.partition("?")[2] == (masked or query)
    assert unmask_keys(shown, keys) == url
    assert mask_keys(shown, keys) == (shown, keys)


@pytest.fixture
def tool(admin, backend):
    bearer = {"auth_type": "bearer", "auth_config": {"token": "tool-secret"}}
    url = f"{backend.url}/orders?a=1&api_key={KEY}&id={{{{ id }}}}"
    return order_tool(admin, backend, endpoint_url=url, **bearer)


def look_up(admin, model):
    model.will(calls(call("order_status", {"id": "7"})), says("There."))
    return of_kind(admin.chat().say("Where is 7?"), "tool_result", "text")[0]


def test_only_the_backend_and_admins_get_the_key(server, admin, backend, model, tool, tmp_path):
    backend.answer = lambda request: json_answer({"self": request.target, **request.query})
    look_up(admin, model)
    back_up(server.settings, tmp_path / "backup")

    (sent,) = backend.requests
    assert sent.target == f"/orders?a=1&api_key={KEY}&id=7"
    assert sent.headers["Authorization"] == "Bearer tool-secret"
    assert tool["query_secrets"] == {"api_key": KEY}
    with Console(server, "operator") as console:
        shown = [
            *(server.client("operator").get(path).text for path in ("/tools", "/calls")),
            *(console.text(path) for path in (f"/tools/{tool['id']}", "/calls/1")),
            admin.get("/audit").text,
            str(model.requests),
            (tmp_path / "backup").read_text("latin-1"),
        ]
    assert [number for number, text in enumerate(shown) if "sk_live" in text] == []


def test_it_outlasts_saving_and_copying_and_can_be_replaced(admin, backend, model, tool, console):
    path = f"/tools/{tool['id']}"
    admin.patch(path, json=tool).raise_for_status()
    admin.patch(path, json={"endpoint_url": f"{backend.url}/v2?api_key=***&id={{{{ id }}}}"})
    form = fields_in(console.text(path))
    console.submit(path, form).raise_for_status()
    console.submit(f"{path}/duplicate").raise_for_status()
    look_up(admin, model)
    console.submit(path, form | {"query_secrets.api_key": "new {{ id }}&x"}).raise_for_status()
    look_up(admin, model)
    admin.patch(path, json={"endpoint_url": f"{backend.url}/v3"})

    keys = [request.query["api_key"] for request in backend.requests]
    assert keys == ["sk_live_4f9a+7", "new {{ id }}&x"]
    assert [each["query_secrets"] for each in admin.items("/tools")] == [{}, {"api_key": KEY}]
    refusal = admin.patch(path, json={"endpoint_url": f"{backend.url}?token=***"}).json()
    assert (refusal["field"], "in place of ***" in refusal["detail"]) == ("endpoint_url", True)


def test_a_word_under_the_name_key_stays_in_results(admin, backend, model):
    order_tool(admin, backend, endpoint_url=f"{backend.url}/texts?key=shipping")
    backend.answer = json_answer({"text": "Free shipping"})

    assert "Free shipping" in look_up(admin, model)


@pytest.mark.slow
def test_an_export_has_a_variable_in_its_place(server, admin, backend, tool, tmp_path):
    env = server.env | {"DESKHAND_ALLOW_HOSTS": backend.host}
    run_deskhand("export", file := tmp_path / "deskhand.yaml", env=env)
    assert "sk_live" not in file.read_text()

    assert run_deskhand("apply", file, env=env).returncode == 0
    assert admin.items("/tools") == [tool]
    run_deskhand("apply", file, env=env | {"TOOL_ORDER_STATUS_QUERY_SECRETS_API_KEY": "other"})
    assert admin.items("/tools")[0]["query_secrets"] == {"api_key": "other"}
