"""The `execute_tool` span of a call or a lookup, in OpenTelemetry's GenAI conventions."""

from deskhand.base.spans.interface import Span, current_span
from deskhand.tools.interface import Result, Tool
from deskhand.tools.traces import WaitsFor

_NO_SUCH_TOOL = "_OTHER"  # OpenTelemetry's word for a value outside the known ones


def tool_span(tool: Tool | None, origin: str, call_id: str | None = None) -> Span:
    """Return the span for a call. A name that the model made up could quote the customer."""
    name = tool.spec.name if tool else _NO_SUCH_TOOL
    attributes = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": name,
        "gen_ai.tool.type": "function",
        "gen_ai.tool.call.id": call_id if tool else None,  # some servers build it from the name
        "deskhand.call.origin": origin,
    }
    return current_span.get().child(f"execute_tool {name}", attributes)


def record_result(span: Span, result: Result, waits_for: WaitsFor | None = None) -> None:
    """Add how the call ended. A refusal is no error: the checks and rules have done their job."""
    if span.is_recording:
        span.set(
            {
                "deskhand.call.outcome": result.outcome,
                "deskhand.call.waits_for": waits_for,
                "http.response.status_code": result.status,
            }
        )
        if result.outcome not in ("ok", "refused"):
            span.fail(result.outcome)
