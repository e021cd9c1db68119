"""Defines the fields of a tool that the server enforces, whatever the model does."""

from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, Field

from deskhand.base.jsontext import JsonObject
from deskhand.base.validation import Input, Line
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Trigger
from deskhand.tools.arguments.parameters import lower_case

Source = Literal[
    "contact.email",
    "contact.phone",
    "contact.identifier",
    "contact.name",
    "contact.id",
    "conversation.id",
    "conversation.display_id",
]
Approver = Literal["none", "customer", "staff"]
SOURCES: tuple[str, ...] = get_args(Source)
MAX_WRITES = 50  # per conversation and day, for a tool without max_calls
_MINUTES_IN_A_MONTH = 31 * 24 * 60


def _parse_binding(value: Any) -> Any:
    """Normalise a source, or accept a constant. A misspelt source must not pass for a constant."""
    if isinstance(value, str):
        source = value.strip("{} ").lower().replace("phone_number", "phone")
        if source in SOURCES:
            return source
        if not source.startswith(("contact.", "conversation.")):
            return value
    elif isinstance(value, bool | int | float) or (
        isinstance(value, dict) and list(value) == ["constant"]
    ):
        return value
    raise ValueError(f'Use one of {", ".join(SOURCES)}, or {{"constant": VALUE}}.')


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
    receipt_template: str | None = None
    max_calls: int | None = Field(default=None, ge=1, le=100_000)


def bound_value(binding: Any, conversation: Conversation) -> Any:
    """Return the value of a bound parameter, or None if the contact has not proven it."""
    if isinstance(binding, dict):
        return binding["constant"]
    contact = conversation.contact
    values = {
        "contact.email": contact.proven.email,
        "contact.phone": contact.proven.phone,
        "contact.identifier": contact.proven.identifier,
        "contact.name": contact.name if contact.proven.identifier else None,
        "contact.id": contact.id,
        "conversation.id": str(conversation.uuid),
        "conversation.display_id": conversation.display_id,
    }
    return values.get(binding, binding)


def bound_sources(bound: JsonObject) -> dict[str, str]:
    """Return the parameters that are bound to the contact or conversation, and to what."""
    return {name: source for name, source in bound.items() if source in SOURCES}


def bound_constants(bound: JsonObject) -> JsonObject:
    return {
        name: binding["constant"] if isinstance(binding, dict) else binding
        for name, binding in bound.items()
        if binding not in SOURCES
    }
