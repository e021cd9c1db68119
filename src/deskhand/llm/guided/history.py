"""What the conversation so far means for the next step."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import parse_json
from deskhand.llm.guided.draft import Draft
from deskhand.llm.seam import (
    ASKING_THE_CUSTOMER,
    RECEIPT_SENT,
    AssistantCalled,
    AssistantSaid,
    Call,
    CallResult,
    CustomerSaid,
    HistoryItem,
    ServerSaid,
)

Finished = tuple[Call, CallResult]


@dataclass(frozen=True)
class Situation:
    message: str  # what the customer wrote since the assistant last did anything
    draft: Draft | None  # the call that the assistant's last question or search was for
    said: list[str]  # all of the customer's messages
    finished: list[Finished]  # every call, oldest first
    untold: list[Finished]  # those that the customer has not heard about
    receipted: bool  # the server's receipt was the last word
    unconfirmed: Draft | None  # the call that the server has just asked the customer to confirm

    @classmethod
    def of(cls, history: Sequence[HistoryItem]) -> "Situation":
        lines: list[str] = []
        draft = None
        finished: list[Finished] = []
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
            elif isinstance(item, AssistantCalled):
                lines, draft = [], Draft.from_opaque(item.opaque)
                finished += zip(item.calls, item.results, strict=True)
                receipted, unconfirmed = False, None
            elif isinstance(item, ServerSaid) and item.text == RECEIPT_SENT:
                receipted, told = True, len(finished)
        said = [item.text for item in history if isinstance(item, CustomerSaid)]
        message = "\n".join(lines).strip()
        return cls(message, draft, said, finished, finished[told:], receipted, unconfirmed)

    def sent(self, tool: str) -> list[Finished]:
        """The tool's calls that took effect, or may have."""
        return [
            (call, result)
            for call, result in self.finished
            if call.tool == tool and result.outcome in ("ok", "unknown")
        ]

    def known_value(self, name: str, tool: str) -> str | None:
        """What the newest successful call of another tool took or gave under this name.

        The same tool's calls do not count: "and my other order?" means another value.
        """
        for call, result in reversed(self.finished):
            if call.tool != tool and result.outcome == "ok":
                values = set(_values_named(name, [call.arguments, as_data(result.text)]))
                if values:
                    return values.pop() if len(values) == 1 else None
        return None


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


def _values_named(name: str, data: Any) -> Iterator[str]:
    if isinstance(data, dict):
        if type(data.get(name)) in (str, int) and data[name] != "":
            yield str(data[name])
        data = list(data.values())
    if isinstance(data, list):
        for child in data:
            yield from _values_named(name, child)
