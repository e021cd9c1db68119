"""The model interface, implemented for an engine that has no tool calling."""

from dataclasses import replace

from deskhand.keyless.identifiers import link_aliases
from deskhand.keyless.policy import DialoguePolicy
from deskhand.keyless.prompts import Prompter
from deskhand.keyless.similarity import Similarity
from deskhand.llm.embedding import Embedder
from deskhand.llm.interface import ModelReply, ModelRequest, OnText
from deskhand.llm.local.engine import LlamaEngine


class KeylessModel:
    """A model that decides by rules. It is stateless: each reply follows from the history."""

    def __init__(self, engine: LlamaEngine, name: str, embedder: Embedder | None = None) -> None:
        self._engine = engine
        self._name = name
        self._similarity = Similarity(embedder)

    @property
    def name(self) -> str:
        return self._name

    async def respond(self, request: ModelRequest, on_text: OnText) -> ModelReply:
        prompter = Prompter(self._engine)
        request = replace(request, tools=await link_aliases(request.tools, self._similarity))
        reply = await DialoguePolicy(request, prompter, self._similarity).next_reply()
        if reply.text:
            on_text(reply.text)
        return replace(reply, usage=prompter.usage, confirm_writes=True)
