"""Reads a page's letters with their places and fonts."""

import ctypes
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any

import pypdfium2.raw as raw

from deskhand.knowledge.readers.pdf import bindings
from deskhand.knowledge.readers.pdf.bidi import RIGHT_TO_LEFT
from deskhand.knowledge.readers.pdf.model import Box, Frame, bounds

UNREADABLE = "\ufffd"

_BOLD = re.compile(r"bold|black|heavy|demi|-medi(?!um)|[-,]bd|cmbx|sfbx", re.IGNORECASE)
# By a part of the font's name, and the character's code or the low byte of its private code.
_SYMBOL_FONTS = {
    "wingdings2": {0x4F: "✗", 0x50: "✓", 0x51: "☒", 0x52: "☑", 0x53: "☒", 0x54: "☒", 0xA3: "☐"},
    "wingdings": {0xFB: "✗", 0xFC: "✓", 0xFD: "☒", 0xFE: "☑", 0x6F: "☐", 0x71: "☐", 0xA8: "☐"},
    "webdings": {0x61: "✓", 0x72: "✗"},
    "opensymbol": {0xF0FB: "✗", 0xF0FC: "✓", 0xF0FD: "☒", 0xF0FE: "☑", 0xF06F: "☐", 0xF0A8: "☐"},
    "awesome": {0xF00C: "✓", 0xF00D: "✗", 0xF058: "✓", 0xF057: "✗", 0xF14A: "☑"},
    "material": {0xE5CA: "✓", 0xE876: "✓", 0xE86C: "✓", 0xE5CD: "✗", 0xE5C9: "✗"},
}
_ALEFS = "اأإآ"
_LAM = "ل"


@dataclass(frozen=True, slots=True)
class Font:
    is_bold: bool
    symbols: dict[int, str]


@dataclass(slots=True, eq=False)
class Letter(Box):
    text: str
    origin: float
    baseline: float
    size: float
    is_bold: bool
    angle: int  # in degrees, against the page's other text
    source: int  # the object that draws it
    link: str | None = None
    struck: bool = False
    follows_blank: bool = False  # an object that PDFium passed over, such as a lone space


def read_letters(page: Any, text_page: Any, frame: Frame) -> list[Letter]:
    """Return the letters and typed spaces in the order of drawing, each line from left to right."""
    handle = bindings.address(text_page.raw)
    floats, origin = (ctypes.c_float * 6)(), (ctypes.c_double * 2)()
    at_floats, at_x = ctypes.addressof(floats), ctypes.addressof(origin)
    fonts: dict[int, Font] = {}
    unmapped: defaultdict[int, list[Letter]] = defaultdict(list)
    letters: list[Letter] = []
    is_parted = False
    last_source, font_id, size, angle, is_bold = None, 0, 0.0, 0, False
    for index, code in _codes(handle, text_page.count_chars()):
        source = bindings.char_object(handle, index)
        if not source or (code <= 32 and bindings.char_is_generated(handle, index)):
            is_parted = code == 32
            continue
        if source != last_source:
            last_source, font_id = source, bindings.object_font(source)
            if font_id not in fonts:
                fonts[font_id] = _font(font_id)
            bindings.char_matrix(handle, index, at_floats)
            a, b, c, d = floats[:4]
            along, across = a * frame.cos + b * frame.sin, b * frame.cos - a * frame.sin
            angle = round(math.degrees(math.atan2(across, along)) / 15) * 15
            size = abs(bindings.char_size(handle, index) * (a * d - b * c)) / (
                math.hypot(a, b) or 1
            )
            is_outlined = bindings.object_render_mode(source) == raw.FPDF_TEXTRENDERMODE_FILL_STROKE
            is_bold = fonts[font_id].is_bold or is_outlined
        bindings.char_box(handle, index, at_floats)
        bindings.char_origin(handle, index, at_x, at_x + 8)
        x, y = frame.point(origin[0], origin[1])
        x0, y0 = frame.point(floats[0], floats[1])
        x1, y1 = frame.point(floats[2], floats[3])
        if x0 > x1:
            x0, x1 = x1, x0
        if y0 > y1:
            y0, y1 = y1, y0
        symbol = _symbol(fonts[font_id], code)
        text = symbol or chr(code)
        letters.append(Letter(x0, y0, x1, y1, text, x, y, size or 1, is_bold, angle, source))
        if is_parted and len(letters) > 1:
            _widen_gap(letters[-2], letters[-1])
        is_parted = False
        if not symbol and (code >> 12 == 0xE or bindings.char_is_unmapped(handle, index) == 1):
            unmapped[font_id].append(letters[-1])
        elif code == 2:  # PDFium's mark for a hyphen at the end of a line
            letters[-1].text = "-"
    _mark_blanks(letters, page)
    for of_font in unmapped.values():
        if not _is_legible("".join(letter.text for letter in of_font)):
            for letter in of_font:
                letter.text = UNREADABLE
    if RIGHT_TO_LEFT.search("".join(letter.text for letter in letters)):
        return [letter for line in _lines(letters) for letter in _from_left_to_right(line)]
    return letters


def _widen_gap(before: Letter, letter: Letter) -> None:
    """Keep a space that PDFium has found, though a letter such as f hangs over it."""
    is_level = before.baseline == letter.baseline and not letter.angle
    is_latin = before.text < "\u0590" and letter.text < "\u0590"
    if is_level and is_latin and before.right - 0.1 * letter.size < letter.left:
        before.right = max(before.left, min(before.right, letter.left - 0.17 * letter.size))


def _mark_blanks(letters: list[Letter], page: Any) -> None:
    firsts = {letter.source: letter for letter in reversed(letters)}
    for before, source in pairwise(bindings.page_objects(page)):
        if source in firsts and before not in firsts:
            firsts[source].follows_blank = bindings.object_type(before) == raw.FPDF_PAGEOBJ_TEXT


def _codes(handle: int, count: int) -> Iterator[tuple[int, int]]:
    high = 0
    for index in range(count):
        code = bindings.char_code(handle, index)
        if 0xD800 <= code < 0xDC00:
            high = code
        elif 0xDC00 <= code < 0xE000:
            yield index, 0x10000 + ((high & 0x3FF) << 10) + (code & 0x3FF)
        else:
            yield index, min(code, 0x10FFFF)


def _font(font_id: int) -> Font:
    font = ctypes.cast(font_id, raw.FPDF_FONT)
    name = bindings.read_string(raw.FPDFFont_GetBaseFontName, font, encoding="latin-1")
    plain = re.sub(r"[\W_]", "", name).lower()
    symbols = next((codes for part, codes in _SYMBOL_FONTS.items() if part in plain), {})
    return Font(bool(_BOLD.search(name)), symbols)


def _symbol(font: Font, code: int) -> str | None:
    """Return what a symbol font's character shows. Those that are not known are mostly bullets."""
    is_private = code >> 8 == 0xF0
    if font.symbols and (known := font.symbols.get(code) or font.symbols.get(code - 0xF000)):
        return known
    if is_private:
        return " " if code == 0xF020 else "•"
    return None


def _is_legible(text: str) -> bool:
    """Return whether a font's own codes, which PDFium gives for want of Unicode, read as text."""
    small = re.findall("[a-z]", text)
    vowels = sum(letter in "aeiou" for letter in small)
    controls = sum(character < " " for character in text)
    is_words = 2 * len(small) > len(text) and 4 * vowels > len(small)
    return is_words and 20 * controls < len(text)


def _lines(letters: list[Letter]) -> Iterator[list[Letter]]:
    line: list[Letter] = []
    base = letters[0]
    for letter in letters:
        is_mark = _is_mark(letter)
        reach = (0.9 if is_mark or _is_mark(base) else 0.55) * max(letter.size, base.size)
        if line and abs(letter.baseline - base.baseline) > reach:
            yield line
            line = []
        if not (is_mark and line):
            base = letter
        line.append(letter)
    yield line


def _from_left_to_right(line: list[Letter]) -> list[Letter]:
    """Sort a line by position, as PDFium reverses only some of its right-to-left words."""
    if line[0].angle or not any(RIGHT_TO_LEFT.match(letter.text) for letter in line):
        return line
    glyphs = [list(same) for _, same in groupby(line, lambda each: round(each.origin, 1))]
    bases: list[Letter] = []
    marks: list[Letter] = []
    for at, glyph in enumerate(glyphs):
        spaces = [letter for letter in glyph if letter.text == " "]
        bases += spaces[:1]
        if glyph := [letter for letter in glyph if letter.text != " "]:
            glyph[0].left, _, glyph[0].right, _ = bounds(glyph)
            glyph[0].text = _ligature(glyph, _runs_leftwards(glyphs, at))
            (marks if _is_mark(glyph[0]) else bases).append(glyph[0])
    for mark in marks if bases else ():
        base = min(bases, key=lambda each: (each.text == " ", abs(each.x - mark.x)))
        base.text = mark.text + base.text
    return sorted(bases, key=lambda letter: letter.x)


def _runs_leftwards(glyphs: list[list[Letter]], at: int) -> bool:
    """Return whether PDFium has reversed the word that a glyph is in."""
    for first, second in ((at - 1, at), (at, at + 1)):
        if first >= 0 and second < len(glyphs):
            a, b = glyphs[first][-1], glyphs[second][0]
            if RIGHT_TO_LEFT.match(a.text) and RIGHT_TO_LEFT.match(b.text):
                return b.origin < a.origin
    return True


def _ligature(glyph: list[Letter], is_reversed: bool) -> str:
    """Return the characters of one glyph from left to right."""
    texts = [unicodedata.normalize("NFKC", letter.text) for letter in glyph]
    if not RIGHT_TO_LEFT.search("".join(texts)):
        return "".join(letter.text for letter in glyph)
    text = "".join(reversed(texts) if is_reversed else texts)
    bases = [character for character in text if not unicodedata.combining(character)]
    is_swapped = len(bases) == 2 and bases[0] in _ALEFS and bases[1] == _LAM
    if is_swapped or (bases and unicodedata.combining(text[0])):
        text = text[::-1]
    return text[::-1]


def _is_mark(letter: Letter) -> bool:
    return all(map(unicodedata.combining, letter.text))
