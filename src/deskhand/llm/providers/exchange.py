"""One streamed request to a provider, and its reply."""

import asyncio

from pydantic_ai import messages as wire
from pydantic_ai.direct import model_request_stream
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.tools import ToolDefinition

from deskhand.llm.interface import Call, ModelReply, ModelRequest, OnText, Usage
from deskhand.llm.providers import failures, framing, opaque, wording
from deskhand.llm.providers.dialects import Dialect
from deskhand.llm.providers.endpoint import Endpoint
from deskhand.llm.providers.history import as_messages
from deskhand.llm.providers.mending import read_arguments, storable


class Exchange:
    def __init__(self, endpoint: Endpoint, dialect: Dialect, timeout: float) -> None:
        self._endpoint = endpoint
        self._dialect = dialect
        self._timeout = timeout
        self._origin = endpoint.origin

    async def respond(self, request: ModelRequest, on_text: OnText) -> ModelReply:
        messages = as_messages(request.history, self._dialect, self._origin)
        try:
            async with asyncio.timeout(self._timeout):
                response = await self._stream(messages, _parameters(request), on_text)
            reply = _reply(response, self._origin)
        except Exception as error:  # a strange answer can make an SDK raise anything
            # The cause is dropped because it can quote the key.
            raise failures.explained(error, self._endpoint, self._timeout) from None
        whole = response.state == "complete" or response.finish_reason
        wording.refuse_unfinished(
            response.finish_reason if whole else "error", reply, self._endpoint
        )
        return reply

    async def _stream(
        self, messages: list[wire.ModelMessage], parameters: ModelRequestParameters, on_text: OnText
    ) -> wire.ModelResponse:
        async with model_request_stream(
            self._dialect.model,
            messages,
            model_settings=self._dialect.settings,
            model_request_parameters=parameters,
            instrument=False,
        ) as stream:
            async for event in stream:
                if text := _new_text(event):
                    on_text(storable(text))
            return stream.get()


def _parameters(request: ModelRequest) -> ModelRequestParameters:
    # Not strict: that makes optional arguments required, and the turn validates them anyway.
    tools = [
        ToolDefinition(
            name=tool.name,
            description=tool.description,
            parameters_json_schema=tool.parameters,
            strict=False,
        )
        for tool in request.tools
    ]
    instructions = wire.InstructionPart(framing.system_prompt(request.instructions))
    return ModelRequestParameters(function_tools=tools, instruction_parts=[instructions])


def _new_text(event: wire.ModelResponseStreamEvent) -> str:
    if isinstance(event, wire.PartStartEvent) and isinstance(event.part, wire.TextPart):
        return event.part.content
    if isinstance(event, wire.PartDeltaEvent) and isinstance(event.delta, wire.TextPartDelta):
        return event.delta.content_delta
    return ""


def _reply(response: wire.ModelResponse, origin: str) -> ModelReply:
    usage = response.usage
    text = "".join(part.content for part in response.parts if isinstance(part, wire.TextPart))
    return ModelReply(
        text=storable(text).strip(),
        calls=tuple(
            Call(part.tool_call_id, part.tool_name, read_arguments(part.args))
            for part in response.tool_calls
        ),
        opaque=opaque.pack(response.parts, origin),
        usage=Usage(usage.input_tokens, usage.output_tokens, usage.cache_read_tokens),
    )
