"""The two things that the model is asked: which tool, and which words are which value."""

from collections.abc import Sequence
from typing import Any

from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.llm.guided.history import as_data
from deskhand.llm.guided.parameters import Parameter, first_sentence
from deskhand.llm.guided.words import spoken
from deskhand.llm.local.engine_seam import ChatMessage, Engine
from deskhand.llm.seam import ToolSpec, Usage

GREETING, THANKS, OTHER = "greeting", "thanks", "other"
_WITHOUT_TOOL = {
    GREETING: "Only says hello",
    THANKS: "Only says thank you or goodbye",
    OTHER: "Any other question or topic",
}
MAX_MESSAGE = 1000  # characters that the model reads, since each hundred costs about a second


class Prompts:
    """Lives for one reply, and adds up the tokens spent on it."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.usage = Usage()

    async def choose(self, tools: Sequence[ToolSpec], message: str) -> ToolSpec | str:
        """A tool, or GREETING, THANKS or OTHER."""
        by_label = _labelled(tools)
        menu = {label: first_sentence(t.description) or t.title for label, t in by_label.items()}
        menu |= _WITHOUT_TOOL
        label = await self._complete(
            f"Classify the customer's message. Answer with one label.\n\n{_listed(menu)}",
            f"Message: {_shortened(message)}\nLabel:",
            max_tokens=40,
            grammar="root ::= " + " | ".join(compact_json(label) for label in menu),
        )
        return by_label.get(label, label if label in _WITHOUT_TOOL else OTHER)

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
            _shortened(message),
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
        max_tokens: int,
        grammar: str | None = None,
        schema: JsonObject | None = None,
    ) -> str:
        # What varies comes last, so that the engine can keep the start in its cache.
        messages = [
            ChatMessage(role="system", content=task),
            ChatMessage(role="user", content=message),
        ]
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
        while label in labelled or label in _WITHOUT_TOOL:
            label += " tool"
        labelled[label] = tool
    return labelled


def _listed(meanings: dict[str, str]) -> str:
    return "\n".join(f"{name}: {meaning}" for name, meaning in meanings.items())


def _shortened(message: str) -> str:
    if len(message) <= MAX_MESSAGE:
        return message
    return f"{message[: MAX_MESSAGE // 2]} … {message[-MAX_MESSAGE // 2 :]}"
