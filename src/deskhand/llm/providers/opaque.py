"""What a provider wants back with its own replies, in the form in which we store it.

    {"version": 1, "origin": "google:NAME", "parts": [
        {"kind": "reasoning", "text": "...", "signature": "...", "id": "...", "details": {...}},
        {"kind": "call", "details": {"thought_signature": "..."}},
        {"kind": "text"}]}

Parts are in the reply's order. The nth "call" belongs to the nth call, whatever its id has become.
This format is in users' databases: add to it, and change nothing.
"""

from collections.abc import Sequence
from dataclasses import replace

from pydantic_ai.messages import ModelResponsePart, TextPart, ThinkingPart, ToolCallPart
from pydantic_core import to_jsonable_python

from deskhand.base.jsontext import JsonObject

Visible = TextPart | ToolCallPart
_VERSION = 1


def pack(parts: Sequence[ModelResponsePart], origin: str) -> JsonObject | None:
    packed = [_packed(part) for part in parts if isinstance(part, Visible | ThinkingPart)]
    if all(part.keys() == {"kind"} for part in packed):
        return None
    return {"version": _VERSION, "origin": origin, "parts": packed}


def _packed(part: Visible | ThinkingPart) -> JsonObject:
    fields: JsonObject = {"kind": "reasoning" if isinstance(part, ThinkingPart) else _kind(part)}
    if isinstance(part, ThinkingPart):
        fields |= {"text": part.content, "signature": part.signature}
    fields |= {"id": part.id, "details": to_jsonable_python(part.provider_details)}
    return {name: value for name, value in fields.items() if value}


def restore(
    visible: Sequence[Visible], opaque: JsonObject | None, origin: str, system: str
) -> list[ModelResponsePart]:
    """Puts the stored fields back on a reply's text or calls, if they came from `origin`."""
    if not opaque or (opaque.get("version"), opaque.get("origin")) != (_VERSION, origin):
        return list(visible)
    waiting = list(visible)
    parts: list[ModelResponsePart] = []
    for stored in opaque["parts"]:
        fields = {
            "id": stored.get("id"),
            "provider_details": stored.get("details"),
            "provider_name": system,
        }
        if stored["kind"] == "reasoning":
            text, signature = stored.get("text", ""), stored.get("signature")
            parts.append(ThinkingPart(text, signature=signature, **fields))
        elif waiting and stored["kind"] == _kind(waiting[0]):
            parts.append(replace(waiting.pop(0), **fields))
    return [*parts, *waiting]


def _kind(part: Visible) -> str:
    return "text" if isinstance(part, TextPart) else "call"
