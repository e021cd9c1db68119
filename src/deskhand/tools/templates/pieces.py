"""Keeps rendered text as pieces, which remember whether the admin or a value wrote them.

Nothing is escaped while Liquid runs. The pieces are escaped at the end, when their place is known,
so it happens once however often they were captured, assigned or filtered on the way.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from deskhand.tools.templates import limits
from deskhand.tools.templates.printing import as_json, as_text


@dataclass(frozen=True, slots=True)
class Output:
    """A value that the template printed, with the name of its variable."""

    value: object
    variable: str = ""


# A `str` here is the admin's own text.
Piece = str | Output


def text_of(piece: Piece) -> str:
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
        composed = super().__new__(cls, "".join(map(text_of, pieces)))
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
