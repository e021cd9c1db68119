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
        {"headers": {"X-Tenant": SECRET}},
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
