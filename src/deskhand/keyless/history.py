"""What the conversation so far means for the next step."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import parse_json
from deskhand.keyless.draft import Draft
from deskhand.llm.interface import (
    AssistantCalled,
    AssistantSaid,
    Call,
    CallResult,
    CallSettled,
    CustomerSaid,
    HistoryItem,
    ReceiptSent,
)

Finished = tuple[Call, CallResult]


@dataclass(frozen=True)
class Situation:
    message: str  # what the customer wrote since the assistant last did anything
    draft: Draft | None  # the call that the assistant's last question or search was for
    said: list[str]  # all of the customer's messages
    finished: list[Finished]  # every call, oldest first
    own: list[Finished]  # without those that the server made at the start
    untold: list[Finished]  # those that the customer has not heard about
    receipted: bool  # the server's receipt was the last word
    unconfirmed: Draft | None  # the call that the server has just asked the customer to confirm

    @classmethod
    def of(cls, history: Sequence[HistoryItem]) -> "Situation":
        lines: list[str] = []
        draft = None
        finished: list[Finished] = []
        context: list[Call] = []
        told = 0
        receipted, unconfirmed = False, None
        for item in history:
            if isinstance(item, CustomerSaid):
                lines.append(item.text)
            elif isinstance(item, AssistantSaid):
                receipted, unconfirmed = False, _put_to_the_customer(finished[told:])
                lines, draft, told = [], Draft.from_opaque(item.opaque), len(finished)
            elif isinstance(item, AssistantCalled) and item.unasked:
                finished += zip(item.calls, item.results, strict=True)
                told = len(finished)
                context += item.calls
            elif isinstance(item, AssistantCalled):
                lines, draft = [], Draft.from_opaque(item.opaque)
                finished += zip(item.calls, item.results, strict=True)
                receipted, unconfirmed = False, None
            elif isinstance(item.fact, ReceiptSent):
                receipted, told = True, len(finished)
            elif isinstance(item.fact, CallSettled):
                _settle(finished, item.fact)
        said = [item.text for item in history if isinstance(item, CustomerSaid)]
        message = "\n".join(lines).strip()
        own = [each for each in finished if each[0] not in context]
        return cls(message, draft, said, finished, own, finished[told:], receipted, unconfirmed)

    def sent(self, tool: str) -> list[Finished]:
        """The tool's calls that took effect, or may have."""
        return [
            (call, result)
            for call, result in self.finished
            if call.tool == tool and result.outcome in ("ok", "unknown")
        ]


def _settle(finished: list[Finished], settled: CallSettled) -> None:
    for place, (call, result) in reversed(list(enumerate(finished))):
        if result.outcome == "unknown" and call.tool == settled.tool:
            outcome = "ok" if settled.took_effect else "failed"
            finished[place] = call, replace(result, outcome=outcome, text="")
            return


def _put_to_the_customer(finished: list[Finished]) -> Draft | None:
    for call, result in finished:
        if result.awaits_consent and not isinstance(call.arguments, str):
            return Draft.of_call(call.tool, call.arguments)
    return None


def as_data(text: str) -> Any:
    """The JSON in a text, or else the text."""
    try:
        return parse_json(text)
    except Invalid:
        return text
