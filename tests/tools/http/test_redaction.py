import base64
import html
import json
from urllib.parse import quote, quote_plus

import pytest

from tests.support.loopback import Answer, json_answer

SECRET = 'Zq9/"hush" <word>+Xw7'


@pytest.mark.parametrize("status", [200, 401])
@pytest.mark.parametrize(
    "fields",
    [
        {"secret": SECRET},
        {"headers": {"X-Shop-Key": SECRET}},
        {"headers": {"X-Shop": f"Bearer {SECRET}"}},
        {"auth_type": "bearer", "auth_config": {"token": SECRET}},
        {"auth_type": "basic", "auth_config": {"username": "shop", "password": SECRET}},
        {"auth_type": "api_key", "auth_config": {"name": "X-K", "key": SECRET}},
        {"auth_type": "api_key", "auth_config": {"name": "k", "key": SECRET, "location": "query"}},
    ],
)
async def test_a_backend_that_echoes_the_request_leaks_nothing(call, backend, fields, status):
    backend.answer = lambda request: json_answer(
        [request.target, dict(request.headers)], status, {"X-Echo": SECRET, "Set-Cookie": "s=Zq9"}
    )
    result = await call(**fields)
    assert "[redacted]" in result.text
    for trace in ("Zq9", "Xw7", base64.b64encode(f"shop:{SECRET}".encode()).decode()):
        assert trace not in repr(result)


@pytest.mark.parametrize(
    "spelling",
    [
        quote(SECRET),
        quote_plus(SECRET),
        html.escape(SECRET),
        json.dumps(SECRET)[1:-1].replace("/", "\\/").replace("<", "\\u003C"),
    ],
)
async def test_an_escaped_secret_is_found_before_a_template_reworks_it(call, backend, spelling):
    backend.answer = Answer(200, f"key {spelling}.".encode())
    result = await call(secret=SECRET, response_template="{{ response | upcase }}")
    assert result.text == "KEY [REDACTED]."


async def test_short_secrets_and_descriptive_headers_do_not_shred_a_result(call, backend):
    backend.answer = Answer(200, b"latest test: 2 left in berlin until 2026-01-01")
    headers = {"X-Api-Version": "2026-01-01", "X-Shop": "berlin", "X-Tenant": "2"}
    result = await call(secret="test", headers=headers)
    assert result.text == "latest [redacted]: 2 left in berlin until 2026-01-01"
    assert {result.attempts[0].request["headers"][name] for name in headers} == {"[redacted]"}


@pytest.mark.parametrize("secret", ["4821", "48213377", "4821.50"])
async def test_a_numeric_secret_leaves_the_json_whole(call, backend, secret):
    backend.answer = Answer(200, f'{{"pin": {secret}, "total": 4821.75, "{secret}": 1}}'.encode())
    result = await call(secret=secret)
    assert json.loads(result.text) == {"pin": "[redacted]", "total": 4821.75, "[redacted]": 1}
    result = await call(secret=secret, response_template="{{ r.pin }} {{ r.total | plus: 1 }}")
    assert result.text == "[redacted] 4822.75"


@pytest.mark.parametrize(
    ("secret", "echo"),
    [
        ("48213377", "-1482133770"),
        ("hush-hush", r'"\u0068ush-hush"'),
        (r"hush\/hush", r'"hush\/hush"'),
        ('{"k": "hush"}', '{"k": "hush"}'),
    ],
)
async def test_a_secret_that_parsing_reworks_is_found(call, backend, secret, echo):
    backend.answer = Answer(200, f'{{"echo": [{echo}]}}'.encode())
    assert (await call(secret=secret)).text == '{"echo":["[redacted]"]}'


async def test_a_secret_is_found_before_it_is_cut_or_reworked(call, backend):
    backend.answer = json_answer({"key": SECRET})
    result = await call(secret=SECRET, response_template="{{ r.key | slice: 0, 4 }}")
    assert result.text == "[red"


async def test_the_model_sees_a_tenant_that_the_trace_hides(call, backend):
    order = {"shop": "acme-berlin", "shop_id": 20260518}
    backend.answer = json_answer(order)
    result = await call(headers={"X-Tenant": "acme-berlin", "X-Author": "20260518"})
    assert json.loads(result.text) == order
    assert "acme-berlin" not in repr(result.attempts)
    assert "20260518" not in repr(result.attempts)


@pytest.mark.parametrize(
    "name", ["X-Key", "X-Token", "X-Secret", "X-Auth", "Content-Signature", "X-Password", "Cookie"]
)
async def test_a_header_named_like_a_credential_is_hidden_from_the_model(call, backend, name):
    backend.answer = json_answer({"echo": "hush42"})
    assert (await call(headers={name: "hush42"})).text == '{"echo":"[redacted]"}'
