from urllib.parse import parse_qsl, unquote

import pytest

from deskhand.base.errors import Invalid


def placed(**places):
    return {"placement": places, "send_chat_id": False}


async def test_a_value_stays_a_value_in_every_place(call, backend):
    text = 'ö\r\nX-Evil: 1; admin=1&b=/../?#%41"{{ x }}'
    fields = placed(
        p={"in": "path", "style": "matrix"},
        q={"in": "query", "name": "q[x]"},
        h={"in": "header", "name": "X-Shop"},
        c={"in": "cookie"},
        f={"in": "body", "name": "q"},
    )
    arguments = dict.fromkeys("pqhcf", text)
    await call("/a/{{ p }}", arguments, http_method="POST", body_format="form", **fields)
    (request,) = backend.requests
    assert [unquote(part) for part in request.path.split("/")] == ["", "a", f";p={text}"]
    assert request.query == {"q[x]": text}
    assert unquote(request.headers["X-Shop"]) == text
    assert [unquote(each) for each in request.headers["Cookie"].split(";")] == [f"c={text}"]
    assert parse_qsl(request.body.decode()) == [("q", text)]
    assert request.headers["Content-Type"] == "application/x-www-form-urlencoded"
    assert "X-Evil" not in request.headers


@pytest.mark.parametrize(
    ("place", "value"),
    [
        ({"in": "path", "style": "label"}, "."),
        ({"in": "path", "style": "label"}, ""),
        ({"in": "path"}, [".."]),
        ({"in": "path"}, []),
        ({"in": "query"}, {"customer": "2"}),
        ({"in": "query"}, {"customer[]": "2"}),
        ({"in": "query", "style": "deepObject"}, {"a][b": "2"}),
        ({"in": "query", "style": "pipeDelimited"}, ["a|b"]),
        ({"in": "header"}, ["a,b"]),
    ],
)
async def test_a_value_that_would_be_read_as_more_is_invalid(call, backend, place, value):
    path = "/a/{{ v }}" if place["in"] == "path" else "/a"
    result = await call(path, {"v": value, "customer": "1"}, **placed(v=place))
    assert (result.outcome, backend.requests) == ("invalid", [])


async def test_an_objects_keys_never_replace_a_credential(call, backend):
    auth = {"name": "key", "key": "hush", "location": "query"}
    fields = placed(q={"in": "query"}, c={"in": "cookie"}) | {"headers": {"Cookie": "sid=1"}}
    arguments = {"q": {"key": "mine"}, "c": {"sid": "2", "a": "3"}}
    await call("/a", arguments, auth_type="api_key", auth_config=auth, **fields)
    assert backend.requests[0].target == "/a?key=hush"
    assert backend.requests[0].headers["Cookie"] == "sid=1; a=3"


@pytest.mark.parametrize(
    "name", ["Host", "authorization", "X_Chatwoot_Contact_Id", "X-HTTP-Method-Override", "x_key"]
)
async def test_a_reserved_header_cannot_be_a_parameter(call, name):
    auth = {"auth_type": "api_key", "auth_config": {"name": "X-Key", "key": "hush"}}
    with pytest.raises(Invalid) as refusal:
        await call("/a", {"v": "1"}, **auth, **placed(v={"in": "header", "name": name}))
    assert refusal.value.field == "placement.v"


async def test_a_whole_body_leaves_no_room_for_other_fields(call):
    with pytest.raises(Invalid, match="whole body"):
        await call(
            "/a", {"v": [], "w": 1}, http_method="PUT", **placed(v={"in": "body", "whole": True})
        )


def test_credentials_may_wait_until_a_tool_is_tested_or_enabled(admin, backend):
    tool = {"title": "Orders", "description": "Finds one.", "endpoint_url": backend.url}
    auth = {"auth_type": "api_key", "auth_config": {"name": "X-Key"}}
    created = admin.create("/tools", **tool, **auth, enabled=False)
    path = f"/tools/{created['id']}"
    assert "until it has its credentials" in created["warnings"][0]
    tested = admin.post("/tools/test", json={"tool_id": created["id"]}).json()
    assert (tested["ok"], backend.requests) == (False, [])
    assert "auth_config.key" in tested["hint"]
    assert admin.patch(path, json={"enabled": True}).json()["field"] == "auth_config.key"
    complete = {"enabled": True, "auth_config": {"name": "X-Key", "key": "hush"}}
    assert admin.patch(path, json=complete).json()["warnings"] == []
