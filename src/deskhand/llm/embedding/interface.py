"""The interface of an embedder. Any of its failures is an UpstreamError."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from deskhand.llm.preparation import OnProgress

Vectors = NDArray[np.float32]  # unit vectors, so that a dot product is a cosine


class Embedder(Protocol):
    @property
    def identity(self) -> str:
        """The name stored beside vectors. Those of different identities cannot be compared."""

    @property
    def window(self) -> int:
        """The most tokens that a passage may have. Needs `prepare`."""

    def count_tokens(self, text: str) -> int:
        """Count a text's tokens. Needs `prepare`, and blocks: count long texts in a thread."""

    async def prepare(self, on_progress: OnProgress | None = None) -> None:
        """Download and load what is missing. Embedding does so too, without progress."""

    async def embed_passages(self, texts: Sequence[str]) -> Vectors:
        """Return one row for each text. There must be at least one text."""

    async def embed_query(self, text: str) -> Vectors:
        """Return a query's vector. This never waits behind passages."""

    async def unrelated_similarity(self) -> float:
        """Return the cosine of a query and a passage that have nothing in common."""

    async def aclose(self) -> None: ...


def normalized(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), np.float32)
