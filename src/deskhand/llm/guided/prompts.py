"""The two things that the model is asked: which tool, and which words are which value."""

from collections.abc import Sequence
from textwrap import shorten
from typing import Any

from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.llm.guided.history import as_data
from deskhand.llm.guided.parameters import Parameter
from deskhand.llm.guided.words import spoken
from deskhand.llm.local.engine_seam import ChatMessage, Engine
from deskhand.llm.seam import ToolSpec, Usage

_OTHER = "other"
_OFF_TOPIC = ("What is the weather like?", "Wer ist Ihr Chef?")
_MAX_DESCRIPTION = 240
MAX_MESSAGE = 1000  # characters that the model reads, since each hundred costs about a second


class Prompts:
    """Lives for one reply, and adds up the tokens spent on it."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.usage = Usage()

    async def choose(self, tools: Sequence[ToolSpec], message: str) -> ToolSpec | None:
        if not tools:
            return None
        by_label = _labelled(tools)
        labels = [*by_label, _OTHER]
        # A small model follows examples far better than a list, so each description plays a
        # customer's message that was already answered with its label.
        examples = [
            (_OFF_TOPIC[0], _OTHER),
            *((_described(tool), label) for label, tool in by_label.items()),
            (_OFF_TOPIC[1], _OTHER),
        ]
        label = await self._complete(
            f"Name the topic of each customer message. Topics: {', '.join(labels)}.",
            message,
            examples=examples,
            max_tokens=40,
            grammar="root ::= " + " | ".join(compact_json(label) for label in labels),
        )
        return by_label.get(label)

    async def extract(
        self, parameters: Sequence[Parameter], candidates: dict[str, list[Any]], message: str
    ) -> JsonObject:
        """Picks among each parameter's candidates. With an empty list, it quotes freely."""
        properties = {
            name: {"enum": [*values, None]} if values else {"type": ["string", "null"]}
            for name, values in candidates.items()
        }
        fields = {p.name: p.label for p in parameters if p.name in candidates}
        answer = await self._complete(
            "Copy these fields from the customer's message into JSON. "
            f"Use null for a field that the message does not give.\n\n{_listed(fields)}",
            message,
            max_tokens=16 + 48 * len(properties),
            schema={
                "type": "object",
                "properties": properties,
                "required": list(properties),
                "additionalProperties": False,
            },
        )
        values = as_data(answer)
        return values if isinstance(values, dict) else {}

    async def _complete(
        self,
        task: str,
        message: str,
        *,
        examples: Sequence[tuple[str, str]] = (),
        max_tokens: int,
        grammar: str | None = None,
        schema: JsonObject | None = None,
    ) -> str:
        # What varies comes last, so that the engine can keep the start in its cache.
        messages = [ChatMessage(role="system", content=task)]
        for asked, answered in examples:
            messages.append(ChatMessage(role="user", content=asked))
            messages.append(ChatMessage(role="assistant", content=answered))
        messages.append(ChatMessage(role="user", content=_shortened(message)))
        completion = await self._engine.complete(
            messages, max_tokens=max_tokens, grammar=grammar, schema=schema
        )
        self.usage = Usage(
            self.usage.input_tokens + completion.usage.input_tokens,
            self.usage.output_tokens + completion.usage.output_tokens,
            self.usage.cached_tokens + completion.usage.cached_tokens,
        )
        return completion.text.strip()


def _labelled(tools: Sequence[ToolSpec]) -> dict[str, ToolSpec]:
    labelled: dict[str, ToolSpec] = {}
    for tool in tools:
        # A shared prefix would make the model commit to a group before it has chosen.
        label = spoken(tool.name.removeprefix("custom_"))
        while label in labelled or label == _OTHER:
            label += " tool"
        labelled[label] = tool
    return labelled


def _described(tool: ToolSpec) -> str:
    return shorten(tool.description or tool.title, _MAX_DESCRIPTION, placeholder="")


def _listed(meanings: dict[str, str]) -> str:
    return "\n".join(f"{name}: {meaning}" for name, meaning in meanings.items())


def _shortened(message: str) -> str:
    if len(message) <= MAX_MESSAGE:
        return message
    return f"{message[: MAX_MESSAGE // 2]} … {message[-MAX_MESSAGE // 2 :]}"
