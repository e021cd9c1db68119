"""Lists the values that the editor offers for a rule, each with its type and a sample."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import Any, Literal

import sqlalchemy as sa

from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.base.pagination import PageRequest
from deskhand.tools.arguments.files import FILE_FORMAT
from deskhand.tools.compiled import StoredTool
from deskhand.tools.editor.response_fields import MAX_FIELDS, parse_traced_body, path_steps
from deskhand.tools.http.response_text import parse_body
from deskhand.tools.rules.expression import RuleError, Scope
from deskhand.tools.rules.ruling import LookupTrace
from deskhand.tools.traces import TraceFilter, list_calls

# "digits", "amount" and "date" are kinds of text, which a comparison may have to convert.
FieldType = Literal["number", "bool", "list", "string", "digits", "amount", "date", ""]

_MAX_DEPTH = 6
_MAX_SAMPLE = 40
_CEL_KEYWORDS = ("in", "true", "false", "null")
_BY_SCHEMA: dict[str, FieldType] = {
    "integer": "number",
    "number": "number",
    "boolean": "bool",
    "string": "string",
    "date": "date",
    "date-time": "date",
}


@dataclass(frozen=True)
class RuleField:
    path: str  # as both CEL and Liquid write it
    type: FieldType = ""  # empty if it is not known
    sample: str = ""


def fields_of_value(value: Any, path: str = "") -> list[RuleField]:
    """Return the plain values and lists in JSON. A list's first item stands for all."""
    return list(islice(_walk_value(value, path, _MAX_DEPTH), MAX_FIELDS))


def fields_of_schema(schema: JsonObject, path: str) -> list[RuleField]:
    """Return the same for the values that a JSON Schema describes."""
    return list(islice(_walk_schema(schema, path, _MAX_DEPTH), MAX_FIELDS))


def _walk_value(value: Any, path: str, levels_left: int) -> Iterator[RuleField]:
    if not levels_left:
        return
    if isinstance(value, dict):
        for key, step in _steps(value):
            yield from _walk_value(value[key], path + step, levels_left - 1)
    elif isinstance(value, list):
        yield RuleField(path, "list")
        for item in value[:1]:
            yield from _walk_value(item, f"{path}[0]", levels_left - 1)
    elif value is None:
        yield RuleField(path)
    else:
        sample = value if isinstance(value, str) else compact_json(value)
        yield RuleField(path, _type_of(value), sample[:_MAX_SAMPLE])


def _walk_schema(schema: Any, path: str, levels_left: int) -> Iterator[RuleField]:
    schema = schema if isinstance(schema, dict) else {}
    if not levels_left:
        return
    if schema.get("format") == FILE_FORMAT:
        yield from (RuleField(f"{path}.{key}", "string") for key in ("name", "content_type"))
        yield RuleField(f"{path}.size", "number")
    elif isinstance(parts := schema.get("properties"), dict):
        for key, step in _steps(parts):
            yield from _walk_schema(parts[key], path + step, levels_left - 1)
    elif schema.get("type") == "array":
        yield RuleField(path, "list")
        yield from _walk_schema(schema.get("items"), f"{path}[0]", levels_left - 1)
    else:
        kinds = (_BY_SCHEMA.get(str(schema.get(keyword))) for keyword in ("format", "type"))
        yield RuleField(path, next(filter(None, kinds), ""))


def _steps(value: JsonObject) -> Iterator[tuple[str, str]]:
    for key, step in path_steps(value):
        yield key, f'["{key}"]' if key in _CEL_KEYWORDS else step


def _type_of(value: str | float | bool) -> FieldType:
    if not isinstance(value, str):
        return "bool" if isinstance(value, bool) else "number"
    if number := re.fullmatch(r"-?\d+(\.\d+)?", value, re.ASCII):
        return "amount" if number[1] else "digits"
    with suppress(ValueError):
        datetime.fromisoformat(value)
        return "date"
    return "string"


def parse_response(body: str | None) -> Any:
    """Return what rules would see of a trace's body: its JSON, or else its text."""
    data = parse_traced_body(body or "")
    return parse_body(body or "") if data is None else data


def looked_up_responses(lookups: Sequence[LookupTrace]) -> JsonObject:
    """Return the first response of each tool that a call has looked up, by the tool's slug."""
    return {
        each.tool: parse_response(each.attempt.response["body"])
        for each in reversed(lookups)
        if each.outcome == "ok" and each.attempt and each.attempt.response
    }


def latest_responses(
    conn: sa.Connection, account_id: int, tools: Collection[StoredTool]
) -> JsonObject:
    """Return, by slug, what these tools and their lookups last answered, in a test or for real."""
    looked_up: JsonObject = {}
    own, newest = {}, PageRequest(limit=1)
    for tool in tools:
        for call in list_calls(conn, account_id, TraceFilter(tool_id=tool.id), newest).items:
            looked_up |= looked_up_responses(call.lookups)
        successes = TraceFilter(tool_id=tool.id, outcome="ok")
        for call in list_calls(conn, account_id, successes, newest).items:
            if call.attempts and (response := call.attempts[-1].response):
                own[tool.slug] = parse_response(response["body"])
    return looked_up | own


def remembered_samples(tools: Iterable[StoredTool], responses: Mapping[str, Any]) -> JsonObject:
    """Return each variable that a tool remembers, with a value that it had, or else None."""
    samples: JsonObject = {}
    for tool in tools:
        scope = Scope({"response": responses.get(tool.slug)})
        for name, expression in tool.compiled.rules.remember.items():
            samples.setdefault(name, None)
            with suppress(RuleError):
                samples[name] = expression.value(scope)
    return samples
