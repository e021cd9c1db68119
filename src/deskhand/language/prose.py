"""Finds the words of a message that can show its language, leaving out names, codes and quotes."""

import unicodedata
from dataclasses import dataclass
from itertools import groupby

import regex

from deskhand.language.common_words import ARTICLES, COURTESIES, SENTENCE_WORDS

_MAX_CHARACTERS = 500
_MAX_WORDS = 30
_DATE_AND_TIME = r"\d{1,4}[./-]\d\d?[./-]\d{1,4}\W{1,3}\d\d?:\d\d"
_NOT_THEIR_OWN = regex.compile(
    rf"""^[ ]*>.*                           # a quoted line
    | ^\[[a-z ]+\].*                        # a channel's words, such as [location]
    | ^\W{{0,3}} {_DATE_AND_TIME} .*        # a line of a log or of parcel tracking
    | ^\w*Error:.*
    | ^(?:Sent[ ]from|Von[ ]meinem)[ ].{{0,40}}$  # a mail program's signature
    | ```[^`]* (?:```)?
    | ["“„«] [^"“”«»\n]+ ["“”»]""",
    regex.MULTILINE | regex.VERBOSE,
)
_TRACKING = regex.compile(rf"{_DATE_AND_TIME}|\d{{13}}|[A-Z]{{2}}\d{{9}}")
_STREET = regex.compile(
    r"""(?i) (?:stra(?:ß|ss)e|straat|weg|laan|platz|gasse|allee) \b | \b (?:str|street|road|lane
    |ave|avenue|rue|boulevard|calle|avenida|plaza|via|viale|piazza|rua|ul|ulica|вул|вулиця|mah|cad
    |sok)\b""",
    regex.VERBOSE,
)
# What follows "The page says: " is seldom the customer's own.
_INTRODUCTION = regex.compile(r"(?:[^\s:]+ ){2,}[^\s:]+ ?:\s")
_CODE = regex.compile(r"[\d@_=\\]|^/|://|\w\.[a-z]{2,4}(?:/|\W*$)")
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*(?:['-]\p{L}[\p{L}\p{M}]*)*")
_LATIN = regex.compile(r"\p{Latin}")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
_QUESTION = regex.compile(r"[?？؟](?!\w+=)|[吗か]\W*$")
_CLAUSE_END = tuple(".!?,:;")
_NAME_PARTICLES = regex.compile(r"v[ao]n|d[aeiou][lnrs]?|te[nr]|[ae]l|l[aeo]s?|of|the|[aey]")
_COURTESY_STARTS = {phrase.split()[0] for phrase in COURTESIES}
_LONGEST_COURTESY = max(len(phrase.split()) for phrase in COURTESIES)


@dataclass(frozen=True)
class Prose:
    words: list[str]  # in lower case, without the courtesies
    courtesies: list[str]
    length: int  # in words, not counting those that may be names
    is_question: bool
    text: str  # what the words were taken from

    @property
    def has_tracking(self) -> bool:
        """Whether there is a timestamp or a tracking number, as in a pasted status."""
        return bool(_TRACKING.search(self.text))

    @property
    def has_address(self) -> bool:
        return bool(_STREET.search(self.text)) and any(map(str.isdigit, self.text))

    @property
    def is_latin(self) -> bool:
        return any(map(_LATIN.match, self.words))


def find_prose(text: str) -> Prose:
    """Return the prose at the start of a text."""
    text = unicodedata.normalize("NFC", text[:_MAX_CHARACTERS]).replace("’", "'").replace("ʼ", "'")
    own = _NOT_THEIR_OWN.sub("\n", text)
    if (introduction := _INTRODUCTION.match(own)) and _count_common(introduction[0].split()):
        own = introduction[0]
    is_question = bool(_QUESTION.search(own))
    words: list[str] = []
    courtesies: list[str] = []
    length = 0
    for clause in _in_main_script(_split_clauses(_lower(own) if own.isupper() else own)):
        clause, found = _take_courtesies(clause)
        clause = _drop_names(clause, is_question)
        courtesies += found
        words += map(_lower, clause)
        if plain := [word for word in clause if not _may_be_name(word)]:
            length += _count(plain) + _may_be_name(clause[0])
        if len(words) >= _MAX_WORDS:
            break
    return Prose(words[:_MAX_WORDS], courtesies, length, is_question, own)


def _split_clauses(text: str) -> list[list[str]]:
    clauses: list[list[str]] = []
    for line in text.splitlines():
        clauses.append([])
        for token in line.split():
            if token.isalpha() and token.isascii():
                clauses[-1].append(token)
            elif not _CODE.search(token) or _UNSPACED.search(token):
                clauses[-1] += _WORD.findall(token)
            if token.endswith(_CLAUSE_END):
                clauses.append([])
    return [clause for clause in clauses if clause]


def _in_main_script(clauses: list[list[str]]) -> list[list[str]]:
    """Drop Latin words from a text in another script, where they spell brands and products."""
    other = [[word for word in each if not _is_latin(word)] for each in clauses]
    if not any(other):
        return clauses
    latin = [[word for word in each if _is_latin(word)] for each in clauses]
    common, latin_common = (sum(map(_count_common, each)) for each in (other, latin))
    if latin_common > 2 * common and sum(map(len, latin)) > sum(map(_count, other)):
        return latin
    return other if common or 3 * sum(map(_count, other)) >= sum(map(len, latin)) else latin


def _take_courtesies(clause: list[str]) -> tuple[list[str], list[str]]:
    """Return a clause without its greetings and thanks, and those."""
    rest, courtesies, lower, at = [], [], [_lower(word) for word in clause], 0
    while at < len(clause):
        for size in range(_LONGEST_COURTESY if lower[at] in _COURTESY_STARTS else 0, 0, -1):
            if (phrase := " ".join(lower[at : at + size])) in COURTESIES:
                courtesies.append(phrase)
                at += size
                break
        else:
            rest.append(clause[at])
            at += 1
    return rest, courtesies


def _drop_names(clause: list[str], is_question: bool) -> list[str]:
    """Drop capitalised words in a row. One alone stays, as it may be a German noun."""
    if len(clause) < 2:
        return clause
    if all(_is_capitalised(word) or _NAME_PARTICLES.fullmatch(word) for word in clause):
        # "Where Is My Order" and "Sprechen Sie Deutsch?", but not "Jan van der Berg"
        if _count_common(clause) >= (2 if is_question else 3):
            return [_lower(word) for word in clause]
        if any(map(_may_be_name, clause)) and any(map(_is_capitalised, clause[1:])):
            return []
    kept = []
    for is_capitalised, group in groupby(clause, _is_capitalised):
        run = list(group)
        is_name = is_capitalised and sum(map(_may_be_name, run)) > 1
        kept += [word for word in run if not (is_name and _may_be_name(word))]
    return kept


def _may_be_name(word: str) -> bool:
    lower = _lower(word)
    return word != lower and lower not in SENTENCE_WORDS and lower not in ARTICLES


def _is_capitalised(word: str) -> bool:
    return word != word.lower()


def _is_latin(word: str) -> bool:
    return word.isascii() or bool(_LATIN.match(word))


def _lower(text: str) -> str:
    return text.replace("İ", "i").lower()


def _count_common(words: list[str]) -> int:
    return sum(_lower(word) in SENTENCE_WORDS for word in words)


def _count(words: list[str]) -> int:
    """Count words. Where no spaces mark them, two characters stand for one."""
    unspaced = [word for word in words if not word.isascii() and _UNSPACED.search(word)]
    return len(words) - len(unspaced) + sum(max(len(word) // 2, 1) for word in unspaced)
