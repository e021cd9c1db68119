"""What a collector gets of turns, model requests and calls."""

import pytest

from tests.llm.providers.vendors import BY_NAME, point_providers_at
from tests.support.collector import Collector
from tests.support.loopback import json_answer
from tests.support.mcp_shop import McpShop
from tests.support.outages import silent
from tests.support.scripted import ScriptedModel, call, calls, chunk, event_stream, fails, says
from tests.support.shop import booking_tool, order_tool

ADA, CHAT = "invoke_agent Ada", "chat scripted"


@pytest.fixture
def collector(monkeypatch):
    with Collector() as running:
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", running.url)
        yield running


@pytest.fixture
def server_settings(collector):
    return {}


def flushed(server, collector):
    """Return the traces so far. A server sends what is left when it stops."""
    server.settle()
    server.restart()
    return collector.traces()


@pytest.mark.slow
def test_a_conversation_goes_out_as_nested_spans_without_anybodys_words(
    server, admin, model, backend, collector
):
    secret = {"auth_type": "bearer", "auth_config": {"token": "canary-token"}}
    order_tool(admin, backend, **secret)
    lookups = {"order": {"tool": "order_status", "arguments": {"id": "'canary-lookup'"}}}
    booking_tool(admin, backend, lookups=lookups)
    booking_tool(admin, backend, slug="archive", trigger="conversation_end", param_schema=None)
    backend.answer = lambda request: json_answer(
        {"note": "canary-result"}, 404 if "gone" in request.path else 200
    )
    chat = admin.chat({"name": "canary-name"}, instructions="canary-instructions")
    model.will(
        calls(
            call("order_status", {"id": "canary-argument"}, id="call_1"),
            call("order_status", {"id": "canary-gone"}),
            call("canary_tool", {}, id="canary_tool_0"),
        ),
        calls(call("book", {"guests": 2}), text="canary-aside"),
        says("canary-reply"),
        says("canary-wording"),
        calls(call("order_status", {"id": "canary-argument"}), call("book", {"guests": 3})),
        says("canary-suggestion"),
    )
    chat.say("canary-question")
    chat.say("Yes")
    admin.post(f"{chat.path}/updates", json={"text": "canary-news"}).raise_for_status()
    server.settle()
    admin.post(f"{chat.path}/suggestion").raise_for_status()
    chat.change(status="closed")

    traces = flushed(server, collector)
    order = "execute_tool order_status"
    booking = ("execute_tool book", [order])
    assert [trace.outline() for trace in traces] == [
        (ADA, [CHAT, order, f"{order}: failed", "execute_tool _OTHER: invalid", CHAT, booking]),
        (ADA, [booking, CHAT]),
        (ADA, [CHAT]),
        (ADA, [CHAT, order, "execute_tool book", CHAT]),
        (ADA, ["execute_tool archive"]),
    ]
    tasks = [trace.attributes["deskhand.task"] for trace in traces]
    assert tasks == ["turn", "turn", "update", "suggestion", "end_tools"]
    assert b"canary" not in collector.received

    turn = traces[0]
    request, read, *_, waiting = turn.children
    assert [turn.kind, request.kind, read.kind] == ["INTERNAL", "CLIENT", "INTERNAL"]
    assert turn.resource["service.name"] == "deskhand"
    shared = {"gen_ai.agent.name": "Ada", "gen_ai.conversation.id": chat.id}
    of_model = shared | {"gen_ai.provider.name": "openai", "gen_ai.request.model": "scripted"}
    assert turn.attributes == of_model | {
        "gen_ai.operation.name": "invoke_agent",
        "gen_ai.agent.id": str(chat.created["assistant_id"]),
        "deskhand.account.id": str(server.account_id),
        "deskhand.channel": "api",
        "deskhand.task": "turn",
    }
    assert 0 < request.attributes.pop("gen_ai.response.time_to_first_chunk") < 30
    assert request.attributes == of_model | {
        "gen_ai.operation.name": "chat",
        "gen_ai.usage.input_tokens": 100,
        "gen_ai.usage.output_tokens": 10,
        "gen_ai.usage.cache_read.input_tokens": 40,
        "server.address": "127.0.0.1",
        "server.port": int(model.host.partition(":")[2]),
        "deskhand.model.fallback": False,
    }
    assert read.attributes == shared | {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": "order_status",
        "gen_ai.tool.type": "function",
        "gen_ai.tool.call.id": "call_1",
        "http.response.status_code": 200,
        "deskhand.call.origin": "model",
        "deskhand.call.outcome": "ok",
    }
    assert waiting.attributes["deskhand.call.waits_for"] == "customer"


class TestWithAFallbackModel:
    @pytest.fixture
    def second(self):
        with ScriptedModel() as scripted:
            yield scripted

    @pytest.fixture
    def server_settings(self, collector, second):
        return {"allow_hosts": second.host, "model_stall_seconds": 1, "model_retry_seconds": 30}

    @pytest.mark.slow
    def test_each_attempt_has_its_span(self, server, admin, model, second, collector):
        spare = {"fallback_model": "spare", "fallback_model_url": second.url}
        model.will(event_stream(chunk({"content": "canary-piece"})), says("At nine."))
        second.will(fails(401, "canary-refusal"))
        admin.chat(**spare, fallback_model_key="canary-key").say("When?")
        model.will(silent(model))
        second.will(says("At ten."))
        admin.chat(**spare).say("When?")
        model.will(fails(400, "canary-quote"))
        admin.chat().say("When?")

        retried, stalled, failed = flushed(server, collector)
        assert retried.outline() == (ADA, [f"{CHAT}: CutOff", "chat spare: 401", CHAT])
        assert stalled.outline() == (ADA, [f"{CHAT}: CancelledError", "chat spare"])
        assert failed.outline() == (f"{ADA}: ErrorResponse", [f"{CHAT}: 400"])
        are_fallbacks = [each.attributes["deskhand.model.fallback"] for each in retried.children]
        assert are_fallbacks == [False, True, False]
        assert b"canary" not in collector.received


class TestWithLibrariesThatTraceThemselves:
    @pytest.fixture
    def shop(self):
        with McpShop() as running:
            yield running

    @pytest.fixture
    def server_settings(self, collector, shop):
        # On a busy machine, loading an SDK would count as a stall, and start a second attempt.
        return {"allow_hosts": shop.host, "model_stall_seconds": 600}

    @pytest.mark.slow
    @pytest.mark.parametrize(
        ("name", "provider"),
        [
            ("anthropic:claude-sonnet-5", "anthropic"),
            ("google:gemini-3-flash", "gcp.gemini"),
            ("openai:gpt-6.1-sol", "openai"),
        ],
    )
    def test_they_add_no_span_and_no_header(
        self, server, admin, shop, collector, monkeypatch, name, provider
    ):
        [tool] = admin.create("/mcp/tools", **shop.access, tools=[{"name": "orders.find"}])["items"]
        admin.patch(f"/tools/{tool['id']}", json={"read_only": True}).raise_for_status()
        with BY_NAME[name]() as vendor:
            point_providers_at(vendor.url, monkeypatch)
            vendor.will(calls(call(tool["slug"], {"number": "7"})), says("It has shipped."))
            admin.chat(model=name).say("Where is order 7?")

        [turn] = flushed(server, collector)
        request = f"chat {name.partition(':')[2]}"
        assert turn.outline() == (ADA, [request, f"execute_tool {tool['slug']}", request])
        assert turn.children[0].attributes["gen_ai.provider.name"] == provider
        assert len(shop.calls) == 1
        assert "traceparent" not in str([shop.calls, [dict(e.headers) for e in vendor.requests]])
