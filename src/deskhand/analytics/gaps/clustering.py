"""Clusters vectors by average linkage, with a threshold that follows how crowded they lie.

A fixed threshold fails, since all of a shop's questions about payment are closer to each other than
two wordings of a rarer question are. So two clusters join if they are more alike than each is to
its nearest neighbours, as in cross-domain similarity local scaling (CSLS).

After a change, run `python -m benchmarks.gaps`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from deskhand.llm.embedding import Vectors

_NEIGHBOURS = 10
_ENOUGH = 75  # clusters, from which on the neighbours alone set the threshold
_LENIENCY = 0.04  # by which a pair may be less alike than the neighbours
_SIZE_PENALTY = 0.05  # for each doubling: joining two groups by mistake is worse than two questions
_LARGE = 4  # questions, from which on that penalty grows no more
_STICKINESS = 0.02  # for questions that are together already, so that a close call does not flip


@dataclass(frozen=True)
class Thresholds:
    """Similarities, on a scale from 0 for unrelated texts to 1 for the same."""

    never: float  # below this, nothing joins
    closed: float  # the least for joining a gap that staff have closed
    cautious: float  # while there are few questions, and the most that a crowd can ask for
    always: float


@dataclass(frozen=True)
class Item:
    """One question, or a whole gap that is not to be split."""

    vector: Vectors  # of a gap, the mean of its questions'
    size: int
    gap_id: int | None
    is_closed: bool = False
    is_new: bool = False  # only these may join a closed gap, so that no listed question vanishes


def cluster(
    items: Sequence[Item], others: Vectors, unrelated: float, thresholds: Thresholds
) -> list[list[int]]:
    """Return the clusters as positions in `items`. `others` only show how crowded it is."""

    def similarities(left: Vectors, right: Vectors) -> Vectors:
        return (left @ right.T - unrelated) / (1 - unrelated)

    vectors = np.stack([item.vector for item in items])
    clusters = _Clusters(items, similarities(vectors, vectors), thresholds)
    # Repeats of one question are joined first, or they would be each other's crowd.
    clusters.join_all()
    clusters.measure_crowding(similarities(clusters.means(vectors), others))
    clusters.join_all()
    return list(clusters.members.values())


class _Clusters:
    def __init__(self, items: Sequence[Item], similarity: Vectors, thresholds: Thresholds) -> None:
        self.members = {index: [index] for index in range(len(items))}
        self._thresholds = thresholds
        gap_ids = np.array([item.gap_id or np.nan for item in items])
        self._similarity = similarity + _STICKINESS * (gap_ids[:, None] == gap_ids)
        self._sizes = np.array([item.size for item in items], float)
        self._is_closed = np.array([item.is_closed for item in items])
        self._is_new = np.array([item.is_new for item in items])
        self._is_gone = np.zeros(len(items), bool)
        self._crowding = np.full(len(items), thresholds.always)

    def means(self, vectors: Vectors) -> Vectors:
        return np.stack([vectors[members].mean(axis=0) for members in self.members.values()])

    def measure_crowding(self, to_others: Vectors) -> None:
        """Set each cluster's threshold to its mean similarity to its nearest neighbours."""
        own = list(self.members)
        among = self._similarity[np.ix_(own, own)]
        among = among[~np.eye(len(own), dtype=bool)].reshape(len(own), -1)
        around = np.hstack([among, to_others])
        if count := min(around.shape[1], _NEIGHBOURS):
            nearest = np.partition(around, -count, axis=1)[:, -count:].mean(axis=1)
            trust = min(around.shape[1] / _ENOUGH, 1)
            measured = np.minimum(nearest - _LENIENCY, self._thresholds.cautious)
            self._crowding[own] = trust * measured + (1 - trust) * self._thresholds.cautious

    def join_all(self) -> None:
        """Join the pair that is furthest above its threshold, until none is."""
        margins = np.stack([self._margins(index) for index in range(len(self._sizes))])
        while margins.flat[best := int(margins.argmax())] >= 0:
            kept, gone = divmod(best, len(margins))
            self._join(kept, gone)
            margins[gone] = margins[:, gone] = -np.inf
            margins[kept] = margins[:, kept] = self._margins(kept)

    def _margins(self, index: int) -> NDArray[np.float64]:
        limits, sizes = self._thresholds, np.minimum(self._sizes, _LARGE)
        size = 2 * sizes * sizes[index] / (sizes + sizes[index])
        needed = (self._crowding + self._crowding[index]) / 2 + _SIZE_PENALTY * np.log2(size)
        has_closed = self._is_closed | self._is_closed[index]
        needed = needed.clip(np.where(has_closed, limits.closed, limits.never), limits.always)
        is_barred = has_closed & ~(self._is_new | self._is_new[index])
        is_barred |= self._is_gone | self._is_gone[index]
        is_barred[index] = True
        return np.where(is_barred, -np.inf, self._similarity[index] - needed)

    def _join(self, kept: int, gone: int) -> None:
        pair = [kept, gone]
        shares = self._sizes[pair] / self._sizes[pair].sum()
        self._similarity[kept] = self._similarity[:, kept] = shares @ self._similarity[pair]
        self._crowding[kept] = shares @ self._crowding[pair]
        self._sizes[kept] += self._sizes[gone]
        self._is_closed[kept] |= self._is_closed[gone]
        self._is_new[kept] &= self._is_new[gone]
        self._is_gone[gone] = True
        self.members[kept] += self.members.pop(gone)
