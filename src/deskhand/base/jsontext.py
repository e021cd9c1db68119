"""Parses untrusted JSON within limits, and writes JSON the same way everywhere."""

import json
import math
from collections.abc import Iterator
from typing import Any

from pydantic_core import from_json

from deskhand.base.errors import Invalid

MAX_NESTING = 64
_TOO_DEEP = f"The JSON is nested deeper than {MAX_NESTING} levels."
_ENCODERS = {
    sort_keys: json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), sort_keys=sort_keys)
    for sort_keys in (False, True)
}

JsonObject = dict[str, Any]


def parse_json(source: str | bytes) -> Any:
    """Parse JSON, refusing what could not be stored: lone surrogates, NaN and deep nesting."""
    try:
        value = from_json(source, allow_inf_nan=False)
    except (ValueError, TypeError) as error:
        if "recursion limit" in str(error):
            raise Invalid(_TOO_DEEP) from None
        raise Invalid(f"This is not valid JSON: {error}.") from None
    _check(value, MAX_NESTING)
    return value


def _check(value: Any, levels_left: int) -> None:
    if isinstance(value, dict | list):
        if levels_left == 0:
            raise Invalid(_TOO_DEEP)
        for child in value.values() if isinstance(value, dict) else value:
            _check(child, levels_left - 1)
    elif isinstance(value, float) and not math.isfinite(value):
        raise Invalid("The JSON holds a number that is too large.")


def named_leaves(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each plain value in JSON, with the name of the nearest field around it."""
    if isinstance(value, dict):
        for key, child in value.items():
            yield from named_leaves(child, key)
    elif isinstance(value, list):
        for child in value:
            yield from named_leaves(child, name)
    else:
        yield name, value


def compact_json(value: Any, *, sort_keys: bool = False) -> str:
    return _ENCODERS[sort_keys].encode(value)
