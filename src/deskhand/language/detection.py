"""Detects a text's language with py3langid, and decides when a conversation follows it."""

from collections import Counter
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from deskhand.language.common_words import COURTESIES, SENTENCE_WORDS
from deskhand.language.prose import Prose, find_prose
from deskhand.language.tags import LANGUAGES

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

# How likely a language is before a word is read. A few words of Spanish look just as much like
# Galician. The model's other labels are dialects, creoles and dead languages.
_WIDESPREAD = """ar bg bn ca cs da el et fa fi he hi hr hu id ja ko lt lv no ro ru sk sl sq sr sv sw
    th tl ur vi zh"""
_RARER = """af am as az ba be bs cy eu fo ga gl gu ha hy ig is ka kk km kn ku ky lb lo mg mk ml mn
    mr ms mt my ne om or pa ps rw si so ta te tg tk tt ug uz xh yo zu"""
_PRIORS = (
    dict.fromkeys(_RARER.split(), 0.03)
    | dict.fromkeys(_WIDESPREAD.split(), 0.3)
    | dict.fromkeys(LANGUAGES, 1.0)
)
_EXPECTED_ODDS = 3.0  # for the language that the conversation has, or that its hint names
_COMMON_WORD_ODDS = 3.0
_COURTESY_ODDS = 10.0
_LISTED = {language for languages in SENTENCE_WORDS.values() for language in languages}


@dataclass(frozen=True)
class _Guess:
    language: str
    probability: float
    is_sentence: bool


@cache
def load_detector() -> "LanguageIdentifier":
    """Load the library's model, once. It takes half a second, so a server does it at its start."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def follow_language(current: str | None, text: str, *, is_first: bool = False) -> str | None:
    """Return a conversation's language after the customer has written this.

    Only a sentence changes a language that the customer has shown. Less is enough while there is
    none, and in the first message, when `current` is only a hint.
    """
    prose = find_prose(text)
    is_open = is_first or current is None
    if not prose.words:
        return _language_of_courtesies(prose, current) if is_open else current
    if prose.length + len(prose.courtesies) < 2 and not (is_open and _is_telling(prose.words)):
        return current
    guess = _guess(prose, current)
    if guess.is_sentence:
        needed = 0.3 if is_open else 0.6
    elif is_open:
        needed = 0.3 if current is None else 0.6
    else:
        return current
    return guess.language if guess.probability >= needed else current


def evident_language(text: str) -> str | None:
    """Return a text's language only if it is a sentence that leaves little doubt."""
    prose = find_prose(text)
    if prose.length < 3:
        return None
    guess = _guess(prose, None)
    return guess.language if guess.is_sentence and guess.probability >= 0.9 else None


def _language_of_courtesies(prose: Prose, expected: str | None) -> str | None:
    votes = Counter(language for phrase in prose.courtesies for language in COURTESIES[phrase])
    return expected if not votes or expected in votes else votes.most_common(1)[0][0]


def _is_telling(words: list[str]) -> bool:
    """Return whether what counts as one word can show a language."""
    return sum(map(len, words)) >= 8 or not "".join(words).isascii()


def _guess(prose: Prose, expected: str | None) -> _Guess:
    """Weigh the library's probabilities by the priors and by the common words."""
    common = Counter(code for word in set(prose.words) for code in SENTENCE_WORDS.get(word, ()))
    polite = {code for phrase in prose.courtesies for code in COURTESIES[phrase]}
    ranking = load_detector().rank(f" {' '.join(prose.words)} ")
    odds = {code: each * _PRIORS[code] for code, each in ranking if code in _PRIORS}
    for code, count in common.items():
        odds[code] *= _COMMON_WORD_ODDS**count
    for code in polite:
        odds[code] *= _COURTESY_ODDS
    if expected in odds:
        odds[expected] *= _EXPECTED_ODDS
    best = max(odds, key=odds.__getitem__)
    if best in _LISTED:
        is_sentence = prose.length >= 5 or bool(common[best])
    else:
        is_sentence = prose.length >= (2 if prose.is_question else 4)
    return _Guess(best, odds[best] / (sum(odds.values()) or 1), is_sentence)
