"""What the conversation so far means for the next step."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import parse_json
from deskhand.keyless.draft import Draft
from deskhand.llm.interface import (
    ASKING_THE_CUSTOMER,
    RECEIPT_SENT,
    STAFF_FOUND,
    AssistantCalled,
    AssistantSaid,
    Call,
    CallResult,
    CustomerSaid,
    HistoryItem,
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
            elif item.text == RECEIPT_SENT:
                receipted, told = True, len(finished)
            else:
                _settle(finished, item.text)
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


def _settle(finished: list[Finished], server_said: str) -> None:
    for place, (call, result) in reversed(list(enumerate(finished))):
        for found, outcome in (("done", "ok"), ("not_done", "failed")):
            if result.outcome == "unknown" and server_said == STAFF_FOUND[found].format(
                tool=call.tool
            ):
                finished[place] = call, replace(result, outcome=outcome, text="")
                return


def _put_to_the_customer(finished: list[Finished]) -> Draft | None:
    for call, result in finished:
        asking = result.outcome == "refused" and ASKING_THE_CUSTOMER in result.text
        if asking and not isinstance(call.arguments, str):
            return Draft.of_call(call.tool, call.arguments)
    return None


def as_data(text: str) -> Any:
    """The JSON in a text, or else the text."""
    try:
        return parse_json(text)
    except Invalid:
        return text
