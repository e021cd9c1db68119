"""Embedders, which turn texts into vectors.

Start with `interface`. `factory` opens the embedder that the settings name: `local`, which runs
`bert` in this process, or `remote`, which asks a provider through `remote_client`.
"""

from deskhand.llm.embedding.factory import open_embedder
from deskhand.llm.embedding.interface import Embedder, Vectors

__all__ = ["Embedder", "Vectors", "open_embedder"]
