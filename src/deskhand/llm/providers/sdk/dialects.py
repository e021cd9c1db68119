"""Sets up each provider's SDK. Imports are late, so that only the SDKs in use are loaded."""

from dataclasses import dataclass
from typing import Any

import httpx2
from pydantic_ai.models import Model
from pydantic_ai.providers import Provider
from pydantic_ai.settings import ModelSettings
from pydantic_ai.usage import RequestUsage

from deskhand.llm.clients import HttpClients
from deskhand.llm.providers.endpoint import Endpoint

# pydantic-ai would otherwise add to the system prompt in mid-conversation, and spoil the cache.
_COMMON = ModelSettings(framing_announcement="never")


@dataclass(frozen=True)
class SdkDialect:
    """A provider's model in pydantic-ai, its settings, and the quirks of its protocol."""

    model: Model
    settings: ModelSettings
    call_ids: str = ".{1,64}"  # the pattern of the call ids that it accepts
    flags_failed_calls: bool = False  # the protocol has a field for it
    # It refuses reasoning after a changed start, and between turns history and tools do change.
    binds_reasoning: bool = False


def build_dialect(endpoint: Endpoint, clients: HttpClients) -> SdkDialect:
    assert endpoint.trusted, "An address that an account chose has to go through Egress."
    build = {"openai": _openai, "anthropic": _anthropic, "google": _google}
    dialect = build[endpoint.provider](endpoint, clients.for_sdk(endpoint.provider))
    # The first count of tokens loads a large table. Let that happen here, off the event loop.
    RequestUsage.extract(
        {"model": "", "usage": {"prompt_tokens": 0, "completion_tokens": 0}},
        provider="openai",
        provider_url="",
        provider_fallback="openai",
        api_flavor="chat",
    )
    return dialect


def _openai(endpoint: Endpoint, client: httpx2.AsyncClient) -> SdkDialect:
    """Use the Responses API, because reasoning models refuse tools on Chat Completions."""
    from pydantic_ai.models.openai import OpenAIResponsesModel, OpenAIResponsesModelSettings

    provider = openai_provider(endpoint, client)
    _ = provider.client.responses  # loads on first access
    model = OpenAIResponsesModel(endpoint.model, provider=provider)
    return SdkDialect(model, _COMMON | OpenAIResponsesModelSettings(openai_store=False))


def _anthropic(endpoint: Endpoint, client: httpx2.AsyncClient) -> SdkDialect:
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel, AnthropicModelSettings
    from pydantic_ai.providers.anthropic import AnthropicProvider

    sdk = AsyncAnthropic(api_key=endpoint.key, http_client=client, max_retries=0)
    _ = sdk.beta.messages  # loads on first access
    model = AnthropicModel(endpoint.model, provider=AnthropicProvider(anthropic_client=sdk))
    caching = AnthropicModelSettings(
        anthropic_cache_tool_definitions=True,
        anthropic_cache_instructions=True,
        anthropic_cache_messages=True,
    )
    return SdkDialect(
        model,
        _COMMON | caching,
        call_ids="[A-Za-z0-9_-]+",
        flags_failed_calls=True,
        binds_reasoning=True,
    )


def _google(endpoint: Endpoint, client: httpx2.AsyncClient) -> SdkDialect:
    from pydantic_ai.models.google import GoogleModel

    model = GoogleModel(endpoint.model, provider=google_provider(endpoint, client))
    return SdkDialect(model, _COMMON, flags_failed_calls=True)


def openai_provider(endpoint: Endpoint, client: httpx2.AsyncClient) -> Provider[Any]:
    from openai import AsyncOpenAI
    from pydantic_ai.providers.openai import OpenAIProvider

    key = endpoint.key or "none"  # given no key, the SDK would take OPENAI_API_KEY
    sdk = AsyncOpenAI(base_url=endpoint.url, api_key=key, http_client=client, max_retries=0)
    return OpenAIProvider(openai_client=sdk)


def google_provider(endpoint: Endpoint, client: httpx2.AsyncClient) -> Provider[Any]:
    from google.genai.types import HttpRetryOptions
    from pydantic_ai.providers.google import GoogleProvider

    no_retries = HttpRetryOptions(attempts=1)
    return GoogleProvider(api_key=endpoint.key, http_client=client, retry_options=no_retries)
