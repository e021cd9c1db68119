"""The interface of a local model's engine, for code that prompts it without tool calling."""

import re
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, TypedDict

from deskhand.base.errors import UpstreamError
from deskhand.base.jsontext import JsonObject
from deskhand.llm.interface import OnText, Usage
from deskhand.llm.local.process import WorkerProcess


class ChatMessage(TypedDict):
    role: str  # system, user or assistant
    content: str


@dataclass(frozen=True)
class Completion:
    text: str
    usage: Usage


class Engine(Protocol):
    async def complete(
        self,
        messages: Sequence[ChatMessage],
        *,
        max_tokens: int,
        grammar: str | None = None,
        schema: JsonObject | None = None,
        on_text: OnText | None = None,
    ) -> Completion:
        """Complete a chat greedily, within a GBNF `grammar` or a JSON `schema` if one is given.

        Calls `on_text` on the event loop with each piece of text. Raises UpstreamError.
        """
        ...


# MERGED: Computes chat completions from a GGUF file with llama.cpp, one request at a time.
_MIN_REPLY_TOKENS = 256  # a prompt that leaves less would get half a sentence
_ZERO_WIDTH = "\u200b"  # invisible, and it keeps the tokenizer from matching a control token
_COMMON_TOKENS = r"<[|｜][^<>\s]{1,60}>|</?s>"
_TOKEN_IN_TEMPLATE = re.compile(r"</?[A-Za-z_:]{1,40}\|?>|\[/?[A-Z_]{2,40}\]")


class ContextOverflow(UpstreamError):
    def __init__(self, prompt_tokens: int, context_tokens: int) -> None:
        super().__init__(
            f"The instructions, tools and messages take {prompt_tokens} tokens, which leaves the "
            f"local model no room to answer in its {context_tokens}. Shorten them, or set "
            "DESKHAND_MODEL to a model that reads more.",
            permanent=True,
        )


@dataclass
class RawCall:
    name: str = ""
    arguments: str = ""


@dataclass
class ChatOutput:
    text: str = ""
    calls: dict[int, RawCall] = field(default_factory=dict)
    usage: Usage = field(default_factory=Usage)


class LlamaEngine:
    def __init__(self, process: WorkerProcess, properties: JsonObject) -> None:
        self._process = process
        template = properties.get("chat_template_tool_use") or properties["chat_template"]
        self._control_tokens = _ControlTokens(template)
        self.context_tokens: int = properties["default_generation_settings"]["n_ctx"]
        self.supports_tools = "chat_template_tool_use" in properties or bool(
            properties["chat_template_caps"]["supports_tools"]
        )

    @classmethod
    async def load(cls, model: Path, context_tokens: int) -> "LlamaEngine":
        process = WorkerProcess(model, context_tokens)
        return cls(process, await process.start())

    @property
    def alive(self) -> bool:
        return self._process.alive

    async def aclose(self) -> None:
        await self._process.stop()

    async def complete(
        self,
        messages: Sequence[ChatMessage],
        *,
        max_tokens: int,
        grammar: str | None = None,
        schema: JsonObject | None = None,
        on_text: OnText | None = None,
    ) -> Completion:
        options: JsonObject = {}
        if grammar is not None:
            options["grammar"] = grammar
        elif schema is not None:
            options["json_schema"] = schema
        output = await self.chat([dict(m) for m in messages], max_tokens, options, on_text)
        return Completion(output.text, output.usage)

    async def chat(
        self,
        messages: Sequence[JsonObject],
        max_tokens: int,
        options: JsonObject,
        on_text: OnText | None,
    ) -> ChatOutput:
        """Run one request. `messages` and `options` are those of the Chat Completions API."""
        body = {
            "messages": self._control_tokens.escape(list(messages)),
            "max_tokens": max_tokens,
            "temperature": 0,
            "stream": True,
            "stream_options": {"include_usage": True},
            "return_progress": True,  # also lets a long prompt be cancelled part way
            "chat_template_kwargs": {"enable_thinking": False},
            **options,
        }
        output = ChatOutput()
        async with aclosing(self._process.ask(body)) as chunks:
            async for chunk in chunks:
                self._check_chunk(chunk, max_tokens)
                if (piece := _add_chunk(chunk, output)) and on_text:
                    on_text(piece)
        output.text = unescape(output.text)
        return output

    def _check_chunk(self, chunk: JsonObject, max_tokens: int) -> None:
        if error := chunk.get("error"):
            if error.get("type") == "exceed_context_size_error":
                raise ContextOverflow(error["n_prompt_tokens"], self.context_tokens)
            # Decoding is greedy, so the same request would fail in the same way.
            raise UpstreamError(f"The local model failed: {error['message']:.300}", permanent=True)
        prompt_tokens = chunk.get("prompt_progress", {}).get("total", 0)
        if prompt_tokens + min(max_tokens, _MIN_REPLY_TOKENS) > self.context_tokens:
            raise ContextOverflow(prompt_tokens, self.context_tokens)


def _add_chunk(chunk: JsonObject, output: ChatOutput) -> str:
    """Add a chunk to the output, and return its new text."""
    if usage := chunk.get("usage"):
        cached = usage.get("prompt_tokens_details", {}).get("cached_tokens", 0)
        output.usage = Usage(usage["prompt_tokens"], usage["completion_tokens"], cached)
    delta = chunk["choices"][0]["delta"] if chunk.get("choices") else {}
    for part in delta.get("tool_calls", []):
        call = output.calls.setdefault(part["index"], RawCall())
        call.name += part.get("function", {}).get("name", "")
        call.arguments += part.get("function", {}).get("arguments", "")
    piece: str = delta.get("content") or ""
    output.text += piece
    return piece


class _ControlTokens:
    """Keeps text from being read as the control tokens that frame a chat's turns."""

    def __init__(self, chat_template: str) -> None:
        own = sorted(set(_TOKEN_IN_TEMPLATE.findall(chat_template)))
        self._pattern = re.compile("|".join([_COMMON_TOKENS, *map(re.escape, own)]))

    def escape(self, value: Any) -> Any:
        if isinstance(value, str):
            return self._pattern.sub(lambda found: found[0][0] + _ZERO_WIDTH + found[0][1:], value)
        if isinstance(value, dict):
            return {key: self.escape(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.escape(item) for item in value]
        return value


def unescape(text: str) -> str:
    """Undo the escaping of control tokens, so that a tool gets a value as it was typed."""
    return text.replace(f"<{_ZERO_WIDTH}", "<").replace(f"[{_ZERO_WIDTH}", "[")
