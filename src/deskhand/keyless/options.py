"""Finds which of an enum's options a message names, in either language, and fills booleans."""

import re
from typing import Any

from deskhand.keyless.entities import NEGATED
from deskhand.keyless.glossary import concepts, word_concepts
from deskhand.keyless.similarity import Similarity
from deskhand.keyless.slots import Slot
from deskhand.keyless.words import MASK, STOP_WORDS, content_words, humanize, word_re

_WITHOUT = re.compile(r"\b(?:no|not|without|don'?t|ohne|kein\w*|nicht)\b(?: \w+){0,2} $", re.I)
_NEIGHBOURS = re.compile(r"\w+(?:[ -]\w+){1,2}")
_FILLERS = ("jo", "hmm", "tja", "halt", "eben", "klappt", "nix", "huch", "nah", "whoops")
_FAR_AHEAD = 0.35
_SAME = 0.75  # as a word and its translation
_SAME_WHEN_ASKED = 0.45
_HINTED = 0.5
_DESCRIBED = 0.4
_CATCH_ALL = ("other", "misc", "general", "sonstiges", "andere", "allgemein")
_MARGIN = 0.11
_MAX_WORDS = 24


async def find_option(
    slot: Slot, text: str, similarity: Similarity, *, asked: bool, current: Any
) -> Any:
    """Return the option that the text names, literally or by meaning, or None if unclear."""
    names = [humanize(str(option)) for option in slot.options]
    literal = [_literal_match(name, text, asked) for name in names]
    said = [m for m in _content_matches(text) if not NEGATED.search(text, 0, m.start())]
    used = {concept for match in said for concept in word_concepts(match[0].lower())}
    own = [concepts(f"{name} {_explanation(slot, name)}") for name in names]
    # A word that several options share, or that names the slot, decides nothing.
    common = concepts(slot.name) | {c for each in own for c in each if sum(c in o for o in own) > 1}
    inside = [len(n) > 3 and any(n in match[0].lower() for match in said) for n in names]
    for scores in (literal, [len(used & each - common) for each in own], inside):
        named = [o for o, s in zip(slot.options, scores, strict=True) if s and s == max(scores)]
        if len(named) > 1 and current in named:
            named.remove(current)
        if named:
            return named[0] if len(named) == 1 else None
    specific = [match for match in said if not word_concepts(match[0].lower()) <= common]
    ngrams = [*_ngrams(specific, text), *([text] if asked else [])]
    return await _most_similar_option(slot, ngrams, text, similarity, asked=asked, current=current)


def _ngrams(said: list[re.Match[str]], text: str) -> list[str]:
    """Return words and runs of them, since two or three English words are often one in German."""
    runs = (said[n : n + size] for size in (2, 3) for n in range(len(said) - size + 1))
    phrases = (text[run[0].start() : run[-1].end()] for run in runs)
    # The embedder knows many German nouns only in lower case.
    single = (word for match in said for word in (match[0], match[0].lower()))
    return list(dict.fromkeys([*single, *filter(_NEIGHBOURS.fullmatch, phrases)]))


async def _most_similar_option(
    slot: Slot, ngrams: list[str], text: str, similarity: Similarity, *, asked: bool, current: Any
) -> Any:
    names = [str(option).replace("_", " ") for option in slot.options]
    alike = await similarity.compare(ngrams, names)
    unknown = await similarity.compare(_FILLERS, names)
    # To an embedder, an option that it does not know is like any filler word. And "a bike" is
    # like "e-bike", but more like the `bike` of `bike_type`.
    noise = await similarity.compare(ngrams, [*_FILLERS, *content_words(slot.name)])
    if alike is None or noise is None or unknown is None:
        return None
    alike *= unknown.max(axis=0) < _SAME
    by_word = (alike * (alike > noise.max(axis=1, keepdims=True))).max(axis=0)
    if current in slot.options and len(names) > 1:
        by_word[slot.options.index(current)] = 0  # it may be named only to be taken back
    ranked = sorted(zip(by_word.tolist(), range(len(names)), strict=True), reverse=True)
    (best, place), second = ranked[0], ranked[1][0] if len(ranked) > 1 else 0
    enough = best >= (_SAME_WHEN_ASKED if asked else _SAME) and best - second >= _MARGIN
    hinted = slot.required and current is None and best >= _HINTED
    if enough or (hinted and best - second >= _FAR_AHEAD):
        return slot.options[place]
    # An option may be implied if a word and the whole message agree: "the tap drips" is plumbing.
    overall = await similarity.compare([text.replace(MASK, "")], names) if hinted else None
    if overall is None or len(names) < 2:
        return None
    *_, runner_up, place = overall[0].argsort().tolist()
    clear = overall[0, place] >= _DESCRIBED and overall[0, place] - overall[0, runner_up] >= _MARGIN
    agreed = by_word[place] == by_word.max() and names[place].lower() not in _CATCH_ALL
    return slot.options[place] if clear and agreed else None


async def find_yes_or_no(slot: Slot, text: str, similarity: Similarity) -> bool | None:
    """Return True for "with breakfast", False for "ohne Frühstück", and None without a mention."""
    said, own = _content_matches(text), concepts(slot.name)
    named = [match for match in said if word_concepts(match[0].lower()) & own]
    if not named:
        alike = await similarity.compare([match[0] for match in said], content_words(slot.name))
        if alike is None or alike.max() < _SAME:
            return None
        named = [said[int(alike.max(axis=1).argmax())]]
    return not _WITHOUT.search(text, 0, named[0].start())


def _content_matches(text: str) -> list[re.Match[str]]:
    found = re.finditer(r"[^\W\d_]{3,}", text)
    return [match for match in found if match[0].lower() not in STOP_WORDS][:_MAX_WORDS]


def _literal_match(name: str, text: str, asked: bool) -> int:
    """Count the words matched, so that "extra large" beats "large". The m of "I'm" is no size."""
    short = len(name) < 3 and not asked
    written = re.escape(name.upper() if short else name).replace(r"\ ", "[ _-]?")
    matches = word_re(rf"(?<!['\u2019]){written}", re.NOFLAG if short else re.I).finditer(text)
    stands = any(not NEGATED.search(text, 0, match.start()) for match in matches)
    return len(name.split()) if stands else 0


def _explanation(slot: Slot, name: str) -> str:
    """Return what a description such as "std (by post), exp (by courier)" says of one option."""
    pattern = rf"\b{re.escape(name)}\b(?: ?[(=:]| is | for | für )([^,;.)]+)"
    match = re.search(pattern, slot.description.replace("_", " "), re.I)
    return match[1] if match else ""
