"""Records spans with the OpenTelemetry SDK, whose threads send them in batches.

The provider is never made the global one. FastAPI and the clients of MCP and Anthropic would then
add spans of their own, with URLs and error messages.
"""

import asyncio
import threading
from collections.abc import Sequence
from importlib.metadata import version
from typing import Self

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.sdk.resources import OTELResourceDetector, Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SpanExporter

from deskhand.base.logs import logger
from deskhand.base.spans.interface import NO_SPAN, Attributes, Span, SpanKind, Tracer, current_span

_FLUSH_SECONDS = 3


class SdkTracer(Tracer):
    is_on = True

    def __init__(self, exporters: Sequence[SpanExporter]) -> None:
        release = version("deskhand")
        defaults = Resource({"service.name": "deskhand", "service.version": release})
        resource = Resource.create(defaults.merge(OTELResourceDetector().detect()).attributes)
        self._exporters = exporters
        self._provider = TracerProvider(resource=resource, shutdown_on_exit=False)
        for exporter in exporters:
            self._provider.add_span_processor(BatchSpanProcessor(exporter))
        self._tracer = self._provider.get_tracer("deskhand", release)

    def start_trace(self, name: str, attributes: Attributes, shared: Attributes) -> Span:
        root = self._tracer.start_span(name, Context(), attributes=_present(shared, attributes))
        return _SdkSpan(self._tracer, root, shared) if root.is_recording() else NO_SPAN

    async def aclose(self) -> None:
        # The SDK waits 30 seconds for a collector, and only a daemon thread can be left behind.
        flushing = threading.Thread(target=self._provider.shutdown, daemon=True)
        flushing.start()
        await asyncio.to_thread(flushing.join, _FLUSH_SECONDS)
        if flushing.is_alive():
            logger.warning("the collector did not take the last spans in time")
            for exporter in self._exporters:
                exporter.shutdown()  # ends its retries


class _SdkSpan(Span):
    is_recording = True

    def __init__(self, tracer: trace.Tracer, span: trace.Span, shared: Attributes) -> None:
        self._tracer = tracer
        self._span = span
        self._shared = shared
        self._has_failed = False

    def __enter__(self) -> Self:
        self._token = current_span.set(self)
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind and not self._has_failed:
            self.fail(kind.__name__)
        self._span.end()
        current_span.reset(self._token)

    def child(self, name: str, attributes: Attributes, kind: SpanKind = "INTERNAL") -> Span:
        parent = trace.set_span_in_context(self._span, Context())
        given = _present(self._shared, attributes)
        span = self._tracer.start_span(name, parent, trace.SpanKind[kind], given)
        return _SdkSpan(self._tracer, span, self._shared)

    def set(self, attributes: Attributes) -> None:
        self._span.set_attributes(_present(attributes))

    def fail(self, error_type: str) -> None:
        self._has_failed = True
        self._span.set_attribute("error.type", error_type)
        self._span.set_status(trace.StatusCode.ERROR)


def _present(*groups: Attributes) -> dict[str, str | int | float]:
    return {name: value for group in groups for name, value in group.items() if value is not None}
