"""Puts Arabic and Hebrew, which a page holds from left to right, back in reading order."""

import re
import unicodedata

_LETTERS = "\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
RIGHT_TO_LEFT = re.compile(f"[{_LETTERS}]")
# These match a text's directions: R and L for letters, 9 for digits, and . % as they are.
_NUMBER = r"9+(?:\.9+)*"
_KEPT_IN_ORDER = re.compile(rf"(?:{_NUMBER}\.?)?L(?:[^R]*L)?(?:[ .]?{_NUMBER})?|{_NUMBER}%?")
_RIGHT_TO_LEFT_SPAN = re.compile(r"R(?:[^L]*R)?")
_BRACKETS = {bracket: pair for pair in ("()", "[]", "{}") for bracket in pair}


def is_right_to_left(text: str) -> bool:
    return 2 * len(RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text))


def reading_order(text: str) -> list[int]:
    """Return the positions of a line's characters in the order in which they are read."""
    directions = "".join(map(_direction, text))
    order = list(range(len(text)))
    spans = [each.span() for each in _RIGHT_TO_LEFT_SPAN.finditer(directions)]
    for start, end in [(0, len(text))] if is_right_to_left(text) else spans:
        for kept in _KEPT_IN_ORDER.finditer(directions, start, end):
            order[slice(*kept.span())] = reversed(order[slice(*kept.span())])
        order[start:end] = reversed(order[start:end])
    return order


def turn_brackets(text: str) -> str:
    """Make brackets open and close in turn. Producers differ in which of the two they store."""
    characters = list(text)
    is_open = False
    for at, character in enumerate(text):
        if pair := _BRACKETS.get(character):
            space_before, space_after = (
                not text[at - 1 : at].strip(),
                not text[at + 1 : at + 2].strip(),
            )
            is_open = space_before if space_before != space_after else not is_open
            characters[at] = pair[0] if is_open else pair[1]
    return "".join(characters)


def _direction(character: str) -> str:
    if RIGHT_TO_LEFT.match(character):
        return "R"
    if character.isdecimal():
        return "9"
    if character.isalpha():
        return "L"
    if character in ".,:/-\u066b\u066c":
        return "."
    return "%" if unicodedata.bidirectional(character) == "ET" else " "
