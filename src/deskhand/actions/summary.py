"""Renders a request as text: in full for whoever approves it, and briefly for a notice."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from itertools import islice
from typing import Any

from deskhand.actions.calls import ValidCall
from deskhand.base.jsontext import JsonObject
from deskhand.conversations.phrasebook import Phrasebook
from deskhand.tools.interface import ToolPolicy

_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?")
# With these, a value could pose as another line, or be read backwards.
_LAYOUT_CHARACTERS = re.compile(r"[\s\x00-\x1f\u202a-\u202e\u2066-\u2069]+")
_WORD_BREAK = re.compile(r"[_\-\s]+|(?<=[a-z])(?=[A-Z])")
_MAX_DETAILS = 20
_MAX_DETAIL_LENGTH = 120
_CUSTOMERS_OWN = ("contact.email", "contact.phone", "contact.name")


def render_summary(
    call: ValidCall, arguments: JsonObject, phrasebook: Phrasebook, *, for_customer: bool
) -> str:
    """Return the title and every value. A customer is not shown internal ones that are bound."""
    bound = call.policy.safety.bound
    shown = {
        name: value
        for name, value in arguments.items()
        if not (for_customer and name in bound and bound[name] not in _CUSTOMERS_OWN)
    }
    lines = _lines(shown, {"properties": call.policy.properties}, (), phrasebook)
    return "\n".join(
        [call.spec.title, *(_LAYOUT_CHARACTERS.sub(" ", line).strip() for line in lines)]
    )


def render_details(arguments: JsonObject, policy: ToolPolicy, phrasebook: Phrasebook) -> str:
    """Return the lines that tell this request from others. No bound value is among them."""
    known = policy.properties.keys() - policy.safety.bound.keys()
    shown = {name: value for name, value in arguments.items() if name in known}
    lines = islice(_lines(shown, {"properties": policy.properties}, (), phrasebook), _MAX_DETAILS)
    flat = (_LAYOUT_CHARACTERS.sub(" ", line).strip() for line in lines)
    return "\n".join(
        f"{e[:_MAX_DETAIL_LENGTH]}…" if len(e) > _MAX_DETAIL_LENGTH else e for e in flat
    )


def _lines(value: Any, schema: Any, path: tuple[str, ...], phrasebook: Phrasebook) -> Iterator[str]:
    schema = schema if isinstance(schema, dict) else {}
    if isinstance(value, dict) and (value or not path):
        for name, child in value.items():
            part = schema.get("properties", {}).get(name)
            yield from _lines(child, part, (*path, _label(name, part)), phrasebook)
    elif isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        for number, item in enumerate(value, 1):
            numbered = (*path[:-1], f"{path[-1]} {number}")
            yield from _lines(item, schema.get("items"), numbered, phrasebook)
    else:
        items = value if isinstance(value, list) else [value]
        shown = ", ".join(_readable(item, phrasebook) for item in items)
        yield f"{', '.join(path)}: {shown or '–'}"


def _label(name: str, schema: Any) -> str:
    if isinstance(schema, dict) and schema.get("title"):
        return str(schema["title"])
    return _WORD_BREAK.sub(" ", name).strip().capitalize()


def _readable(value: Any, phrasebook: Phrasebook) -> str:
    if isinstance(value, bool):
        return phrasebook.say("yes" if value else "no")
    if isinstance(value, str) and (match := _DATE.fullmatch(value)):
        with suppress(ValueError, OverflowError):
            if match[1]:
                return phrasebook.format_moment(datetime.fromisoformat(value))
            return phrasebook.format_day(date.fromisoformat(value))
    if isinstance(value, float) and phrasebook.standard_language == "de":
        return str(value).replace(".", ",")
    return "" if value is None else str(value)
