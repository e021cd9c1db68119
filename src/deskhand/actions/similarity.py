"""Compares the arguments of two calls of one tool: the same, nearly the same, or one amended."""

import hashlib
import re
import unicodedata
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from deskhand.base.jsontext import JsonObject, compact_json

_MOMENT = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d.*", re.IGNORECASE)
_LONG_NUMBER = re.compile(r"\+?[\d ()/-]{9,}")
_DECIMAL = re.compile(r"-?\d{1,15}(\.\d{1,6})?")
# Letters, and numbers with their sign and separators, since 12.50 is not 1250.
_MEANINGFUL = re.compile(r"(?:(?<!\w)-)?\d+(?:[.,:]\d+)*|[^\W\d_]|[^\w\s\x00-\u206f]")
_LAST_WORD = re.compile(r"[A-Z]?[a-z]+$|[A-Z]+$")
_IDENTIFYING = re.compile(
    r"(uu)?ids?|no|nr|ref|reference|code|sku|serial|order|invoice|ticket|booking|reservation|item"
    r"|product|article|account|customer|e?mail|phone|iban|.*(number|nummer|name)|bestellung"
)


def fingerprint(arguments: JsonObject) -> str:
    """Return a digest that is equal for the same arguments. It is stored, so it must not change."""
    return _digest(_canonical(arguments))


def likeness(arguments: JsonObject) -> str:
    """Return a digest that is equal for near duplicates: the same but for spelling or order."""
    return _digest(_loose(_canonical(arguments)))


def have_same_subject(one: JsonObject, other: JsonObject) -> bool:
    """Return whether two calls are about the same order or person, going by parameter names."""
    last_words = map(_LAST_WORD.search, _differing(one, other))
    return not any(word and _IDENTIFYING.fullmatch(word[0].lower()) for word in last_words)


def is_amendment(earlier: JsonObject, later: JsonObject, faulty: Collection[str] = ()) -> bool:
    """Return whether `later` corrects `earlier`: it has its subject and most of its values."""
    kept = {name: value for name, value in earlier.items() if name not in faulty}
    differing = _differing(kept, later)
    shared = kept.keys() & later.keys()
    return not differing or (have_same_subject(kept, later) and 2 * len(differing) < len(shared))


def _differing(one: JsonObject, other: JsonObject) -> list[str]:
    shared = one.keys() & other.keys()
    return [k for k in shared if _loose(_canonical(one[k])) != _loose(_canonical(other[k]))]


def _digest(value: Any) -> str:
    return hashlib.sha256(compact_json(value, sort_keys=True).encode()).hexdigest()


def _canonical(value: Any) -> Any:
    """Drop the differences that mean nothing: 2.0 for 2, null for absent, space around text."""
    match value:
        case dict():
            return {name: _canonical(item) for name, item in value.items() if item is not None}
        case list():
            return [_canonical(item) for item in value]
        case float() if value.is_integer():
            return int(value)
        case str():
            return unicodedata.normalize("NFC", value.strip())
    return value


def _loose(value: Any) -> Any:
    """Normalise a value further: drop case, accents, punctuation, order and time notation."""
    if isinstance(value, dict):
        return {name: _loose(item) for name, item in value.items() if item not in ("", [], {})}
    if isinstance(value, list):
        return sorted(compact_json(_loose(item), sort_keys=True) for item in value)
    text = str(value)
    if _MOMENT.fullmatch(text):
        with suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(text.upper())
            return (moment.astimezone(UTC) if moment.tzinfo else moment).isoformat()
    if (number := _DECIMAL.fullmatch(text)) and number[1]:
        return text.rstrip("0").rstrip(".")
    if _LONG_NUMBER.fullmatch(text) and not _DECIMAL.fullmatch(text):
        return re.sub(r"\D", "", text)
    bare = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).casefold()
    bare = re.sub(r"(?<=[aou])e|(?<=\d:\d\d):00$", "", bare)  # Mueller, and 19:00:00
    return " ".join(_MEANINGFUL.findall(bare)) or text
