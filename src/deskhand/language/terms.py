"""Turns text into the terms of keyword search: whole words, and their character n-grams.

N-grams find `Garantie` in `Garantieprüfung` and `доставка` in `доставки`, with no stemmer and no
guess at the language.
"""

import unicodedata
from functools import lru_cache
from zlib import crc32

import numpy as np
import regex
from numpy.typing import NDArray

# Terms are stored. Raise this with any change here, and documents are indexed again. For
# conversations, a migration must empty `conversations_fts` and queue their texts.
VERSION = 1
Terms = NDArray[np.uint32]

_NGRAM = 4
_MAX_WORD_LENGTH = 64
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_UNSPACED_RUN = regex.compile(f"[{_UNSPACED}]+")
_WORD = regex.compile(r"[\p{L}\p{M}]+|\p{N}+")
_CODE = regex.compile(r"[\p{L}\p{N}]+(?:[\p{Pd}_./][\p{L}\p{N}]+)*")
_DIGIT = regex.compile(r"\p{N}")
# Accents, Hebrew and Arabic vowel points, and invisible characters such as the soft hyphen.
_IGNORED = regex.compile(r"[\u0300-\u036f\u05b0-\u05bc\u064b-\u0652\p{Cf}]")
_SPELLED_UMLAUT = regex.compile(r"(?<=[aou])e")


def split_words(text: str) -> list[str]:
    """Return a text's distinct words in order. `SN-48213` gives `sn`, `48213` and `sn48213`."""
    text = _IGNORED.sub("", unicodedata.normalize("NFKD", text).casefold())
    text = unicodedata.normalize("NFC", text)
    # Where no spaces mark the words, pairs of characters stand in for them.
    runs = _UNSPACED_RUN.findall(text)
    pairs = [run[start : start + 2] for run in runs for start in range(max(len(run) - 1, 1))]
    text = _SPELLED_UMLAUT.sub("", _UNSPACED_RUN.sub(" ", text))
    codes = ["".join(_WORD.findall(c)) for c in _CODE.findall(text) if _DIGIT.search(c)]
    words = (*_WORD.findall(text), *codes, *pairs)
    return list(dict.fromkeys(word[:_MAX_WORD_LENGTH] for word in words))


def is_code(word: str) -> bool:
    return len(word) >= 4 and _DIGIT.search(word) is not None


@lru_cache(maxsize=20_000)
def word_terms(word: str) -> tuple[int, ...]:
    """Hash a word, then its n-grams. A number has none: one that is nearly right is wrong."""
    ngrams = []
    if len(word) >= _NGRAM - 1 and not _DIGIT.search(word):
        marked = f" {word}"
        ngrams = [marked[start : start + _NGRAM] for start in range(len(marked) - _NGRAM + 1)]
    return tuple(dict.fromkeys(crc32(term.encode()) for term in (f"={word}", *ngrams)))


def text_terms(text: str) -> Terms:
    return np.array(sorted({t for word in split_words(text) for t in word_terms(word)}), "<u4")
