"""Writes a request out for the person who is to approve it. Nothing is left out or cut."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from typing import Any

from deskhand.actions.calls import Request
from deskhand.conversations.sentences import Voice

_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?")
# With these, a value could pose as another line, or be read backwards.
_LAYOUT = re.compile(r"[\s\x00-\x1f\u202a-\u202e\u2066-\u2069]+")
_WORD_BREAK = re.compile(r"[_\-\s]+|(?<=[a-z])(?=[A-Z])")
_CUSTOMERS_OWN = ("contact.email", "contact.phone", "contact.name")


def summary_of(request: Request, voice: Voice, *, for_customer: bool) -> str:
    """A customer is not shown the internal values that the server binds."""
    bound = request.rules.safety.bound
    shown = {
        name: value
        for name, value in request.arguments.items()
        if not (for_customer and name in bound and bound[name] not in _CUSTOMERS_OWN)
    }
    lines = _lines(shown, {"properties": request.rules.properties}, (), voice)
    return "\n".join([request.spec.title, *(_LAYOUT.sub(" ", line).strip() for line in lines)])


def _lines(value: Any, schema: Any, path: tuple[str, ...], voice: Voice) -> Iterator[str]:
    schema = schema if isinstance(schema, dict) else {}
    if isinstance(value, dict) and (value or not path):
        for name, child in value.items():
            part = schema.get("properties", {}).get(name)
            yield from _lines(child, part, (*path, _label(name, part)), voice)
    elif isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        for number, item in enumerate(value, 1):
            numbered = (*path[:-1], f"{path[-1]} {number}")
            yield from _lines(item, schema.get("items"), numbered, voice)
    else:
        items = value if isinstance(value, list) else [value]
        yield f"{', '.join(path)}: {', '.join(_readable(item, voice) for item in items) or '–'}"


def _label(name: str, schema: Any) -> str:
    if isinstance(schema, dict) and schema.get("title"):
        return str(schema["title"])
    return _WORD_BREAK.sub(" ", name).strip().capitalize()


def _readable(value: Any, voice: Voice) -> str:
    if isinstance(value, bool):
        return voice.say("yes" if value else "no")
    if isinstance(value, str) and (match := _DATE.fullmatch(value)):
        with suppress(ValueError, OverflowError):
            if match[1]:
                return voice.moment(datetime.fromisoformat(value))
            return voice.day(date.fromisoformat(value))
    if isinstance(value, float) and voice.standard_language == "de":
        return str(value).replace(".", ",")
    return "" if value is None else str(value)
