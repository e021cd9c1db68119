"""Finds the words of a message that can show its language, leaving out names, codes and quotes."""

import unicodedata
from dataclasses import dataclass
from itertools import groupby

import regex

from deskhand.language.common_words import COURTESIES, SENTENCE_WORDS

_MAX_CHARACTERS = 400
_MAX_WORDS = 30
_PASTED = regex.compile(
    r"""^[ ]*>.*                                          # a quoted line
    | ^\[[a-z ]+\].*                                      # a channel's words, such as [location]
    | ^\W* \d{1,4}[./-]\d\d?[./-]\d{1,4} \W+ \d\d?:\d\d .*  # a line of a log or of parcel tracking
    | ```[^`]* (?:```)?
    | ["“„«] [^"“”«»\n]+ ["“”»]""",
    regex.MULTILINE | regex.VERBOSE,
)
# What follows 'The page says: ' is seldom the customer's own.
_INTRODUCTION = regex.compile(r"(?:[^\s:]+ ){2,}[^\s:]+ ?:\s")
_CODE = regex.compile(r"[\d@_=\\]|^/|://|\w\.\w{2,3}(?:/|\W*$)")
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*(?:['-]\p{L}[\p{L}\p{M}]*)*")
_LATIN = regex.compile(r"\p{Latin}")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
_SENTENCE_END = tuple(".!?,:;")
_LONGEST_COURTESY = max(len(phrase.split()) for phrase in COURTESIES)


@dataclass(frozen=True)
class Prose:
    words: list[str]  # in lower case, without the courtesies
    courtesies: list[str]
    length: int  # in words, not counting those that may be names
    is_question: bool


def find_prose(text: str) -> Prose:
    """Return the prose at the start of a text."""
    text = unicodedata.normalize("NFC", text[:_MAX_CHARACTERS]).replace("’", "'").replace("ʼ", "'")
    text = _PASTED.sub("\n", text)
    if introduction := _INTRODUCTION.match(text):
        text = introduction[0]
    clauses = _split_clauses(text.replace("İ", "I").lower() if text.isupper() else text)
    # Amid another script, Latin letters spell brands and products.
    foreign = [[word for word in clause if not _LATIN.match(word)] for clause in clauses]
    if 3 * sum(map(_count, foreign)) >= sum(map(len, clauses)) and not _has_latin_sentence(clauses):
        clauses = foreign
    words, courtesies, length = [], [], 0
    for clause in clauses:
        clause, found = _take_courtesies(clause)
        clause = _drop_names(clause)
        courtesies += found
        words += map(_lower, clause)
        length += _count([w for at, w in enumerate(clause) if not at or not _may_be_name(w)])
    return Prose(words[:_MAX_WORDS], courtesies, length, any(mark in text for mark in "?？؟"))


def _split_clauses(text: str) -> list[list[str]]:
    clauses: list[list[str]] = []
    for line in text.splitlines():
        clauses.append([])
        for token in line.split():
            if _UNSPACED.search(token) or not _CODE.search(token):
                clauses[-1] += _WORD.findall(token)
            if token.endswith(_SENTENCE_END):
                clauses.append([])
    return clauses


def _has_latin_sentence(clauses: list[list[str]]) -> bool:
    common = [word for clause in clauses for word in clause if _lower(word) in SENTENCE_WORDS]
    return 2 * sum(bool(_LATIN.match(word)) for word in common) > max(len(common), 2)


def _take_courtesies(clause: list[str]) -> tuple[list[str], list[str]]:
    """Return a clause without its greetings and thanks, and those."""
    rest, courtesies, lower, at = [], [], [_lower(word) for word in clause], 0
    while at < len(clause):
        for size in range(_LONGEST_COURTESY, 0, -1):
            if (phrase := " ".join(lower[at : at + size])) in COURTESIES:
                courtesies.append(phrase)
                at += size
                break
        else:
            rest.append(clause[at])
            at += 1
    return rest, courtesies


def _drop_names(clause: list[str]) -> list[str]:
    """Drop capitalised words in a row. One alone stays, as it may be a German noun."""
    common = sum(_lower(word) in SENTENCE_WORDS for word in clause)
    if not common and any(map(_may_be_name, clause[1:])):
        if all(_may_be_name(word) or len(word) <= 3 for word in clause):
            return []  # Jan van der Berg
    elif common >= 2 and len(clause) >= 4 and all(word[0].isupper() for word in clause):
        return [_lower(word) for word in clause]  # Where Is My Order
    kept = []
    for is_capitalised, group in groupby(clause, lambda word: not word.islower()):
        run = list(group)
        if not is_capitalised or len(run) == 1 or not any(map(_may_be_name, run)):
            kept += run
        elif len(run) < len(clause):
            common_ones = [word for word in run if not _may_be_name(word)]
            kept += run if len(run) - len(common_ones) == 1 else common_ones
    return kept


def _may_be_name(word: str) -> bool:
    return word != word.lower() and _lower(word) not in SENTENCE_WORDS


def _lower(word: str) -> str:
    return word.replace("İ", "i").lower()


def _count(words: list[str]) -> int:
    """Count words. Where no spaces mark them, two characters stand for one."""
    return sum(max(len(word) // 2, 1) if _UNSPACED.match(word) else 1 for word in words)
