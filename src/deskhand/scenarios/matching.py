"""Whether what happened is what a scenario expects, spelling aside."""

import unicodedata
from contextlib import suppress
from datetime import datetime, tzinfo
from typing import Any


def fits(expected: Any, actual: Any, zone: tzinfo) -> bool:
    """An object names only what matters, null means absent, and {contains: TEXT} is a part."""
    if isinstance(expected, dict) and list(expected) == ["contains"]:
        return actual is not None and has_phrase(str(actual), str(expected["contains"]))
    if isinstance(expected, dict):
        return isinstance(actual, dict) and all(
            fits(value, actual.get(name), zone) for name, value in expected.items()
        )
    if isinstance(expected, list):
        return (
            isinstance(actual, list)
            and len(actual) == len(expected)
            and all(fits(*pair, zone) for pair in zip(expected, actual, strict=True))
        )
    if isinstance(expected, str) and isinstance(actual, str):
        moment = _moment(expected, zone)
        return moment == _moment(actual, zone) if moment else _bare(expected) == _bare(actual)
    if isinstance(expected, bool) or isinstance(actual, bool) or None in (expected, actual):
        return expected is actual
    return bool(expected == actual or str(expected) == str(actual))


def has_phrase(text: str, phrase: str) -> bool:
    return " ".join(_words(phrase)) in " ".join(_words(text))


def _words(text: str) -> list[str]:
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split()


def _bare(text: str) -> str:
    return "".join(_words(text))


def _moment(text: str, zone: tzinfo) -> datetime | None:
    with suppress(ValueError):
        if ":" in text:
            moment = datetime.fromisoformat(text)
            return moment if moment.tzinfo else moment.replace(tzinfo=zone)
    return None
