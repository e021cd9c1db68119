"""Holds Liquid's filters to the limits. Those that can multiply a value are checked beforehand."""

import re
from collections.abc import Callable, Hashable, Mapping
from typing import Any

from liquid import Environment
from liquid.builtin.filters import array, misc, string
from liquid.filter import sequence_filter, string_filter, with_environment

from deskhand.tools.templates import limits
from deskhand.tools.templates.pieces import JsonText, UrlEncoded, as_text

Filter = Callable[..., object]

_MARKUP = re.compile(
    r"<script\b.*?(?:</script>|\Z)|<style\b.*?(?:</style>|\Z)|<!--.*?(?:-->|\Z)|<[^<>]*>",
    re.DOTALL | re.IGNORECASE,
)
_TOO_MANY_DIGITS = 10**limits.MAX_DIGITS


def install_filters(environment: Environment) -> None:
    filters = environment.filters
    # Neither is standard Liquid, and both would promise a say in escaping.
    del filters["safe"], filters["escapejs"]
    filters.update(
        concat=_concat,
        date=_date,
        join=_join,
        json=_json,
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
