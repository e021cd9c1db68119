"""Dialogue state tracking: what the conversation so far means for the next reply."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from pydantic import BaseModel, ValidationError

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject, parse_json
from deskhand.keyless.handoff import matches_handoff_pattern
from deskhand.keyless.intents import is_bare_yes
from deskhand.llm.interface import (
    ONLY_FILES,
    AssistantCalled,
    AssistantSaid,
    CallResult,
    CallSettled,
    CustomerSaid,
    HistoryItem,
    ModelCall,
    ReceiptSent,
    SuggestionWanted,
)

_KEY = "guided"  # as in stored entries, like the names of the fields below
_ISO_DATE = re.compile(r"(\d{4}-\d\d-\d\d)(?:$|T(\d\d:\d\d))")
FinishedCall = tuple[ModelCall, CallResult]


class DraftCall(BaseModel):
    """A call that still lacks values. It is stored as the opaque part of the question's reply."""

    tool: str
    arguments: JsonObject = {}
    # The two parts of each date and time in ISO form, since they may come in separate messages.
    days: dict[str, str] = {}
    clocks: dict[str, str] = {}
    asked: str | None = None  # the slot that the customer was last asked for
    # Set while a lookup or a search runs on this call's behalf.
    waits_for: str | None = None
    fit: float = 0  # how well the tool suited the message, to be held against the knowledge

    @classmethod
    def from_call(cls, tool: str, arguments: JsonObject | str) -> "DraftCall":
        arguments = {} if isinstance(arguments, str) else arguments
        draft = cls(tool=tool, arguments=arguments)
        for name, value in arguments.items():
            if match := _ISO_DATE.match(str(value)):
                draft.days[name] = match[1]
                if match[2]:
                    draft.clocks[name] = match[2]
        return draft

    def corrects(self, before: "DraftCall") -> bool:
        return not (
            before.arguments.items() <= self.arguments.items()
            and before.days.items() <= self.days.items()
            and before.clocks.items() <= self.clocks.items()
        )

    def to_opaque(self) -> JsonObject:
        return {_KEY: self.model_dump()}

    @classmethod
    def from_opaque(cls, opaque: JsonObject | None) -> "DraftCall | None":
        try:
            return cls.model_validate((opaque or {}).get(_KEY))
        except ValidationError:  # no question was open, or another model wrote the reply
            return None


@dataclass(frozen=True)
class DialogueState:
    message: str  # what the customer wrote since the assistant last did anything
    draft: DraftCall | None  # the call that the assistant's last question or search was for
    said: list[str]  # all of the customer's messages
    finished: list[FinishedCall]  # every call, oldest first
    own: list[FinishedCall]  # without those that the server made at the start
    unreported: list[FinishedCall]  # those that the customer has not heard about
    receipt_sent: bool  # the server's receipt was the last word
    unconfirmed: DraftCall | None  # the call that the server has just asked the customer to confirm
    has_files: bool = False  # the customer has attached one since the last answer
    for_staff: bool = False  # the reply is a suggestion, which a person sends

    @classmethod
    def from_history(cls, history: Sequence[HistoryItem]) -> "DialogueState":
        lines: list[str] = []
        draft = None
        finished: list[FinishedCall] = []
        context: list[ModelCall] = []
        reported = 0
        receipt_sent, unconfirmed, has_files = False, None, False
        question = None
        for item in history:
            if isinstance(item, CustomerSaid):
                lines += [] if item.files and item.text == ONLY_FILES else [item.text]
                has_files |= bool(item.files)
            elif isinstance(item, AssistantSaid) and item.unasked:
                continue
            elif isinstance(item, AssistantSaid):
                receipt_sent, unconfirmed = False, _awaiting_consent(finished[reported:])
                lines, draft, reported = [], DraftCall.from_opaque(item.opaque), len(finished)
                has_files = False
            elif isinstance(item, AssistantCalled) and item.unasked:
                finished += zip(item.calls, item.results, strict=True)
                reported = len(finished)
                context += item.calls
            elif isinstance(item, AssistantCalled):
                lines, draft = [], DraftCall.from_opaque(item.opaque)
                finished += zip(item.calls, item.results, strict=True)
                receipt_sent, unconfirmed = False, None
            elif isinstance(item.fact, ReceiptSent):
                receipt_sent, reported = True, len(finished)
            elif isinstance(item.fact, CallSettled):
                _apply_settlement(finished, item.fact)
            elif isinstance(item.fact, SuggestionWanted):
                question = _question_for_staff(item.fact.questions)
                lines, reported, receipt_sent, unconfirmed = [question], len(finished), False, None
                has_files = False
        said = [item.text for item in history if isinstance(item, CustomerSaid)]
        if question and question != said[-1]:
            said.append(question)
        message = "\n".join(lines).strip()
        own = [each for each in finished if each[0] not in context]
        return cls(
            message,
            draft,
            said,
            finished,
            own,
            finished[reported:],
            receipt_sent,
            unconfirmed,
            has_files,
            question is not None,
        )

    def sent(self, tool: str) -> list[FinishedCall]:
        """Return the tool's calls that took effect, or may have."""
        return [
            (call, result)
            for call, result in self.finished
            if call.tool == tool and result.outcome in ("ok", "unknown")
        ]


def _question_for_staff(questions: Sequence[str]) -> str:
    """Return the latest question, passing over the wish for a person that brought staff in."""
    own = [each for each in questions if not (is_bare_yes(each) or matches_handoff_pattern(each))]
    return (own or questions or [""])[-1]


def _apply_settlement(finished: list[FinishedCall], settled: CallSettled) -> None:
    for place, (call, result) in reversed(list(enumerate(finished))):
        if result.outcome == "unknown" and call.tool == settled.tool:
            outcome = "ok" if settled.took_effect else "failed"
            finished[place] = call, replace(result, outcome=outcome, text="")
            return


def _awaiting_consent(finished: list[FinishedCall]) -> DraftCall | None:
    for call, result in finished:
        if result.awaits_consent and not isinstance(call.arguments, str):
            return DraftCall.from_call(call.tool, call.arguments)
    return None


def json_or_text(text: str) -> Any:
    """Return the text parsed as JSON, or else the text itself."""
    try:
        return parse_json(text)
    except Invalid:
        return text
