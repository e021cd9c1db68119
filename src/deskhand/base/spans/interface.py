"""The spans that features start. These base classes record nothing, and stand for "tracing is off".

A span takes ids, counts and names that an admin chose. It never takes what a customer, a model or a
backend wrote, and of an exception only its class.

The current span is kept here, and not in OpenTelemetry's own context. Libraries read that one, and
would add a `traceparent` to their requests to models and MCP servers.
"""

from collections.abc import Mapping
from contextvars import ContextVar
from typing import Literal, NamedTuple, Self

Attributes = Mapping[str, str | int | float | None]  # None leaves an attribute out
SpanKind = Literal["INTERNAL", "CLIENT"]


class Variable(NamedTuple):
    """An environment variable. Its value is empty if it is not set."""

    name: str
    value: str


class Span:
    """One timed operation. Within its `with` block it is the current span."""

    is_recording = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        """End the span. An exception makes it a failure, unless `fail` has already named one."""

    def child(self, name: str, attributes: Attributes, kind: SpanKind = "INTERNAL") -> "Span":
        return self

    def set(self, attributes: Attributes) -> None:
        """Add attributes."""

    def fail(self, error_type: str) -> None:
        """Mark the span as failed, with one of a few fixed words or an HTTP status."""


NO_SPAN = Span()
current_span = ContextVar("current_span", default=NO_SPAN)


class Tracer:
    """Starts the traces of one server."""

    is_on = False

    def start_trace(self, name: str, attributes: Attributes, shared: Attributes) -> Span:
        """Return the root span of a new trace. All of its spans get the `shared` attributes."""
        return NO_SPAN

    async def aclose(self) -> None:
        """Send the spans that are left."""
