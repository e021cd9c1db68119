"""Serialises values in OpenAPI's styles. Only the style's own separators stay unescaped."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any
from urllib.parse import quote

from deskhand.base.jsontext import compact_json
from deskhand.tools.fields.placement import Place
from deskhand.tools.templates import RenderError

Pair = tuple[str, str]  # a plain name, and a percent-encoded value
Escape = Callable[[str], str]

percent_encode: Escape = partial(quote, safe="")
_DELIMITERS = {"spaceDelimited": " ", "pipeDelimited": "|", "tabDelimited": "\t"}


def as_text(name: str, value: Any, place: Place, escape: Escape = percent_encode) -> str:
    """Serialise a value for the path or a header."""
    if place.style == "matrix":
        found = as_pairs(name, value, place)
        return "".join(f";{percent_encode(key)}" + (text and f"={text}") for key, text in found)
    prefix = "." if place.style == "label" else ""
    if not place.explode or place.style not in (None, "simple", "label"):
        return prefix + _join(name, value, place, escape)
    if isinstance(value, dict):
        parts = [f"{percent_encode(key)}={escape(text)}" for key, text in _members(value)]
    else:
        parts = [escape(text) for text in _items(value)]
    return prefix + (prefix or ",").join(parts)


def as_pairs(name: str, value: Any, place: Place) -> list[Pair]:
    """Serialise a value for the query, a form or cookies."""
    if place.style == "deepObject":
        return list(_deep_object_pairs(name, value))
    explode = place.style in (None, "form") if place.explode is None else place.explode
    if place.style == "json" or not explode:
        is_left_out = value in ([], {}) and place.style != "json"
        return [] if is_left_out else [(name, _join(name, value, place, percent_encode))]
    if isinstance(value, dict):
        return [(key, percent_encode(text)) for key, text in _members(value)]
    return plain_pairs(name, value)


def plain_pairs(name: str, value: Any) -> list[Pair]:
    """Serialise a value that has no style: a list repeats its key, and an object is JSON."""
    return [(name, percent_encode(text)) for text in _items(value)]


def join_pairs(pairs: list[Pair], separator: str = "&") -> str:
    return separator.join(f"{percent_encode(name)}={text}" for name, text in pairs)


def _join(name: str, value: Any, place: Place, escape: Escape) -> str:
    if place.style == "json":
        return escape(compact_json(value))
    if not isinstance(value, dict | list):
        return escape(_scalar(value))
    is_object = isinstance(value, dict)
    parts = [text for member in _members(value) for text in member] if is_object else _items(value)
    delimiter = _DELIMITERS.get(place.style or "", ",")
    separator = "," if delimiter == "," else escape(delimiter)
    if escape(delimiter) == separator and any(delimiter in part for part in parts):
        raise RenderError(f"An item of '{name}' may not hold {delimiter!r}, which separates them.")
    return separator.join(map(escape, parts))


def _deep_object_pairs(name: str, value: Any) -> Iterator[Pair]:
    """Serialise as `a[b][c]`. OpenAPI defines one level; deeper ones follow PHP and Stripe."""
    if isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            if key == "" or {"[", "]"} & set(str(key)):
                raise RenderError(f"A key in '{name}' may not be empty or hold brackets.")
            yield from _deep_object_pairs(f"{name}[{key}]", child)
    else:
        yield from plain_pairs(name, value)


def _members(value: Any) -> list[tuple[str, str]]:
    return [(key, text) for key, child in value.items() for text in _items(child)]


def _items(value: Any) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [_scalar(item) for item in items if item is not None]


def _scalar(value: Any) -> str:
    return value if isinstance(value, str) else compact_json(value)
