"""Keeps rendered text as pieces, which remember whether the admin or a value wrote them.

Nothing is escaped while Liquid runs. The pieces are escaped at the end, when their place is known,
so it happens once however often they were captured, assigned or filtered on the way.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Self

from liquid import Undefined

from deskhand.tools.arguments.files import is_file_value
from deskhand.tools.templates import limits


@dataclass(frozen=True, slots=True)
class Output:
    """A value that the template printed, with the name of its variable."""

    value: object
    variable: str = ""


# A `str` here is the admin's own text.
Piece = str | Output


def piece_text(piece: Piece) -> str:
    return piece if isinstance(piece, str) else as_text(piece.value)


class Composed(str):
    """A string that remembers its pieces. Liquid sees only the string."""

    pieces: tuple[Piece, ...]
    weight: int

    def __new__(cls, pieces: Iterable[Piece]) -> Self:
        pieces = tuple(pieces)
        weight = len(pieces) + sum(
            piece.value.weight
            for piece in pieces
            if isinstance(piece, Output) and isinstance(piece.value, Composed)
        )
        limits.require(weight, limits.MAX_PIECES, "parts in a value")
        composed = super().__new__(cls, "".join(map(piece_text, pieces)))
        composed.pieces, composed.weight = pieces, weight
        return composed

    @property
    def is_literal(self) -> bool:
        return all(isinstance(piece, str) for piece in self.pieces)


class Written(Composed):
    """A quoted string, a capture, or `append` and `prepend`: the admin chose its structure."""

    @classmethod
    def of(cls, pieces: Iterable[Piece]) -> "Written":
        flat: list[Piece] = []
        for piece in pieces:
            inner = piece.value if isinstance(piece, Output) else None
            # Text that grows in a loop would otherwise nest one level deeper each round.
            if isinstance(inner, Written) and not flat:
                flat.extend(inner.pieces)
            else:
                flat.append(piece)
        return cls(flat)


class Joined(Composed):
    """A list's items around the admin's separator."""

    separator: str


class Replaced(Composed):
    """A value with the admin's text wherever `replace` matched. The value chose its structure."""


class JsonText(str):
    """The result of `json`."""

    value: object

    def __new__(cls, value: object) -> Self:
        text = super().__new__(cls, as_json(value))
        text.value = value
        return text


class UrlEncoded(str):
    """The result of `url_encode`."""


def as_text(value: object, separator: str = "") -> str:
    """Print a value as Liquid does, never in Python's notation."""
    if isinstance(value, str):
        return value
    if value is None or isinstance(value, Undefined):
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, range):
        return f"{value.start}..{value.stop - 1}"
    if isinstance(value, dict) and is_file_value(value):
        return str(value["name"])
    if isinstance(value, list | tuple):
        if value and all(map(is_file_value, value)):
            return ", ".join(map(as_text, value))
        if any(isinstance(item, dict) and item for item in value):
            return as_json(value)
        return separator.join(as_text(item, separator) for item in value)
    if isinstance(value, Mapping):
        return as_json(value)
    return str(value)


def as_json(value: object) -> str:
    return _ENCODER.encode(value)


def _json_default(value: object) -> object:
    if isinstance(value, range):
        return list(value)
    if isinstance(value, date):
        return value.isoformat()
    # `forloop` is a mapping too, but reading it would advance the loop.
    if isinstance(value, Mapping) and not isinstance(value, Undefined | Iterator):
        return dict(value)
    return str(value) or None


_ENCODER = json.JSONEncoder(
    ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_json_default
)
