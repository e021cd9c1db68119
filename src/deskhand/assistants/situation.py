"""Where a conversation stands, read afresh before each step of a turn."""

from dataclasses import dataclass

import sqlalchemy as sa

from deskhand.actions.results import OpenCall
from deskhand.conversations import log, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Entry, Message, OwnerChange, ToolCall, ToolResult
from deskhand.conversations.messages import asks_for_person

# More than the longest turn can write, and the reason why a long log costs no more than a short.
MAX_ENTRIES_READ = 3000


@dataclass(frozen=True)
class Situation:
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
        steps = {e.body.step.saw for e in self.entries if isinstance(e.body, ToolCall)}
        return sum(saw > self.conversation.answered_seq for saw in steps)

    @property
    def results_of_this_turn(self) -> list[tuple[ToolCall, ToolResult]]:
        calls = {
            entry.seq: entry.body
            for entry in self.entries
            if isinstance(entry.body, ToolCall) and entry.seq > self.conversation.answered_seq
        }
        return [
            (calls[entry.body.call_seq], entry.body)
            for entry in self.entries
            if isinstance(entry.body, ToolResult) and entry.body.call_seq in calls
        ]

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


def read_situation(conn: sa.Connection, conversation_id: int) -> Situation:
    conversation = store.load(conn, conversation_id)
    after = max(conversation.history_from - 1, conversation.last_seq - MAX_ENTRIES_READ)
    return Situation(conversation, log.read(conn, conversation_id, after, MAX_ENTRIES_READ))
