"""Texts as vectors, by the embedded model or a provider's."""

from deskhand.llm.embedding.choice import open_embedder
from deskhand.llm.embedding.seam import Embedder, Vectors

__all__ = ["Embedder", "Vectors", "open_embedder"]
