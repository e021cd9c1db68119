"""Matches expected values and phrases against actual ones, ignoring case and spacing."""

import unicodedata
from contextlib import suppress
from datetime import datetime, tzinfo
from typing import Any


def matches(expected: Any, actual: Any, zone: tzinfo) -> bool:
    """Return whether a value matches the expected one.

    An object names only the keys that matter, null means absent, and {contains: TEXT} matches a
    part.
    """
    if isinstance(expected, dict) and list(expected) == ["contains"]:
        return actual is not None and has_phrase(str(actual), str(expected["contains"]))
    if isinstance(expected, dict):
        return isinstance(actual, dict) and all(
            matches(value, actual.get(name), zone) for name, value in expected.items()
        )
    if isinstance(expected, list):
        return (
            isinstance(actual, list)
            and len(actual) == len(expected)
            and all(matches(*pair, zone) for pair in zip(expected, actual, strict=True))
        )
    if isinstance(expected, str) and isinstance(actual, str):
        if moment := _parse_datetime(expected, zone):
            return moment == _parse_datetime(actual, zone)
        return _normalise(expected) == _normalise(actual)
    if isinstance(expected, bool) or isinstance(actual, bool) or None in (expected, actual):
        return expected is actual
    return bool(expected == actual or str(expected) == str(actual))


def has_phrase(text: str, phrase: str) -> bool:
    return " ".join(_words(phrase)) in " ".join(_words(text))


def _words(text: str) -> list[str]:
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split()


def _normalise(text: str) -> str:
    return "".join(_words(text))


def _parse_datetime(text: str, zone: tzinfo) -> datetime | None:
    with suppress(ValueError):
        if ":" in text:
            moment = datetime.fromisoformat(text)
            return moment if moment.tzinfo else moment.replace(tzinfo=zone)
    return None
