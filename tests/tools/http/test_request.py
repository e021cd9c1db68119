import base64
import hashlib
import hmac
import ssl
from urllib.parse import unquote

import pytest
import trustme
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from deskhand.conversations.conversation import Contact, ContactDetails
from tests.support.loopback import Loopback

CHAT_ID = "7b0c1f4e-52a1-4c53-9d2e-0a4f6c1d8e90"


def context_headers(request):
    ours = ("X-Chatwoot-", "X-Deskhand-")
    return {name: value for name, value in request.headers.items() if name.startswith(ours)}


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(min_size=1).filter(lambda text: text.strip() and text not in (".", "..")))
@example('27" screen\nbox A\\B')
@example(" {{ v }} %41 a+b&c=d#e/../\x00 ")
async def test_any_string_reaches_the_backend_unchanged_from_every_place(call, backend, text):
    contact = Contact(1, 1, None, False, ContactDetails(), ContactDetails(email=text))
    body = '{"quoted": "{{ v }}", "bare": {{ v }}, "filtered": {{ v | json }}}'
    path = "/a/{{ v }}/b?q={{ v | url_encode }}"
    await call(path, {"v": text}, contact, http_method="POST", request_template=body)
    await call("/a", {"v": text})
    await call("/a", {"v": text}, http_method="PUT")
    templated, in_query, in_body = backend.requests[-3:]
    assert [unquote(part) for part in templated.path.split("/")] == ["", "a", text, "b"]
    assert templated.query == {"q": text}
    assert templated.json == {"quoted": text, "bare": text, "filtered": text}
    assert unquote(templated.headers["X-Chatwoot-Contact-Email"]) == text
    assert in_query.query == in_body.json == {"v": text, "chatId": CHAT_ID}


async def test_a_path_value_is_encoded(call, backend):
    await call("/orders/{{ id }}", {"id": "RE/26 #7"})
    assert backend.requests[0].target == "/orders/RE%2F26%20%237"


@pytest.mark.parametrize("value", ["", ".."])
async def test_a_value_that_would_change_the_route_is_invalid(call, backend, value):
    result = await call("/orders/{{ id }}", {"id": value})
    assert (result.outcome, backend.requests) == ("invalid", [])
    assert "'id'" in result.text


@pytest.mark.parametrize("method", ["POST", "PUT", "PATCH"])
async def test_a_happ_backend_gets_flat_signed_json_without_absent_values(call, backend, method):
    arguments = {"guests": 2, "children": 0, "terrace": False, "note": "", "name": "Jörg"}
    parameters = {"properties": {name: {} for name in [*arguments, "voucher"]}}
    await call("/r", arguments, http_method=method, secret="s3cret", parameters=parameters)
    (request,) = backend.requests
    assert request.method == method
    assert request.body.decode() == (
        f'{{"guests":2,"children":0,"terrace":false,"note":"","name":"Jörg","chatId":"{CHAT_ID}"}}'
    )
    digest = hmac.new(b"s3cret", request.body, hashlib.sha256).hexdigest()
    assert request.headers["X-Signature"] == f"sha256={digest}"
    assert request.headers["Authorization"] == "Basic s3cret"
    assert request.headers["Content-Type"] == "application/json"
    assert request.headers["Idempotency-Key"] == "action-1"


@pytest.mark.parametrize("method", ["GET", "DELETE"])
async def test_without_a_body_arguments_go_into_the_query_unsigned(call, backend, method):
    arguments = {"id": 7, "phone": "+38 050", "tags": ["a", "b"], "vip": False, "shop": "other"}
    await call("/c/{{ id }}?shop=mine", arguments, http_method=method, secret="s3cret")
    (request,) = backend.requests
    assert request.target == "/c/7?shop=mine&phone=%2B38%20050&tags=a&tags=b&vip=false"
    assert request.body == b""
    assert "X-Signature" not in request.headers
    assert ("Idempotency-Key" in request.headers) == (method == "DELETE")


@pytest.mark.parametrize(
    ("fields", "body"),
    [
        ({"send_chat_id": False}, b'{"a":1}'),
        ({"send_chat_id": False, "arguments": {}}, b"{}"),
        ({"send_arguments": False}, b""),
        ({"request_template": '{"b": 2}'}, b'{"b": 2}'),
        ({"request_template": '"{{ chatId }}"', "send_chat_id": True}, f'"{CHAT_ID}"'.encode()),
        ({"arguments": {"chatId": "another"}}, f'{{"chatId":"{CHAT_ID}"}}'.encode()),
    ],
)
async def test_the_switches_decide_what_the_body_holds(call, backend, fields, body):
    await call(**{"arguments": {"a": 1}, "http_method": "POST", **fields})
    assert (backend.requests[0].target, backend.requests[0].body) == ("/x", body)


@pytest.mark.parametrize(
    ("auth_type", "config", "name", "value"),
    [
        ("bearer", {"token": "t0k"}, "Authorization", "Bearer t0k"),
        ("api_key", {"name": "X-API-Key", "key": "k3y"}, "X-API-Key", "k3y"),
        (
            "basic",
            {"username": "jö", "password": "a:b"},
            "Authorization",
            "Basic " + base64.b64encode("jö:a:b".encode()).decode(),
        ),
    ],
)
async def test_authentication_wins_over_fixed_headers(
    call, backend, auth_type, config, name, value
):
    fixed = {name.lower(): "other", "X-Shop": "berlin"}
    await call(auth_type=auth_type, auth_config=config, secret="s3cret", headers=fixed)
    assert backend.requests[0].headers.get_all(name) == [value]
    assert backend.requests[0].headers["X-Shop"] == "berlin"


async def test_a_key_can_travel_in_the_query_where_no_argument_replaces_it(call, backend):
    config = {"name": "key", "key": "k/3", "location": "query"}
    result = await call(
        "/x", {"key": "a"}, auth_type="api_key", auth_config=config, send_chat_id=False
    )
    assert backend.requests[0].target == "/x?key=k%2F3"
    assert result.attempts[0].request["url"].endswith("/x?key=[redacted]")


async def test_all_context_headers_are_sent_with_claims_marked_as_unverified(call, backend):
    claimed = ContactDetails("user-1", "gäst@example.com", "+49 30 1234")
    await call(contact=Contact(11, 12, "Gast", False, ContactDetails(), claimed))
    assert context_headers(backend.requests[0]) == {
        "X-Chatwoot-Account-Id": "3",
        "X-Chatwoot-Assistant-Id": "8",
        "X-Chatwoot-Tool-Slug": "custom_orders",
        "X-Chatwoot-Conversation-Id": "21",
        "X-Chatwoot-Conversation-Display-Id": "5",
        "X-Chatwoot-Contact-Id": "11",
        "X-Chatwoot-Contact-Email": "g%C3%A4st@example.com",
        "X-Chatwoot-Contact-Phone": "+49 30 1234",
        "X-Chatwoot-Contact-Inbox-Id": "12",
        "X-Chatwoot-Contact-Inbox-Verified": "false",
    }


async def test_beside_verified_stands_only_what_was_proven(call, backend):
    await call(
        contact=Contact(
            11, 12, None, True, ContactDetails("user-1"), ContactDetails(email="a@b.example")
        )
    )
    headers = context_headers(backend.requests[0])
    assert headers["X-Chatwoot-Contact-Inbox-Verified"] == "true"
    assert headers["X-Deskhand-Contact-Identifier"] == "user-1"
    assert "X-Chatwoot-Contact-Email" not in headers


async def test_context_can_be_switched_off(call, backend):
    await call(send_context=False)
    assert context_headers(backend.requests[0]) == {}


@pytest.mark.parametrize("trusted", [True, False])
async def test_a_call_over_tls_needs_a_trusted_authority(call, tmp_path, monkeypatch, trusted):
    authority = trustme.CA()
    (authority if trusted else trustme.CA()).cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    with Loopback(tls=tls) as secure:
        result = await call(url=secure.url, http_method="POST")
    assert (result.outcome, len(secure.requests)) == (("ok", 1) if trusted else ("failed", 0))
    assert trusted or "SSL_CERT_FILE" in result.attempts[0].error
