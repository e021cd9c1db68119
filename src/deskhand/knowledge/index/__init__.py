"""Documents cut into chunks, and the search of them by meaning and by keywords."""

from deskhand.knowledge.index.hits import Hit
from deskhand.knowledge.index.index import Index, OnIndexProgress
from deskhand.knowledge.index.scoring import rank_texts
from deskhand.knowledge.index.store import StagedEdition

__all__ = ["Hit", "Index", "OnIndexProgress", "StagedEdition", "rank_texts"]
