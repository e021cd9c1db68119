"""A provider's embedder. It loads the SDK only when it is first used, since that takes seconds."""

import asyncio
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

import numpy as np

from deskhand.llm.embedding.interface import Vectors
from deskhand.llm.preparation import OnProgress, Preparation
from deskhand.llm.providers.endpoint import Endpoint

if TYPE_CHECKING:
    from deskhand.llm.embedding.remote_client import EmbeddingClient

_BATCH = 32  # the smallest limit among common servers
# Unrelated texts have a cosine of 0.1 under one model and 0.7 under another, so it is measured.
_UNRELATED_QUERIES = ("Why do cats purr?", "Wer gewann das Endspiel?")
_UNRELATED_PASSAGES = (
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
        self._preparation = Preparation(lambda _: asyncio.to_thread(self._open))
        self._unrelated: float | None = None

    def count_tokens(self, text: str) -> int:
        """Estimate the tokens on the high side, since the provider's tokenizer is unknown."""
        return math.ceil(len(text.encode()) / 3)

    async def prepare(self, on_progress: OnProgress | None = None) -> None:
        await self._preparation.run()

    async def embed_passages(self, texts: Sequence[str]) -> Vectors:
        batches = (texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH))
        return np.concatenate([await self._embed(batch, "document") for batch in batches])

    async def embed_query(self, text: str) -> Vectors:
        return (await self._embed([text], "query")).ravel()

    async def unrelated_similarity(self) -> float:
        if self._unrelated is None:
            queries = await self._embed(_UNRELATED_QUERIES, "query")
            passages = await self._embed(_UNRELATED_PASSAGES, "document")
            self._unrelated = float(np.clip(np.median(queries @ passages.T), 0, 0.9))
        return self._unrelated

    async def aclose(self) -> None:
        if client := self._preparation.result:
            await client.aclose()

    async def _embed(self, texts: Sequence[str], kind: Literal["query", "document"]) -> Vectors:
        return await (await self._preparation.run()).embed(texts, kind)

    def _open(self) -> "EmbeddingClient":
        from deskhand.llm.embedding.remote_client import EmbeddingClient  # loads pydantic-ai

        return EmbeddingClient(self._endpoint, self._timeout)
