"""What every embedder offers. Any of its failures is an UpstreamError."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from deskhand.llm.progress import OnProgress

Vectors = NDArray[np.float32]  # of length 1, so that a product is a cosine


class Embedder(Protocol):
    @property
    def identity(self) -> str:
        """Stored beside vectors. Those of different identities cannot be compared."""

    @property
    def window(self) -> int:
        """The tokens that a passage may have. Needs `prepare`."""

    def count_tokens(self, text: str) -> int:
        """Needs `prepare`. Blocks: count long texts in a thread."""

    async def prepare(self, on_progress: OnProgress | None = None) -> None:
        """Downloads and loads what is missing. Embedding does so too, without progress."""

    async def embed_passages(self, texts: Sequence[str]) -> Vectors:
        """One row for each of at least one text."""

    async def embed_query(self, text: str) -> Vectors:
        """One vector. Never waits for passages."""

    async def unrelated_similarity(self) -> float:
        """The cosine of a query and a passage that have nothing in common."""

    async def aclose(self) -> None: ...


def normalized(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), np.float32)
