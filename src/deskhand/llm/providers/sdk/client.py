"""Makes one streamed request through pydantic-ai, and converts messages to and from its types."""

import asyncio
import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from pydantic_ai import messages as wire
from pydantic_ai.direct import model_request_stream
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.tools import ToolDefinition
from pydantic_core import to_jsonable_python

from deskhand.llm import framing
from deskhand.llm.clients import HttpClients
from deskhand.llm.interface import (
    AssistantCalled,
    AssistantSaid,
    Call,
    HistoryItem,
    ModelReply,
    ModelRequest,
    OnText,
    Usage,
)
from deskhand.llm.messages import (
    AssistantMessage,
    AssistantPart,
    CallPart,
    ModelMessage,
    ReasoningPart,
    TextPart,
    ToolMessage,
    UserMessage,
    build_messages,
    pack_opaque,
)
from deskhand.llm.providers.endpoint import Endpoint
from deskhand.llm.providers.errors import check_finished
from deskhand.llm.providers.sdk.dialects import SdkDialect, build_dialect
from deskhand.llm.providers.sdk.errors import translate_error
from deskhand.llm.sanitize import fix_surrogates, parse_arguments


class SdkClient:
    def __init__(self, endpoint: Endpoint, clients: HttpClients) -> None:
        self._endpoint = endpoint
        self._dialect = build_dialect(endpoint, clients)
        self._timeout = clients.timeout

    async def respond(self, request: ModelRequest, on_text: OnText) -> ModelReply:
        history, origin = request.history, self._endpoint.origin
        if self._dialect.binds_reasoning:
            history = _without_finished_reasoning(history)
        messages = _to_wire(build_messages(history, origin), self._dialect)
        try:
            async with asyncio.timeout(self._timeout):
                response = await self._stream(messages, _parameters(request), on_text)
            reply = _reply(response, origin)
        except Exception as error:  # a strange answer can make an SDK raise anything
            # The cause is dropped because it can quote the key.
            raise translate_error(error, self._endpoint, self._timeout) from None
        whole = response.state == "complete" or response.finish_reason
        check_finished(response.finish_reason if whole else "error", reply, self._endpoint)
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
                    on_text(fix_surrogates(text))
            return stream.get()


def _without_finished_reasoning(history: Sequence[HistoryItem]) -> list[HistoryItem]:
    """Drop the reasoning of past turns. Trimming the history or editing a tool would void it."""
    end = max((n for n, item in enumerate(history) if isinstance(item, AssistantSaid)), default=-1)
    return [
        replace(item, opaque=None)
        if n <= end and isinstance(item, AssistantSaid | AssistantCalled)
        else item
        for n, item in enumerate(history)
    ]


def _to_wire(messages: Sequence[ModelMessage], dialect: SdkDialect) -> list[wire.ModelMessage]:
    """Serialise messages. For pydantic-ai, all that stands between two replies is one request."""
    converted: list[wire.ModelMessage] = []
    for message in messages:
        if isinstance(message, AssistantMessage):
            parts = [_response_part(part, dialect) for part in message.parts]
            converted.append(wire.ModelResponse(parts, provider_name=dialect.model.system))
        elif converted and isinstance(last := converted[-1], wire.ModelRequest):
            last.parts = [*last.parts, _request_part(message, dialect)]
        else:
            converted.append(wire.ModelRequest([_request_part(message, dialect)]))
    return converted


def _request_part(message: UserMessage | ToolMessage, dialect: SdkDialect) -> wire.ModelRequestPart:
    if isinstance(message, UserMessage):
        return wire.UserPromptPart(message.text)
    part = wire.ToolReturnPart(message.tool, message.text, _valid_id(message.call_id, dialect))
    if message.failed and dialect.flags_failed_calls:
        part.outcome = "failed"
    return part


def _response_part(part: AssistantPart, dialect: SdkDialect) -> wire.ModelResponsePart:
    fields: dict[str, Any] = {
        "id": part.id,
        "provider_details": part.details,
        "provider_name": dialect.model.system,
    }
    match part:
        case TextPart(text):
            return wire.TextPart(text, **fields)
        case ReasoningPart(text, signature):
            return wire.ThinkingPart(text, signature=signature, **fields)
        case CallPart(call_id, tool, arguments):
            return wire.ToolCallPart(tool, arguments, _valid_id(call_id, dialect), **fields)


def _valid_id(call_id: str, dialect: SdkDialect) -> str:
    """Return an id that this provider accepts. After a change of model, another one made it."""
    if re.fullmatch(dialect.call_ids, call_id):
        return call_id
    return hashlib.sha256(call_id.encode()).hexdigest()[:24]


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
    parts, usage = list(_from_wire(response)), response.usage
    return ModelReply(
        text=fix_surrogates("".join(p.text for p in parts if isinstance(p, TextPart))).strip(),
        calls=tuple(Call(p.call_id, p.tool, p.arguments) for p in parts if isinstance(p, CallPart)),
        opaque=pack_opaque(parts, origin),
        usage=Usage(usage.input_tokens, usage.output_tokens, usage.cache_read_tokens),
    )


def _from_wire(response: wire.ModelResponse) -> Iterator[AssistantPart]:
    for part in response.parts:
        if not isinstance(part, wire.TextPart | wire.ThinkingPart | wire.ToolCallPart):
            continue
        fields = {"id": part.id, "details": to_jsonable_python(part.provider_details)}
        if isinstance(part, wire.TextPart):
            yield TextPart(part.content, **fields)
        elif isinstance(part, wire.ThinkingPart):
            yield ReasoningPart(part.content, part.signature, **fields)
        else:
            yield CallPart(part.tool_call_id, part.tool_name, parse_arguments(part.args), **fields)
