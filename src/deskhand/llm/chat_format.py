"""The Chat Completions format of messages, tools and usage, which llama.cpp speaks too."""

from collections.abc import Sequence

from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.llm import framing
from deskhand.llm import messages as neutral
from deskhand.llm.interface import ModelRequest, ToolSpec, Usage


def chat_messages(
    request: ModelRequest, origin: str | None = None, *, for_template: bool = False
) -> list[JsonObject]:
    """Serialise the instructions and the history.

    Chat templates read a result's `name`, and trip over a `content` of null. The protocol has no
    such name and expects the null, so `for_template` chooses between the two.
    """
    system = {"role": "system", "content": framing.system_prompt(request.instructions)}
    messages = neutral.build_messages(request.history, origin)
    return [system, *(_message(message, for_template) for message in messages)]


def chat_tools(tools: Sequence[ToolSpec]) -> JsonObject:
    """Return the `tools` field of a request, or nothing if there are no tools."""
    return {"tools": [_tool(tool) for tool in tools]} if tools else {}


def read_usage(chunk: JsonObject) -> Usage | None:
    if not (usage := chunk.get("usage")):
        return None
    cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens")
    counts = usage.get("prompt_tokens"), usage.get("completion_tokens"), cached
    return Usage(*(int(count or 0) for count in counts))


def _tool(tool: ToolSpec) -> JsonObject:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
    return {"type": "function", "function": function}


def _message(message: neutral.ModelMessage, for_template: bool) -> JsonObject:
    if isinstance(message, neutral.UserMessage):
        return {"role": "user", "content": message.text}
    if isinstance(message, neutral.ToolMessage):
        name = {"name": message.tool} if for_template else {}
        return {"role": "tool", "tool_call_id": message.call_id, **name, "content": message.text}
    fields: JsonObject = {"role": "assistant", "content": "" if for_template else None}
    for part in message.parts:
        if isinstance(part, neutral.TextPart):
            earlier = fields["content"]
            fields["content"] = f"{earlier}\n\n{part.text}" if earlier else part.text
        elif isinstance(part, neutral.CallPart):
            fields.setdefault("tool_calls", []).append(_call(part))
        elif part.id:  # reasoning goes back in the field in which it came
            fields[part.id] = part.details["items"] if part.details else part.text
    return fields


def _call(part: neutral.CallPart) -> JsonObject:
    # llama.cpp and others refuse a history in which arguments are no JSON.
    arguments = compact_json(part.arguments if isinstance(part.arguments, dict) else {})
    function = {"name": part.tool, "arguments": arguments}
    return {"id": part.call_id, "type": "function", "function": function, **(part.details or {})}
