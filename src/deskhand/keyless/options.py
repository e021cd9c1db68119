"""Which of a parameter's options a message names, in either language, and yes or no."""

import re
from typing import Any

from deskhand.keyless.glossary import concepts, concepts_of
from deskhand.keyless.meaning import Meaning
from deskhand.keyless.parameters import Parameter
from deskhand.keyless.tokens import REJECTED
from deskhand.keyless.words import BLANK, GRAMMAR, content_words, spoken, whole

_WITHOUT = re.compile(r"\b(?:no|not|without|don'?t|ohne|kein\w*|nicht)\b(?: \w+){0,2} $", re.I)
_NEIGHBOURS = re.compile(r"\w+(?:[ -]\w+){1,2}")
_FILLERS = ("jo", "hmm", "tja", "halt", "eben", "klappt", "nix", "huch", "nah", "whoops")
_FAR_AHEAD = 0.35
_SAME = 0.75  # as a word and its translation
_SAME_WHEN_ASKED = 0.45
_HINTED = 0.5
_DESCRIBED = 0.4
_CATCH_ALL = ("other", "misc", "general", "sonstiges", "andere", "allgemein")
_LEAD = 0.11
_MAX_WORDS = 24


async def find_option(
    parameter: Parameter, text: str, meaning: Meaning, *, asked: bool, current: Any
) -> Any:
    names = [spoken(str(option)) for option in parameter.options]
    literal = [_stands_in(name, text, asked) for name in names]
    said = [m for m in _words(text) if not REJECTED.search(text, 0, m.start())]
    used = {concept for match in said for concept in concepts_of(match[0].lower())}
    own = [concepts(f"{name} {_explanation(parameter, name)}") for name in names]
    # A word that several options share, or that names the parameter, decides nothing.
    common = concepts(parameter.name) | {
        c for each in own for c in each if sum(c in o for o in own) > 1
    }
    inside = [len(n) > 3 and any(n in match[0].lower() for match in said) for n in names]
    for scores in (literal, [len(used & each - common) for each in own], inside):
        named = [
            o for o, s in zip(parameter.options, scores, strict=True) if s and s == max(scores)
        ]
        if len(named) > 1 and current in named:
            named.remove(current)
        if named:
            return named[0] if len(named) == 1 else None
    telling = [match for match in said if not concepts_of(match[0].lower()) <= common]
    pieces = [*_pieces(telling, text), *([text] if asked else [])]
    return await _likest(parameter, pieces, text, meaning, asked=asked, current=current)


def _pieces(said: list[re.Match[str]], text: str) -> list[str]:
    """Words, and runs of them, since two or three English words are often one in German."""
    runs = (said[n : n + size] for size in (2, 3) for n in range(len(said) - size + 1))
    phrases = (text[run[0].start() : run[-1].end()] for run in runs)
    # The embedder knows many German nouns only in lower case.
    single = (word for match in said for word in (match[0], match[0].lower()))
    return list(dict.fromkeys([*single, *filter(_NEIGHBOURS.fullmatch, phrases)]))


async def _likest(
    parameter: Parameter,
    pieces: list[str],
    text: str,
    meaning: Meaning,
    *,
    asked: bool,
    current: Any,
) -> Any:
    names = [str(option).replace("_", " ") for option in parameter.options]
    alike = await meaning.compare(pieces, names)
    unknown = await meaning.compare(_FILLERS, names)
    # To an embedder, an option that it does not know is like any filler word. And "a bike" is
    # like "e-bike", but more like the `bike` of `bike_type`.
    noise = await meaning.compare(pieces, [*_FILLERS, *content_words(parameter.name)])
    if alike is None or noise is None or unknown is None:
        return None
    alike *= unknown.max(axis=0) < _SAME
    by_word = (alike * (alike > noise.max(axis=1, keepdims=True))).max(axis=0)
    if current in parameter.options and len(names) > 1:
        by_word[parameter.options.index(current)] = 0  # it may be named only to be taken back
    ranked = sorted(zip(by_word.tolist(), range(len(names)), strict=True), reverse=True)
    (best, place), second = ranked[0], ranked[1][0] if len(ranked) > 1 else 0
    enough = best >= (_SAME_WHEN_ASKED if asked else _SAME) and best - second >= _LEAD
    hinted = parameter.required and current is None and best >= _HINTED
    if enough or (hinted and best - second >= _FAR_AHEAD):
        return parameter.options[place]
    return await _described(parameter, text, meaning, by_word.tolist()) if hinted else None


async def _described(
    parameter: Parameter, text: str, meaning: Meaning, by_word: list[float]
) -> Any:
    """The option that both a word and the whole message point to: "the tap drips" is plumbing."""
    written = [str(option).replace("_", " ") for option in parameter.options]
    alike = await meaning.compare([text.replace(BLANK, "")], written)
    if alike is None or len(written) < 2:
        return None
    *_, second, place = alike[0].argsort().tolist()
    clear = alike[0, place] >= _DESCRIBED and alike[0, place] - alike[0, second] >= _LEAD
    agreed = by_word[place] == max(by_word) and written[place].lower() not in _CATCH_ALL
    return parameter.options[place] if clear and agreed else None


async def find_yes_or_no(parameter: Parameter, text: str, meaning: Meaning) -> bool | None:
    """True of "with breakfast", and false of "ohne Frühstück"."""
    said, own = _words(text), concepts(parameter.name)
    named = [match for match in said if concepts_of(match[0].lower()) & own]
    if not named:
        alike = await meaning.compare([match[0] for match in said], content_words(parameter.name))
        if alike is None or alike.max() < _SAME:
            return None
        named = [said[int(alike.max(axis=1).argmax())]]
    return not _WITHOUT.search(text, 0, named[0].start())


def _words(text: str) -> list[re.Match[str]]:
    found = re.finditer(r"[^\W\d_]{3,}", text)
    return [match for match in found if match[0].lower() not in GRAMMAR][:_MAX_WORDS]


def _stands_in(name: str, text: str, asked: bool) -> int:
    """Its length, so that "extra large" beats "large". The m of "I'm" is no size."""
    short = len(name) < 3 and not asked
    written = re.escape(name.upper() if short else name).replace(r"\ ", "[ _-]?")
    matches = whole(rf"(?<!['\u2019]){written}", re.NOFLAG if short else re.I).finditer(text)
    stands = any(not REJECTED.search(text, 0, match.start()) for match in matches)
    return len(name.split()) if stands else 0


def _explanation(parameter: Parameter, name: str) -> str:
    """What a description such as "std (by post), exp (by courier)" says of one option."""
    pattern = rf"\b{re.escape(name)}\b(?: ?[(=:]| is | for | für )([^,;.)]+)"
    match = re.search(pattern, parameter.description.replace("_", " "), re.I)
    return match[1] if match else ""
