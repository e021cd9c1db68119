"""Puts a reply together from the chunks of a Chat Completions stream."""

from dataclasses import dataclass

from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.llm.chat_format import merge_reasoning_details, read_usage
from deskhand.llm.interface import ModelReply, OnText, Usage
from deskhand.llm.messages import (
    AssistantPart,
    CallPart,
    ReasoningPart,
    build_reply,
    fix_surrogates,
)
from deskhand.llm.progress import report_progress
from deskhand.llm.providers.errors import is_complete

# An empty delta, or one with only a role, is how some gateways keep a connection alive.
_PROGRESS = (
    "content",
    "tool_calls",
    "reasoning",
    "reasoning_content",
    "reasoning_details",
    "refusal",
)


@dataclass
class _PartialCall:
    id: str
    name: str = ""
    arguments: str = ""
    details: JsonObject | None = None


class ReplyBuilder:
    """Collects chunks. One of another shape raises KeyError or the like."""

    def __init__(self, on_text: OnText) -> None:
        self.finish: str | None = None
        self.text = ""
        self._on_text = on_text
        self._reasoning: dict[str, str] = {}
        self._reasoning_details: list[JsonObject] = []
        self._calls: list[_PartialCall] = []
        self._by_index: dict[int | None, _PartialCall] = {}
        self._usage = Usage()

    def add(self, chunk: JsonObject) -> None:
        if "usage" in chunk or "x_groq" in chunk:
            self._usage = read_usage(chunk) or read_usage(chunk.get("x_groq") or {}) or self._usage
        for choice in (chunk.get("choices") or [])[:1]:
            # A gateway may close every stream with "stop", even one that has failed.
            if (finish := choice.get("finish_reason")) and is_complete(self.finish or "stop"):
                self.finish = str(finish)
            delta = choice.get("delta") or choice.get("message") or {}
            if any(map(delta.get, _PROGRESS)):
                report_progress()
            if text := _content_text(delta.get("content") or delta.get("refusal")):
                self.text += text
                self._on_text(fix_surrogates(text))
            for name in ("reasoning", "reasoning_content"):
                # DeepSeek wants its field back even when it was empty.
                if (piece := delta.get(name)) or (piece == "" and name == "reasoning_content"):
                    self._reasoning[name] = self._reasoning.get(name, "") + piece
            self._reasoning_details += delta.get("reasoning_details") or ()
            for piece in delta.get("tool_calls") or ():
                self._add_to_call(piece)

    def _add_to_call(self, piece: JsonObject) -> None:
        function, id, index = piece.get("function") or {}, piece.get("id"), piece.get("index")
        call = self._by_index.get(index)
        # Some servers give every call the index 0, or none.
        if call is None or (function.get("name") and (index is None or (id and id != call.id))):
            self._calls.append(call := _PartialCall(str(id or "")))
            self._by_index[index] = call
        call.name = call.name or str(function.get("name") or "")
        arguments = function.get("arguments") or ""
        call.arguments += arguments if isinstance(arguments, str) else compact_json(arguments)
        if extra := piece.get("extra_content"):
            call.details = {"extra_content": extra}

    def build(self, origin: str) -> ModelReply:
        parts: list[AssistantPart] = [
            ReasoningPart(fix_surrogates(text), id=name) for name, text in self._reasoning.items()
        ]
        if items := merge_reasoning_details(self._reasoning_details):
            parts.append(ReasoningPart(id="reasoning_details", details={"items": items}))
        parts += [CallPart(c.id, c.name, c.arguments, details=c.details) for c in self._calls]
        return build_reply(self.text, parts, origin, self._usage)


def _content_text(content: str | list[JsonObject] | None) -> str:
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return content or ""
