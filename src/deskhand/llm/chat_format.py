"""Serialises messages and tools in the Chat Completions format, which llama.cpp reads too."""

from collections.abc import Sequence

from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.llm import framing
from deskhand.llm.interface import ModelRequest, ToolSpec
from deskhand.llm.messages import (
    CallPart,
    ModelMessage,
    TextPart,
    ToolMessage,
    UserMessage,
    build_messages,
)


def chat_messages(
    request: ModelRequest, origin: str | None = None, *, for_template: bool = False
) -> list[JsonObject]:
    """Serialise the instructions and the history.

    Chat templates read a result's `name`, and trip over a `content` of null. The protocol has no
    such name and expects the null, so `for_template` chooses between the two.
    """
    system = {"role": "system", "content": framing.system_prompt(request.instructions)}
    return [system, *(_message(m, for_template) for m in build_messages(request.history, origin))]


def chat_tools(tools: Sequence[ToolSpec]) -> JsonObject:
    """Return the `tools` field of a request, or nothing if there are no tools."""
    specs = (
        {"name": t.name, "description": t.description, "parameters": t.parameters} for t in tools
    )
    return {"tools": [{"type": "function", "function": spec} for spec in specs]} if tools else {}


def _message(message: ModelMessage, for_template: bool) -> JsonObject:
    if isinstance(message, UserMessage):
        return {"role": "user", "content": message.text}
    if isinstance(message, ToolMessage):
        name = {"name": message.tool} if for_template else {}
        return {"role": "tool", "tool_call_id": message.call_id, **name, "content": message.text}
    fields: JsonObject = {"role": "assistant", "content": "" if for_template else None}
    for part in message.parts:
        if isinstance(part, TextPart):
            earlier = fields["content"]
            fields["content"] = f"{earlier}\n\n{part.text}" if earlier else part.text
        elif isinstance(part, CallPart):
            fields.setdefault("tool_calls", []).append(_call(part))
        elif part.id:  # reasoning goes back in the field in which it came
            fields[part.id] = part.details["items"] if part.details else part.text
    return fields


def _call(part: CallPart) -> JsonObject:
    # llama.cpp and others refuse a history in which arguments are no JSON.
    arguments = compact_json(part.arguments if isinstance(part.arguments, dict) else {})
    function = {"name": part.tool, "arguments": arguments}
    return {"id": part.call_id, "type": "function", "function": function, **(part.details or {})}
