"""Our history as pydantic-ai's messages, in a shape that the strictest provider accepts.

Roles alternate, and the customer's role comes first and last.
"""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    TextPart,
    ThinkingPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)

from deskhand.llm.interface import (
    AssistantCalled,
    AssistantSaid,
    CustomerSaid,
    HistoryItem,
    ServerSaid,
)
from deskhand.llm.providers import framing, opaque
from deskhand.llm.providers.dialects import Dialect
from deskhand.llm.providers.mending import valid_name


def as_messages(
    history: Sequence[HistoryItem], dialect: Dialect, origin: str
) -> list[ModelMessage]:
    if dialect.binds_reasoning:
        history = _without_finished_reasoning(history)
    messages: list[ModelMessage] = []
    for item in history:
        for message in _messages(item, dialect, origin):
            _append(messages, message)
    if not messages or isinstance(messages[0], ModelResponse):
        messages.insert(0, _as_customer(framing.from_server(framing.OPENING)))
    if isinstance(messages[-1], ModelResponse):
        messages.append(_as_customer(framing.from_server(framing.GO_ON)))
    return messages


def _without_finished_reasoning(history: Sequence[HistoryItem]) -> list[HistoryItem]:
    """Between turns, history is trimmed and admins edit tools. Either would void the reasoning."""
    end = max((n for n, item in enumerate(history) if isinstance(item, AssistantSaid)), default=-1)
    return [
        replace(item, opaque=None)
        if n <= end and isinstance(item, AssistantSaid | AssistantCalled)
        else item
        for n, item in enumerate(history)
    ]


def _messages(item: HistoryItem, dialect: Dialect, origin: str) -> Iterator[ModelMessage]:
    system = dialect.model.system
    match item:
        case AssistantCalled(calls, results):
            made = [
                ToolCallPart(valid_name(call.tool), call.arguments, _valid_id(call.id, dialect))
                for call in calls
            ]
            parts = opaque.restore(made, item.opaque, origin, system)
            yield ModelResponse(parts, provider_name=system)
            returned = []
            for call, result in zip(made, results, strict=True):
                part = ToolReturnPart(call.tool_name, framing.from_tool(result), call.tool_call_id)
                if dialect.flags_failed_calls and result.outcome != "ok":
                    part.outcome = "failed"
                returned.append(part)
            yield ModelRequest(returned)
        case _ if not item.text.strip():
            return  # providers refuse an empty message
        case AssistantSaid(text):
            parts = opaque.restore([TextPart(text)], item.opaque, origin, system)
            yield ModelResponse(parts, provider_name=system)
        case CustomerSaid(text):
            yield _as_customer(framing.defused(text))
        case ServerSaid(text):
            yield _as_customer(framing.from_server(text))


def _valid_id(call_id: str, dialect: Dialect) -> str:
    """After a change of model, one provider reads the ids that another made."""
    if re.fullmatch(dialect.call_ids, call_id):
        return call_id
    return hashlib.sha256(call_id.encode()).hexdigest()[:24]


def _as_customer(text: str) -> ModelRequest:
    return ModelRequest([UserPromptPart(text)])


def _append(messages: list[ModelMessage], new: ModelMessage) -> None:
    last = messages[-1] if messages else None
    if isinstance(last, ModelResponse) and isinstance(new, ModelResponse):
        parts = [*last.parts, *new.parts]
        last.parts = sorted(parts, key=lambda part: not isinstance(part, ThinkingPart))
    elif isinstance(last, ModelRequest) and isinstance(new, ModelRequest):
        last.parts = [*last.parts[:-1], *_joined(last.parts[-1], new.parts[0]), *new.parts[1:]]
    else:
        messages.append(new)


def _joined(first: ModelRequestPart, second: ModelRequestPart) -> list[ModelRequestPart]:
    if isinstance(first, UserPromptPart) and isinstance(second, UserPromptPart):
        return [UserPromptPart(f"{first.content}\n\n{second.content}")]
    return [first, second]
