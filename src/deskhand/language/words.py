"""Splits a message into words, so that it does not matter how a customer types them."""

import re
import unicodedata

PAUSE = ","  # stands for any punctuation that ends a clause

# Without its accent, "sí" can mean "if", "tá" "thanks", and "já" "yes". Chats spell them so too.
_SPELLED_OUT = {"sí": "sii", "sì": "sii", "tá": "tah", "já": "jah"}
_NEEDS_ITS_ACCENT = re.compile(rf"\b(?:{'|'.join(_SPELLED_OUT)})\b")
# Accents, invisible characters, and the marks that give an emoji its colour.
_MARKS = re.compile("[\u0300-\u036f\xad\u200b-\u200f\u2060\ufe0f\ufeff\U0001f3fb-\U0001f3ff]")
# The last is the Ukrainian і, for which other keyboards have only the Latin one.
_PLAIN_LETTERS = {"ı": "i", "ł": "l", "œ": "oe", "і": "i"}
_APOSTROPHES = re.compile("[’‘ʼ`´]")
_PUNCTUATION = re.compile(r"[:;]-?d\b|[!¡;\n)–—]|\s-\s|[.,](?!\d)|(?<!\d)[.,]")
_WORD = re.compile(r"""\d+(?:[.,]\d+)+|[^\W_]+|[^\s'"«»„“”*_:‐-]""")


def fold(text: str) -> str:
    """Return a text in lower case, without accents, and with one kind of apostrophe."""
    if text.isascii():
        return text.lower().replace("`", "'")
    text = unicodedata.normalize("NFC", _APOSTROPHES.sub("'", text)).casefold()
    text = _NEEDS_ITS_ACCENT.sub(lambda word: _SPELLED_OUT[word[0]], text)
    text = _MARKS.sub("", unicodedata.normalize("NFKD", text))
    for letter, plain in _PLAIN_LETTERS.items():
        text = text.replace(letter, plain)
    return text


def split_words(text: str) -> list[str]:
    """Return a message's folded words and symbols, with a `PAUSE` after each clause.

    Hyphens and apostrophes part words. An emoji or a question mark is a word by itself.
    """
    return _WORD.findall(f"{_PUNCTUATION.sub(f' {PAUSE} ', fold(text))} {PAUSE}")
