"""Carries a request's pieces through the filters that only edit text.

Any other filter gives a plain value, which is escaped whole.
"""

from collections.abc import Callable, Sequence

from liquid.filter import flatten

from deskhand.tools.templates import limits
from deskhand.tools.templates.errors import RenderError
from deskhand.tools.templates.pieces import (
    Composed,
    Joined,
    JsonText,
    Output,
    Piece,
    Replaced,
    UrlEncoded,
    Written,
    as_text,
    piece_text,
)

Edit = Callable[[str], str]

_BY_PIECE = {"upcase", "downcase", "strip_newlines", "remove"}
_STRIPS = {"strip", "lstrip", "rstrip"}
# Added to be safe, these leave a number a number.
_NUMBER_PRESERVING = {*_STRIPS, "strip_newlines", "escape", "escape_once"}
_EDITS = {
    *_BY_PIECE,
    *_STRIPS,
    *("capitalize", "squish", "slice", "truncate", "truncatewords", "strip_html"),
    *("escape", "escape_once", "newline_to_br"),
    *("remove_first", "remove_last", "replace", "replace_first", "replace_last"),
}


def track_filter(
    name: str, run: Callable[[object], object], value: object, arguments: Sequence[object]
) -> object:
    """Apply a filter by `run(value)`, and keep the result's pieces where they can be told."""
    result = run(value)
    if not isinstance(result, str):
        return result
    if name in ("append", "prepend"):
        pair = [Output(as_text(value)), Output(as_text(arguments[0]))]
        return Written.of(_inline_literals(pair if name == "append" else pair[::-1]))
    if name == "join" and arguments and _is_literal(arguments[0]):
        return _track_join(value, str(arguments[0])) if isinstance(value, list | range) else result
    if name in _NUMBER_PRESERVING and isinstance(value, int | float):
        return Written([Output(value)])
    if name not in _EDITS or not isinstance(value, str):
        return result
    if name == "replace" and len(arguments) == 2 and _is_literal(arguments[1]):
        return _track_replace(value, as_text(arguments[0]), str(arguments[1]), result)
    if result == value and not isinstance(value, Written):
        return value
    return _track_edit(name, lambda text: as_text(run(text)), value, result)


def track_body_filter(
    name: str, run: Callable[[object], object], value: object, arguments: Sequence[object]
) -> object:
    """Apply a filter in a body. After `json` it edits the string itself, and not its escapes."""
    edits = name in _EDITS and name not in _STRIPS
    if edits and isinstance(value, JsonText) and isinstance(value.value, str):
        return JsonText(track_filter(name, run, value.value, arguments))
    return track_filter(name, run, value, arguments)


def _is_literal(value: object) -> bool:
    return isinstance(value, Written) and value.is_literal


def _inline_literals(outputs: list[Output]) -> list[Piece]:
    return [str(each.value) if _is_literal(each.value) else each for each in outputs]


def _interleave(items: Sequence[object], separator: str) -> list[Piece]:
    limits.require(2 * len(items), limits.MAX_PIECES, "parts in a value")
    return [piece for item in items for piece in (separator, Output(item))][1:]


def _track_join(items: Sequence[object], separator: str) -> Joined:
    joined = Joined(_interleave(flatten(items), separator))
    joined.separator = separator
    return joined


def _track_replace(value: str, old: str, new: str, result: str) -> str:
    """Track `replace`. The replacement stays the admin's text: it is often manual escaping."""
    if not old or (new == "+" and old != " "):
        return result
    if (old, new) == ("\\", "\\" * 4):
        # Ruby halves the backslashes of a replacement, so this is how Captain doubles one.
        new = "\\" * 2
        result = value.replace(old, new)

    def replace(text: str) -> str:
        if old not in text:
            return text
        if isinstance(text, Composed):
            return _map_pieces(text, lambda literal: literal.replace(old, new), replace)
        if isinstance(text, UrlEncoded):
            return UrlEncoded(text.replace(old, new))
        pieces = _interleave(text.split(old), new)
        return Replaced(piece for piece in pieces if piece_text(piece))

    return _verify(replace(value), result, value)


def _track_edit(name: str, edit: Edit, value: str, result: str) -> str:
    if isinstance(value, UrlEncoded):
        return UrlEncoded(result)
    if not isinstance(value, Composed):
        return result
    if name in _STRIPS:
        start = 0 if name == "rstrip" else len(value) - len(value.lstrip())
        return _verify(
            _delete(_delete(value, start + len(result), len(value)), 0, start),
            result,
            value,
        )
    if name in ("remove_first", "remove_last", "truncate"):
        start = _first_difference(value, result)
        if name != "truncate":
            return _verify(_delete(value, start, start + len(value) - len(result)), result, value)
        if isinstance(value, Replaced):
            return Replaced([Output(_delete(value, start, len(value))), Output(result[start:])])
    if name in _BY_PIECE:
        each = _map_pieces(value, edit, lambda text: _track_edit(name, edit, text, edit(text)))
        return _verify(each, result, value)
    return str(result)


def _verify(composed: str, result: str, value: str) -> str:
    """Return the tracked text if it equals the filter's real result, and else that result."""
    if composed == result:
        return composed
    if isinstance(value, Written) and not value.is_literal and _opens_json(value):
        raise RenderError(
            "A filter cannot edit captured JSON like this. Filter the values inside the capture."
        )
    return result


def _opens_json(value: Written) -> bool:
    return any(isinstance(piece, str) and '":' in piece for piece in value.pieces)


def _map_pieces(value: Composed, edit_literal: Edit, edit_value: Edit) -> Composed:
    def edit(piece: Piece) -> Piece:
        if isinstance(piece, str):
            return edit_literal(piece)
        if isinstance(piece.value, str):
            edited = edit_value(piece.value)
            return piece if edited == piece.value else Output(edited, piece.variable)
        return piece

    return _with_pieces(value, [edit(piece) for piece in value.pieces])


def _delete(value: str, start: int, stop: int) -> str:
    start = max(start, 0)
    if start >= min(stop, len(value)):
        return value
    if not isinstance(value, Composed):
        rest = value[:start] + value[stop:]
        return UrlEncoded(rest) if isinstance(value, UrlEncoded) else rest
    pieces: list[Piece] = []
    offset = 0
    for piece in value.pieces:
        text = piece_text(piece)
        rest = _delete(text, start - offset, stop - offset)
        offset += len(text)
        if rest is text:
            pieces.append(piece)
        else:
            pieces.append(rest if isinstance(piece, str) else Output(rest, piece.variable))
    return _with_pieces(value, pieces)


def _with_pieces(original: Composed, pieces: list[Piece]) -> Composed:
    composed = type(original)(pieces)
    if isinstance(original, Joined) and isinstance(composed, Joined):
        composed.separator = original.separator
    return composed


def _first_difference(one: str, other: str) -> int:
    differing = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
