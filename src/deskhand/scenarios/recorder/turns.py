"""Splits a conversation's log into the turns that a scenario can replay."""

from dataclasses import dataclass, field
from functools import reduce

from deskhand.actions.email_verification import CODE_PATTERN
from deskhand.actions.verdicts import waits_for
from deskhand.assistants.turn import FALLBACK_NOTE
from deskhand.base.jsontext import compact_json
from deskhand.conversations.entries import (
    ApprovalChange,
    Decider,
    Entry,
    Message,
    Note,
    OwnerChange,
    Settlement,
    ToolCall,
    ToolResult,
    Update,
    Verification,
)
from deskhand.conversations.sentences import SentenceKey, standard_sentences
from deskhand.language.detection import follow_language
from deskhand.language.tags import supported_language
from deskhand.tools.fields.slugs import HANDOFF


@dataclass
class RecordedTurn:
    """The customer's messages up to a reply, and what the assistant did about them."""

    texts: list[str] = field(default_factory=list)
    calls: dict[int, ToolCall] = field(default_factory=dict)  # by their place in the log
    replies: list[Message] = field(default_factory=list)
    results: dict[int, ToolResult] = field(default_factory=dict)  # by the place of their call
    asked_staff: set[str] = field(default_factory=set)  # the tools of the new requests to staff
    handoff: bool = False

    @property
    def for_customer(self) -> dict[int, ToolCall]:
        """The calls that the customer is asked to confirm."""
        return self._waiting("customer")

    @property
    def for_staff(self) -> dict[int, ToolCall]:
        """The calls that became a request to staff."""
        return {seq: c for seq, c in self._waiting("staff").items() if c.tool in self.asked_staff}

    def _waiting(self, on: Decider) -> dict[int, ToolCall]:
        """Return the calls that wait. Equal ones share a request, and count once."""
        distinct = {
            (call.tool, compact_json(call.arguments, sort_keys=True)): seq
            for seq, call in self.calls.items()
            if seq in self.results and waits_for(self.results[seq]) == on
        }
        return {seq: self.calls[seq] for seq in distinct.values()}

    def calls_of(self, tool: str) -> list[ToolCall]:
        return [call for call in self.calls.values() if call.tool == tool]

    @property
    def answered(self) -> bool:
        return any(e.call_seq is None or e.notice in ("not_done", "unknown") for e in self.replies)

    @property
    def is_with_assistant(self) -> bool:
        """Whether a handoff now is the assistant's doing, and not a timer's or a button's."""
        replied = any(each.author == "assistant" and not each.call_seq for each in self.replies)
        return not replied or bool(self.calls_of(HANDOFF))


def split_turns(entries: list[Entry]) -> list[RecordedTurn]:
    """Split a log into turns, up to the point where staff, a backend or a file come in."""
    turns = [RecordedTurn()]
    for entry in _without_verification(entries):
        turn = turns[-1]
        match body := entry.body:
            case Message(author="customer") if body.files:
                break  # a scenario cannot attach one
            case Message(author="customer"):
                if turn.answered:
                    turns.append(turn := RecordedTurn())
                turn.texts.append(body.text or "[attachment]")
            case OwnerChange(owner="staff"):
                turn.handoff = body.reason == "auto" and turn.is_with_assistant
                break
            case Message(author="staff") | Settlement() | Verification() | Update():
                break
            case Note(alarming=True) if body.text.startswith(FALLBACK_NOTE):
                break  # nobody wants that to happen again
            case Message(interim=False) if turn.texts:
                turn.replies.append(body)
            case ToolCall() if body.trigger != "conversation_end":
                turn.calls[entry.seq] = body
            case ToolResult():
                turn.results[body.call_seq] = body
            case ApprovalChange(by="staff", status="approved" | "declined"):
                break
            case ApprovalChange(by="staff", status="pending"):
                turn.asked_staff.add(body.tool)
            case ApprovalChange(status="approved" | "declined") if turn.answered:
                said = [text for each in turns for text in each.texts]
                language = supported_language(reduce(follow_language, said, None)) or "en"
                button: SentenceKey = "yes" if body.status == "approved" else "no"
                turns.append(RecordedTurn([standard_sentences(language)[button]]))
    return [turn for turn in turns if turn.texts]


def find_codes(entries: list[Entry]) -> list[str]:
    """Return whatever could be a one-time code, right or mistyped, while one was awaited."""
    codes, awaited = [], False
    for body in (entry.body for entry in entries):
        if isinstance(body, Verification) and body.method == "email_code":
            awaited = body.status != "proven"
        elif awaited and isinstance(body, Message) and body.author == "customer":
            codes += ["".join(filter(str.isdecimal, c)) for c in CODE_PATTERN.findall(body.text)]
    return codes


def _without_verification(entries: list[Entry]) -> list[Entry]:
    """Drop a successful verification: no code can be replayed, so the contact starts verified."""
    steps = [(n, e.body.status) for n, e in enumerate(entries) if isinstance(e.body, Verification)]
    proven = next((place for place, status in steps if status == "proven"), None)
    if proven is None:
        return entries
    staff_came = (e for e in entries[steps[0][0] : proven] if isinstance(e.body, OwnerChange))
    return [*entries[: steps[0][0]], *staff_came, *entries[proven + 1 :]]
