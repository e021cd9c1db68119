"""Detects a text's language with py3langid, and decides when a conversation follows it."""

import lzma
import re
from collections import Counter
from functools import cache
from io import BytesIO
from itertools import product
from shutil import copyfileobj
from typing import TYPE_CHECKING

from deskhand.language.common_words import (
    ARTICLES,
    COURTESIES,
    GREETINGS,
    LOOKALIKES,
    OTHER_CYRILLIC_SPELLING,
    SENTENCE_WORDS,
    TOPIC_WORDS,
    UKRAINIAN_SPELLING,
    VERB_ENDINGS,
    WEAK_WORDS,
)
from deskhand.language.prose import Prose, find_prose
from deskhand.language.tags import LANGUAGES

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

# How likely a language is before a word is read. A few words of Spanish look just as much like
# Galician. The model's other labels are dialects, creoles and dead languages.
_WIDESPREAD = """ar bn ca cs da el et fa fi he hi hr hu id ja ko lt lv no ro ru sk sl sq sr sv sw
    th tl ur vi zh"""
_RARER = """af am as az ba be bg bs cy eu fo ga gl gu ha hy ig is ka kk km kn ku ky lb lo mg mk ml
    mn mr ms mt my ne om or pa ps rw si so ta te tg tk tt ug uz xh yo zu"""
PRIORS = (
    dict.fromkeys(_RARER.split(), 0.01)
    | dict.fromkeys(_WIDESPREAD.split(), 0.1)
    | dict.fromkeys(LANGUAGES, 1.0)
    | {"en": 2.0, "es": 1.5, "ru": 0.4}
)
_EXPECTED_ODDS = 5.0  # for the language that the conversation has, or that its hint names
_COMMON_WORD_ODDS = 6.0
_COURTESY_ODDS = 20.0
_SPELLING_ODDS = 50.0
_MOST_QUOTED = 4  # times as much as a text says in its own language
_SENTENCE_BREAK = re.compile(r"(?<=[.!?:])\s+|\n")
_HAS_WORD_LIST = {language for languages in SENTENCE_WORDS.values() for language in languages}
_ONLY_UKRAINIAN = {
    word for word, languages in (SENTENCE_WORDS | TOPIC_WORDS).items() if languages == ("uk",)
}


@cache
def load_detector() -> "LanguageIdentifier":
    """Load the library's model, once. It takes half a second, so a server does it at its start."""
    import numpy as np
    from py3langid.langid import MODEL_DIR, MODEL_FILE, LanguageIdentifier

    # The library's own loader unpacks to a temporary file, and a server must start on a full disk.
    unpacked = BytesIO()
    with lzma.open(MODEL_DIR / MODEL_FILE) as packed:
        copyfileobj(packed, unpacked)
    unpacked.seek(0)
    with unpacked, np.load(unpacked) as model:
        return LanguageIdentifier(
            model["ptc"],
            model["pc"],
            model["classes"].tolist(),
            model["nextmove"].data,
            model["out_feat"].data,
            tk_row=model["nextmove_row"].data,
            norm_probs=True,
        )


def follow_language(current: str | None, text: str, *, is_first: bool = False) -> str | None:
    """Return a conversation's language after the customer has written this.

    Only a sentence changes a language that the customer has shown. Less is enough while there is
    none, and in the first message, when `current` is only a hint.
    """
    prose = find_prose(text)
    is_open = is_first or current is None
    size = prose.length + sum(bool(COURTESIES[phrase]) for phrase in prose.courtesies)
    is_too_short = size < 2 and not (is_open and _is_telling(prose, is_first))
    if is_too_short or WEAK_WORDS.issuperset(prose.words):  # the library is not asked
        return _follow_courtesies(current, prose) if is_open else current
    if current and current == _plain_language(prose):
        return current
    language, probabilities = _guess(prose, current)
    if language == current or _quotes_another_language(prose, current, language):
        return current
    if language in LANGUAGES:
        probability = probabilities[language]
    else:  # Czech or Slovak, the server speaks the assistant's language
        probability = 1 - sum(probabilities[code] for code in LANGUAGES)
    if _is_sentence(prose, language, probability):
        needed = 0.4 if is_open else 0.6 if _sets_apart(prose, language, current) else 0.9
    elif is_open and not prose.has_address:
        needed = 0.6 if size >= 3 or (size == 2 and language in LANGUAGES) else 0.8
    else:
        return current
    return language if probability >= needed else current


def evident_language(text: str) -> str | None:
    """Return a text's language only if it is a sentence that leaves little doubt."""
    prose = find_prose(text)
    if prose.length < 3:
        return None
    if language := _plain_language(prose):
        return language
    language, probabilities = _guess(prose, None)
    if probabilities[language] < 0.97 or not _is_sentence(prose, language, probabilities[language]):
        return None
    others = {code for word in prose.words for code in SENTENCE_WORDS.get(word, ())} - {language}
    is_mixed = any(_quotes_another_language(prose, other, language) for other in others)
    return None if is_mixed else language


def is_in_another_language(text: str, language: str) -> bool:
    """Return whether nearly all of a text is in other languages. It may quote a foreign source."""
    parts = _SENTENCE_BREAK.split(text)
    own = sum(len(part) for part in parts if follow_language(None, part) == language)
    foreign = sum(len(part) for part in parts if follow_language(language, part) != language)
    if own or foreign:
        return foreign > _MOST_QUOTED * own
    prose = find_prose(text)
    if prose.words:
        return follow_language(language, text, is_first=True) != language
    polite = _courtesy_languages(prose.courtesies)
    return bool(polite) and language not in polite


def _plain_language(prose: Prose) -> str | None:
    """Return the language that the common words alone show, which spares asking the library."""
    common = {word for word in prose.words if word in SENTENCE_WORDS}
    languages = set(LANGUAGES).intersection(*map(SENTENCE_WORDS.__getitem__, common))
    telling = [word for word in common - WEAK_WORDS if len(word) >= 3]
    is_plain = len(languages) == 1 and len(common) >= 3 and len(telling) >= 2
    return languages.pop() if is_plain and prose.is_latin else None


def _follow_courtesies(hint: str | None, prose: Prose) -> str | None:
    counted = GREETINGS if hint else COURTESIES
    votes = Counter(code for phrase in prose.courtesies for code in counted.get(phrase, ()))
    return hint if not votes or hint in votes else votes.most_common(1)[0][0]


def _is_telling(prose: Prose, is_first: bool) -> bool:
    """Return whether a single word, which may well be a name, is better than nothing."""
    if not prose.is_latin:
        return True
    return is_first and any(len(word) >= 10 or word in TOPIC_WORDS for word in prose.words)


def _guess(prose: Prose, expected: str | None) -> tuple[str, dict[str, float]]:
    """Return the likeliest language, and the probability of each."""
    words = prose.words
    language, probabilities = _weigh(words, prose.courtesies, expected)
    if language in _HAS_WORD_LIST and not _common_words(words, language):
        # The start of "I'd like the tagliatelle al ragù della casa" says more than the rest.
        first = next((at for at, word in enumerate(words) if word in SENTENCE_WORDS), len(words))
        if first + 3 < len(words):
            opening = _weigh(words[: first + 3], prose.courtesies, expected)
            if opening[0] in SENTENCE_WORDS[words[first]]:
                return opening
    return language, probabilities


def _weigh(
    words: list[str], courtesies: list[str], expected: str | None
) -> tuple[str, dict[str, float]]:
    """Weigh the library's probabilities by the priors, the common words and the spelling."""
    text = " ".join(words)
    ranking = load_detector().rank(f" {text} ")
    trust = min((len(words) + 1) / 2, 3)  # the library is right more often than it thinks
    odds = {code: each**trust * PRIORS[code] for code, each in ranking if code in PRIORS}
    for word, listed in product(set(words), (SENTENCE_WORDS, TOPIC_WORDS, LOOKALIKES)):
        for code in listed.get(word, ()):
            odds[code] *= _COMMON_WORD_ODDS
    for code in _courtesy_languages(courtesies):
        odds[code] *= _COURTESY_ODDS
    if expected and expected in odds:
        odds[expected] *= _EXPECTED_ODDS / max(PRIORS[expected], 1)
    if OTHER_CYRILLIC_SPELLING.search(text):
        odds["uk"] /= _SPELLING_ODDS
    elif UKRAINIAN_SPELLING.search(text) or not _ONLY_UKRAINIAN.isdisjoint(words):
        odds["uk"] *= _SPELLING_ODDS
    elif expected != "uk":
        odds["uk"] *= 0.95 ** len(text)  # a longer text would have shown its spelling
    total = sum(odds.values()) or 1
    return max(odds, key=odds.__getitem__), {code: each / total for code, each in odds.items()}


def _is_sentence(prose: Prose, language: str, probability: float) -> bool:
    """Return whether the prose is more than a name, an address, a product or a pasted status."""
    words, is_sure = prose.words, probability >= 0.9
    common = _common_words(words, language)
    if prose.has_tracking and not prose.is_question:
        return len(common) >= 2 or prose.length >= 15
    if common - WEAK_WORDS or (common and len(words) >= 3):
        return True
    if prose.has_address:
        return False
    if prose.length >= 10:
        return True
    if language not in _HAS_WORD_LIST:
        enough = 2 if prose.is_question else 5 if prose.is_latin else 4
        return prose.length >= enough and (is_sure or not prose.is_latin)
    endings = VERB_ENDINGS.get(language)
    is_greeting = any(language in GREETINGS.get(phrase, ()) for phrase in prose.courtesies)
    return is_sure and bool(
        (prose.is_question and prose.length >= 3)
        or (is_greeting and prose.length >= 2)
        or (language in ARTICLES.get(words[0], ()) and prose.length >= 4)
        or (endings and any(map(endings.search, words)))
    )


def _quotes_another_language(prose: Prose, own: str | None, other: str) -> bool:
    """Return whether the words of `other` stand in a sentence of `own`."""
    if own is None or other not in _HAS_WORD_LIST:
        return False
    owns, others = _common_words(prose.words, own), _common_words(prose.words, other)
    # The shortest words are shared by chance.
    telling = [word for word in owns - others - WEAK_WORDS if len(word) >= 3]
    return bool(telling) and 2 * len(telling) >= len(others - owns)


def _sets_apart(prose: Prose, language: str, current: str | None) -> bool:
    """Return False if the only signs of a language are words that the current one has too."""
    common = _common_words(prose.words, language)
    is_shared = bool(common) and all(current in SENTENCE_WORDS[word] for word in common)
    return not is_shared or language in _courtesy_languages(prose.courtesies)


def _courtesy_languages(courtesies: list[str]) -> set[str]:
    return {language for phrase in courtesies for language in COURTESIES[phrase]}


def _common_words(words: list[str], language: str) -> set[str]:
    return {word for word in words if language in SENTENCE_WORDS.get(word, ())}
