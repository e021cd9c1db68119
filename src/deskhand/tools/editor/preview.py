"""Previews the request that a tool would send, from sample values and without any I/O."""

from typing import Any
from uuid import UUID

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject, compact_json, parse_json
from deskhand.tools.arguments.validation import validate_arguments
from deskhand.tools.compiled import TRANSCRIPT, ReadyTool
from deskhand.tools.editor.sample_files import SAMPLE_NAME, sample_contents, with_sample_files
from deskhand.tools.fields.safety import bound_constants, bound_sources
from deskhand.tools.http.redaction import TraceRedactor
from deskhand.tools.http.request import body_as_text, build_request
from deskhand.tools.interface import CallContext
from deskhand.tools.templates import RenderError

_BY_FORMAT = {"date": "2030-01-31", "date-time": "2030-01-31T19:30:00Z", "email": "a@example.com"}
_BY_TYPE = {"integer": 1, "number": 1, "boolean": True, "array": [], "object": {}}
_SAMPLE_TRANSCRIPT = [
    {"author": "customer", "text": "This is a test.", "at": "2030-01-31T19:30:00Z"},
    {"author": "assistant", "text": "Thank you. Goodbye!", "at": "2030-01-31T19:30:05Z"},
]


def preview_request(tool: ReadyTool, samples: JsonObject, account_id: int) -> JsonObject:
    """Build the request with the real builder, and return it redacted, as a trace shows it."""
    arguments = example_arguments(tool, samples)
    files = sample_contents(arguments, tool.compiled.files)
    context = CallContext(account_id, idempotency_key=str(UUID(int=0)), files=files)
    try:
        request = build_request(tool, arguments, context, allow_empty=True)
    except RenderError as error:
        raise Invalid(error.message) from None
    redactor = TraceRedactor(tool.definition)
    body = body_as_text(tool, request)
    if link := tool.definition.mcp:
        params = {"name": link.name, "arguments": parse_json(body or "{}")}
        body = compact_json({"method": "tools/call", "params": params})
    return {
        "method": request.method,
        "url": redactor.url(request.url),
        "headers": redactor.request_headers(request.headers),
        "body": body and redactor.text(body),
    }


def example_arguments(tool: ReadyTool, samples: JsonObject) -> JsonObject:
    """Return the samples, with an example for each required value that they lack."""
    schema, bound = tool.compiled.schema, tool.definition.bound
    arguments = {
        name: _example_file(part) if name in tool.compiled.files else _example_value(name, part)
        for name, part in schema["properties"].items()
        if name in schema.get("required", ())
    }
    arguments |= {
        name: _example_value(name, tool.compiled.properties.get(name))
        for name in bound_sources(bound)
    }
    arguments |= samples | bound_constants(bound)
    try:
        arguments = validate_samples(tool, arguments)
    except Invalid:  # a value that is half typed is shown as it is
        arguments = with_sample_files(arguments, tool.compiled.files)
    return arguments | sample_transcript(tool)


def validate_samples(tool: ReadyTool, samples: JsonObject) -> JsonObject:
    """Return a test's arguments. With no conversation, staff give samples for bound values.

    As in a conversation, a constant cannot be overridden.
    """
    bound = tool.definition.bound
    own = validate_arguments(tool.spec, {k: v for k, v in samples.items() if k not in bound})
    own = with_sample_files(own, tool.compiled.files)
    for name, source in bound_sources(bound).items():
        if samples.get(name) is None:
            raise Invalid(f"Give a sample value for {name}, which stands for {source}.")
    return own | {name: samples[name] for name in bound_sources(bound)} | bound_constants(bound)


def sample_transcript(tool: ReadyTool) -> JsonObject:
    """Return a sample of the argument that the end of a conversation would add."""
    return {TRANSCRIPT: _SAMPLE_TRANSCRIPT} if tool.definition.trigger == "conversation_end" else {}


def _example_file(part: JsonObject) -> str | list[str]:
    return [SAMPLE_NAME] if "items" in part else SAMPLE_NAME


def _example_value(name: str, part: Any) -> Any:
    if not isinstance(part, dict):
        return name.upper()
    if part.get("enum"):
        return part["enum"][0]
    return _BY_FORMAT.get(part.get("format", ""), _BY_TYPE.get(str(part.get("type")), name.upper()))
