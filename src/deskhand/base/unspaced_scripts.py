"""Prepares Chinese, Japanese, Thai and other scripts without spaces for full-text search.

Korean is among them, since it joins particles to a word. A search finds any part of a run.
"""

import re
import unicodedata

# Letters and their marks. The search index depends on this list, so a change needs a migration.
_CHARACTERS = (
    "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ece\u0edc-\u0edf"  # Thai, Lao
    "\u0f40-\u0f84\u0f90-\u0fbc\u1000-\u103f\u1050-\u108f\u1780-\u17d3"  # Tibetan, Burmese, Khmer
    "\u3005-\u3007\u3041-\u3096\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff"  # kana
    "\u3105-\u312f"  # Bopomofo
    "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # Han
    "\u1100-\u11ff\uac00-\ud7a3"  # Hangul
)
RUN = re.compile(f"([{_CHARACTERS}]+)")
# SQLite's tokenizer drops marks, such as Thai vowels, and keeps characters of the private areas.
_MARKS_FROM = 0xF0000
_END_OF_RUN = "\ue000"


def normalized(text: str) -> str:
    """Give full-width digits, half-width kana and the like their usual form."""
    return unicodedata.normalize("NFKC", text)


def spaced_run(run: str) -> str:
    """Make a word of each character, so that SQLite can find any part of the run as a phrase."""
    return " ".join(chr(_MARKS_FROM + ord(each)) if _is_mark(each) else each for each in run)


def _is_mark(character: str) -> bool:
    """A Han character that is newer than this Python's Unicode is no letter, and no mark either."""
    return not character.isalnum() and ord(character) < 0x20000


def spaced(text: str | None) -> str | None:
    """Return the text as SQLite must also index it, or None if that would add nothing."""
    if text is None or text.isascii():
        return None
    words = RUN.sub(lambda run: f" {spaced_run(run[0])} {_END_OF_RUN} ", normalized(text))
    return None if words == text else words
