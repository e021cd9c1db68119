"""Groups words into phrases, which end at a wide gap or a rule, and writes their text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from statistics import median

from deskhand.knowledge.readers.markup import Run, join_runs
from deskhand.knowledge.readers.pdf import bidi
from deskhand.knowledge.readers.pdf.model import Box, Phrase, Word, bounds, is_number
from deskhand.knowledge.readers.pdf.paragraphs import dehyphenate
from deskhand.knowledge.readers.pdf.words import WORD_GAP, word_gap

_BULLET = r"[•◦▪■●○‣∙·►➢*\uf0a7\uf0b7]"
LIST_MARKER = re.compile(rf"{_BULLET}|[-–—o]|\(?(?:\d{{1,3}}|[a-zA-Z]|[ivx]+)[.)]|\d+(?:\.\d+)*\.?")
_ATTACHED = re.compile(rf"{_BULLET}|[☐☒☑]")
_CURRENCY = re.compile(r"[$€£¥₹]|EUR|USD|CHF|GBP")
_CELL_GAP = 0.75  # in font sizes


def find_phrases(words: list[Word], walls: list[Box]) -> list[Phrase]:
    """Return the phrases in the order of drawing. None crosses one of the walls."""
    lines = list(_lines(_reattach(words)))
    narrow = [b for line in lines for a, b in pairwise(line) if WORD_GAP < _gap(a, b) < _CELL_GAP]
    # Most producers type the spaces within a cell, so any other gap is between cells.
    pairs = sum(len(line) - 1 for line in lines)
    untyped = sum(not (word.after_space or word.after_break) for word in narrow)
    types_spaces = 2 * sum(
        word.after_break for word in narrow
    ) <= pairs + 4 and 10 * untyped <= len(narrow)
    is_right_to_left = bidi.is_right_to_left("".join(word.text for word in words))
    phrases: list[Phrase] = []
    for number, line in enumerate(lines):
        _mark_raised(line)
        crossing = [wall.x for wall in walls if wall.top < line[0].y < wall.bottom]
        parts = _split(line, crossing, types_spaces)
        # A lone dot is what is left of a leader beside a long name.
        found = [make_phrase(part) for part in parts if len(part) > 1 or part[0].text != "."]
        if is_right_to_left:
            found.reverse()
        for phrase in found:
            phrase.order, phrase.line = len(phrases), number
            phrases.append(phrase)
    return phrases


def make_phrase(words: list[Word]) -> Phrase:
    main = max(words, key=lambda word: (not word.raised, len(word.text)))
    plain = [word for word in words if not word.raised] or words
    text = " ".join(word.text for word in plain)
    left, _, right, _ = bounds(words)
    is_bold = all(word.bold for word in plain if len(word.text) > 1 or word is main)
    box = (left, main.top, right, main.bottom)
    return Phrase(*box, words, text, main.baseline, main.size, is_bold, is_number(text))


def group_by_baseline(phrases: Iterable[Phrase]) -> list[list[Phrase]]:
    """Return the lines from top to bottom, each with its phrases from left to right."""
    lines: list[list[Phrase]] = []
    for phrase in sorted(phrases, key=lambda each: each.baseline):
        first = lines[-1][0] if lines else None
        if first and phrase.baseline - first.baseline < 0.3 * min(phrase.size, first.size):
            lines[-1].append(phrase)
        else:
            lines.append([phrase])
    return [sorted(line, key=lambda each: each.left) for line in lines]


def write_line(phrases: list[Phrase]) -> str:
    return " ".join(join_runs(_runs(phrase.words)) for phrase in phrases)


def write_cell(phrases: list[Phrase], width: float) -> str:
    """Join a cell's lines: with a space where they wrapped, else with a line break."""
    if len(phrases) == 1:
        return write_line(phrases)
    if all(phrase.words[0].is_turned for phrase in phrases):
        return write_line(sorted(phrases, key=lambda each: each.order))
    lines = group_by_baseline(phrases)
    text = write_line(lines[0])
    for above, line in pairwise(lines):
        following = write_line(line)
        used = above[-1].right - above[0].left
        if re.search(r"\w-$", text):
            text = dehyphenate(f"{text}\n{following}").replace("-\n", "-")
        elif following[:1].islower() or is_wrapped(used, line[0], width):
            text += f" {following}"
        else:
            text += f"\n{following}"
    return text


def is_wrapped(used: float, following: Phrase, width: float) -> bool:
    """Return whether a phrase's first word had no room on the line before it."""
    first = following.words[-1 if following.right <= 0 else 0]  # a mirrored page is left of zero
    return used + 0.3 * following.size + first.width > width


def _gap(before: Word, word: Word) -> float:
    return (word.left - before.right) / max(word.size, before.size)


def _is_raised(word: Word, base: Word) -> bool:
    lift = (base.baseline - word.baseline) / base.size
    is_touching = -0.3 < _gap(base, word) < WORD_GAP
    return 0.15 < lift < 0.75 and (word.size < 0.92 * base.size or (is_touching and lift < 0.55))


def _reattach(words: list[Word]) -> list[Word]:
    """Move raised text behind the word that it follows. Browsers may draw it last of all."""
    by_end: defaultdict[int, list[Word]] = defaultdict(list)
    for word in words:
        by_end[int(word.right / 4)].append(word)
    moved: dict[Word, Word] = {}
    for before, word in pairwise(words):
        if len(word.text) > 4 or (
            abs(word.y - before.y) < before.size > abs(word.left - before.right)
        ):
            continue
        place = int(word.left / 4)
        for base in (*by_end[place - 1], *by_end[place], *by_end[place + 1]):
            if base.size > word.size and abs(_gap(base, word)) < 0.3 and _is_raised(word, base):
                moved[base] = word
                word.after_space = word.after_break = False
                break
    gone = set(moved.values()) - moved.keys()
    return [
        each
        for word in words
        if word not in gone
        for each in ((word, moved[word]) if moved.get(word) in gone else (word,))
    ]


def _lines(words: list[Word]) -> Iterator[list[Word]]:
    line: list[Word] = []
    for word in words:
        if line and not _is_beside(line[-1], word):
            yield line
            line = []
        line.append(word)
    if line:
        yield line


def _is_beside(before: Word, word: Word) -> bool:
    if word.is_turned or before.is_turned or _gap(before, word) < -0.6:
        return False
    shift = abs(word.baseline - before.baseline) / max(word.size, before.size)
    if shift < 0.25:
        return True
    is_smaller = min(word.size, before.size) < 0.92 * max(word.size, before.size)
    return (is_smaller and shift < 0.75) or _is_raised(word, before) or _is_raised(before, word)


def _mark_raised(line: list[Word]) -> None:
    for before, word in pairwise(line):
        if _gap(before, word) > 0.5:
            continue
        if before.raised:
            word.raised = abs(word.baseline - before.baseline) < 0.1 * word.size
        else:
            is_after_lowered = before.size < word.size
            word.raised = not is_after_lowered and _is_raised(word, before)
            before.raised = before.size < word.size and _is_raised(before, word)
            before.raised &= not _CURRENCY.fullmatch(before.text)


def _split(line: list[Word], walls: list[float], types_spaces: bool) -> Iterator[list[Word]]:
    gaps = [_gap(before, word) for before, word in pairwise(line)]
    start = 0
    for at, (before, word) in enumerate(pairwise(line)):
        gap = gaps[at]
        if gap > 0.05 and any(before.right - 1 < x < word.left + 1 for x in walls):
            is_end = gap > 0.4 or not word.after_space
        elif at == start and _is_prefix(before, word, gap):
            is_end = False
        elif gap > _CELL_GAP:
            is_end = not _is_justified(line, gaps, at)
        else:
            is_drawn_apart = types_spaces and word.after_break and gap > 0.2
            is_drawn_apart &= not bidi.RIGHT_TO_LEFT.search(before.text + word.text) or gap > 0.5
            is_end = (
                is_drawn_apart
                and not (word.raised or before.raised or before.is_inserted)
                and not _is_justified(line, gaps, at)
            )
        if is_end:
            yield line[start : at + 1]
            start = at + 1
    yield line[start:]


def _is_prefix(before: Word, word: Word, gap: float) -> bool:
    """Return whether a word is a bullet, a tick box, or a currency set apart as in accounts."""
    if _CURRENCY.fullmatch(before.text):
        return word.text[0].isdigit() and (len(before.text) == 1 or gap < 1.5)
    return bool(_ATTACHED.fullmatch(before.text)) and gap < 2.5 and word.text[0].isalpha()


def _is_justified(line: list[Word], gaps: list[float], at: int) -> bool:
    """Return whether a wide gap is one of several equal ones between the words of a sentence."""
    usual = median(gaps)
    is_stretched = len(line) > 7 and 0.36 < usual < _CELL_GAP and gaps[at] < 3.2 * usual
    if is_stretched and line[at].text[-1] in ".,:;?!" and not line[at + 1].text[0].isdigit():
        return True  # TeX stretches the space after a sentence further than the others
    start = end = at
    while start and abs(gaps[start - 1] - gaps[at]) < 0.12:
        start -= 1
    while end + 1 < len(gaps) and abs(gaps[end + 1] - gaps[at]) < 0.12:
        end += 1
    words = line[start : end + 2]
    small = sum(word.text[0].islower() for word in words)
    is_typed = all(word.after_space for word in words[1:])
    has_amounts = not is_typed and any(word.text[0].isdigit() for word in words)
    return (
        not has_amounts
        and len(words) > (2 if is_typed else 3)
        and 2 * small >= len(words)
        and gaps[at] < 4
    )


def _runs(words: list[Word]) -> list[Run]:
    runs: list[Run] = []
    for before, word in zip([None, *words], words, strict=False):
        if before and (
            word.after_space
            or before.is_inserted
            or _gap(before, word) > word_gap(before.text + word.text)
        ):
            link = word.link if word.link == before.link else None
            runs.append(
                Run(" ", link, word.struck and before.struck, word.raised and before.raised)
            )
        text = word.text
        if word.is_inserted and bidi.RIGHT_TO_LEFT.search(text):  # already in reading order
            text = "".join(text[at] for at in bidi.reading_order(text))
        runs.append(Run(text, word.link, word.struck, word.raised))
        if word.suffix:
            runs.append(Run(word.suffix))
    if not any(bidi.RIGHT_TO_LEFT.search(word.text) for word in words):
        return runs
    suffixes = [Run(word.suffix) for word in words if word.suffix]
    return _in_reading_order([run for run in runs if run not in suffixes]) + suffixes


def _in_reading_order(runs: list[Run]) -> list[Run]:
    shown = "".join(run.text for run in runs)
    owners = [run for run in runs for _ in run.text]
    order = bidi.reading_order(shown)
    text = bidi.turn_brackets("".join(shown[at] for at in order))
    return [
        replace(run, text="".join(text[place] for place, _ in group))
        for run, group in groupby(enumerate(order), lambda each: owners[each[1]])
    ]
