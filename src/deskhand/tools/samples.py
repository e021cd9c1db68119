"""A test has no conversation, so staff give sample values for what a conversation would bind."""

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject
from deskhand.tools.arguments import check_arguments
from deskhand.tools.safety import SOURCES
from deskhand.tools.stored import ReadyTool


def sourced(bound: JsonObject) -> dict[str, str]:
    return {name: source for name, source in bound.items() if source in SOURCES}


def constants(bound: JsonObject) -> JsonObject:
    return {
        name: binding["constant"] if isinstance(binding, dict) else binding
        for name, binding in bound.items()
        if binding not in SOURCES
    }


def checked_samples(tool: ReadyTool, samples: JsonObject) -> JsonObject:
    """The arguments of the call. As in a conversation, a constant cannot be overridden."""
    bound = tool.definition.bound
    own = check_arguments(tool.spec, {k: v for k, v in samples.items() if k not in bound})
    for name, source in sourced(bound).items():
        if samples.get(name) is None:
            raise Invalid(f"Give a sample value for {name}, which stands for {source}.")
    return own | {name: samples[name] for name in sourced(bound)} | constants(bound)
