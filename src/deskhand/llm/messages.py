"""Converts a conversation's history into neutral messages, which every wire format serialises.

The result suits the strictest provider: no message is empty, the user's and the assistant's roles
alternate, the user's comes first, and the assistant's never comes last.

Some providers want fields of their own back with a reply, such as its reasoning. `build_reply`
stores those as the reply's `opaque`, and `build_messages` puts them back on the parts:

    {"version": 1, "origin": "google:NAME", "parts": [
        {"kind": "reasoning", "text": "...", "signature": "...", "id": "...", "details": {...}},
        {"kind": "call", "details": {"thought_signature": "..."}},
        {"kind": "text"}]}

Parts are in the reply's order. The nth "call" belongs to the nth call, whatever its id has become.
This format is in users' databases: add to it, and change nothing.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject, compact_json, parse_json
from deskhand.llm import framing
from deskhand.llm.interface import (
    AssistantCalled,
    AssistantSaid,
    CustomerSaid,
    HistoryItem,
    Image,
    ModelCall,
    ModelReply,
    Usage,
)

_OPAQUE_VERSION = 1
_AFTER_RESULTS = "OK"
_NOT_IN_NAMES = re.compile(r"[^A-Za-z0-9_-]")


@dataclass(kw_only=True)
class _ProviderFields:
    id: str | None = None
    details: JsonObject | None = None


@dataclass
class TextPart(_ProviderFields):
    kind: ClassVar = "text"
    text: str


@dataclass
class ReasoningPart(_ProviderFields):
    kind: ClassVar = "reasoning"
    text: str = ""
    signature: str | None = None


@dataclass
class CallPart(_ProviderFields):
    kind: ClassVar = "call"
    call_id: str
    tool: str
    arguments: JsonObject | str


AssistantPart = TextPart | ReasoningPart | CallPart


@dataclass
class UserMessage:
    """The customer's words and files and the server's context, told apart by `framing`."""

    parts: list[str | Image]  # the first is a text, and no two texts follow each other

    @property
    def plain_text(self) -> str | None:
        """The whole message, if it has no image."""
        return str(self.parts[0]) if len(self.parts) == 1 else None


@dataclass
class AssistantMessage:
    parts: list[AssistantPart]


@dataclass
class ToolMessage:
    call_id: str
    tool: str
    text: str
    failed: bool


ModelMessage = UserMessage | AssistantMessage | ToolMessage


def build_messages(
    history: Sequence[HistoryItem],
    origin: str | None,
    *,
    last_turn_only: bool = False,
    strict_order: bool = False,
) -> list[ModelMessage]:
    """Convert history to messages, with the opaque fields that came from `origin`.

    `last_turn_only` leaves out those of finished turns. `strict_order` is for Mistral's models,
    which take neither the user's message straight after a result, nor text and calls in one.
    """
    replies = (n for n, item in enumerate(history) if isinstance(item, AssistantSaid))
    finished = max(replies, default=-1) if last_turn_only else -1
    messages: list[ModelMessage] = []
    for position, item in enumerate(history):
        for message in _convert(item, origin if position > finished else None):
            if strict_order and messages and (bridge := _bridge(messages[-1], message)):
                messages.append(bridge)
            _append(messages, message)
    if not messages or isinstance(messages[0], AssistantMessage):
        messages.insert(0, _from_server(framing.OPENING))
    if isinstance(messages[-1], AssistantMessage):
        messages.append(_from_server(framing.YOUR_TURN))
    return messages


def build_reply(text: str, parts: Sequence[AssistantPart], origin: str, usage: Usage) -> ModelReply:
    """Make a provider's reply fit to be stored."""
    calls = tuple(
        ModelCall(part.call_id, fix_surrogates(part.tool), parse_arguments(part.arguments))
        for part in parts
        if isinstance(part, CallPart)
    )
    return ModelReply(fix_surrogates(text).strip(), calls, _pack_opaque(parts, origin), usage)


def parse_arguments(written: JsonObject | str) -> JsonObject | str:
    """Parse a call's arguments, or return their text if they are no JSON object."""
    source = fix_surrogates(written if isinstance(written, str) else compact_json(written))
    try:
        value = parse_json(source.strip() or "{}")
    except Invalid:
        return source
    return value if isinstance(value, dict) else source


def fix_surrogates(text: str) -> str:
    """Make a text encodable. A stream can split an emoji into two lone surrogates."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _valid_tool_name(tool: str) -> str:
    """Return a name that providers accept. A model can invent one that its own refuses."""
    return _NOT_IN_NAMES.sub("_", tool)[:64] or "unnamed"


def _pack_opaque(parts: Sequence[AssistantPart], origin: str) -> JsonObject | None:
    packed = []
    for part in parts:
        fields: JsonObject = {"kind": part.kind, "id": part.id, "details": part.details}
        if isinstance(part, ReasoningPart):
            fields |= {"text": part.text, "signature": part.signature}
        packed.append({name: value for name, value in fields.items() if value})
    if all(part.keys() == {"kind"} for part in packed):
        return None
    return {"version": _OPAQUE_VERSION, "origin": origin, "parts": packed}


def _convert(item: HistoryItem, origin: str | None) -> Iterator[ModelMessage]:
    if isinstance(item, AssistantCalled):
        parts = [CallPart(c.id, _valid_tool_name(c.tool), c.arguments) for c in item.calls]
        yield AssistantMessage(_restore_opaque(parts, item.opaque, origin))
        for part, result in zip(parts, item.results, strict=True):
            failed = result.outcome != "ok"
            yield ToolMessage(part.call_id, part.tool, framing.from_tool(result), failed)
    elif not item.text.strip():
        return
    elif isinstance(item, AssistantSaid):
        yield AssistantMessage(_restore_opaque([TextPart(item.text)], item.opaque, origin))
    elif isinstance(item, CustomerSaid):
        if item.files:
            yield _from_server(framing.FILES_FOLLOW)
        yield from (UserMessage([framing.from_file(file), *file.images]) for file in item.files)
        yield UserMessage([framing.escape(item.text)])
    else:
        yield _from_server(item.text)


def _from_server(text: str) -> UserMessage:
    return UserMessage([framing.from_server(text)])


def _bridge(last: ModelMessage, new: ModelMessage) -> ModelMessage | None:
    """Return the message that has to stand between two others in the strict order, if any."""
    match last, new:
        case ToolMessage(), UserMessage():
            return AssistantMessage([TextPart(_AFTER_RESULTS)])
        case AssistantMessage(), AssistantMessage(parts=[*_, CallPart()]):
            return _from_server(framing.YOUR_TURN)
    return None


def _append(messages: list[ModelMessage], new: ModelMessage) -> None:
    """Add a message, or join it to the last one if that has the same role."""
    last = messages[-1] if messages else None
    if isinstance(last, UserMessage) and isinstance(new, UserMessage):
        if isinstance(last.parts[-1], str):
            last.parts[-1:] = [f"{last.parts[-1]}\n\n{new.parts[0]}", *new.parts[1:]]
        else:
            last.parts += new.parts
    elif isinstance(last, AssistantMessage) and isinstance(new, AssistantMessage):
        last.parts = sorted(last.parts + new.parts, key=lambda part: part.kind != "reasoning")
    else:
        messages.append(new)


def _restore_opaque(
    visible: Sequence[AssistantPart], opaque: JsonObject | None, origin: str | None
) -> list[AssistantPart]:
    remaining = list(visible)
    if not opaque or (opaque.get("version"), opaque.get("origin")) != (_OPAQUE_VERSION, origin):
        return remaining
    parts: list[AssistantPart] = []
    for stored in opaque["parts"]:
        if stored["kind"] == ReasoningPart.kind:
            parts.append(ReasoningPart(stored.get("text", ""), stored.get("signature")))
        elif remaining and stored["kind"] == remaining[0].kind:
            parts.append(remaining.pop(0))
        else:
            continue
        parts[-1].id, parts[-1].details = stored.get("id"), stored.get("details")
    return parts + remaining
