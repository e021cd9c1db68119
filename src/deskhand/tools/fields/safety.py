"""Defines the fields of a tool that the server enforces, whatever the model does."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, Field

from deskhand.base.jsontext import JsonObject
from deskhand.base.validation import Input, Line
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Trigger
from deskhand.conversations.variables import NAME, VariableName
from deskhand.language.localized import ByLanguage, Localized
from deskhand.tools.arguments.parameters import lower_case
from deskhand.tools.fields.rules import (
    MAX_LOOKUPS,
    MAX_REMEMBERED,
    MAX_RULES,
    Cel,
    Lookup,
    LookupName,
    Rule,
)

Source = Literal[
    "contact.email",
    "contact.phone",
    "contact.identifier",
    "contact.name",
    "contact.id",
    "conversation.id",
    "conversation.display_id",
]
Template = Annotated[Localized, ByLanguage()]
Approver = Literal["none", "customer", "staff"]
SOURCES: tuple[str, ...] = get_args(Source)
CONTACT_FIELDS = ("verified", "identifier", "email", "phone", "name", "id", "attributes")
_NAMED_SOURCE = re.compile(rf"vars\.{NAME.pattern}|contact\.attributes\.[\w-]{{1,64}}")
MAX_WRITES = 50  # per conversation and day, for a tool without max_calls
_MINUTES_IN_A_MONTH = 31 * 24 * 60


def _parse_binding(value: Any) -> Any:
    """Normalise a source, or accept a constant. A misspelt source must not pass for a constant."""
    if isinstance(value, str):
        if _NAMED_SOURCE.fullmatch(named := value.strip("{} ")):
            return named
        source = named.lower().replace("phone_number", "phone")
        if source in SOURCES:
            return source
        if not source.startswith(("contact.", "conversation.", "vars.")):
            return value
    elif isinstance(value, bool | int | float) or (
        isinstance(value, dict) and list(value) == ["constant"]
    ):
        return value
    sources = [*SOURCES, "contact.attributes.NAME", "vars.NAME"]
    raise ValueError(f'Use one of {", ".join(sources)}, or {{"constant": VALUE}}.')


class SafetyFields(Input):
    trigger: Annotated[Trigger, BeforeValidator(lower_case)] = "model"
    read_only: bool = False
    idempotent: bool = False
    approval: Annotated[Approver | None, BeforeValidator(lower_case)] = Field(
        default=None, description="Default: customer for a write that the model calls, else none."
    )
    approval_minutes: int | None = Field(default=None, ge=1, le=_MINUTES_IN_A_MONTH)
    requires_verified: bool = False
    bound: dict[Line, Annotated[Any, AfterValidator(_parse_binding)]] = Field(
        default_factory=dict, max_length=50
    )
    grounded: list[Line] = Field(default_factory=list, max_length=100)
    receipt_template: Template | None = None
    max_calls: int | None = Field(default=None, ge=1, le=100_000)
    remember: dict[VariableName, Cel] = Field(
        default_factory=dict,
        max_length=MAX_REMEMBERED,
        description="Variables that are set after a call that succeeded, each by a CEL expression.",
    )
    lookups: dict[LookupName, Lookup] = Field(default_factory=dict, max_length=MAX_LOOKUPS)
    rules: list[Rule] = Field(default_factory=list, max_length=MAX_RULES)
    confirmation_template: Template | None = Field(
        default=None, description="What the customer, and staff, are asked to approve."
    )
    success_when: Cel | None = Field(
        default=None, description="A CEL condition that tells ok from failed for a 2xx."
    )


def is_source(binding: Any) -> bool:
    """Return whether a binding names a value of the conversation, and is no constant."""
    return binding in SOURCES or bool(isinstance(binding, str) and _NAMED_SOURCE.fullmatch(binding))


def binding_sources(conversation: Conversation) -> JsonObject:
    """Return what bindings and rules can name. What is not proven is left out, and not null."""
    contact = conversation.contact
    known = {
        **vars(contact.proven),
        "name": contact.name if contact.proven.identifier else None,
        "id": contact.id,
        "verified": contact.verified,
        "attributes": contact.attributes,
    }
    return {
        "contact": {name: value for name, value in known.items() if value is not None},
        "conversation": {"id": str(conversation.uuid), "display_id": conversation.display_id},
        "vars": conversation.variables,
    }


def resolve_binding(binding: Any, sources: Mapping[str, Any]) -> Any:
    """Return the value of a bound parameter, or None if it is not proven or not remembered."""
    if not is_source(binding):
        return binding["constant"] if isinstance(binding, dict) else binding
    *parents, name = binding.split(".")
    for parent in parents:
        sources = sources.get(parent, {})
    return sources.get(name)


def bound_value(binding: Any, conversation: Conversation) -> Any:
    return resolve_binding(binding, binding_sources(conversation))


def bound_sources(bound: JsonObject) -> dict[str, str]:
    """Return the parameters that are bound to the contact or conversation, and to what."""
    return {name: source for name, source in bound.items() if is_source(source)}


def bound_constants(bound: JsonObject) -> JsonObject:
    return {
        k: resolve_binding(binding, {}) for k, binding in bound.items() if not is_source(binding)
    }
