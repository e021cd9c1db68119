"""Turns questions into vectors: by their meaning with an embedder, or else by their words."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from deskhand.analytics.gaps.clustering import Thresholds
from deskhand.language import terms
from deskhand.language.keywords import keywords, without_courtesies
from deskhand.llm.embedding import Embedder, Vectors
from deskhand.llm.embedding.interface import normalized

# Stored beside the vectors. Raise the number with any change to them, and they are made again.
BY_WORDS = f"words 1.{terms.VERSION}"
_DIMENSIONS = 1024
_FEWEST_GAPS = 100  # that rarity is measured against. Among a few, every shared word is common.
_STORED = np.dtype("<f2")
_BY_MEANING = Thresholds(never=0.3, closed=0.5, cautious=0.55, always=0.9)
_BY_WORDS = Thresholds(never=0.35, closed=0.4, cautious=0.4, always=0.7)


@dataclass(frozen=True)
class Encoding:
    """Some questions' vectors, and how to compare them."""

    method: str
    vectors: Vectors
    unrelated: float
    thresholds: Thresholds


def method_of(embedder: Embedder | None) -> str:
    return embedder.identity if embedder else BY_WORDS


async def encode(embedder: Embedder | None, texts: Sequence[str]) -> Encoding:
    """Return the questions' vectors. Raise UpstreamError if the embedder fails."""
    if embedder is None:
        return Encoding(BY_WORDS, await asyncio.to_thread(word_vectors, texts), 0, _BY_WORDS)
    bare = await asyncio.to_thread(lambda: [without_courtesies(text) for text in texts])
    distinct = list(dict.fromkeys(bare))
    vectors = await embedder.embed_passages(distinct)  # customers' searches have another queue
    vectors = vectors[[distinct.index(text) for text in bare]]
    return Encoding(embedder.identity, vectors, await embedder.unrelated_similarity(), _BY_MEANING)


def word_vectors(texts: Sequence[str]) -> Vectors:
    """Return vectors whose cosine is about the share of keywords and n-grams that texts share."""
    vectors = np.zeros((len(texts), _DIMENSIONS), np.float32)
    for vector, text in zip(vectors, texts, strict=True):
        words = keywords(without_courtesies(text)) or [text]
        for term in {term for word in words for term in terms.word_terms(word)}:
            # Feature hashing. The sign makes collisions cancel out on average.
            rest, dimension = divmod(term, _DIMENSIONS)
            vector[dimension] = 1 if rest % 2 else -1
    return normalized(vectors)


def weigh_by_rarity(vectors: Vectors, centroids: Vectors) -> Vectors:
    """Return word vectors with less weight on the terms that many gaps have, such as "order"."""
    frequency = np.count_nonzero(centroids, axis=0) + 1
    weights = np.log1p(max(len(centroids), _FEWEST_GAPS) / frequency, dtype=np.float32)
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(normalized(vectors * weights) * lengths)


def pack(vector: Vectors) -> bytes:
    return vector.astype(_STORED).tobytes()


def unpack(packed: Sequence[bytes], size: int) -> Vectors:
    """Return one row for each stored vector. All must have this size in bytes."""
    flat = np.frombuffer(b"".join(packed), _STORED)
    return flat.reshape(-1, size // _STORED.itemsize).astype(np.float32)
