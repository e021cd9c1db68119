"""Sends spans as OTLP/JSON, by rewriting the requests of the exporter for protobuf.

OpenTelemetry's own exporter for JSON is in beta, and requires an older SDK than Deskhand does.
"""

import base64
import json
from typing import Any

import requests
from google.protobuf.json_format import MessageToDict
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

_IDS = frozenset(["traceId", "spanId", "parentSpanId"])


def build_json_exporter() -> OTLPSpanExporter:
    return OTLPSpanExporter(session=_JsonSession(), compression=Compression.NoCompression)


class _JsonSession(requests.Session):
    def prepare_request(self, request: requests.Request) -> requests.PreparedRequest:
        assert isinstance(request.data, bytes)
        request.data = _to_json(request.data)
        prepared = super().prepare_request(request)
        prepared.headers["Content-Type"] = "application/json"
        return prepared


def _to_json(protobuf: bytes) -> bytes:
    """Convert a request. Unlike protobuf's own JSON, OTLP has numbers for enums and hex for ids."""
    message = ExportTraceServiceRequest.FromString(protobuf)
    body: dict[str, Any] = MessageToDict(message, use_integers_for_enums=True)
    scopes = (scope for resource in body["resourceSpans"] for scope in resource["scopeSpans"])
    for span in (span for scope in scopes for span in scope["spans"]):
        span |= {name: base64.b64decode(span[name]).hex() for name in _IDS & span.keys()}
    return json.dumps(body).encode()
