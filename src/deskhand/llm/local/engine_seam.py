"""The interface of a local model's engine, for code that prompts it without tool calling."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, TypedDict

from deskhand.base.jsontext import JsonObject
from deskhand.llm.interface import OnText, Usage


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
