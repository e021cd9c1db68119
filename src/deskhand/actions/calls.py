"""A call on its way through the checks."""

from dataclasses import dataclass
from typing import Literal

from deskhand.base.jsontext import JsonObject
from deskhand.conversations.entries import ToolCall
from deskhand.llm.interface import ToolSpec
from deskhand.tools.interface import Policy

Origin = Literal["model", "approval", "trigger", "resend"]


@dataclass(frozen=True)
class OpenCall:
    """A `tool_call` entry that has no result yet."""

    conversation_id: int
    seq: int
    entry: ToolCall

    @property
    def origin(self) -> Origin:
        """Who made the call, which decides the checks that it has to pass."""
        if self.entry.action_id:
            return "resend"
        if self.entry.trigger != "model":
            return "trigger"
        return "approval" if self.entry.approval_id else "model"


@dataclass(frozen=True)
class ValidCall(OpenCall):
    """A call whose tool exists, and whose arguments fit it."""

    spec: ToolSpec
    policy: Policy
    arguments: JsonObject  # without the bound ones
