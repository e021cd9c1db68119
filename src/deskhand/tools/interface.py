"""The interface between the turn and a tool, whatever its kind."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Protocol

import sqlalchemy as sa

from deskhand.base.jsontext import JsonObject
from deskhand.conversations import log
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Message, Outcome
from deskhand.language.localized import Localized
from deskhand.llm.interface import ToolSpec
from deskhand.tools.fields.labels import LabelFields
from deskhand.tools.fields.safety import Approver, SafetyFields
from deskhand.tools.rules.compiled import CompiledRules
from deskhand.tools.rules.expression import Scope


@dataclass(frozen=True)
class CallContext:
    """What the server knows about a call. None of it comes from the model."""

    account_id: int
    conversation: Conversation | None = None  # None in a connection test
    idempotency_key: str | None = None  # set for a write
    is_retry: bool = False  # a timeout or a crash left the last attempt's outcome unknown
    scope: Scope | None = None  # what `success_when` and the receipt see, beside the response
    is_lookup: bool = False  # the server reads for a rule, and the model sees nothing of it
    files: Mapping[str, bytes] = field(default_factory=dict, repr=False)  # by their digest


@dataclass(frozen=True)
class ToolPolicy:
    """The rules that the server enforces around a tool's calls."""

    safety: SafetyFields = field(default_factory=SafetyFields)
    approval: Approver = "none"  # the one in force
    properties: JsonObject = field(default_factory=dict)  # of all parameters, the bound ones too
    rules: CompiledRules = field(default_factory=CompiledRules)
    labels: LabelFields = field(default_factory=LabelFields)
    tool_id: int | None = None  # None for a built-in
    revision: int = 0
    request_revision: int = 0  # the latest revision that changed what is sent
    files: tuple[str, ...] = ()  # the parameters that take a customer's file, or several

    @property
    def has_rules(self) -> bool:
        """Whether a call needs a ruling: for an expression, a bound value or a customer's text."""
        own = self.safety
        texts = own.confirmation_template or own.receipt_template or own.success_when
        return bool(own.rules or own.lookups or own.remember or self.rules.needed or texts)

    @property
    def may_wait_for_staff(self) -> bool:
        by_rule = any(rule.otherwise == "staff" for rule in self.safety.rules)
        return by_rule or self.approval == "staff"

    def without_bound(self, arguments: JsonObject) -> JsonObject:
        """Leave out the values that the server fills in."""
        return {name: value for name, value in arguments.items() if name not in self.safety.bound}


@dataclass(frozen=True)
class Attempt:
    """One exchange with a backend, as the trace shows it: bounded, and with secrets redacted."""

    request: JsonObject  # method, url, headers, body
    response: JsonObject | None  # status, headers, body
    error: str | None
    duration_ms: int


@dataclass(frozen=True)
class FoundDocument:
    """A document of the knowledge in which a search found a passage."""

    id: int
    title: str
    url: str | None


# Takes the call's position. It is committed with the result, unless staff have taken over.
Effect = Callable[[sa.Connection, Conversation, int], object]


def append_message(message: Message) -> Effect:
    """Return an effect that appends this message to the conversation."""
    return lambda conn, conversation, call_seq: log.append(
        conn, conversation.id, replace(message, call_seq=call_seq)
    )


@dataclass(frozen=True)
class Result:
    """What a call gave: its outcome, the text for the model, and the attempts for the trace."""

    outcome: Outcome
    text: str  # what the model sees
    prose: bool = False  # written for people, as by a response template, and not raw data
    attempts: tuple[Attempt, ...] = ()
    effect: Effect | None = None
    receipt: Localized | None = None  # for the customer; empty if the template gave nothing
    error_in_body: bool = False  # the backend's answer says no, whatever its status
    retry_after: float = 0  # seconds, as the backend asked
    body: str | None = field(default=None, repr=False)  # of a success, for templates and rules
    template_error: str | None = None  # why the response template failed, for staff alone
    condition_error: str | None = None  # why `success_when` had no value, for staff alone
    unreached: bool = False  # none of its attempts got the request out
    documents: tuple[FoundDocument, ...] = ()  # of a search, best first

    @property
    def sent(self) -> bool:
        return bool(self.attempts) and not self.unreached

    @property
    def rejected(self) -> bool:
        """Whether the backend said no, and may have said why."""
        return self.outcome == "failed" and (self.error_in_body or 400 <= (self.status or 0) < 500)

    @property
    def is_retryable(self) -> bool:
        """Whether another try at a call that did not succeed could end differently."""
        busy = self.status in (408, 425, 429)
        return self.outcome in ("failed", "unknown") and (busy or not self.rejected)

    @property
    def status(self) -> int | None:
        """The HTTP status of the backend's last answer."""
        response = self.attempts[-1].response if self.attempts else None
        return response["status"] if response else None


class Tool(Protocol):
    """A function that is offered to the model: an HTTP tool, an MCP tool or a built-in."""

    @property
    def spec(self) -> ToolSpec: ...

    @property
    def policy(self) -> ToolPolicy: ...

    async def run(self, arguments: JsonObject, context: CallContext) -> Result:
        """Run a call whose arguments fit the spec. A failure is returned, never raised."""
        ...
