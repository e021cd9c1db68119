"""Finds words by their beginning, as the inbox's search does.

An index holds short hashes of each word's prefixes, and never a word. Hashes can collide, so a
`PrefixQuery` also checks the text itself. They are stored: after a change here, a migration must
empty `conversations_fts` and queue its texts.
"""

import re
import unicodedata
from functools import lru_cache
from zlib import crc32

from deskhand.base.unspaced_scripts import RUN

_HASH_BITS = 24
_SHORTEST_PREFIX = 3
_PREFIX_LENGTHS = (_SHORTEST_PREFIX, 4, 5, 6, 8, 10, 12, 16, 20, 24, 32)
_WORD = re.compile(r"[^\W_]+")
_ACCENTS = re.compile("[\u0300-\u036f]")


def prefix_hashes(text: str) -> set[int]:
    """Return the hashes under which a text is indexed."""
    parts = RUN.split(_fold(text))
    words = set(_WORD.findall(" ".join(parts[::2])))
    # Where no spaces mark the words, each character and each pair stands in for one.
    grams = {gram for run in parts[1::2] for gram in (*run, *_pairs(run))}
    return set(map(_hash, grams)).union(*map(_word_hashes, words))


class PrefixQuery:
    """Matches a text that has all of a query's terms.

    A term such as `sn-482` needs its words in that order, and the last one may go on. A term of
    one or two characters is a whole word.
    """

    def __init__(self, query: str) -> None:
        parts = (part for word in _fold(query).split() for part in RUN.split(word))
        self.terms = list(dict.fromkeys(part for part in parts if _WORD.search(part)))
        self._patterns: list[re.Pattern[str]] = []
        keys: list[str] = []
        for term in self.terms:
            if RUN.match(term):
                self._patterns.append(re.compile(re.escape(term)))
                keys += _pairs(term) or [term]
                continue
            words = _WORD.findall(term)
            short = len(words[-1]) < _SHORTEST_PREFIX
            end = r"(?![^\W_])" if short and len(words) == 1 else ""
            self._patterns.append(re.compile(r"(?<![^\W_])" + r"[\W_]+".join(words) + end))
            # So short a beginning is not indexed.
            keys += words[:-1] if short and len(words) > 1 else words
        # The longest first, since it is probably the rarest.
        longest = sorted(keys, key=len, reverse=True)
        self.hashes = list(dict.fromkeys(_word_hashes(key)[-1] for key in longest))

    def matches(self, text: str) -> bool:
        folded = _fold(text)
        if not folded.isascii():
            folded = RUN.sub(r" \1 ", folded)
        return all(pattern.search(folded) for pattern in self._patterns)


def without_accents(text: str) -> str:
    """Return a text in lower case, with its letters decomposed and their accents dropped."""
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())


def _fold(text: str) -> str:
    return text.lower() if text.isascii() else unicodedata.normalize("NFC", without_accents(text))


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(len(run) - 1)]


@lru_cache(maxsize=20_000)
def _word_hashes(word: str) -> tuple[int, ...]:
    prefixes = [word[:length] for length in _PREFIX_LENGTHS if length <= len(word)]
    return tuple(map(_hash, prefixes or [word]))


def _hash(text: str) -> int:
    return crc32(text.encode()) >> (32 - _HASH_BITS)
