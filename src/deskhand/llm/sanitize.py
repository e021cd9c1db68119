"""Makes what a model wrote fit to be stored, and fit to be sent back."""

import re

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject, compact_json, parse_json

_NOT_IN_NAMES = re.compile(r"[^A-Za-z0-9_-]")


def parse_arguments(written: JsonObject | str | None) -> JsonObject | str:
    source = fix_surrogates(written if isinstance(written, str) else compact_json(written or {}))
    try:
        value = parse_json(source.strip() or "{}")
    except Invalid:
        return source
    return value if isinstance(value, dict) else source


def fix_surrogates(text: str) -> str:
    """A stream can split an emoji into its surrogates, and a lone one cannot be encoded."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def valid_tool_name(tool: str) -> str:
    """A model can invent a name that its own provider refuses to read back."""
    return _NOT_IN_NAMES.sub("_", tool)[:64] or "unnamed"
