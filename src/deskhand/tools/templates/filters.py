"""Holds Liquid's filters to the limits, and carries pieces through those that only edit text.

Any other filter gives a plain value, which is escaped whole.
"""

import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from liquid import Environment
from liquid.builtin.filters import array, misc, string
from liquid.filter import flatten, math_filter, sequence_filter, string_filter, with_environment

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

Filter = Callable[..., object]
Edit = Callable[[str], str]

_MARKUP = re.compile(
    r"<script\b.*?(?:</script>|\Z)|<style\b.*?(?:</style>|\Z)|<!--.*?(?:-->|\Z)|<[^<>]*>",
    re.DOTALL | re.IGNORECASE,
)
_TOO_MANY_DIGITS = 10**limits.MAX_DIGITS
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


def install_filters(environment: Environment) -> None:
    """Replace the filters that could multiply a value by ones that check its size first."""
    filters = environment.filters
    # Neither is standard Liquid, and both would promise a say in escaping.
    del filters["safe"], filters["escapejs"]
    filters.update(
        concat=_concat,
        date=_date,
        join=_join,
        json=_json,
        money=_money,
        number=_number,
        replace=_replace,
        split=_split,
        strip_html=_strip_html,
        uniq=_uniq,
        url_encode=_url_encode,
    )


def reads_text(name: str) -> bool:
    return name != "slice" and hasattr(string, name)


def text_argument(value: object) -> object:
    """Convert to text what the library would print as `None`, `True` or `{'a': 1}`."""
    return as_text(value) if value is None or isinstance(value, bool | list | dict) else value


def check_result(value: object) -> None:
    if isinstance(value, str):
        limits.require_text(len(value))
    elif isinstance(value, list):
        limits.require_items(len(value))
    elif isinstance(value, int) and abs(value) >= _TOO_MANY_DIGITS:
        limits.require(limits.MAX_DIGITS + 1, limits.MAX_DIGITS, "digits in a number")


def _json(value: object) -> JsonText:
    return JsonText(value)


@math_filter
def _money(amount: float, separator: object = ".") -> str:
    cents = Decimal(str(amount)).quantize(Decimal("0.01"), ROUND_HALF_UP) + 0  # never -0.00
    return str(cents).replace(".", as_text(separator)[:1])


@math_filter
def _number(number: float) -> str:
    return f"{Decimal(str(number)):f}"


@with_environment
def _url_encode(value: object, *, environment: Environment) -> UrlEncoded:
    return UrlEncoded(string.url_encode(value, environment=environment))


@string_filter
def _replace(text: str, old: object, new: object = "") -> str:
    old, new = as_text(old), as_text(new)
    limits.require_text(len(text) + text.count(old) * (len(new) - len(old)))
    return text.replace(old, new)


@string_filter
def _split(text: str, separator: object) -> object:
    limits.require_items(text.count(as_text(separator)))
    return string.split(text, separator)


@sequence_filter
def _join(items: Any, separator: object = " ") -> str:
    texts, separator = [as_text(item) for item in items], as_text(separator)
    limits.require_text(sum(map(len, texts)) + len(separator) * (len(texts) - 1))
    return separator.join(texts)


def _concat(first: object, second: object) -> object:
    # A short list can repeat one huge item, so the items are measured too.
    items = array.concat(first, second)
    limits.require_items(len(items))
    length = 0
    for item in items:
        length += len(as_text(item))
        limits.require_text(length)
    return items


@with_environment
def _date(value: object, pattern: object, *, environment: Environment) -> object:
    limits.require(len(as_text(pattern)), limits.MAX_DATE_TEXT, "characters in a date format")
    if value is None or (isinstance(value, str) and len(value) > limits.MAX_DATE_TEXT):
        return value
    return misc.date(value, pattern, environment=environment)


# The library's own `strip_html` and `uniq` take quadratic time.


@string_filter
def _strip_html(text: str) -> str:
    return _MARKUP.sub("", text)


@sequence_filter
def _uniq(items: Any, key: object = None) -> list[object]:
    firsts: dict[Hashable, object] = {}
    for item in items:
        if key is not None and not isinstance(item, Mapping):
            raise TypeError("only objects have properties")
        firsts.setdefault(_identity(item if key is None else item.get(key)), item)
    return list(firsts.values())


def _identity(value: object) -> Hashable:
    if isinstance(value, dict):
        return frozenset((key, _identity(child)) for key, child in value.items())
    if isinstance(value, list | tuple):
        return tuple(map(_identity, value))
    return value if isinstance(value, Hashable) else None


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
            _delete(_delete(value, start + len(result), len(value)), 0, start), result, value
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
