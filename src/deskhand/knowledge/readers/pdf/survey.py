"""Reads a page's lines quickly, and tells whether the page needs reading letter by letter."""

import ctypes
import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median
from typing import Any

from deskhand.knowledge.readers.pdf import bindings
from deskhand.knowledge.readers.pdf.annotations import annotated_boxes
from deskhand.knowledge.readers.pdf.bidi import RIGHT_TO_LEFT
from deskhand.knowledge.readers.pdf.graphics import THIN, outline_graphics
from deskhand.knowledge.readers.pdf.model import Box, Frame, Line
from deskhand.knowledge.readers.pdf.phrases import LIST_MARKER

_LEADERS = ("....", ". . . .", "……", "····", "____")
_SYMBOL = re.compile("[\ue000-\uf0a6\uf0a8-\uf0b6\uf0b8-\uf8ff]")  # private use, but for bullets
_DIGITS = re.compile(r"[0-9]+")
_LINES_MEASURED = 3
_WIDE_GAP = 0.8  # in font sizes
_RUNNING_ZONE = 0.15  # of the page's height


@dataclass(slots=True)
class Survey:
    frame: Frame
    lines: list[Line]
    needs_letters: bool = False
    spaced: list[Line] = field(default_factory=list)  # with a gap, as between two cells
    marked: list[Line] = field(default_factory=list)  # linked, struck, or with raised digits
    picture_share: float = 0  # of the page's area
    has_drawing: bool = False  # of so many shapes that they may be letters
    alt_texts: frozenset[str] = frozenset()

    def needs_close_look(self, is_first: bool) -> bool:
        """Return whether lines alone would lose something. Running lines must be known by now."""
        if self.needs_letters or any(is_first or not line.is_running for line in self.marked):
            return True
        if any(not (line.is_running or line.in_margin) for line in self.spaced):
            return True
        if sum(not line.is_running for line in self.spaced) > 1:
            return True
        body = [line for line in self.lines if not (line.is_running or line.in_margin)]
        return any(
            line.top < above.bottom + 0.7 * line.size and not _starts_column(body, at)
            for at, (above, line) in enumerate(pairwise(body), 1)
        )


def survey_page(page: Any, letters: Any) -> Survey:
    text = letters.get_text_range()
    ruler = _Ruler(page, letters, text)
    offsets = dict(ruler.lines())
    survey = Survey(ruler.frame, list(offsets))
    survey.needs_letters = (
        ruler.has_turned_text
        or ruler.has_unmapped_letters()
        or any(leader in text for leader in _LEADERS)
        or (not text.isascii() and bool(RIGHT_TO_LEFT.search(text) or _SYMBOL.search(text)))
    )
    survey.spaced = [line for line in _loosest(survey.lines) if ruler.has_gap(line, offsets[line])]
    survey.marked = [line for line in offsets if ruler.has_raised_digit(line, offsets[line])]
    links, has_values = annotated_boxes(page, survey.frame)
    paths, pictures, survey.alt_texts = outline_graphics(page, survey.frame)
    uprights = sum(path.width <= THIN < path.height for path in paths)
    survey.needs_letters |= has_values or uprights > 4
    strokes = [path for path in paths if path.width > THIN and path.height < 20]
    if len(strokes) > 50:
        survey.needs_letters = True
    else:
        survey.marked += [line for box in links + strokes for line in _crossed(survey.lines, box)]
    area = survey.frame.width * survey.frame.height
    survey.picture_share = sum(box.width * box.height for box in pictures) / (area or 1)
    survey.has_drawing = len(paths) > 100
    return survey


def mark_running_lines(surveys: list[Survey]) -> None:
    """Mark the lines near the top and the foot that recur on other pages, page number aside."""
    found: defaultdict[tuple[int, str, int | None], list[Line]] = defaultdict(list)
    for number, survey in enumerate(surveys):
        zone, height = _RUNNING_ZONE * survey.frame.height, survey.frame.height
        for line in survey.lines:
            if zone < line.top < height - zone:
                continue
            place, text = round(line.top if line.top <= zone else line.top - height), line.text
            found[place, text, None].append(line)
            for digits in _DIGITS.finditer(text):
                if len(digits[0]) < 6:
                    rest = text[: digits.start()] + text[digits.end() :]
                    found[place, rest, int(digits[0]) - number].append(line)
    for lines in found.values():
        if len(lines) > 1:
            for line in lines:
                line.is_running = True


class _Ruler:
    """Measures single letters of a page, by their offsets in its text."""

    def __init__(self, page: Any, letters: Any, text: str) -> None:
        self._handle, self._text = bindings.address(letters.raw), text
        self._count = letters.count_chars()
        self._is_direct = self._count == len(text)
        self._floats, self._origin = (ctypes.c_float * 6)(), (ctypes.c_double * 2)()
        self._at_floats, self._at_x = ctypes.addressof(self._floats), ctypes.addressof(self._origin)
        self.frame = Frame(page.get_bbox(), self._quarter_turns())
        self.has_turned_text = False

    def lines(self) -> Iterator[tuple[Line, int]]:
        """Yield each line with its offset."""
        offset = 0
        for padded in self._text.split("\r\n"):
            if text := padded.strip():
                start = offset + padded.index(text[0])
                left, top, first = self._measure(start)
                right, bottom, last = self._measure(start + len(text) - 1)
                size = round(min(first, last), 1)
                yield Line(left, top, right, bottom, text, size, self.frame.in_margin(top)), start
            offset += len(padded) + 2

    def has_gap(self, line: Line, offset: int) -> bool:
        """Return whether a line has a gap that neither a bullet nor justification explains."""
        words = line.text.split(" ")
        gaps = []
        for word in words[:-1]:
            offset += len(word) + 1
            gaps.append(self._box(offset).left - self._box(offset - 2).right)
        if len(words) > 2 and LIST_MARKER.fullmatch(words[0]):
            del gaps[0]
        if not gaps or max(gaps) < _WIDE_GAP * line.size:
            return False
        is_even = len(gaps) > 2 and max(gaps) < 1.2 * min(gaps)
        return not is_even or bool(_DIGITS.search(line.text))

    def has_raised_digit(self, line: Line, offset: int) -> bool:
        if abs(line.top - line.bottom) > 1 and "\ufffe" not in line.text:
            return True
        return any(
            0.15 * line.size
            < abs(self._measure(offset + digits.end() - 1)[1] - line.top)
            < line.size
            for digits in _DIGITS.finditer(line.text)
        )

    def has_unmapped_letters(self) -> bool:
        samples = range(0, self._count, self._count // 24 + 1)
        return any(bindings.char_is_unmapped(self._handle, index) == 1 for index in samples)

    def _quarter_turns(self) -> int:
        turns: Counter[int] = Counter()
        for offset in range(0, len(self._text), len(self._text) // 12 + 1):
            if not self._text[offset].isspace():
                bindings.char_matrix(self._handle, self._index(offset), self._at_floats)
                turns[round(math.atan2(self._floats[1], self._floats[0]) / math.pi * 2) % 4] += 1
        return turns.most_common(1)[0][0] if turns else 0

    def _index(self, offset: int) -> int:
        if self._is_direct:
            return offset
        units = len(self._text[:offset].encode("utf-16-le", "surrogatepass")) // 2
        return int(bindings.char_index(self._handle, units))

    def _measure(self, offset: int) -> tuple[float, float, float]:
        """Return where a letter starts on its baseline, and its font size."""
        handle, frame = self._handle, self.frame
        index = offset if self._is_direct else self._index(offset)
        bindings.char_matrix(handle, index, self._at_floats)
        bindings.char_origin(handle, index, self._at_x, self._at_x + 8)
        a, b, c, d = self._floats[:4]
        if abs(b * frame.cos - a * frame.sin) > abs(a * frame.cos + b * frame.sin):
            self.has_turned_text = True
        x, y = frame.point(self._origin[0], self._origin[1])
        return x, y, abs(bindings.char_size(handle, index)) * math.hypot(c, d)

    def _box(self, offset: int) -> Box:
        bindings.char_box(self._handle, self._index(offset), self._at_floats)
        return self.frame.box(*self._floats[:4])


def _loosest(lines: list[Line]) -> list[Line]:
    """Return the lines that are widest for their letters. If a page has rows, these are some."""
    lines = [line for line in lines if line.size and " " in line.text]
    if not lines:
        return []
    widths = [(line.right - line.left) / line.size for line in lines]
    usual = min(median(w / len(line.text) for w, line in zip(widths, lines, strict=True)), 0.6)
    spare = {
        line: width - usual * len(line.text) for width, line in zip(widths, lines, strict=True)
    }
    widest = heapq.nlargest(_LINES_MEASURED, spare, spare.__getitem__)
    # The rows of a narrow table have little to spare, but much for their length.
    thinnest = heapq.nlargest(
        _LINES_MEASURED, spare, lambda line: spare[line] / (len(line.text) + 10)
    )
    return list(dict.fromkeys(widest + thinnest))


def _crossed(lines: list[Line], box: Box) -> Iterator[Line]:
    for line in lines:
        if box.top < line.bottom - 0.1 * line.size and box.bottom > line.top - 0.6 * line.size:
            yield line


def _starts_column(lines: list[Line], at: int) -> bool:
    """Return whether a line is the top of the next column of prose."""
    above, line = lines[at - 1], lines[at]
    before, after = lines[max(at - 8, 0) : at], lines[at : at + 8]
    return (
        above.bottom - line.top > 10 * line.size
        and line.left > above.left
        and all(median(len(each.text) for each in side) >= 25 for side in (before, after))
    )
