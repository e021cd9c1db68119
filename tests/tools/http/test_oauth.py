import asyncio
import time
from urllib.parse import parse_qsl

import pytest

from tests.support.loopback import DROP, Answer, Loopback, json_answer


@pytest.fixture
def issuer():
    with Loopback() as server:
        server.issued, server.lifetime = {}, 3600

        def issue(request):
            token = f"access-token-{len(server.issued)}"
            server.issued[token] = time.monotonic()
            return json_answer({"access_token": token, "expires_in": server.lifetime})

        server.answer = issue
        yield server


@pytest.fixture
def oauth(issuer):
    config = {"token_url": issuer.url, "client_id": "shop", "client_secret": "hush+secret"}
    return {"auth_type": "oauth2", "auth_config": config, "http_method": "POST"}


async def test_a_short_lived_token_is_renewed_in_time_and_once_for_all(
    call, backend, issuer, oauth
):
    def check(request):
        age = time.monotonic() - issuer.issued[request.headers["Authorization"].split()[1]]
        return Answer(200 if age < 2 else 403)

    issuer.lifetime, backend.answer = 2, check
    for renewals, pause in ((1, 0), (2, 2)):
        await asyncio.sleep(pause)
        results = await asyncio.gather(*(call(**oauth) for _ in range(5)))
        assert {each.outcome for each in results} == {"ok"}
        assert len(issuer.requests) == renewals


@pytest.mark.parametrize(("second", "outcome"), [(200, "ok"), (401, "failed")])
async def test_a_401_brings_one_resend_under_the_same_key(call, backend, oauth, second, outcome):
    backend.answer = lambda _: Answer(401 if len(backend.requests) == 1 else second)
    assert (await call(**oauth)).outcome == outcome
    assert [
        (r.headers["Authorization"], r.headers["Idempotency-Key"]) for r in backend.requests
    ] == [
        ("Bearer access-token-0", "action-1"),
        ("Bearer access-token-1", "action-1"),
    ]


async def test_a_server_that_refuses_basic_gets_the_client_in_the_body(call, issuer, oauth):
    issue = issuer.answer
    issuer.answer = lambda r: Answer(401) if "Authorization" in r.headers else issue(r)
    assert [(await call(**oauth)).outcome for _ in range(2)] == ["ok", "ok"]
    _, accepted = issuer.requests
    assert dict(parse_qsl(accepted.body.decode()))["client_secret"] == "hush+secret"


@pytest.mark.parametrize("answer", [DROP, Answer(504), Answer(200, b"hush+secret"), "stall"])
async def test_without_a_token_a_write_plainly_fails(call, backend, issuer, oauth, answer):
    issuer.answer = (lambda _: issuer.closing.wait() and DROP) if answer == "stall" else answer
    result = await call(**oauth, timeout_seconds=1)
    assert (result.outcome, backend.requests) == ("failed", [])
    assert "No access token" in result.attempts[-1].error
    assert "hush" not in repr(result)


async def test_an_echoed_token_or_client_secret_is_redacted(call, backend, oauth):
    backend.answer = lambda request: json_answer([request.headers["Authorization"], "hush+secret"])
    result = await call(**oauth, receipt_template="{{ r[0] }}")
    assert result.receipt == "Bearer [redacted]"
    assert "access-token" not in repr(result)
    assert "hush" not in repr(result)
