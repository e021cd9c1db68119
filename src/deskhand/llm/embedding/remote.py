"""A provider's embedder. It costs nothing until it is used: the SDKs take seconds to load."""

import asyncio
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

import numpy as np

from deskhand.llm.embedding.seam import Vectors
from deskhand.llm.progress import OnProgress
from deskhand.llm.providers.endpoint import Endpoint

if TYPE_CHECKING:
    from deskhand.llm.embedding.provider import Provider

_BATCH = 32  # the smallest limit among common servers
# Unrelated texts have a cosine of 0.1 under one model and 0.7 under another, so it is measured.
_STRAY_QUERIES = ("Why do cats purr?", "Wer gewann das Endspiel?")
_STRAY_PASSAGES = (
    "Invoices are payable within thirty days.",
    "Basalt forms when lava cools quickly.",
    "Den Teig eine Stunde ruhen lassen.",
)


class RemoteEmbedder:
    window = 250  # most read more, but a short passage makes a sharper vector

    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        self.identity = endpoint.name
        self._endpoint = endpoint
        self._timeout = timeout
        self._provider: Provider | None = None
        self._opening = asyncio.Lock()
        self._unrelated: float | None = None

    def count_tokens(self, text: str) -> int:
        """A high estimate, since the provider's tokenizer is unknown."""
        return math.ceil(len(text.encode()) / 3)

    async def prepare(self, on_progress: OnProgress | None = None) -> None:
        async with self._opening:
            if self._provider is None:
                self._provider = await asyncio.to_thread(self._open)

    async def embed_passages(self, texts: Sequence[str]) -> Vectors:
        batches = (texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH))
        return np.concatenate([await self._embed(batch, "document") for batch in batches])

    async def embed_query(self, text: str) -> Vectors:
        return (await self._embed([text], "query")).ravel()

    async def unrelated_similarity(self) -> float:
        if self._unrelated is None:
            queries = await self._embed(_STRAY_QUERIES, "query")
            passages = await self._embed(_STRAY_PASSAGES, "document")
            self._unrelated = float(np.clip(np.median(queries @ passages.T), 0, 0.9))
        return self._unrelated

    async def aclose(self) -> None:
        if self._provider:
            await self._provider.aclose()

    async def _embed(self, texts: Sequence[str], kind: Literal["query", "document"]) -> Vectors:
        await self.prepare()
        assert self._provider
        return await self._provider.embed(texts, kind)

    def _open(self) -> "Provider":
        from deskhand.llm.embedding.provider import Provider  # loads pydantic-ai

        return Provider(self._endpoint, self._timeout)
