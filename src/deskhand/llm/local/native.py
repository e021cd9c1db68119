"""A local model whose chat template knows tools, and so calls them natively."""

import secrets

from deskhand.llm.chat_format import chat_messages, chat_tools
from deskhand.llm.interface import Call, ModelReply, ModelRequest, OnText
from deskhand.llm.local.engine import LlamaEngine, WrittenCall
from deskhand.llm.local.markers import restore
from deskhand.llm.sanitize import parse_arguments

_MAX_REPLY_TOKENS = 1024


class NativeModel:
    def __init__(self, engine: LlamaEngine, name: str) -> None:
        self._engine = engine
        self.name = name

    async def respond(self, request: ModelRequest, on_text: OnText) -> ModelReply:
        messages, tools = chat_messages(request, for_template=True), chat_tools(request.tools)
        output = await self._engine.chat(messages, _MAX_REPLY_TOKENS, tools, on_text)
        return ModelReply(output.text, tuple(map(_call, output.calls.values())), usage=output.usage)


def _call(written: WrittenCall) -> Call:
    call_id = secrets.token_hex(5)[:9]  # Mistral's templates accept no other length
    return Call(call_id, written.name, parse_arguments(restore(written.arguments)))
