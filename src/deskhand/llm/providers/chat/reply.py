"""Puts a reply together from the chunks of a stream."""

from dataclasses import dataclass, field

from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.llm.interface import Call, ModelReply, OnText, Usage
from deskhand.llm.providers.mending import read_arguments, storable

_THINK, _THOUGHT = "<think>", "</think>"


@dataclass
class _OpenCall:
    id: str
    name: str = ""
    arguments: str = ""
    extras: JsonObject = field(default_factory=dict)


class Assembly:
    """Raises KeyError, TypeError and the like at a chunk of another shape."""

    def __init__(self, on_text: OnText) -> None:
        self.finish: str | None = None
        self._on_text = on_text
        self._text = ""
        self._held: str | None = ""  # the start, until it is clear that it is no thinking
        self._reasoning: dict[str, str] = {}
        self._reasoning_details: list[JsonObject] = []
        self._calls: list[_OpenCall] = []
        self._by_index: dict[int | None, _OpenCall] = {}
        self._usage = Usage()

    def add(self, chunk: JsonObject) -> None:
        if usage := chunk.get("usage"):
            cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens")
            counts = usage.get("prompt_tokens"), usage.get("completion_tokens"), cached
            self._usage = Usage(*(int(count or 0) for count in counts))
        for choice in (chunk.get("choices") or [])[:1]:
            self.finish = choice.get("finish_reason") or self.finish
            delta = choice.get("delta") or choice.get("message") or {}
            if text := _text_of(delta.get("content") or delta.get("refusal")):
                self._add_text(text)
            for name in ("reasoning", "reasoning_content"):
                if thought := delta.get(name):
                    self._reasoning[name] = self._reasoning.get(name, "") + thought
            self._reasoning_details += delta.get("reasoning_details") or ()
            for piece in delta.get("tool_calls") or ():
                self._add_to_call(piece)

    def _add_text(self, text: str) -> None:
        if self._held is not None:
            self._held += text
            text = self._held.lstrip()
            if text.startswith(_THINK):
                text = text.partition(_THOUGHT)[2].lstrip()
            if _THINK.startswith(text):
                return
            self._held = None
        self._text += text
        self._on_text(storable(text))

    def _add_to_call(self, piece: JsonObject) -> None:
        function, id, index = piece.get("function") or {}, piece.get("id"), piece.get("index")
        call = self._by_index.get(index)
        # Some servers give every call the index 0, or none.
        if call is None or (function.get("name") and (index is None or (id and id != call.id))):
            self._calls.append(call := _OpenCall(str(id or "")))
            self._by_index[index] = call
        call.name = call.name or str(function.get("name") or "")
        arguments = function.get("arguments") or ""
        call.arguments += arguments if isinstance(arguments, str) else compact_json(arguments)
        if extra := piece.get("extra_content"):
            call.extras = {"details": {"extra_content": extra}}

    def reply(self, origin: str) -> ModelReply:
        parts: list[JsonObject] = [
            {"kind": "reasoning", "id": name, "text": storable(text)}
            for name, text in self._reasoning.items()
        ]
        if items := self._reasoning_details:
            parts.append(
                {"kind": "reasoning", "id": "reasoning_details", "details": {"items": items}}
            )
        needed = parts or any(call.extras for call in self._calls)
        parts += [{"kind": "call", **call.extras} for call in self._calls]
        calls = (Call(c.id, storable(c.name), read_arguments(c.arguments)) for c in self._calls)
        opaque = {"version": 1, "origin": origin, "parts": parts} if needed else None
        return ModelReply(storable(self._text).strip(), tuple(calls), opaque, self._usage)


def _text_of(content: str | list[JsonObject] | None) -> str:
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return content or ""
