"""Makes one streamed request through pydantic-ai, and converts messages to and from its types."""

import asyncio
import hashlib
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pydantic_ai import messages as wire
from pydantic_ai.direct import model_request_stream
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition
from pydantic_core import to_jsonable_python

from deskhand.base.errors import UpstreamError
from deskhand.llm import framing
from deskhand.llm import messages as neutral
from deskhand.llm.clients import HttpClients
from deskhand.llm.interface import Image, ModelReply, ModelRequest, OnText, Usage
from deskhand.llm.progress import report_progress
from deskhand.llm.providers.endpoint import Endpoint
from deskhand.llm.providers.errors import check_finished
from deskhand.llm.providers.portable import PortableRequest
from deskhand.llm.providers.sdk.dialects import SdkDialect, build_dialect
from deskhand.llm.providers.sdk.errors import translate_error

# A gateway in a provider's place may not know the field.
_NAMES_TOOL_CHOICE = re.compile(r"tool.?(choice|config)", re.IGNORECASE)


class SdkClient:
    def __init__(self, endpoint: Endpoint, clients: HttpClients) -> None:
        self._endpoint = endpoint
        self._dialect = build_dialect(endpoint, clients)
        self._timeout = clients.timeout

    async def respond(self, request: ModelRequest, on_text: OnText) -> ModelReply:
        portable = PortableRequest(request)
        try:
            reply = await self._ask(portable.request, on_text)
        except UpstreamError as error:
            if request.may_call or not _NAMES_TOOL_CHOICE.search(error.message):
                raise
            reply = await self._ask(replace(portable.request, may_call=True), on_text)
        return portable.restore(reply)

    async def _ask(self, request: ModelRequest, on_text: OnText) -> ModelReply:
        endpoint, dialect, settings = self._endpoint, self._dialect, self._dialect.settings
        if request.tools and not request.may_call:
            settings = settings | ModelSettings(tool_choice="none")
        messages = neutral.build_messages(
            request.history, endpoint.origin, last_turn_only=dialect.binds_reasoning
        )
        try:
            streaming = model_request_stream(
                dialect.model,
                _to_wire(messages, dialect),
                model_settings=settings,
                model_request_parameters=_parameters(request),
                instrument=False,
            )
            async with asyncio.timeout(self._timeout), streaming as stream:
                async for event in stream:
                    report_progress()  # pydantic-ai makes no event of a ping
                    if text := _new_text(event):
                        on_text(neutral.fix_surrogates(text))
                response = stream.get()
            reply = _reply(response, endpoint.origin)
        except Exception as error:  # a strange answer can make an SDK raise anything
            # The cause is dropped because it can quote the key.
            raise translate_error(error, endpoint, self._timeout) from None
        check_finished(response.finish_reason, reply, endpoint)
        return reply


def _to_wire(
    messages: Sequence[neutral.ModelMessage], dialect: SdkDialect
) -> list[wire.ModelMessage]:
    """Serialise messages. For pydantic-ai, all that stands between two replies is one request."""
    converted: list[wire.ModelMessage] = []
    for message in messages:
        if isinstance(message, neutral.AssistantMessage):
            parts = [_response_part(part, dialect) for part in message.parts]
            converted.append(wire.ModelResponse(parts, provider_name=dialect.model.system))
        elif converted and isinstance(last := converted[-1], wire.ModelRequest):
            last.parts = [*last.parts, _request_part(message, dialect)]
        else:
            converted.append(wire.ModelRequest([_request_part(message, dialect)]))
    return converted


def _request_part(
    message: neutral.UserMessage | neutral.ToolMessage, dialect: SdkDialect
) -> wire.ModelRequestPart:
    if isinstance(message, neutral.UserMessage):
        return wire.UserPromptPart(message.plain_text or list(map(_user_content, message.parts)))
    part = wire.ToolReturnPart(message.tool, message.text, _valid_id(message.call_id, dialect))
    if message.failed and dialect.flags_failed_calls:
        part.outcome = "failed"
    return part


def _user_content(part: str | Image) -> wire.UserContent:
    if isinstance(part, str):
        return part
    return wire.BinaryContent(part.content, media_type=part.media_type)


def _response_part(part: neutral.AssistantPart, dialect: SdkDialect) -> wire.ModelResponsePart:
    fields: dict[str, Any] = {
        "id": part.id,
        "provider_details": part.details,
        "provider_name": dialect.model.system,
    }
    match part:
        case neutral.TextPart(text):
            return wire.TextPart(text, **fields)
        case neutral.ReasoningPart(text, signature):
            return wire.ThinkingPart(text, signature=signature, **fields)
        case neutral.CallPart(call_id, tool, arguments):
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
    text, counts = "", response.usage
    parts: list[neutral.AssistantPart] = []
    for part in response.parts:
        if isinstance(part, wire.TextPart):
            text += part.content
            parts.append(neutral.TextPart(part.content))
        elif isinstance(part, wire.ThinkingPart):
            parts.append(neutral.ReasoningPart(part.content, part.signature))
        elif isinstance(part, wire.ToolCallPart):
            arguments = part.args if isinstance(part.args, str) else dict(part.args or {})
            parts.append(neutral.CallPart(part.tool_call_id, part.tool_name, arguments))
        else:
            continue
        parts[-1].id, parts[-1].details = part.id, to_jsonable_python(part.provider_details)
    cached = counts.cache_read_tokens, counts.cache_write_tokens
    usage = Usage(counts.input_tokens, counts.output_tokens, *cached)
    return neutral.build_reply(text, parts, origin, usage)
