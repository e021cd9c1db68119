"""A schema's own keywords, from any version of OpenAPI into JSON Schema 2020-12."""

from contextlib import suppress
from typing import Any

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject, parse_json
from deskhand.portability.openapi.document import as_list, as_text, is_true, shortened
from deskhand.tools import patterns

MAX_FIELD_DESCRIPTION = 300
_MAX_EXAMPLE = 100
_TYPES = ("string", "number", "integer", "boolean", "array", "object", "null")
_COUNTS = ("minLength", "maxLength", "minItems", "maxItems")
_BOUNDS = {"minimum": "exclusiveMinimum", "maximum": "exclusiveMaximum"}
_LIMITS = (*_COUNTS, *_BOUNDS, *_BOUNDS.values(), "multipleOf")
KEPT = frozenset(
    {"type", "description", "format", "pattern", "enum", "const", "default", "example"}
    | {"nullable", "x-nullable", "readOnly", "items", "additionalProperties", *_LIMITS}
)


def plain_keywords(given: JsonObject, implied_type: str | None) -> JsonObject:
    """Convert a schema's own keywords to JSON Schema 2020-12, leaving out malformed ones."""
    named = as_list(given.get("type")) or [given.get("type") or implied_type]
    types = [name for name in _TYPES if name in named]
    nullable = is_true(given.get("nullable")) or is_true(given.get("x-nullable"))
    if nullable and types and "null" not in types:
        types.append("null")
    given = _coerce_quoted(given, types)
    plain: JsonObject = {"type": types[0] if len(types) == 1 else types} if types else {}
    if description := _description(given):
        plain["description"] = description
    if choices := [given["const"]] if "const" in given else as_list(given.get("enum")):
        if types in (["string"], ["string", "null"]):  # as in YAML's `enum: [1, 2]`
            choices = [str(each) if type(each) in (int, float) else each for each in choices]
        plain["enum"] = [*choices, None] if nullable and None not in choices else choices
    if type(given.get("default")) in (str, int, float, bool):
        plain["default"] = given["default"]
    if "string" in types and as_text(given.get("format")):
        plain["format"] = as_text(given["format"])
    if isinstance(pattern := given.get("pattern"), str):
        with suppress(Invalid):
            patterns.compiled(pattern)
            plain["pattern"] = pattern
    return plain | _limits(given)


def unreadable_limits(given: JsonObject) -> bool:
    """Return whether a schema has a limit that is not a number, and so is left out."""
    values = (_from_text(given[key]) for key in _LIMITS if given.get(key) is not None)
    return any(type(each) not in (int, float, bool) for each in values)


def _coerce_quoted(given: JsonObject, types: list[str]) -> JsonObject:
    """Read numbers and truth values that stand in quotes, where no text can be meant."""
    read = {key: _from_text(given[key]) for key in _LIMITS if key in given}
    if {"integer", "number", "boolean"} & set(types) and "string" not in types:
        read |= {key: _from_text(given[key]) for key in ("default", "const") if key in given}
        read["enum"] = list(map(_from_text, as_list(given.get("enum"))))
    return given | read


def _from_text(value: Any) -> Any:
    if isinstance(value, str):
        with suppress(Invalid):
            if type(read := parse_json(value)) in (int, float, bool):
                return read
    return value


def _description(given: JsonObject) -> str:
    text = shortened(as_text(given.get("description")), MAX_FIELD_DESCRIPTION)
    example = as_text(given.get("example"))
    return f"{text} Example: {example}".strip() if 0 < len(example) <= _MAX_EXAMPLE else text


def _limits(given: JsonObject) -> JsonObject:
    numbers = {key: value for key, value in given.items() if type(value) in (int, float)}
    limits = {key: int(numbers[key]) for key in _COUNTS if numbers.get(key, -1) >= 0}
    for inclusive, exclusive in _BOUNDS.items():
        if inclusive in numbers:  # before 3.1, "exclusive" was a flag
            limits[exclusive if given.get(exclusive) is True else inclusive] = numbers[inclusive]
        if exclusive in numbers:
            limits[exclusive] = numbers[exclusive]
    if numbers.get("multipleOf", 0) > 0:
        limits["multipleOf"] = numbers["multipleOf"]
    return limits
