"""Requests vectors through pydantic-ai. That is slow to load: import this in a thread."""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import Literal

import httpx2
import numpy as np
from pydantic_ai.embeddings import EmbeddingModel
from pydantic_ai.exceptions import ModelAPIError

from deskhand.base.errors import UpstreamError
from deskhand.llm.clients import USER_AGENT, HttpClients
from deskhand.llm.embedding.interface import Vectors, normalized
from deskhand.llm.providers.endpoint import CHAT_COMPLETIONS, Endpoint
from deskhand.llm.providers.sdk.dialects import google_provider, openai_provider
from deskhand.llm.providers.sdk.errors import translate_error

_STANDARD_HEADERS = ("accept", "content-type", "content-length", "host")


class EmbeddingClient:
    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        self._endpoint = endpoint
        self._clients = HttpClients(timeout)
        client = self._clients.for_sdk(endpoint.provider)
        if endpoint.provider == CHAT_COMPLETIONS:
            client.event_hooks["request"].append(partial(_keep_own_headers, endpoint.key))
        self._model = _build_model(endpoint, client)

    async def embed(self, texts: Sequence[str], kind: Literal["query", "document"]) -> Vectors:
        try:
            async with asyncio.timeout(self._clients.timeout):
                result = await self._model.embed(texts, input_type=kind)
            vectors = np.array(result.embeddings, np.float32)
        except (ModelAPIError, TimeoutError, httpx2.TransportError) as error:
            raise translate_error(error, self._endpoint, self._clients.timeout) from None
        except Exception:  # the SDKs trip in many ways over an answer of the wrong shape
            raise self._unreadable() from None
        whole = vectors.ndim == 2 and len(vectors) == len(texts) and vectors.size
        if not whole or not np.isfinite(vectors).all():
            raise self._unreadable()
        return normalized(vectors)

    async def aclose(self) -> None:
        await self._clients.aclose()

    def _unreadable(self) -> UpstreamError:
        names = self._endpoint.names
        return UpstreamError(
            f"Model {self._endpoint.name}: The answer does not hold one vector for each text. "
            f"Check that {names.model} names an embedding model."
        )


async def _keep_own_headers(key: str | None, request: httpx2.Request) -> None:
    """Drop the headers that OpenAI's SDK takes from the environment. They are for OpenAI alone."""
    headers = {name: request.headers[name] for name in _STANDARD_HEADERS if name in request.headers}
    headers["user-agent"] = USER_AGENT
    if key:
        headers["authorization"] = f"Bearer {key}"
    request.headers = httpx2.Headers(headers)


def _build_model(endpoint: Endpoint, client: httpx2.AsyncClient) -> EmbeddingModel:
    if endpoint.provider == "google":
        from pydantic_ai.embeddings.google import GoogleEmbeddingModel

        return GoogleEmbeddingModel(endpoint.model, provider=google_provider(endpoint, client))
    from pydantic_ai.embeddings.openai import OpenAIEmbeddingModel

    provider = openai_provider(endpoint, client)
    _ = provider.client.embeddings  # loads on first access
    return OpenAIEmbeddingModel(endpoint.model, provider=provider)
