import traceback

import pytest

from deskhand.base.errors import UpstreamError
from deskhand.llm.models import ModelChoice
from tests.support.loopback import DROP, Answer, json_answer
from tests.support.scripted import chunk, event_stream, fails, says

HALF_A_CALL = {"index": 0, "id": "a", "function": {"name": "order_status", "arguments": "{}"}}
NO_QUOTA = {"error": {"message": "Pay.", "code": "insufficient_quota"}}
FAILURES = {
    "wrong key": (fails(401, "Incorrect key: the-secret"), "key was refused", True),
    "no access": (fails(403, "Not for the-secret"), "Not for [key]", True),
    "unknown model": (fails(404, "No such model"), "does not know this model", True),
    "quota": (json_answer(NO_QUOTA, 429), "quota is used up", True),
    "long context": (fails(400, "exceeds the available context size"), "too long", True),
    "error in a list": (json_answer([{"error": {"message": "Odd."}}], 400), "Odd.", True),
    "redirect": (Answer(307, headers={"Location": "/elsewhere"}), "redirects", True),
    "rate limit": (fails(429), "rate limit", False),
    "outage": (Answer(502, b"<h1>Bad gateway</h1>" * 500), "HTTP 502", False),
    "dropped": (DROP, "", False),
    "web page": (Answer(200, b"<html>", {"Content-Type": "text/html"}), "unreadable", False),
    "not JSON": (event_stream("{oops"), "unreadable", False),
    "odd JSON": (event_stream({"choices": 7}), "unreadable", False),
    "empty": (says(" "), "empty", False),
    "cut off": (event_stream(chunk({"content": "It has"})), "cut off", False),
    "token limit": (event_stream(chunk({"tool_calls": [HALF_A_CALL]}, "length")), "limit", True),
    "filtered": (event_stream(chunk({"content": "So"}, "content_filter")), "filter", True),
    "error after 200": (
        event_stream(chunk({"content": "It"}), {"error": {"message": "Overloaded."}}),
        "Overloaded.",
        False,
    ),
}


@pytest.fixture(params=["server's URL", "assistant's URL"])
def either(request, connect, scripted):
    def either(**settings):
        if request.param == "server's URL":
            return connect(model="m", model_url=scripted.url, model_key="the-secret", **settings)
        choice = ModelChoice("m", scripted.url, "the-secret")
        return connect(choice, allow_hosts=scripted.host, **settings)

    return either


async def failure_of(ask):
    with pytest.raises(UpstreamError) as raised:
        await ask()
    return raised.value


@pytest.mark.parametrize("kind", FAILURES)
async def test_a_failure_is_named_and_never_retried(either, scripted, kind):
    answer, words, permanent = FAILURES[kind]
    scripted.will(answer)
    error = await failure_of(either())
    assert words in error.message
    assert error.permanent is permanent
    assert len(error.message) < 500
    assert "the-secret" not in "".join(traceback.format_exception(error))
    scripted.assert_done()


async def test_the_providers_wait_is_passed_on(either, scripted):
    scripted.will(fails(429, headers={"Retry-After": "7"}))
    assert (await failure_of(either())).retry_after == 7


async def test_the_timeout_covers_a_stream_that_trickles(either, scripted):
    def trickle():
        while not scripted.closing.wait(0.02):
            yield from event_stream(chunk({"content": "la"})).body

    scripted.will(Answer(200, trickle(), {"Content-Type": "text/event-stream"}))
    error = await failure_of(either(model_timeout=0.2))
    assert "DESKHAND_MODEL_TIMEOUT" in error.message
    assert not error.permanent


async def test_a_failed_connection_names_the_setting(connect, scripted):
    url = scripted.url.replace("http:", "https:")
    error = await failure_of(connect(model="m", model_url=url, model_timeout=2))
    assert "No connection" in error.message
    assert "DESKHAND_MODEL_URL" in error.message


async def test_an_assistants_url_is_guarded_when_it_is_used(connect, scripted):
    error = await failure_of(connect(ModelChoice("m", scripted.url)))
    assert "DESKHAND_ALLOW_HOSTS" in error.message
    assert error.permanent
    assert not scripted.received


@pytest.mark.parametrize("provider", ["openai", "anthropic", "google", "ollama"])
async def test_no_providers_sdk_retries(vendor, connect, provider):
    vendor.answer = fails(503, "Busy.")
    error = await failure_of(connect(model=f"{provider}:some-model"))
    assert "Busy." in error.message
    assert (error.permanent, len(vendor.requests)) == (False, 1)


@pytest.mark.parametrize("provider", ["openai", "anthropic", "google"])
async def test_a_refused_key_is_named_by_where_it_was_set(vendor, connect, provider):
    vendor.answer = fails(401, "No.")
    model = f"{provider}:some-model"
    assert f"{provider.upper()}_API_KEY" in (await failure_of(connect(model=model))).message
    assert "model_key" in (await failure_of(connect(ModelChoice(model, key="own")))).message
    assert "secret" not in str(vendor.requests[1].headers)
