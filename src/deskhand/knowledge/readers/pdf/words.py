"""Puts a page's letters together into words, each with its link and whether it is struck."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from deskhand.knowledge.readers.pdf.annotations import Annotations
from deskhand.knowledge.readers.pdf.bidi import RIGHT_TO_LEFT
from deskhand.knowledge.readers.pdf.graphics import Graphics
from deskhand.knowledge.readers.pdf.letters import Letter
from deskhand.knowledge.readers.pdf.model import Box, Word, bounds

WORD_GAP = 0.15  # in font sizes

_LEADER = re.compile(r"(?:[.·] ?){4,}|\. \.(?: \.)?(?!\S)|(?:… ?){2,}[. ]*|_{3,}|\ufffd{4,}")


def read_words(letters: list[Letter], graphics: Graphics, annotations: Annotations) -> list[Word]:
    """Return the words. Lines that strike or underline them are taken out of the graphics."""
    rows = _Rows(letters)
    for box, address in annotations.links:
        for letter in rows.inside(box):
            letter.link = address
    for box in annotations.strikes:
        for letter in rows.inside(box):
            letter.struck = True
    graphics.horizontals = [rule for rule in graphics.horizontals if not _decorates(rule, rows)]
    for slash in graphics.slashes:
        if all(slash.height < 1.6 * letter.size for letter in rows.inside(slash)):
            _decorates(Box(slash.left, slash.y, slash.right, slash.y), rows)
    return list(_words(_without_leaders(letters)))


def word_gap(text: str) -> float:
    """Return the narrowest gap that parts words. Joined scripts leave more between letters."""
    return 0.21 if not text.isascii() and RIGHT_TO_LEFT.search(text) else WORD_GAP


class _Rows:
    """Finds letters by their height on the page."""

    def __init__(self, letters: list[Letter]) -> None:
        self._letters = sorted((each for each in letters if not each.angle), key=_middle)
        self._middles = list(map(_middle, self._letters))

    def inside(self, box: Box) -> list[Letter]:
        start, end = bisect_left(self._middles, box.top), bisect_right(self._middles, box.bottom)
        return [each for each in self._letters[start:end] if box.left <= each.x <= box.right]


def _middle(letter: Letter) -> float:
    return letter.baseline - 0.3 * letter.size


def _decorates(rule: Box, rows: _Rows) -> bool:
    """Mark the letters that a rule strikes. Return whether it strikes or underlines any."""
    if rule.width < 3:
        return False
    near = rows.inside(Box(rule.left, rule.y - 12, rule.right, rule.y + 12))
    struck = [each for each in near if 0.12 < (each.baseline - rule.y) / each.size < 0.55]
    if struck and rule.width - Box(*bounds(struck)).width < 2 * struck[0].size:
        for letter in near:  # with its raised cents
            letter.struck |= 0.12 < (letter.baseline - rule.y) / letter.size < 0.55 or (
                abs(letter.baseline - rule.y) < 0.5 * letter.size < 0.45 * struck[0].size
            )
        return True
    above = [each for each in near if 0 <= (rule.y - each.baseline) / each.size < 0.22]
    return bool(above) and rule.width - Box(*bounds(above)).width < 1.5


def _without_leaders(letters: list[Letter]) -> list[Letter]:
    """Drop rows of dots, blanks to write on, and unreadable text. A gap takes their place."""
    text = "".join(letter.text[0] for letter in letters)
    kept: list[Letter] = []
    start = 0
    for leader in _LEADER.finditer(text):
        kept += letters[start : leader.start()]
        start = leader.end()
    return kept + letters[start:]


def _words(letters: list[Letter]) -> Iterator[Word]:
    word: Word | None = None
    last: Letter | None = None
    after_space = False
    for letter in letters:
        if letter.text.isspace():
            after_space = True
            continue
        if word and letter.follows_blank:
            after_space |= letter.left - word.right > WORD_GAP * word.size
        if word and last and letter.angle and _continues_turned(last, letter):
            gap = -min(last.x_overlap(letter), last.y_overlap(letter))
            word.text += " " * (after_space or gap > WORD_GAP * word.size) + letter.text
            word.left, word.top, word.right, word.bottom = bounds((word, letter))
            word.baseline = word.y + 0.3 * word.size
        elif word and last and not after_space and _continues(word, last, letter):
            word.text += letter.text
            word.right = max(word.right, letter.right)
        else:
            if word:
                yield word
            word = _start_word(letter)
            word.after_space = after_space
            word.after_break = not after_space and last is not None and last.source != letter.source
        last, after_space = letter, False
    if word:
        yield word


def _start_word(letter: Letter) -> Word:
    size, baseline = letter.size, letter.baseline
    top, bottom = baseline - 0.75 * size, baseline + 0.2 * size
    word = Word(letter.left, top, letter.right, bottom, letter.text, baseline, size, letter.is_bold)
    word.link, word.struck = letter.link, letter.struck
    if letter.angle:
        word.top, word.bottom, word.is_turned = letter.top, letter.bottom, True
    return word


def _continues(word: Word, last: Letter, letter: Letter) -> bool:
    size = word.size
    return (
        letter.left - word.right < word_gap(last.text + letter.text) * size
        and letter.right > last.left - 0.5 * size
        and abs(letter.baseline - word.baseline) < 0.12 * size
        and abs(letter.size - size) < 0.1 * size
        and letter.link == word.link
        and letter.struck == word.struck
        and not (letter.angle or last.angle)
    )


def _continues_turned(last: Letter, letter: Letter) -> bool:
    """Return whether a slanted or upright letter follows on from the last. A line is one word."""
    distance = abs(complex(letter.origin - last.origin, letter.baseline - last.baseline))
    is_same_column = abs(letter.origin - last.origin) < 1 or abs(letter.angle) != 90
    return letter.angle == last.angle and distance < 1.6 * letter.size and is_same_column
