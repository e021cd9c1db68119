"""The `invoke_agent` and `chat` spans, in OpenTelemetry's GenAI conventions."""

import time
from contextlib import suppress
from typing import Literal

from yarl import URL

from deskhand.assistants.turn_state import TurnSetup
from deskhand.base.errors import Invalid
from deskhand.base.spans.interface import NO_SPAN, Attributes, Span, current_span
from deskhand.conversations.conversation import Conversation
from deskhand.llm.interface import Model, ModelReply, ModelRequest, OnText
from deskhand.llm.progress import ProgressClock
from deskhand.llm.providers.chat.model import ChatModel
from deskhand.llm.providers.endpoint import CHAT_COMPLETIONS
from deskhand.llm.providers.errors import ErrorResponse
from deskhand.llm.providers.sdk.model import SdkModel
from deskhand.services import Services

Task = Literal["turn", "update", "probe", "end_tools", "suggestion"]

# Where the conventions have another name than our prefix.
_PROVIDER_NAMES = {
    CHAT_COMPLETIONS: "openai",  # the protocol's; `server.address` tells who speaks it
    "azure": "azure.ai.openai",
    "google": "gcp.gemini",
    "mistral": "mistral_ai",
}


def agent_span(app: Services, setup: TurnSetup, conversation: Conversation, task: Task) -> Span:
    """Return the root span for one piece of the assistant's work."""
    if not app.tracer.is_on:
        return NO_SPAN
    assistant = setup.assistant
    shared = {
        "gen_ai.agent.name": assistant.definition.name,
        "gen_ai.conversation.id": str(conversation.uuid),
    }
    attributes: Attributes = {
        "gen_ai.operation.name": "invoke_agent",
        "gen_ai.agent.id": str(assistant.id),
        "deskhand.account.id": str(assistant.account_id),
        "deskhand.channel": setup.channel,
        "deskhand.task": "scenario" if app.real_db else task,
    }
    with suppress(Invalid):  # the turn reports a model that the settings no longer allow
        attributes = {**attributes, **_name_model(app.models.get(assistant.model_choice))}
    return app.tracer.start_trace(f"invoke_agent {assistant.definition.name}", attributes, shared)


async def respond_in_span(
    model: Model,
    request: ModelRequest,
    on_text: OnText,
    progress: ProgressClock,
    is_fallback: bool,
) -> ModelReply:
    """Make one attempt with a model, as a `chat` span if the work is being traced."""
    if not (parent := current_span.get()).is_recording:
        return await model.respond(request, on_text)
    attributes = {
        "gen_ai.operation.name": "chat",
        **_name_model(model),
        **_locate_model(model),
        "deskhand.model.fallback": is_fallback,
    }
    with parent.child(f"chat {attributes['gen_ai.request.model']}", attributes, "CLIENT") as span:
        began = time.monotonic()
        try:
            reply = await model.respond(request, on_text)
        except ErrorResponse as error:
            span.fail(str(error.status))
            raise
        # Some servers report no usage, and a zero would claim that they have.
        span.set(
            {
                "gen_ai.usage.input_tokens": reply.usage.input_tokens or None,
                "gen_ai.usage.output_tokens": reply.usage.output_tokens or None,
                "gen_ai.usage.cache_read.input_tokens": reply.usage.cached_tokens or None,
                "gen_ai.response.time_to_first_chunk": progress.first and progress.first - began,
            }
        )
        return reply


def _name_model(model: Model) -> Attributes:
    provider, name = "llama.cpp", model.name.removeprefix("local:")
    if isinstance(model, ChatModel | SdkModel):
        provider, name = model.endpoint.provider, model.endpoint.model
    return {
        "gen_ai.provider.name": _PROVIDER_NAMES.get(provider, provider),
        "gen_ai.request.model": name,
    }


def _locate_model(model: Model) -> Attributes:
    url = URL(model.endpoint.url or "") if isinstance(model, ChatModel) else URL()
    return {"server.address": url.host, "server.port": url.port}
