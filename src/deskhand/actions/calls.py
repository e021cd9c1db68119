"""The two forms of a call: as it stands in the log, and after its arguments were validated."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import sqlalchemy as sa

from deskhand.actions.similarity import likeness
from deskhand.base.jsontext import JsonObject
from deskhand.conversations import store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Entry, ToolCall
from deskhand.llm.interface import ToolSpec
from deskhand.tools.fields.safety import bound_value
from deskhand.tools.interface import ToolPolicy

CallOrigin = Literal[
    "model",  # the model asked for it
    "approval",  # the server resumes a call that a person has approved
    "trigger",  # the conversation started or ended
    "resend",  # staff ordered another attempt, or a failed end tool is due again
    "retry_unknown",  # it was sent, and a timeout or a crash left its outcome unknown
]
_CONVERSATION_IDS = ("conversation.id", "conversation.display_id", "contact.id")


@dataclass(frozen=True)
class Scratch:
    """A copy of a conversation's log and variables. A suggested reply adds its reads only here."""

    entries: list[Entry]
    variables: JsonObject


@dataclass(frozen=True)
class OpenCall:
    """A `tool_call` entry that has no result yet."""

    conversation_id: int
    seq: int
    entry: ToolCall
    is_retry: bool = field(default=False, kw_only=True)
    is_new: bool = field(default=False, kw_only=True)  # just appended, so never attempted
    scratch: Scratch | None = field(default=None, kw_only=True)  # if it is for a suggested reply

    @property
    def origin(self) -> CallOrigin:
        if self.is_retry:
            return "retry_unknown"
        if self.entry.action_id:
            return "resend"
        if self.entry.trigger != "model":
            return "trigger"
        return "approval" if self.entry.approval_id else "model"

    def load_conversation(self, conn: sa.Connection) -> Conversation:
        """Return the conversation by which the call is judged."""
        stored = store.load(conn, self.conversation_id)
        return replace(stored, variables=self.scratch.variables) if self.scratch else stored


@dataclass(frozen=True)
class ValidCall(OpenCall):
    """A call whose tool exists, and whose arguments fit it."""

    spec: ToolSpec
    policy: ToolPolicy
    arguments: JsonObject  # without the bound ones

    @property
    def is_recorded(self) -> bool:
        """Whether the call goes into the ledger. An action does even if its tool is now a read."""
        return self.spec.writes or self.origin in ("resend", "retry_unknown")

    def bound(self, conversation: Conversation) -> JsonObject:
        """Return the values that the server fills in. None stands for one that is not proven."""
        sources = self.policy.safety.bound
        return {name: bound_value(source, conversation) for name, source in sources.items()}

    def comparable(self, arguments: JsonObject) -> JsonObject:
        """Return the arguments without the bound ids that differ between conversations."""
        bound = self.policy.safety.bound
        return {k: v for k, v in arguments.items() if bound.get(k) not in _CONVERSATION_IDS}

    @cached_property
    def likeness(self) -> str:
        """A digest that near duplicates of one person share. It needs no bound values."""
        return likeness(self.arguments)
