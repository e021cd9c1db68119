"""The OTEL_* variables, and collectors that fail."""

import json
import re
import subprocess
import sys
import threading

import pytest
from structlog.testing import capture_logs

from deskhand.base.spans.environment import open_tracer
from tests.support.collector import Collector
from tests.support.loopback import Answer
from tests.support.process import ServerProcess, environment
from tests.support.scripted import says
from tests.support.server import eventually

ENDPOINT, PROTOCOL = "OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_PROTOCOL"


@pytest.fixture
def collector():
    with Collector() as running:
        yield running


@pytest.fixture
def trace(collector, monkeypatch):
    """Gives `trace(**variables)`, which makes a span under them, stops, and returns the log."""

    async def trace(*parts, **variables):
        with monkeypatch.context() as patched, capture_logs() as log:
            for name, value in ({ENDPOINT: collector.url} | variables).items():
                patched.setenv(name, value)
            tracer = open_tracer()
            with tracer.start_trace("work", {"tokens": 7}, {}) as span:
                for name in parts:
                    with span.child(name, {}, "CLIENT"):
                        pass
            await tracer.aclose()
        return log

    return trace


async def test_the_standard_variables_are_followed(trace, collector, capsys):
    await trace(OTEL_SERVICE_NAME="support", OTEL_EXPORTER_OTLP_HEADERS="x-key=a%20b")
    await trace(
        OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=f"{collector.url}/own",
        OTEL_EXPORTER_OTLP_TRACES_PROTOCOL="http/protobuf",
        OTEL_EXPORTER_OTLP_PROTOCOL="grpc",
        OTEL_RESOURCE_ATTRIBUTES="service.name=shop,region=eu",
        OTEL_TRACES_EXPORTER="otlp, console",
    )
    sent = [(each.path, each.headers["x-key"]) for each in collector.requests]
    assert sent == [("/v1/traces", "a b"), ("/own", None)]
    resources = [each.resource for each in collector.traces()]
    named = [(each["service.name"], each.get("region")) for each in resources]
    assert named == [("support", None), ("shop", "eu")]
    assert json.loads(capsys.readouterr().out)["name"] == "work"


async def test_spans_go_out_as_json_if_that_is_asked_for(trace, collector):
    others = {"OTEL_EXPORTER_OTLP_HEADERS": "x-key=a", "OTEL_EXPORTER_OTLP_COMPRESSION": "gzip"}
    assert await trace("part", **{PROTOCOL: "http/json"}, **others) == []

    [request] = collector.requests
    headers = [request.headers[name] for name in ("Content-Type", "Content-Encoding", "x-key")]
    assert (request.path, headers) == ("/v1/traces", ["application/json", None, "a"])
    part, work = request.json["resourceSpans"][0]["scopeSpans"][0]["spans"]
    assert re.fullmatch("[0-9a-f]{32} [0-9a-f]{16}", f"{work['traceId']} {work['spanId']}")
    assert (part["parentSpanId"], part["kind"]) == (work["spanId"], 3)
    assert work["attributes"] == [{"key": "tokens", "value": {"intValue": "7"}}]


async def test_each_way_to_switch_traces_off_sends_nothing(trace, collector):
    assert await trace(OTEL_SDK_DISABLED="True") == []
    assert await trace(OTEL_TRACES_EXPORTER="none") == []
    assert await trace(OTEL_TRACES_SAMPLER="traceidratio", OTEL_TRACES_SAMPLER_ARG="0") == []
    assert collector.requests == []


async def test_a_wrong_value_is_explained_and_stops_nothing(trace, collector):
    for name, value, cause in [
        (PROTOCOL, "grpc", f"{PROTOCOL}: For grpc, install the package opentelemetry-exporter-"),
        (PROTOCOL, "http", f"{PROTOCOL}: Choose http/protobuf, http/json or grpc."),
        (ENDPOINT, collector.host, f"{ENDPOINT}: Give a full address"),
        ("OTEL_TRACES_EXPORTER", "zipkin", "OTEL_TRACES_EXPORTER: Choose otlp, console or none."),
        ("OTEL_BSP_MAX_QUEUE_SIZE", "0", "max_queue_size must be a positive integer."),
    ]:
        [line] = await trace(**{name: value})
        assert (line["event"], line["log_level"]) == ("traces are off", "error")
        assert cause in line["cause"]
    assert collector.requests == []


@pytest.mark.slow
def test_a_failing_collector_gets_one_warning_and_holds_up_nothing(tmp_path, model, collector):
    env = {
        "DESKHAND_DATA_DIR": tmp_path,
        "DESKHAND_MODEL": "scripted",
        "DESKHAND_MODEL_URL": model.url,
        "DESKHAND_MODEL_STALL_SECONDS": 600,  # or a busy machine adds a warning to the log
        ENDPOINT: collector.url,
        "OTEL_EXPORTER_OTLP_HEADERS": "authorization=canary,canary without a name",
        "OTEL_EXPORTER_OTLP_TIMEOUT": 600,
        "OTEL_BSP_SCHEDULE_DELAY": 10,
        "OTEL_BSP_MAX_EXPORT_BATCH_SIZE": 1,
        "OTEL_PROPAGATORS": "b3",  # which is not installed
    }
    hangs = threading.Event()

    def refuse_and_then_hang(_):
        if len(collector.requests) > 3:
            hangs.set()
            collector.closing.wait()
        return Answer(401)

    collector.answer = refuse_and_then_hang
    model.always(says("Hello."))
    with ServerProcess(env) as server:
        chat = server.init().chat()
        chat.say("One")
        chat.say("Two")
        eventually(hangs.is_set)
        assert chat.say("Three")[-1]["text"] == "Hello."
        assert server.terminate() == 0
    log = [json.loads(line) for line in server.output.splitlines() if line.startswith("{")]
    assert [(line["event"], line.get("cause")) for line in log[1:]] == [  # after the bad header
        ("the collector takes no spans", "HTTP 401"),
        ("the collector did not take the last spans in time", None),
    ]
    assert "canary" not in server.output


_DEMO = """
import sys
from deskhand.cli.main import main
sys.argv[1:] = ["demo", "--ask", "Hi"]
try:
    main()
finally:
    print(*sys.modules, file=sys.stderr)
"""


@pytest.mark.slow
def test_without_an_endpoint_or_exporter_a_turn_loads_no_sdk(model):
    env = {"DESKHAND_MODEL": "scripted", "DESKHAND_MODEL_URL": model.url, "OTEL_SERVICE_NAME": "x"}
    model.will(says("Hello."))
    command = [sys.executable, "-c", _DEMO]
    done = subprocess.run(command, env=environment(env), capture_output=True, encoding="utf-8")
    assert done.stdout.endswith("Hello.\n"), done.stderr
    loaded = done.stderr.split()
    assert "deskhand.base.spans.environment" in loaded
    unwanted = ("opentelemetry.sdk", "opentelemetry.exporter", "google.protobuf")
    assert [name for name in loaded if name.startswith(unwanted)] == []
