"""The Chat Completions format of messages, tools and usage, which llama.cpp speaks too."""

import base64
import hashlib
import re
from collections.abc import Sequence

from pydantic_core import to_json

from deskhand.base.jsontext import JsonObject
from deskhand.llm import framing
from deskhand.llm import messages as neutral
from deskhand.llm.interface import Image, ModelRequest, ToolSpec, Usage

_PORTABLE_ID = re.compile(r"[A-Za-z0-9]{9}")  # Mistral's rule, which every other server allows


def chat_messages(
    request: ModelRequest,
    origin: str | None = None,
    *,
    for_template: bool = False,
    last_turn_only: bool = False,
) -> list[JsonObject]:
    """Serialise the instructions and the history.

    Chat templates read a result's `name`, and trip over a `content` of null. The protocol has no
    such name and expects the null, so `for_template` chooses between the two.
    """
    system = {"role": "system", "content": framing.system_prompt(request.instructions)}
    history = neutral.build_messages(
        request.history, origin, last_turn_only=last_turn_only, strict_order=not for_template
    )
    messages = [system, *(_message(message, for_template) for message in history)]
    _make_ids_portable(messages)
    return messages


def chat_tools(tools: Sequence[ToolSpec]) -> JsonObject:
    """Return the `tools` field of a request, or nothing if there are no tools."""
    return {"tools": [_tool(tool) for tool in tools]} if tools else {}


def read_usage(chunk: JsonObject) -> Usage | None:
    if not (usage := chunk.get("usage")):
        return None
    cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens")
    counts = usage.get("prompt_tokens"), usage.get("completion_tokens"), cached
    return Usage(*(int(count or 0) for count in counts))


def merge_reasoning_details(fragments: Sequence[JsonObject]) -> list[JsonObject]:
    """Join streamed `reasoning_details` by type and index. A signature covers a whole block."""
    blocks: list[JsonObject] = []
    for fragment in fragments:
        block = next((each for each in reversed(blocks) if _continues(each, fragment)), None)
        if block is None:
            blocks.append(dict(fragment))
            continue
        for name, value in fragment.items():
            repeats = name in ("data", "signature") and value == block.get(name)
            if name in ("text", "summary", "data", "signature") and value and not repeats:
                block[name] = (block.get(name) or "") + value
            elif block.get(name) in (None, "") and value is not None:
                block[name] = value
    for block in blocks:
        block |= {k: neutral.fix_surrogates(v) for k, v in block.items() if isinstance(v, str)}
    return blocks


def _continues(block: JsonObject, fragment: JsonObject) -> bool:
    ids = {each["id"] for each in (block, fragment) if each.get("id")}
    if block.get("type") != fragment.get("type") or len(ids) > 1:
        return False
    if fragment.get("index") is None:
        return not (block.get("signature") or block.get("data"))  # either one ends a block
    return bool(block.get("index") == fragment["index"])


def _make_ids_portable(messages: list[JsonObject]) -> None:
    """Give each call an id that every server accepts, and the same one in every request."""
    new_ids: dict[str, str] = {}
    taken: set[str] = set()
    for message in messages:
        if "tool_call_id" in message:
            message["tool_call_id"] = new_ids[message["tool_call_id"]]
        # OpenRouter finds a call's signature by the call's id.
        signed = [each.get("id") for each in message.get("reasoning_details", ())]
        for call in message.get("tool_calls", ()):
            id = call["id"]
            while id in taken or not (id in signed or _PORTABLE_ID.fullmatch(id)):
                id = hashlib.sha256(id.encode()).hexdigest()[:9]
            taken.add(id)
            new_ids[call["id"]] = id
            call["id"] = id


def _tool(tool: ToolSpec) -> JsonObject:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
    return {"type": "function", "function": function}


def _message(message: neutral.ModelMessage, for_template: bool) -> JsonObject:
    if isinstance(message, neutral.UserMessage):
        return {"role": "user", "content": message.plain_text or list(map(_part, message.parts))}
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
            items = part.details and part.details["items"]  # stored ones may be fragments
            fields[part.id] = merge_reasoning_details(items) if items else part.text
    return fields


def _part(part: str | Image) -> JsonObject:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    url = f"data:{part.media_type};base64,{base64.b64encode(part.content).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}


def _call(part: neutral.CallPart) -> JsonObject:
    # llama.cpp and others refuse a history in which arguments are no JSON.
    arguments = to_json(part.arguments if isinstance(part.arguments, dict) else {}).decode()
    function = {"name": part.tool, "arguments": arguments}
    return {"id": part.call_id, "type": "function", "function": function, **(part.details or {})}
