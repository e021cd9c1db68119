"""Reduces an operation's schemas to one self-contained JSON Schema, small enough for a model."""

from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject, compact_json, parse_json
from deskhand.import_export.openapi.document import (
    MAX_HOPS,
    OpenApiDocument,
    as_list,
    as_object,
    as_text,
    is_true,
    shorten,
)
from deskhand.tools.arguments.schema import compile_pattern

BUDGET = 12_000  # characters of JSON
MAX_REQUIRED = 48_000  # characters; an operation that requires more is skipped
MAX_DEPTH = 8
_MAX_CHOICES = 3_000  # characters
_NAMED_IN_A_NOTE = 8
_FIELD_OVERHEAD = len('"":,"properties":{}')

_NOTE_OPTIONAL = f"To keep within {BUDGET:,} characters, optional fields are left out from these on"
_NOTE_BUDGET = f"Not described further, as the parameters would pass {BUDGET:,} characters"
_NOTE_CYCLE = "Not described further, as it contains itself"
_NOTE_DEPTH = f"Not described further, as it lies more than {MAX_DEPTH} levels deep"
_NOTE_LIMIT = "A limit that is not a number is left out"
_NOTE_CHOICES = "The list of choices is too long, and is left out"

MAX_FIELD_DESCRIPTION = 300
_MAX_EXAMPLE = 100
_TYPES = ("string", "number", "integer", "boolean", "array", "object", "null")
_COUNTS = ("minLength", "maxLength", "minItems", "maxItems")
_BOUNDS = {"minimum": "exclusiveMinimum", "maximum": "exclusiveMaximum"}
_LIMITS = (*_COUNTS, *_BOUNDS, *_BOUNDS.values(), "multipleOf")
_KEPT_KEYWORDS = frozenset(
    {"type", "description", "format", "pattern", "enum", "const", "default", "example"}
    | {"nullable", "x-nullable", "readOnly", "items", "additionalProperties", *_LIMITS}
    | {"contentMediaType", "contentEncoding"}
)


@dataclass(eq=False)
class FlatSchema:
    """One level of a schema, with `$ref` and `allOf` merged in. Its children are still raw."""

    keywords: JsonObject = field(default_factory=dict)
    properties: JsonObject = field(default_factory=dict)
    required: set[str] = field(default_factory=set)
    branches: list[Any] = field(default_factory=list)

    @cached_property
    def plain(self) -> JsonObject:
        implied = "object" if self.properties else "array" if "items" in self.keywords else None
        return _convert_keywords(self.keywords, implied)

    @cached_property
    def fields(self) -> list[str]:
        """The names of the properties, the required ones first."""
        return sorted(self.properties, key=lambda name: name not in self.required)

    def update(self, other: "FlatSchema") -> None:
        self.keywords |= other.keywords
        self.required |= other.required
        self.branches = other.branches or self.branches
        for name, schema in other.properties.items():
            known = self.properties.get(name, schema)
            self.properties[name] = schema if known is schema else {"allOf": [known, schema]}


class Flattener:
    """Flattens the schemas of one description, each only once."""

    def __init__(self, document: OpenApiDocument) -> None:
        self._document = document
        # Holding the schema keeps its id from being used again.
        self._merged: dict[int, tuple[Any, FlatSchema]] = {}
        self._flattened: dict[FlatSchema, FlatSchema] = {}

    def flatten(self, schema: Any) -> FlatSchema:
        shape = self._merge(schema, ())
        if not (shape.properties and shape.branches):
            return shape
        if shape not in self._flattened:
            self._flattened[shape] = self._flatten_variants(shape)
        return self._flattened[shape]

    def _merge(self, schema: Any, inside: tuple[int, ...]) -> FlatSchema:
        if not isinstance(schema, dict) or id(schema) in inside:
            return FlatSchema()
        if len(inside) > MAX_HOPS:
            raise Invalid(f"A schema in it builds on more than {MAX_HOPS} others in a row.")
        if id(schema) not in self._merged:
            self._merged[id(schema)] = schema, self._build(schema, (*inside, id(schema)))
        return self._merged[id(schema)][1]

    def _build(self, schema: JsonObject, inside: tuple[int, ...]) -> FlatSchema:
        bases = [self._document.target(schema["$ref"])] if "$ref" in schema else []
        if bases and len(schema) == 1:
            return self._merge(bases[0], inside)
        shape = FlatSchema()
        for base in [*bases, *as_list(schema.get("allOf"))]:
            shape.update(self._merge(base, inside))
        if any(self._points_to(branch, schema) for branch in shape.branches):
            shape.branches = []  # a Cat that builds on "Cat or Dog" is a Cat
        own = FlatSchema(
            {key: value for key, value in schema.items() if key in _KEPT_KEYWORDS},
            as_object(schema.get("properties")),
            {as_text(name) for name in as_list(schema.get("required"))},
            as_list(schema.get("oneOf") or schema.get("anyOf")),
        )
        shape.update(own)
        return shape

    def _points_to(self, branch: Any, schema: JsonObject) -> bool:
        return "$ref" in as_object(branch) and self._document.target(branch["$ref"]) is schema

    def _flatten_variants(self, shape: FlatSchema) -> FlatSchema:
        """Give an object the fields of all its variants. The API judges the combination."""
        variants: dict[str, list[Any]] = {}
        for branch in shape.branches:
            for name, schema in self._merge(branch, ()).properties.items():
                variants.setdefault(name, []).append(schema)
        added = {
            name: schemas[0] if len(schemas) == 1 else {"anyOf": schemas}
            for name, schemas in variants.items()
            if name not in shape.properties
        }
        return replace(shape, properties=shape.properties | added, branches=[])


@dataclass(frozen=True)
class _Position:
    path: str = ""
    inside: tuple[FlatSchema, ...] = ()

    def below(self, shape: FlatSchema, name: str = "") -> "_Position":
        return _Position(".".join(filter(None, [self.path, name])), (*self.inside, shape))


class SchemaWriter:
    """Writes the schema of one operation within a budget of characters, and notes each cut.

    Required fields are written first, then the optional ones level by level. Writing stops when the
    budget is spent, so the work does not grow with what the references would expand to.
    """

    def __init__(self, shapes: Flattener) -> None:
        self._shapes = shapes
        self._used = 0
        self._queue: deque[tuple[FlatSchema, JsonObject, _Position]] = deque()
        self._cuts: dict[str, dict[str, None]] = {}

    def schema(self, top: FlatSchema) -> JsonObject:
        result: JsonObject = {"type": "object", "properties": {}}
        self._add_required(top, result, _Position())
        while self._queue:
            self._add_optional(*self._queue.popleft())
        return result

    def notes(self) -> list[str]:
        notes = []
        for reason, paths in self._cuts.items():
            more = len(paths) - _NAMED_IN_A_NOTE
            named = ", ".join(list(paths)[:_NAMED_IN_A_NOTE])
            notes.append(f"{reason}: {named}" + (f" (+{more:,})." if more > 0 else "."))
        return notes

    def _add_required(self, shape: FlatSchema, part: JsonObject, at: _Position) -> None:
        for name in shape.fields:
            if name not in shape.required:
                self._queue.append((shape, part, at))
                return
            if self._add(name, shape, part, at):
                part.setdefault("required", []).append(name)

    def _add_optional(self, shape: FlatSchema, part: JsonObject, at: _Position) -> None:
        for name in shape.fields:
            if name in shape.required:
                continue
            if self._used > BUDGET:
                self._note_cut(_NOTE_OPTIONAL, at.below(shape, name).path)
                return
            self._add(name, shape, part, at)

    def _add(self, name: str, parent: FlatSchema, part: JsonObject, at: _Position) -> bool:
        shape = self._shapes.flatten(parent.properties[name])
        if is_true(shape.keywords.get("readOnly")):
            return False
        self._used += len(name) * (2 if name in parent.required else 1)
        part.setdefault("properties", {})[name] = self._write(shape, at.below(parent, name))
        return True

    def _write(self, shape: FlatSchema, at: _Position) -> JsonObject:
        part = dict(shape.plain)
        if reason := self._reason_to_stop(shape, at):
            self._note_cut(reason, at.path)
            part = {"type": part["type"]} if "type" in part else {}
        if _has_bad_limit(shape.keywords):
            self._note_cut(_NOTE_LIMIT, at.path)
        if len(compact_json(part.get("enum", [])[:_MAX_CHOICES])) > _MAX_CHOICES:
            self._note_cut(_NOTE_CHOICES, at.path)
            del part["enum"]
        if "array" in part.get("type", ()):
            part["items"] = {}  # providers refuse an array without it
        self._used += len(compact_json(part)) + _FIELD_OVERHEAD
        if self._used > MAX_REQUIRED:
            raise Invalid(f"What it requires takes more than {MAX_REQUIRED:,} characters.")
        if not reason:
            self._add_children(shape, part, at)
        return part

    def _reason_to_stop(self, shape: FlatSchema, at: _Position) -> str | None:
        if shape in at.inside:
            return _NOTE_CYCLE
        if len(at.inside) > MAX_DEPTH:
            return _NOTE_DEPTH
        return _NOTE_BUDGET if self._used > BUDGET else None

    def _add_children(self, shape: FlatSchema, part: JsonObject, at: _Position) -> None:
        def child(schema: Any) -> JsonObject:
            return self._write(self._shapes.flatten(schema), at.below(shape))

        self._add_required(shape, part, at)
        if "items" in part:
            part["items"] = child(shape.keywords.get("items"))
        if others := shape.keywords.get("additionalProperties"):
            part["additionalProperties"] = child(others) or True
        # Not oneOf: once they are cut, a value may fit two.
        branches = []
        for branch in shape.branches:
            if self._used > BUDGET:
                self._note_cut(_NOTE_BUDGET, at.path)
                return
            branches.append(child(branch))
        if branches and all(branches):
            nullable = is_true(shape.keywords.get("nullable"))
            part["anyOf"] = [*branches, {"type": "null"}] if nullable else branches

    def _note_cut(self, reason: str, path: str) -> None:
        self._cuts.setdefault(reason, {})[path] = None


def _convert_keywords(given: JsonObject, implied_type: str | None) -> JsonObject:
    """Convert a schema's own keywords to JSON Schema 2020-12, leaving out malformed ones."""
    if _is_binary(given):
        given = given | {"type": "string", "format": "binary"}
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
            compile_pattern(pattern)
            plain["pattern"] = pattern
    return plain | _limits(given)


def _is_binary(given: JsonObject) -> bool:
    """Return whether a schema describes a file's bytes, as Swagger 2 or OpenAPI 3.1 writes it."""
    media_type = as_text(given.get("contentMediaType"))
    is_raw = media_type and "json" not in media_type and "contentEncoding" not in given
    return bool(is_raw) or "file" in (given.get("type"), given.get("format"))


def _has_bad_limit(given: JsonObject) -> bool:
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
    text = shorten(as_text(given.get("description")), MAX_FIELD_DESCRIPTION)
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
