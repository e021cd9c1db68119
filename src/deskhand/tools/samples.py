"""A test has no conversation, so staff give sample values for what a conversation would bind."""

from deskhand.base.jsontext import JsonObject
from deskhand.tools.safety import SOURCES


def sourced(bound: JsonObject) -> dict[str, str]:
    """Return the parameters that are bound to the contact or conversation, and to what."""
    return {name: source for name, source in bound.items() if source in SOURCES}


def constants(bound: JsonObject) -> JsonObject:
    """Return the parameters that are bound to constants, with their values."""
    return {
        name: binding["constant"] if isinstance(binding, dict) else binding
        for name, binding in bound.items()
        if binding not in SOURCES
    }
