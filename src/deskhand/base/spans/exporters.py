"""Builds the exporters. Each reads its own endpoint, headers, certificates and timeout."""

import logging
import math
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from enum import Enum
from importlib import import_module

from opentelemetry.sdk.trace import ReadableSpan
from opentelemetry.sdk.trace.export import ConsoleSpanExporter, SpanExporter, SpanExportResult
from yarl import URL

from deskhand.base.errors import Invalid
from deskhand.base.logs import logger
from deskhand.base.spans.interface import Variable
from deskhand.base.spans.otlp_json import build_json_exporter

_HTTP = "opentelemetry.exporter.otlp.proto.http"
_GRPC = "opentelemetry.exporter.otlp.proto.grpc"
_QUIET_SECONDS = 300  # between two warnings about the collector


def build_exporter(name: str, protocol: Variable, endpoint: Variable) -> SpanExporter:
    """Return the exporter for one name of OTEL_TRACES_EXPORTER, or raise Invalid."""
    if name == "console":
        return ConsoleSpanExporter(out=sys.stdout)
    if name != "otlp":
        raise Invalid("Choose otlp, console or none.", field="OTEL_TRACES_EXPORTER")
    match protocol.value.lower():
        case "" | "http/protobuf" | "http/json" as encoding:
            _check_http_endpoint(endpoint)
            exporter = build_json_exporter() if encoding == "http/json" else _load(_HTTP)
            return _QuietExporter(exporter, library_logger=f"{_HTTP}.trace_exporter")
        case "grpc":
            with suppress(ImportError):
                return _QuietExporter(_load(_GRPC), library_logger=f"{_GRPC}.exporter")
            raise Invalid(
                "For grpc, install the package opentelemetry-exporter-otlp-proto-grpc. "
                "Or choose http/protobuf, which collectors take on port 4318.",
                field=protocol.name,
            )
    raise Invalid("Choose http/protobuf, http/json or grpc.", field=protocol.name)


def _load(package: str) -> SpanExporter:
    exporter: SpanExporter = import_module(f"{package}.trace_exporter").OTLPSpanExporter()
    return exporter


def _check_http_endpoint(endpoint: Variable) -> None:
    with suppress(ValueError):  # its text may quote a password
        url = URL(endpoint.value)
        if not endpoint.value or (url.scheme in ("http", "https") and url.host):
            return
    raise Invalid("Give a full address that starts with http:// or https://.", field=endpoint.name)


class _QuietExporter(SpanExporter):
    """Wraps an exporter, and logs one warning now and then in place of its line for each retry."""

    def __init__(self, exporter: SpanExporter, library_logger: str) -> None:
        self._exporter = exporter
        self._library_logger = logging.getLogger(library_logger)
        self._thread: int | None = None
        self._cause: str | None = None
        self._warned_at = -math.inf
        self._lost = 0
        self._is_closed = False

    def export(self, spans: Sequence[ReadableSpan]) -> SpanExportResult:
        self._thread, self._cause = threading.get_ident(), None
        self._library_logger.addFilter(self._take_cause)
        try:
            result = self._exporter.export(spans)
        finally:
            self._library_logger.removeFilter(self._take_cause)
        if result is SpanExportResult.FAILURE and not self._is_closed:
            self._lost += len(spans)
            if time.monotonic() - self._warned_at >= _QUIET_SECONDS:
                cause = self._cause or "unavailable"
                logger.warning("the collector takes no spans", cause=cause, lost=self._lost)
                self._warned_at, self._lost = time.monotonic(), 0
        return result

    def _take_cause(self, record: logging.LogRecord) -> bool:
        """Keep the exporter's line out of the log, and note the status or error that it names."""
        if record.thread != self._thread:
            return True
        for value in record.args or ():
            if isinstance(value, int):
                self._cause = self._cause or f"HTTP {value}"
            elif isinstance(value, Enum):  # a status of gRPC
                self._cause = self._cause or value.name
            elif isinstance(value, Exception):  # its text quotes the address, which may hold a key
                self._cause = self._cause or type(value).__name__
        return False

    def shutdown(self) -> None:
        if not self._is_closed:
            self._is_closed = True
            self._exporter.shutdown()
