"""Reduces an operation's schemas to one self-contained JSON Schema, small enough for a model."""

from collections import deque
from dataclasses import dataclass
from typing import Any

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.portability.openapi.document import is_true
from deskhand.portability.openapi.keywords import unreadable_limits
from deskhand.portability.openapi.shapes import Shape, Shapes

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


@dataclass(frozen=True)
class _Position:
    path: str = ""
    inside: tuple[Shape, ...] = ()

    def below(self, shape: Shape, name: str = "") -> "_Position":
        return _Position(".".join(filter(None, [self.path, name])), (*self.inside, shape))


class Cutter:
    """Writes the schema of one operation within a budget of characters, and notes each cut.

    Required fields are written first, then the optional ones level by level. Writing stops when the
    budget is spent, so the work does not grow with what the references would expand to.
    """

    def __init__(self, shapes: Shapes) -> None:
        self._shapes = shapes
        self._used = 0
        self._queue: deque[tuple[Shape, JsonObject, _Position]] = deque()
        self._cuts: dict[str, dict[str, None]] = {}

    def schema(self, top: Shape) -> JsonObject:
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

    def _add_required(self, shape: Shape, part: JsonObject, at: _Position) -> None:
        for name in shape.fields:
            if name not in shape.required:
                self._queue.append((shape, part, at))
                return
            if self._add(name, shape, part, at):
                part.setdefault("required", []).append(name)

    def _add_optional(self, shape: Shape, part: JsonObject, at: _Position) -> None:
        for name in shape.fields:
            if name in shape.required:
                continue
            if self._used > BUDGET:
                self._note_cut(_NOTE_OPTIONAL, at.below(shape, name).path)
                return
            self._add(name, shape, part, at)

    def _add(self, name: str, parent: Shape, part: JsonObject, at: _Position) -> bool:
        shape = self._shapes.flatten(parent.properties[name])
        if is_true(shape.keywords.get("readOnly")):
            return False
        self._used += len(name) * (2 if name in parent.required else 1)
        part.setdefault("properties", {})[name] = self._write(shape, at.below(parent, name))
        return True

    def _write(self, shape: Shape, at: _Position) -> JsonObject:
        part = dict(shape.plain)
        if reason := self._reason_to_stop(shape, at):
            self._note_cut(reason, at.path)
            part = {"type": part["type"]} if "type" in part else {}
        if unreadable_limits(shape.keywords):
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

    def _reason_to_stop(self, shape: Shape, at: _Position) -> str | None:
        if shape in at.inside:
            return _NOTE_CYCLE
        if len(at.inside) > MAX_DEPTH:
            return _NOTE_DEPTH
        return _NOTE_BUDGET if self._used > BUDGET else None

    def _add_children(self, shape: Shape, part: JsonObject, at: _Position) -> None:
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
