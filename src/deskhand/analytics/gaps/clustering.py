"""Clusters vectors by average linkage, with a threshold that follows how crowded they lie.

A fixed threshold fails, since all of a dentist's questions are closer to each other than two
wordings of a hotel's question are. So what most questions share is damped (whitening), and two
clusters join if they are more alike than each is to its nearest neighbours (local scaling, as in
CSLS). Both need many questions. With few, a fixed threshold decides.

After a change, run `python -m benchmarks.gaps tuning`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from deskhand.llm.embedding import Vectors

SMALL = 8  # questions, up to which joining can be undone
_ENOUGH = 80  # clusters, from which on the neighbours alone set the threshold
_NEIGHBOURS = 10
_LENIENCY = 0.05  # by which a pair may be less alike than the neighbours
_DAMPED_FROM = 0.04  # the share of the variance at which a direction keeps half of it
_SPREAD_KEPT = 0.6  # about what whitening leaves of the variance within a gap
_SIZE_PENALTY = 0.04  # for each doubling: joining two groups by mistake is worse than two questions
_MAX_PENALISED = 4  # questions
_STICKINESS = 0.01  # for questions that are together already, so that a close call does not flip

_Matrix = NDArray[np.floating]


@dataclass(frozen=True)
class Thresholds:
    """Similarities, on a scale from 0 for unrelated texts to 1 for the same."""

    never: float  # below this, nothing joins
    closed: float  # the least for joining a gap that staff have closed
    cautious: float  # while there are few questions, and the least for joining two large gaps
    always: float


@dataclass(frozen=True)
class Item:
    """One question, or a whole gap that is not to be split."""

    vector: Vectors  # of a gap, the mean of its questions'
    size: int
    gap_id: int | None
    is_closed: bool = False
    is_new: bool = False  # only these may join a closed gap, so that no listed question vanishes


def cluster(items: Sequence[Item], unrelated: float, thresholds: Thresholds) -> list[list[int]]:
    """Return the clusters as positions in `items`. `unrelated` is the cosine that counts as 0."""
    vectors = np.stack([item.vector for item in items])
    similarity = (vectors @ vectors.T - unrelated) / (1 - unrelated)
    # Repeats of one question are joined first, or they would be each other's crowd.
    clusters = _Clusters(items, similarity, thresholds)
    clusters.join_all(similarity - thresholds.always)
    if len(clusters.members) > 1:
        distinct = list(clusters.members)
        trust = min(len(distinct) / _ENOUGH, 1) ** 2
        relative = _above_neighbours(_whiten(vectors, distinct), distinct) + _LENIENCY
        fixed = clusters.similarity - thresholds.cautious
        gap_ids = np.array([item.gap_id or np.nan for item in items])
        are_together = gap_ids[:, None] == gap_ids
        clusters.join_all(trust * relative + (1 - trust) * fixed + _STICKINESS * are_together)
    return list(clusters.members.values())


def _whiten(vectors: Vectors, distinct: list[int]) -> _Matrix:
    """Return the vectors without their mean, and with their strongest directions damped."""
    centered = vectors - vectors[distinct].mean(axis=0)
    _, lengths, directions = np.linalg.svd(centered[distinct], full_matrices=False)
    shares = lengths**2 / max(float(lengths @ lengths), 1e-9)
    damping = 1 - 1 / np.sqrt(1 + shares / _DAMPED_FROM)
    white: _Matrix = centered - (centered @ directions.T * damping) @ directions
    # A gap's mean is shorter than its questions, by their spread. It must stay so.
    spread = _SPREAD_KEPT * np.maximum(1 - (vectors**2).sum(axis=1), 0)
    return np.asarray(white / np.sqrt((white**2).sum(axis=1) + spread + 1e-9)[:, None])


def _above_neighbours(vectors: _Matrix, distinct: list[int]) -> _Matrix:
    """Return by how much each pair is more alike than the two are to their nearest neighbours."""
    similarity: _Matrix = vectors @ vectors.T
    np.fill_diagonal(similarity, -1)
    count = min(len(distinct) - 1, _NEIGHBOURS)
    crowding = np.partition(similarity[:, distinct], -count, axis=1)[:, -count:].mean(axis=1)
    return np.asarray(similarity - (crowding + crowding[:, None]) / 2)


class _Clusters:
    """Each cluster is known by the position of one of its items."""

    def __init__(self, items: Sequence[Item], similarity: _Matrix, thresholds: Thresholds) -> None:
        self.members = {index: [index] for index in range(len(items))}
        self.similarity = similarity  # the mean over all pairs of two clusters' questions
        self._thresholds = thresholds
        self._sizes = np.array([item.size for item in items], float)
        self._is_closed = np.array([item.is_closed for item in items])
        self._is_new = np.array([item.is_new for item in items])
        self._is_gone = np.zeros(len(items), bool)

    def join_all(self, scores: _Matrix) -> None:
        """Join the pair with the best score, until no pair that may join has a positive one."""
        margins = np.stack([self._margins(index, row) for index, row in enumerate(scores)])
        while margins.flat[best := int(margins.argmax())] >= 0:
            kept, gone = pair = list(divmod(best, len(margins)))
            shares = self._sizes[pair] / self._sizes[pair].sum()
            for matrix in (scores, self.similarity):
                matrix[kept] = matrix[:, kept] = shares @ matrix[pair]
            self._join(kept, gone)
            margins[gone] = margins[:, gone] = -np.inf
            margins[kept] = margins[:, kept] = self._margins(kept, scores[kept])

    def _margins(self, index: int, scores: _Matrix) -> _Matrix:
        limits, similarity = self._thresholds, self.similarity[index]
        sizes = np.minimum(self._sizes, _MAX_PENALISED)
        margins = scores - _SIZE_PENALTY * np.log2(2 / (1 / sizes + 1 / sizes[index]))
        margins = np.maximum(margins, similarity - limits.always)
        has_closed = self._is_closed | self._is_closed[index]
        are_large = np.minimum(self._sizes, self._sizes[index]) > SMALL
        least = np.where(has_closed, limits.closed, limits.never)
        is_barred = similarity < np.where(are_large, limits.cautious, least)
        is_barred |= has_closed & ~(self._is_new | self._is_new[index])
        is_barred |= self._is_gone | self._is_gone[index]
        is_barred[index] = True
        return np.where(is_barred, -np.inf, margins)

    def _join(self, kept: int, gone: int) -> None:
        self._sizes[kept] += self._sizes[gone]
        self._is_closed[kept] |= self._is_closed[gone]
        self._is_new[kept] &= self._is_new[gone]
        self._is_gone[gone] = True
        self.members[kept] += self.members.pop(gone)
