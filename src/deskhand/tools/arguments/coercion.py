"""Coerces a model's arguments to their schema where the meaning is beyond doubt, as "4" to 4."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject, parse_json
from deskhand.tools.arguments.schema import BRANCHES, Schema


def coerce(schema: Schema, value: Any, part: Any) -> Any:
    """Return the first conversion of `value` that fits `part`, or else one that has its type."""
    types = _allowed_types(schema, part)
    has_choices = any("enum" in each or "const" in each for each in schema.parts(part, BRANCHES))
    # Where no type is asked for, a change of type would only dodge the other rules.
    conversions = _conversions(schema, value, part) if types or has_choices else [value]
    misfits = []
    for converted in conversions:
        candidate = _coerce_children(schema, converted, part)
        if schema.fits(candidate, part):
            return candidate
        misfits.append(candidate)
    return next((each for each in misfits if schema.fits(each, {"type": types})), misfits[0])


def _allowed_types(schema: Schema, part: Any) -> list[str]:
    named = (each.get("type", []) for each in schema.parts(part, BRANCHES))
    return [name for each in named for name in ([each] if isinstance(each, str) else each)]


def _conversions(schema: Schema, value: Any, part: Any) -> Iterator[Any]:
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 2**53
    if is_whole and "integer" in _allowed_types(schema, part):
        yield int(value)
    yield value
    # No fraction becomes text: 4.10 has already lost its last digit.
    if isinstance(value, int):
        yield str(value).lower()
    if isinstance(value, str):
        yield from _matching_choice(schema, value, part)
        text = value.strip()
        with suppress(Invalid):
            parsed = parse_json(text.lower() if text.lower() in ("true", "false") else text)
            if parsed is not None and not isinstance(parsed, str):
                yield from _conversions(schema, parsed, part)


def _matching_choice(schema: Schema, value: str, part: Any) -> set[str]:
    alike = {
        choice
        for each in schema.parts(part, BRANCHES)
        for choice in each.get("enum", [each.get("const")])
        if isinstance(choice, str) and choice.casefold() == value.strip().casefold()
    }
    return alike if len(alike) == 1 else set()


def _coerce_children(schema: Schema, value: Any, part: Any) -> Any:
    if isinstance(value, dict):
        return _coerce_object(schema, value, part)
    if isinstance(value, list):
        parts = list(schema.parts(part, BRANCHES))
        items = [each["items"] for each in parts if isinstance(each.get("items"), dict)]
        if items and not any("prefixItems" in each for each in parts):
            return [coerce(schema, item, _any_of(items)) for item in value]
    return value


def _coerce_object(schema: Schema, value: JsonObject, part: Any) -> JsonObject:
    parts = list(schema.parts(part, BRANCHES))
    required = {name for each in schema.parts(part) for name in each.get("required", ())}
    properties = [each.get("properties", {}) for each in parts]
    extras = [each["additionalProperties"] for each in parts if "additionalProperties" in each]
    # An object that names no properties is free-form, except that a tool may have no parameters.
    is_free = not extras and part is not schema.root and not any(properties)
    allowed = [each for each in extras if each is not False]
    result = {}
    for name, child in value.items():
        declared = [each[name] for each in properties if name in each]
        if not declared and not allowed:
            if is_free or name in required:
                result[name] = child
            continue
        own = _any_of(declared or allowed)
        is_absent = child in (None, "") and name not in required and not schema.fits(child, own)
        if not is_absent:
            result[name] = coerce(schema, child, own)
    return result


def _any_of(parts: list[Any]) -> Any:
    return parts[0] if len(parts) == 1 else {"anyOf": parts}
