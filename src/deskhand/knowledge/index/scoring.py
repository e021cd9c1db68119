"""Scores candidates, wherever they were found.

A score is a weighted sum of vector similarity and keyword match. Rank fusion would overrate chance
keyword matches, which are all that a question in another language gets.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from deskhand.language.terms import Terms, is_code, split_words, word_terms
from deskhand.llm.embedding import Vectors

Numbers = NDArray[np.float64]

MAX_QUERY_CHARACTERS = 1000
KEYWORD_WEIGHT = 0.6
MIN_SCORE = 0.3  # the score below which a chunk does not fit
MIN_KEYWORD_SHARE = 0.12  # the same for the keywords' share, where there is no vector
_SURE_SHARE = 0.4  # a share that fits whatever the embedder makes of it, as with a brand's name
_WHOLE_WORD = 0.2  # the part of a word's weight that only its exact form earns
_PRIOR_TEXTS = 10  # keeps three documents from making every word look common
_CODE_BONUS = 0.3


class Keywords:
    """A query's words, as slices of one array of terms."""

    def __init__(self, query: str) -> None:
        self.words = split_words(query[:MAX_QUERY_CHARACTERS])
        each = [word_terms(word) for word in self.words]
        self.terms: Terms = np.array([term for terms in each for term in terms], np.uint32)
        self.sizes = np.array([len(terms) for terms in each], np.intp)
        self.starts = np.cumsum(self.sizes) - self.sizes

    def found_in(self, texts: Sequence[Terms]) -> NDArray[np.bool_]:
        """Return which text has which term: a row for each text, a column for each term."""
        found = np.zeros((len(texts), len(self.terms)), bool)
        for row, terms in zip(found, texts, strict=True):
            if len(terms):
                row[:] = terms.take(terms.searchsorted(self.terms), mode="clip") == self.terms
        return found


@dataclass(frozen=True)
class TermStats:
    texts: int
    counts: NDArray[np.int64]  # for each of the query's terms, the texts that have it

    @property
    def idf(self) -> Numbers:
        """Inverse document frequency: near 0 for a term in all texts, 1 if in at most one."""
        texts = self.texts + _PRIOR_TEXTS
        return np.asarray(np.log((texts + 1) / np.maximum(self.counts, 1)) / np.log(texts + 1))


@dataclass(frozen=True)
class SearchQuery:
    keywords: Keywords
    vector: Vectors | None
    documents: Collection[int] | None
    excluding: Collection[int]


@dataclass(frozen=True)
class Candidates:
    cosines: dict[int, float]  # by chunk id; NaN where there is no comparable vector
    stats: TermStats


def keyword_shares(keywords: Keywords, found: NDArray[np.bool_], stats: TermStats) -> Numbers:
    """Return how much of the query each text holds, with rare words counting most."""
    if not keywords.words:
        return np.zeros(len(found))
    starts, idf = keywords.starts, stats.idf
    whole = found[:, starts]
    ngrams = np.add.reduceat(found, starts, axis=1, dtype=np.int32) - whole
    partly = ngrams / np.maximum(keywords.sizes - 1, 1)
    # Squared, because unrelated words often share an n-gram or two.
    held = np.where(whole, 1, (1 - _WHOLE_WORD) * partly**2)
    weights = np.add.reduceat(idf, starts) / keywords.sizes
    # Short words are mostly grammar, unless they are very rare, like "DHL".
    weights = np.where([_is_short_word(word) for word in keywords.words], 0.4 * weights**4, weights)
    codes = np.array([is_code(word) for word in keywords.words]) * idf[starts] ** 2
    return np.asarray(held @ weights / weights.sum() + _CODE_BONUS * (whole * codes).max(axis=1))


def _is_short_word(word: str) -> bool:
    return len(word) <= 3 and word.isalpha() and word < "\u0800"  # Latin to Arabic lie below


def hybrid_scores(shares: Numbers, similarities: Numbers) -> Numbers:
    """Add meaning and keywords, or give 0 for a poor fit. A NaN similarity means no vector."""
    together = similarities + KEYWORD_WEIGHT * shares
    together = np.where(shares >= _SURE_SHARE, np.maximum(together, MIN_SCORE), together)
    together = np.where(together >= MIN_SCORE, together, 0)
    alone = np.where(shares >= MIN_KEYWORD_SHARE, (1 + KEYWORD_WEIGHT) * shares, 0)
    return np.where(np.isnan(similarities), alone, together) / (1 + KEYWORD_WEIGHT)


def rank_texts(query: str, texts: Sequence[Terms]) -> list[tuple[int, float]]:
    """Return the position and score of each text whose terms fit the query, best first."""
    keywords = Keywords(query)
    found = keywords.found_in(texts)
    shares = keyword_shares(keywords, found, TermStats(len(texts), found.sum(axis=0)))
    order = np.argsort(-shares, kind="stable")
    return [(int(at), float(shares[at])) for at in order if shares[at] >= MIN_KEYWORD_SHARE]
