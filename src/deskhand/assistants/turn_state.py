"""What a turn knows: its fixed set-up, and the state that it reads afresh before each step."""

from bisect import bisect_right
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from operator import attrgetter

import sqlalchemy as sa

from deskhand.actions.calls import OpenCall
from deskhand.actions.runner import Runner
from deskhand.assistants.store import Assistant
from deskhand.base import clock
from deskhand.base.db import quick
from deskhand.conversations import log, store
from deskhand.conversations.conversation import PHONE, Conversation
from deskhand.conversations.entries import (
    ApprovalChange,
    Entry,
    Message,
    OwnerChange,
    Settlement,
    ToolCall,
    ToolResult,
    Verification,
    is_aside,
)
from deskhand.conversations.unanswered import asks_for_person
from deskhand.language.withdrawal import may_be_withdrawal
from deskhand.language.yes_no import only_agrees, plain_answer, tries_to_answer


@dataclass(frozen=True)
class TurnSetup:
    """The assistant and its tools, fixed for a turn: some providers refuse a change within one."""

    assistant: Assistant
    runner: Runner
    channel: str  # its kind, or else api, playground or terminal

    @property
    def on_phone(self) -> bool:
        return self.channel == PHONE


@dataclass(frozen=True)
class _Answers:
    request: ApprovalChange
    texts: list[str]
    are_direct: bool  # the question had been seen, and nothing came between


@dataclass(frozen=True)
class TurnState:
    conversation: Conversation
    entries: list[Entry]

    def entries_after(self, seq: int) -> list[Entry]:
        return self.entries[bisect_right(self.entries, seq, key=attrgetter("seq")) :]

    @cached_property
    def _this_turn(self) -> list[Entry]:
        return self.entries_after(self.conversation.answered_seq)

    @cached_property
    def open_calls(self) -> list[OpenCall]:
        closed = {e.body.call_seq for e in self.entries if isinstance(e.body, ToolResult)}
        return [
            OpenCall(self.conversation.id, entry.seq, entry.body)
            for entry in self.entries
            if isinstance(entry.body, ToolCall) and entry.seq not in closed
        ]

    @property
    def steps_taken(self) -> int:
        """This turn's rounds of calls. They are counted from the log, so a crash resets nothing."""
        calls = (entry.body for entry in self._this_turn if isinstance(entry.body, ToolCall))
        steps = {call.step.saw for call in calls if call.trigger == "model"}
        return sum(saw > self.conversation.answered_seq for saw in steps)

    @property
    def goes_in_circles(self) -> bool:
        """Whether the last round only repeated calls of this turn, and got the same results."""
        results = {
            e.body.call_seq: e.body for e in self._this_turn if isinstance(e.body, ToolResult)
        }
        rounds: dict[int, list[object]] = {}
        for entry in self._this_turn:
            call, result = entry.body, results.get(entry.seq)
            if result and isinstance(call, ToolCall) and not call.approval_id:
                rounds.setdefault(call.step.saw, []).append(
                    (call.tool, call.arguments, result.text)
                )
        since = max([self.conversation.answered_seq + 1, *self._unanswered])
        *earlier, last = [made for saw, made in rounds.items() if saw >= since] or [[]]
        return bool(earlier) and all(any(each in made for made in earlier) for each in last)

    @cached_property
    def reply_withheld(self) -> bool:
        """Whether the model's reply is dropped, so that the server's notice ends the turn.

        That is so after a write that went wrong with no reason that the model could pass on. It
        could then only add a false claim, unless the customer has asked something since.
        """
        answered = self.conversation.answered_seq
        went_wrong: dict[str, bool] = {}
        for entry in self._this_turn:
            match entry.body:
                case ToolResult(action=str(title), outcome="ok" | "failed" | "unknown") as result:
                    if (call := self._call_at(result.call_seq)) is None:
                        continue
                    drafted_at = answered if call.approval_id else call.step.saw
                    since = (each for seq, each in self._unanswered.items() if seq > drafted_at)
                    went_wrong[call.tool] = bool(
                        result.told and result.outcome != "ok" and not result.rejected
                    ) and all(not m.files and only_agrees(m.text, title, call.tool) for m in since)
                case Settlement(tool=tool, resolution="done"):
                    went_wrong[tool] = False
        return any(went_wrong.values())

    def _call_at(self, seq: int) -> ToolCall | None:
        found = (entry.body for entry in self.entries_after(seq - 1)[:1] if entry.seq == seq)
        return next((body for body in found if isinstance(body, ToolCall)), None)

    @cached_property
    def _answers(self) -> _Answers | None:
        """The customer's messages right after the server's question, if there are any."""
        messages: list[Message] = []
        direct = True
        for entry in reversed(self.entries):
            match entry.body:
                case Message(author="customer") as message:
                    messages.append(message)
                case Message(approval_id=int(id)) if entry.seq <= self.conversation.answered_seq:
                    seen = all(m.had_seen is None or m.had_seen >= entry.seq for m in messages)
                    texts, request = [message.text for message in messages], self._request(id)
                    return _Answers(request, texts, seen and direct) if texts and request else None
                case Message(notice=str()) | Message(update_seq=int()):
                    direct = False  # an "ok" may be about this one
                case Message() | ToolCall() | OwnerChange():
                    break
        return None

    def _request(self, id: int) -> ApprovalChange | None:
        changes = (e.body for e in self.entries if isinstance(e.body, ApprovalChange))
        return next((change for change in changes if change.approval_id == id), None)

    @cached_property
    def plain_answer(self) -> tuple[int, bool] | None:
        """An approval's id and the plain yes or no that directly followed its question, if seen."""
        if (given := self._answers) and given.are_direct:
            request, language = given.request, self.conversation.language
            names, repeat, several = request.names, request.repeat, bool(request.also)
            answers = {
                plain_answer(text, *names, repeat=repeat, several=several, language=language)
                for text in given.texts
            }
            if answers == {False} or (answers == {True} and not self._has_new_file):
                return request.approval_id, True in answers
        return None

    @property
    def _has_new_file(self) -> bool:
        """Whether a file came that may change the request. A mail's logo comes every time."""
        files: dict[tuple[str | None, int | None], int] = {}
        for seq, message in log.customer_messages(self.entries).items():
            for file in message.files:
                files.setdefault((file.name, file.size), seq)
        return max(files.values(), default=0) > self.conversation.answered_seq

    @property
    def unclear_consent(self) -> int | None:
        """The id of an approval that the customer gave unclearly. A repeat is not asked again."""
        given = self._answers
        if given is None or given.request.repeat:
            return None
        tried = all(tries_to_answer(text, *given.request.names) for text in given.texts)
        return given.request.approval_id if tried else None

    @property
    def may_withdraw(self) -> bool:
        return any(may_be_withdrawal(each.text) for each in self._unanswered.values())

    @cached_property
    def _unanswered(self) -> dict[int, Message]:
        """What the customer has sent in this turn, by position."""
        return log.customer_messages(self._this_turn)

    @property
    def awaits_code(self) -> bool:
        proofs = (e.body for e in self.entries if isinstance(e.body, Verification))
        steps = [each.status for each in proofs if each.method == "email_code"]
        return bool(steps) and steps[-1] != "proven"

    @property
    def asks_for_person(self) -> bool:
        """Whether the customer's command for a person is unanswered. A hand-back settles it."""
        for entry in reversed(self.entries):
            if entry.seq <= self.conversation.answered_seq or isinstance(entry.body, OwnerChange):
                break
            match entry.body:
                case Message(author="customer", text=text) if asks_for_person(text):
                    return self.conversation.awaits_assistant
                case Message(author="customer") if self.conversation.owner == "staff":
                    break  # they have their handoff, so a later question goes first
        return False

    @cached_property
    def began_with_hand_back(self) -> bool:
        """Whether this turn answers what the customer wrote before staff gave it back."""
        wrote_since = False
        for entry in reversed(self.entries):
            match entry.body:
                case _ if entry.seq <= self.conversation.answered_seq:
                    break
                case Message(author="customer"):
                    wrote_since = True
                case OwnerChange(owner="assistant", open_after=start):
                    return start is not None or not wrote_since
        return False

    @property
    def was_handed_back_twice(self) -> bool:
        """Whether the question has come back from staff twice, with no word of the customer."""
        return sum(change.open_after is not None for change in self.hand_backs) > 1

    @property
    def hand_backs(self) -> list[OwnerChange]:
        """Each time that the assistant got the conversation back since the customer last wrote."""
        found = []
        for entry in reversed(self.entries):
            match entry.body:
                case Message(author="customer"):
                    break
                case OwnerChange(owner="assistant") as change:
                    found.append(change)
        return found

    @property
    def began_at(self) -> datetime:
        """Since when the customer has been waiting for the assistant."""
        began = clock.now()
        for entry in reversed(self.entries):
            match entry.body:
                case _ if entry.seq <= self.conversation.answered_seq:
                    break
                case OwnerChange():
                    return entry.at
                case Message(author="customer"):
                    began = entry.at
                case _ if entry.seq == self.conversation.due_seq:  # such as a pressed button
                    began = entry.at
        return began


def is_phone_call(conn: sa.Connection, conversation: Conversation) -> bool:
    return store.channel_kind(conn, conversation) == PHONE


@quick
def load_state(
    conn: sa.Connection, conversation_id: int, earlier: TurnState | None = None
) -> TurnState:
    """Read a conversation's state. What an `earlier` state has of the log is not read again."""
    conversation = store.load(conn, conversation_id)
    start = log.start_of_recent(conversation)
    known = earlier.entries_after(start) if earlier else []
    recent = log.read_recent(conn, conversation, earlier.conversation.last_seq if earlier else 0)
    return TurnState(conversation, known + [e for e in recent if not is_aside(e.body)])
