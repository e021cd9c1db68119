"""Where a conversation stands, read afresh before each step of a turn."""

from dataclasses import dataclass

import sqlalchemy as sa

from deskhand.actions.calls import OpenCall
from deskhand.actions.outcome_notices import last_writes
from deskhand.actions.yes_no import plain_answer
from deskhand.conversations import log, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import (
    ApprovalChange,
    Entry,
    Message,
    OwnerChange,
    PhoneCall,
    ToolCall,
    ToolResult,
    Verification,
)
from deskhand.conversations.messages import asks_for_person


@dataclass(frozen=True)
class PlainAnswer:
    approval_id: int
    yes: bool
    seq: int


@dataclass(frozen=True)
class TurnState:
    conversation: Conversation
    entries: list[Entry]  # the recent ones

    @property
    def open_calls(self) -> list[OpenCall]:
        closed = {e.body.call_seq for e in self.entries if isinstance(e.body, ToolResult)}
        return [
            OpenCall(self.conversation.id, entry.seq, entry.body)
            for entry in self.entries
            if isinstance(entry.body, ToolCall) and entry.seq not in closed
        ]

    @property
    def steps_taken(self) -> int:
        """Counted from the log, so that a crash does not start the count again."""
        calls = (entry.body for entry in self.entries if isinstance(entry.body, ToolCall))
        steps = {call.step.saw for call in calls if call.trigger == "model"}
        return sum(saw > self.conversation.answered_seq for saw in steps)

    @property
    def mishaps(self) -> list[ToolResult]:
        """This turn's writes that failed or are in doubt, and were not made good."""
        writes = last_writes(self.entries, self.conversation.answered_seq)
        return [write for write in writes if write.outcome != "ok"]

    @property
    def plain_answer(self) -> PlainAnswer | None:
        """A yes or no counts only right after the server's question, and with nothing else."""
        texts, had_seen = [], self.conversation.last_seq
        for entry in reversed(self.entries):
            match entry.body:
                case Message(author="customer", text=text, had_seen=seen):
                    texts.append(text)
                    had_seen = had_seen if seen is None else seen
                case Message(approval_id=int(id)) if entry.seq <= self.conversation.answered_seq:
                    answers = {plain_answer(text, self._tool_to_approve(id)) for text in texts}
                    if answers not in ({True}, {False}) or had_seen < entry.seq:
                        break
                    return PlainAnswer(id, answers == {True}, self.conversation.due_seq)
                case Message() | ToolCall() | OwnerChange():
                    break
        return None

    def _tool_to_approve(self, id: int) -> str:
        changes = (e.body for e in self.entries if isinstance(e.body, ApprovalChange))
        return next((change.tool for change in changes if change.approval_id == id), "")

    @property
    def awaits_code(self) -> bool:
        steps = [e.body.status for e in self.entries if isinstance(e.body, Verification)]
        return bool(steps) and steps[-1] != "proven"

    @property
    def asks_for_person(self) -> bool:
        """A request that staff have seen, and then handed back, is dealt with."""
        for entry in reversed(self.entries):
            if entry.seq <= self.conversation.answered_seq or isinstance(entry.body, OwnerChange):
                break
            match entry.body:
                case Message(author="customer", text=text) if asks_for_person(text):
                    return self.conversation.awaits_assistant
        return False

    @property
    def customer_texts(self) -> list[str]:
        messages = (entry.body for entry in self.entries if isinstance(entry.body, Message))
        return [message.text for message in messages if message.author == "customer"]


def is_phone_call(conn: sa.Connection, conversation: Conversation) -> bool:
    if conversation.channel_id is None:
        return False
    return log.stored_as(conn, conversation.id, PhoneCall("started").once) is not None


def read_state(conn: sa.Connection, conversation_id: int) -> TurnState:
    conversation = store.load(conn, conversation_id)
    return TurnState(conversation, log.recent(conn, conversation))
