"""The model seam for a model without tool calling."""

from dataclasses import replace

from deskhand.keyless.meaning import Meaning
from deskhand.keyless.prompts import Prompts
from deskhand.keyless.step import Step
from deskhand.keyless.twins import with_twins
from deskhand.llm.embedding import Embedder
from deskhand.llm.interface import ModelReply, ModelRequest, OnText
from deskhand.llm.local.engine_seam import Engine


class KeylessModel:
    """Keeps nothing of a conversation: each reply follows from the request's history."""

    def __init__(self, engine: Engine, name: str, embedder: Embedder | None = None) -> None:
        self._engine = engine
        self._name = name
        self._meaning = Meaning(embedder)

    @property
    def name(self) -> str:
        return self._name

    async def respond(self, request: ModelRequest, on_text: OnText) -> ModelReply:
        prompts = Prompts(self._engine)
        request = replace(request, tools=await with_twins(request.tools, self._meaning))
        reply = await Step(request, prompts, self._meaning).take()
        if reply.text:
            on_text(reply.text)
        return replace(reply, usage=prompts.usage, confirm_writes=True)
