"""Converts Chat Completions requests and chunks for Ollama's own API.

Ollama's /v1 has no way to set the context's size, which is 4,096 tokens on most machines, and
drops the oldest messages without a word. /api/chat takes a size, and can refuse instead.
"""

import json
import os

from deskhand.base.jsontext import JsonObject
from deskhand.llm.interface import Usage

FINGERPRINT = "fp_ollama"  # its `system_fingerprint` under /v1
_DEFAULT_CONTEXT = 32_768  # the longest history that a turn sends, with instructions and tools
_ALWAYS_FITS = 12_000  # characters, in the smallest default context
_MAX_CHARACTERS_A_TOKEN = 6


def native_url(base_url: str) -> str:
    return f"{base_url.removesuffix('/v1')}/api/chat"


def native_body(body: JsonObject) -> JsonObject:
    calls = (call for message in body["messages"] for call in message.get("tool_calls", ()))
    names = {call["id"]: call["function"]["name"] for call in calls}
    size = os.environ.get("OLLAMA_CONTEXT_LENGTH", "").strip()
    # It has no `tool_choice`, so a model that is to call nothing is offered nothing.
    may_call = "tools" in body and "tool_choice" not in body
    return {
        "model": body["model"],
        "stream": True,
        "options": {"num_ctx": (size.isdecimal() and int(size)) or _DEFAULT_CONTEXT},
        "truncate": False,
        "shift": False,
        **({"tools": body["tools"]} if may_call else {}),
        "messages": [_native_message(message, names) for message in body["messages"]],
    }


def _native_message(message: JsonObject, names: dict[str, str]) -> JsonObject:
    native = {"role": message["role"], "content": _text_of(message)}
    if isinstance(parts := message["content"], list):
        urls = (part["image_url"]["url"] for part in parts if "image_url" in part)
        native["images"] = [url.partition(",")[2] for url in urls]
    if reasoning := message.get("reasoning"):
        native["thinking"] = reasoning
    if id := message.get("tool_call_id"):
        native |= {"tool_call_id": id, "tool_name": names[id]}
    for call in message.get("tool_calls", ()):
        function = call["function"] | {"arguments": json.loads(call["function"]["arguments"])}
        native.setdefault("tool_calls", []).append({"id": call["id"], "function": function})
    return native


def _text_of(message: JsonObject) -> str:
    if isinstance(content := message["content"], list):
        return "\n\n".join(part["text"] for part in content if "text" in part)
    return content or ""


def as_chat_chunk(native: JsonObject) -> JsonObject:
    message = native.get("message") or {}
    delta = message | {"reasoning": message.get("thinking")}
    if not native.get("done"):
        return {"choices": [{"delta": delta}]}
    usage = {
        "prompt_tokens": native.get("prompt_eval_count"),
        "completion_tokens": native.get("eval_count"),
    }
    return {
        "choices": [{"delta": delta, "finish_reason": native.get("done_reason")}],
        "usage": usage,
    }


def dropped_messages(body: JsonObject, usage: Usage) -> bool:
    """Return whether Ollama counted too few tokens to have read all of a request's text."""
    size = sum(len(_text_of(message)) for message in body["messages"])
    return size > _ALWAYS_FITS and 0 < usage.input_tokens * _MAX_CHARACTERS_A_TOKEN < size
