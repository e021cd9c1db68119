"""Chat Completions as other servers speak it."""

from collections.abc import AsyncIterator

from openai.types.chat import ChatCompletionChunk
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIStreamedResponse


class _RenumberedCalls(OpenAIStreamedResponse):
    """Some servers give every call the index 0, which would run their arguments together."""

    async def validate_chunks(self) -> AsyncIterator[ChatCompletionChunk]:
        open_calls: dict[int | None, tuple[str | None, int]] = {}  # their index: id, our index
        count = 0
        async for chunk in super().validate_chunks():
            delta = chunk.choices[0].delta if chunk.choices else None
            for piece in (delta.tool_calls if delta else None) or ():
                known = open_calls.get(piece.index)
                named = piece.function and piece.function.name
                new_id = known and piece.id and piece.id != known[0]
                if known is None or (named and (new_id or piece.index is None)):
                    known = open_calls[piece.index] = (piece.id, count)
                    count += 1
                piece.index = known[1]
            yield chunk


class CompatibleModel(OpenAIChatModel):
    @property
    def streamed_response_cls(self) -> type[OpenAIStreamedResponse]:
        return _RenumberedCalls
