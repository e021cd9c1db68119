"""Liquid values as text and as JSON, never in Python's notation."""

import json
from collections.abc import Iterator, Mapping
from datetime import date

from liquid import Undefined


def as_text(value: object, separator: str = "") -> str:
    """Print a value as Liquid does, never in Python's notation."""
    if isinstance(value, str):
        return value
    if value is None or isinstance(value, Undefined):
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, range):
        return f"{value.start}..{value.stop - 1}"
    if isinstance(value, list | tuple):
        if any(isinstance(item, dict) and item for item in value):
            return as_json(value)
        return separator.join(as_text(item, separator) for item in value)
    if isinstance(value, Mapping):
        return as_json(value)
    return str(value)


def as_json(value: object) -> str:
    return _ENCODER.encode(value)


def _json_default(value: object) -> object:
    if isinstance(value, range):
        return list(value)
    if isinstance(value, date):
        return value.isoformat()
    # `forloop` is a mapping too, but reading it would advance the loop.
    if isinstance(value, Mapping) and not isinstance(value, Undefined | Iterator):
        return dict(value)
    return str(value) or None


_ENCODER = json.JSONEncoder(
    ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_json_default
)
