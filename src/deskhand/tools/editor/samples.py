"""Turns a test's sample values into the scope that a conversation would give a call."""

from collections.abc import Mapping
from datetime import tzinfo
from typing import Any
from uuid import UUID

from pydantic import Field

from deskhand.base.jsontext import JsonObject
from deskhand.base.validation import Input, Line
from deskhand.conversations.contacts import NewContact
from deskhand.conversations.variables import Variables
from deskhand.language.tags import LanguageTag
from deskhand.tools.compiled import ReadyTool
from deskhand.tools.fields.safety import bound_sources, resolve_binding
from deskhand.tools.rules.expression import Scope
from deskhand.tools.rules.judge import build_scope


class Samples(Input):
    """What stands in for the model's arguments and for the conversation."""

    arguments: JsonObject | None = None
    variables: Variables = Field(default_factory=dict)
    contact: NewContact | None = Field(
        default=None, description="Default: verified only if the tool could not be called without."
    )
    channel: Line = "api"
    language: LanguageTag | None = Field(
        default=None, description="The customer's. Default: the first assistant's."
    )


def given_arguments(tool: ReadyTool, samples: Samples) -> JsonObject:
    """Return the sample arguments, with each bound one that a variable or the contact fills."""
    sources = _given_sources(samples)
    bound = bound_sources(tool.definition.bound)
    filled = {name: resolve_binding(source, sources) for name, source in bound.items()}
    return (samples.arguments or {}) | _without_none(filled)


def sample_scope(
    tool: ReadyTool,
    samples: Samples,
    arguments: JsonObject,
    zone: tzinfo,
    language: str | None = None,
) -> Scope:
    """Return a test's scope. The sample of a bound parameter also stands for its source."""
    sources, bound = _given_sources(samples), bound_sources(tool.definition.bound)
    for name in bound.keys() & arguments.keys():
        *parents, last = bound[name].split(".")
        holder = sources
        for parent in parents:
            holder = holder[parent]
        holder[last] = arguments[name]
    contact = sources["contact"]
    has_proof = any(value for name, value in contact.items() if name != "id")
    sources["contact"] = {"id": 1, "verified": has_proof or tool.definition.requires_verified}
    sources["contact"] |= contact
    sources["conversation"] = {"id": str(UUID(int=0)), "display_id": 1} | sources["conversation"]
    return build_scope(sources, arguments, samples.channel, zone, language)


def _given_sources(samples: Samples) -> JsonObject:
    """Return the samples as `binding_sources` would: without what is not proven."""
    contact: JsonObject = {"attributes": {}}
    if given := samples.contact:
        contact |= _without_none(given.model_dump()) if given.verified else {"verified": False}
    return {"contact": contact, "conversation": {}, "vars": dict(samples.variables)}


def _without_none(values: Mapping[str, Any]) -> JsonObject:
    return {name: value for name, value in values.items() if value is not None}
