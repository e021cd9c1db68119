"""Semantic similarity of texts, in any language, by their embeddings."""

from collections.abc import Sequence

import numpy as np

from deskhand.base.errors import UpstreamError
from deskhand.base.logs import logger
from deskhand.llm.embedding import Embedder, Vectors

_MAX_CACHED = 8192  # vectors
_MAX_TEXT = 600  # characters


class Similarity:
    """Compares texts. It caches vectors, as descriptions and passages recur with every message."""

    def __init__(self, embedder: Embedder | None) -> None:
        self._embedder = embedder
        self._cache: dict[str, Vectors] = {}

    async def compare(self, these: Sequence[str], those: Sequence[str]) -> Vectors | None:
        """Return a row for each of `these`, from 0 (unrelated) to 1. None without an embedder."""
        if not (self._embedder and these and those):
            return None
        texts = [text[:_MAX_TEXT] for text in (*these, *those)]
        vectors = {text: self._cache[text] for text in texts if text in self._cache}
        # Texts of like length share a batch with little padding.
        new = sorted(set(texts) - set(vectors), key=lambda text: (len(text), text))
        try:
            floor = await self._embedder.unrelated_similarity()
            if new:
                vectors.update(zip(new, await self._embedder.embed_passages(new), strict=True))
        except UpstreamError as error:
            logger.warning("the guided model goes on without the embedder", cause=error.message)
            return None
        if len(self._cache) > _MAX_CACHED:
            self._cache.clear()
        self._cache.update(vectors)
        rows = np.stack([vectors[text] for text in texts])
        cosines = rows[: len(these)] @ rows[len(these) :].T
        return np.asarray((cosines - floor) / (1 - floor), np.float32)

    async def best(self, text: str, others: Sequence[str]) -> float:
        """Return the text's highest similarity to any of the others, or 0 without an embedder."""
        alike = await self.compare([text], others)
        return 0 if alike is None else float(alike.max())
