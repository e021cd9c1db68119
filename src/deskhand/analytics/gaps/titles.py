"""Chooses the wording that a gap is shown with."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from deskhand.analytics.gaps.redaction import KnownDetails, find_details
from deskhand.language.keywords import without_courtesies

_LENGTH_PENALTY = 0.0003  # a character, so that of two typical wordings the shorter is shown
_MAX_CHECKED = 10  # wordings that are searched for personal details
_LONG_NUMBER = re.compile(r"\d{3}")


@dataclass(frozen=True)
class Wording:
    text: str
    typicality: float  # its similarity to the gap's centroid
    language: str
    is_in_assistants_language: bool
    contact_name: str | None


def choose_title(wordings: Sequence[Wording]) -> str:
    """Return the most typical wording without a personal detail, in the most common language."""
    languages = Counter(each.language for each in wordings)

    def rank(each: Wording) -> tuple[int, bool, float]:
        score = round(each.typicality - _LENGTH_PENALTY * len(each.text), 3)
        return languages[each.language], each.is_in_assistants_language, score

    best: dict[str, Wording] = {}
    for each in sorted(wordings, key=rank, reverse=True):
        best.setdefault(each.text, each)
    first, *others = candidates = list(best.values())[:_MAX_CHECKED]
    return next(filter(_is_neutral, candidates), first).text if others else first.text


def _is_neutral(wording: Wording) -> bool:
    last_word = wording.text.rstrip(" .!").rpartition(" ")[2]
    is_signed = last_word.istitle() and last_word not in without_courtesies(wording.text)
    if is_signed or _LONG_NUMBER.search(wording.text):
        return False
    known = KnownDetails()
    known.add_name(wording.contact_name or "")
    known.add_text(wording.text)
    return not find_details(wording.text, known)
