"""Our request on the wire. Roles alternate, and the customer's comes first and last."""

from collections.abc import Iterator
from itertools import chain, repeat

from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.llm.interface import (
    AssistantCalled,
    AssistantSaid,
    Call,
    CustomerSaid,
    HistoryItem,
    ModelRequest,
    ServerSaid,
)
from deskhand.llm.providers import framing
from deskhand.llm.providers.endpoint import Endpoint
from deskhand.llm.providers.mending import valid_name


def body_of(request: ModelRequest, endpoint: Endpoint) -> JsonObject:
    messages: list[JsonObject] = []
    origin = endpoint.origin
    for message in (each for item in request.history for each in _messages(item, origin)):
        if messages and messages[-1]["role"] == message["role"] != "tool":
            texts = filter(None, (messages[-1]["content"], message["content"]))
            messages[-1] |= message | {"content": "\n\n".join(texts)}
        else:
            messages.append(message)
    if not messages or messages[0]["role"] == "assistant":
        messages.insert(0, _as_customer(framing.from_server(framing.OPENING)))
    if messages[-1]["role"] == "assistant":
        messages.append(_as_customer(framing.from_server(framing.GO_ON)))
    system = {"role": "system", "content": framing.system_prompt(request.instructions)}
    tools = [
        {
            "type": "function",
            "function": {"name": t.name, "description": t.description, "parameters": t.parameters},
        }
        for t in request.tools
    ]
    return {
        "model": endpoint.model,
        "stream": True,
        "stream_options": {"include_usage": True},
        **({"tools": tools} if tools else {}),
        "messages": [system, *messages],
    }


def _messages(item: HistoryItem, origin: str) -> Iterator[JsonObject]:
    match item:
        case AssistantCalled(calls, results, opaque):
            parts = _own_parts(opaque, origin)
            extras = (part.get("details", {}) for part in parts if part["kind"] == "call")
            made = [*map(_call, calls, chain(extras, repeat({})))]
            yield {"role": "assistant", "content": None, "tool_calls": made, **_reasoning(parts)}
            for call, result in zip(calls, results, strict=True):
                yield {
                    "role": "tool",
                    "tool_call_id": call.id,
                    "content": framing.from_tool(result),
                }
        case _ if not item.text.strip():
            return  # servers refuse an empty message
        case AssistantSaid(text, opaque):
            yield {"role": "assistant", "content": text, **_reasoning(_own_parts(opaque, origin))}
        case CustomerSaid(text):
            yield _as_customer(framing.defused(text))
        case ServerSaid(text):
            yield _as_customer(framing.from_server(text))


def _call(call: Call, extras: JsonObject) -> JsonObject:
    arguments = compact_json(call.arguments if isinstance(call.arguments, dict) else {})
    function = {"name": valid_name(call.tool), "arguments": arguments}
    return {"id": call.id, "type": "function", "function": function, **extras}


def _own_parts(opaque: JsonObject | None, origin: str) -> list[JsonObject]:
    """In the form that opaque.py describes."""
    ours = opaque and (opaque.get("version"), opaque.get("origin")) == (1, origin)
    return opaque["parts"] if opaque and ours else []


def _reasoning(parts: list[JsonObject]) -> JsonObject:
    """Under the name by which it came."""
    return {
        part["id"]: part.get("text") or part["details"]["items"]
        for part in parts
        if part["kind"] == "reasoning"
    }


def _as_customer(text: str) -> JsonObject:
    return {"role": "user", "content": text}
