"""From a backend's answer to an outcome, and the text that the model sees. No I/O."""

from dataclasses import dataclass
from http.client import responses
from typing import Any

from deskhand.base.egress import EgressError
from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject, parse_json
from deskhand.conversations.entries import Outcome
from deskhand.tools.shortening import shortened_json, shortened_text
from deskhand.tools.stored import ReadyTool
from deskhand.tools.templates import RenderError, TextTemplate

RESULT_BUDGET = 8_000
ERROR_BUDGET = 2_000
# A gateway gave up on a backend that may still be at work, or a form's "done, now look there".
_MAY_HAVE_HAPPENED = {303, 502, 504}
_UNKNOWN = "It is not known whether the action was carried out. Do not repeat it."
_DONE = "The action was carried out, but its details cannot be shown."
_FAILURES = {
    "timeout": "The service did not answer in time.",
    "dropped": "The connection to the service broke.",
    "too_large": "The service's response was too large to read.",
    "protocol": "The service's response could not be read.",
}


@dataclass(frozen=True)
class Shaped:
    outcome: Outcome
    text: str
    prose: bool = False
    template_error: str | None = None  # for staff alone


def status_line(status: int) -> str:
    """With the standard phrase, since a backend's own can hold anything."""
    return f"HTTP {status} {responses.get(status, '')}".rstrip()


def shape_response(tool: ReadyTool, arguments: JsonObject, status: int, text: str) -> Shaped:
    line = status_line(status)
    if not 200 <= status < 300:
        if tool.definition.writes and status in _MAY_HAVE_HAPPENED:
            return Shaped("unknown", f"{line}\n{_UNKNOWN}")
        shown = _fitted(text, ERROR_BUDGET) if 400 <= status < 500 else ""
        return Shaped("failed", f"{line}\n{shown}".rstrip())
    template = tool.compiled.response
    if template is None:
        return Shaped("ok", _fitted(text, RESULT_BUDGET) or line)
    try:
        rendered = template.render(_values(arguments, status, text)).strip()
    except RenderError as error:
        # Never the raw body instead: the template may be there to hold something back.
        if tool.definition.writes:
            return Shaped("ok", f"{line}\n{_DONE}", template_error=error.message)
        return Shaped("failed", _FAILURES["protocol"], template_error=error.message)
    return Shaped("ok", shortened_text(rendered, RESULT_BUDGET) or line, prose=bool(rendered))


def render_receipt(template: TextTemplate, arguments: JsonObject, status: int, text: str) -> str:
    """Raises RenderError."""
    return shortened_text(template.render(_values(arguments, status, text)).strip(), RESULT_BUDGET)


def _values(arguments: JsonObject, status: int, text: str) -> JsonObject:
    data = _parsed(text)
    return {"response": data, "r": data, "status": status, "arguments": arguments}


def shape_failure(tool: ReadyTool, error: EgressError) -> Shaped:
    """The error's own message is for staff: it names hosts and settings."""
    writes = tool.definition.writes
    if error.status is not None:
        if not 200 <= error.status < 300:
            return shape_response(tool, {}, error.status, "")
        if writes:
            return Shaped("ok", f"{status_line(error.status)}\n{_DONE}")
    if not error.sent:
        return Shaped("failed", "The service could not be reached. Nothing was sent.")
    cause = _FAILURES.get(error.kind, _FAILURES["dropped"])
    return Shaped("unknown", f"{cause} {_UNKNOWN}") if writes else Shaped("failed", cause)


def _parsed(text: str) -> Any:
    """Whatever the label says, because many backends send JSON as text/html."""
    try:
        return parse_json(text)
    except Invalid:
        return text.strip() or None


def _fitted(text: str, budget: int) -> str:
    data = _parsed(text)
    if isinstance(data, dict | list):
        return shortened_json(data, budget)
    return shortened_text(text.strip(), budget)
