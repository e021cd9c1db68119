"""Makes what a model wrote fit to be stored, and fit to be sent back."""

import re

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject, compact_json, parse_json

_NOT_IN_NAMES = re.compile(r"[^A-Za-z0-9_-]")


def parse_arguments(written: object) -> JsonObject | str:
    """Parse a call's arguments, or return their text if they are no JSON object."""
    source = fix_surrogates(written if isinstance(written, str) else compact_json(written or {}))
    try:
        value = parse_json(source.strip() or "{}")
    except Invalid:
        return source
    return value if isinstance(value, dict) else source


def fix_surrogates(text: str) -> str:
    """Make a text encodable. A stream can split an emoji into two lone surrogates."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def valid_tool_name(tool: str) -> str:
    """Return a name that providers accept. A model can invent one that its own refuses."""
    return _NOT_IN_NAMES.sub("_", tool)[:64] or "unnamed"
