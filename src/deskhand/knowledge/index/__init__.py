"""Cuts documents into chunks, and searches them by meaning and keywords. Start with `index`."""

from deskhand.knowledge.index.hits import Hit
from deskhand.knowledge.index.index import Index
from deskhand.knowledge.index.scoring import rank_texts
from deskhand.knowledge.index.store import StagedEdition, live_sections, publish, withdraw

__all__ = ["Hit", "Index", "StagedEdition", "live_sections", "publish", "rank_texts", "withdraw"]
