"""An OTLP/HTTP receiver on loopback, which decodes the real protobuf."""

from dataclasses import dataclass, field

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.trace.v1.trace_pb2 import Span, Status

from tests.support.loopback import Answer, Loopback


@dataclass
class ReceivedSpan:
    name: str
    kind: str
    attributes: dict
    resource: dict
    failed: bool
    children: list = field(default_factory=list)

    def outline(self):
        """Return its name, its error if it has one, and the outlines of its children."""
        assert self.failed == ("error.type" in self.attributes)
        label = f"{self.name}: {self.attributes['error.type']}" if self.failed else self.name
        return (label, [each.outline() for each in self.children]) if self.children else label


class Collector(Loopback):
    def __init__(self):
        super().__init__(Answer(headers={"Content-Type": "application/x-protobuf"}))

    @property
    def received(self):
        """Every byte that came."""
        return b"".join(request.body for request in self.requests)

    def traces(self):
        """Return the root spans, oldest first. Each other span must lie within its parent."""
        found = [
            (span, _values(group.resource.attributes))
            for group in ExportTraceServiceRequest.FromString(self.received).resource_spans
            for scope in group.scope_spans
            for span in scope.spans
        ]
        roots, known = [], {}
        for span, resource in sorted(found, key=lambda pair: pair[0].start_time_unix_nano):
            assert not (span.events or span.links or span.status.message)
            kind = Span.SpanKind.Name(span.kind).removeprefix("SPAN_KIND_")
            failed = span.status.code == Status.STATUS_CODE_ERROR
            received = ReceivedSpan(span.name, kind, _values(span.attributes), resource, failed)
            known[span.trace_id, span.span_id] = received, span.end_time_unix_nano
            if span.parent_span_id:
                parent, end = known[span.trace_id, span.parent_span_id]
                assert span.end_time_unix_nano <= end
                parent.children.append(received)
            else:
                roots.append(received)
        return roots


def _values(attributes):
    return {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in attributes}
