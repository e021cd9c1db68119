"""Tool calling through a chat template that knows tools."""

import secrets
from collections.abc import Iterator

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject, compact_json, parse_json
from deskhand.llm.interface import (
    AssistantCalled,
    AssistantSaid,
    Call,
    HistoryItem,
    ModelReply,
    ModelRequest,
    OnText,
    ServerSaid,
    ToolSpec,
    already_told,
)
from deskhand.llm.local.engine import LlamaEngine, WrittenCall
from deskhand.llm.local.markers import restore

_MAX_REPLY_TOKENS = 1024


class NativeModel:
    def __init__(self, engine: LlamaEngine, name: str) -> None:
        self._engine = engine
        self.name = name

    async def respond(self, request: ModelRequest, on_text: OnText) -> ModelReply:
        options = {"tools": [_tool(spec) for spec in request.tools]} if request.tools else {}
        answer = await self._engine.chat(
            chat_messages(request), _MAX_REPLY_TOKENS, options, on_text
        )
        calls = tuple(_call(written) for written in answer.calls.values())
        return ModelReply(answer.text, calls, usage=answer.usage)


def chat_messages(request: ModelRequest) -> list[JsonObject]:
    """Many templates insist that the customer starts and that the two sides take turns."""
    messages: list[JsonObject] = [{"role": "system", "content": request.instructions}]
    for item in request.history:
        for message in _messages(item):
            last = messages[-1]
            if last["role"] == "system" and message["role"] == "assistant":
                messages.append({"role": "user", "content": ""})
            if last["role"] == message["role"] != "tool":
                both = "\n\n".join(filter(None, (last["content"], message["content"])))
                last.update(message, content=both)
            else:
                messages.append(message)
    return messages


def _messages(item: HistoryItem) -> Iterator[JsonObject]:
    if isinstance(item, AssistantCalled):
        yield {"role": "assistant", "content": "", "tool_calls": [_replay(c) for c in item.calls]}
        for result in item.results:
            text = result.text if result.outcome == "ok" else f"[{result.outcome}] {result.text}"
            text += f"\n[{already_told(result.told)}]" if result.told else ""
            yield {
                "role": "tool",
                "tool_call_id": result.call_id,
                "name": result.tool,
                "content": text,
            }
    elif isinstance(item, AssistantSaid):
        yield {"role": "assistant", "content": item.text}
    elif isinstance(item, ServerSaid):  # few templates take a second system message
        yield {"role": "user", "content": f"[Context, not from the customer: {item.text}]"}
    else:
        yield {"role": "user", "content": item.text}


def _tool(spec: ToolSpec) -> JsonObject:
    function = {"name": spec.name, "description": spec.description, "parameters": spec.parameters}
    return {"type": "function", "function": function}


def _replay(call: Call) -> JsonObject:
    # llama.cpp refuses a history in which arguments are no JSON.
    arguments = compact_json(call.arguments if isinstance(call.arguments, dict) else {})
    function = {"name": call.tool, "arguments": arguments}
    return {"id": call.id, "type": "function", "function": function}


def _call(written: WrittenCall) -> Call:
    text = restore(written.arguments) or "{}"
    try:
        arguments = parse_json(text)
    except Invalid:
        arguments = text
    call_id = secrets.token_hex(5)[:9]  # Mistral's templates accept no other length
    return Call(call_id, written.name, arguments if isinstance(arguments, dict) else text)
