"""Joins lines of prose into paragraphs and headings."""

import re
from collections.abc import Iterator
from itertools import pairwise

from deskhand.knowledge.readers.outline import Outline
from deskhand.knowledge.readers.pdf.model import HEADING_SCALE, Line

_LIGATURES = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}
_LIGATURE = re.compile("[ﬀ-ﬄ]")
_LIST_ITEM = re.compile(r"([•◦▪*\uf0b7☐☒☑✓✗-]|\d{1,2}[.)])\s")
# PDFium marks a hyphen at the end of a line. Only the next word can tell what it was.
_HYPHEN = re.compile(r"(?<=\w)(?:[\x02\ufffe]\s*|-\n)(\w*)")
_PARAGRAPH_GAP = 1.75  # from line to line, in font sizes


class Prose:
    """Writes lines to an outline. What recurs in the margin, page number aside, is kept once."""

    def __init__(self, outline: Outline, body_size: float) -> None:
        self._outline = outline
        self._body_size = body_size
        self._seen: set[str] = set()

    def write(self, lines: list[Line], page: int, *, has_body: bool) -> None:
        for block in _blocks(lines):
            text = _join_lines(block)
            if has_body and all(line.in_margin and line.size <= self._body_size for line in block):
                pattern = text.replace(str(page), "#", 1)
                if text in self._seen or pattern in self._seen or pattern == "#":
                    continue
                self._seen.update((text, pattern))
            self._outline.start_page(page)
            if block[0].size > self._body_size * HEADING_SCALE:
                self._outline.heading(-round(block[0].size), text)
            else:
                self._outline.paragraph(text)


def dehyphenate(text: str) -> str:
    """Join the words that are hyphenated at the ends of lines, and spell out ligatures."""
    if not text.isascii():
        text = _LIGATURE.sub(lambda found: _LIGATURES[found[0]], text)
    if "-\n" in text or "\ufffe" in text or "\x02" in text:
        return _HYPHEN.sub(_join_word, text)
    return text


def _blocks(lines: list[Line]) -> Iterator[list[Line]]:
    block: list[Line] = []
    for line in lines:
        if block and not _continues(block[-1], line):
            yield block
            block = []
        block.append(line)
    if block:
        yield block


def _continues(above: Line, line: Line) -> bool:
    if max(above.size, line.size) > min(above.size, line.size) * HEADING_SCALE:
        return False
    if line.text[0].islower() and above.text[-1] not in ".!?:":
        return True  # a sentence runs on, over wide spacing or into the next column
    return 0 <= line.top - above.bottom < line.size * _PARAGRAPH_GAP


def _join_lines(block: list[Line]) -> str:
    """Join wrapped lines. List items and short lines, as in an address, stay apart."""
    lines = dehyphenate("\n".join(line.text for line in block)).split("\n")
    full = 0.6 * min(max(len(line.text) for line in block), 90)
    rows = {line.text for line in block if line.is_row}
    parts = [lines[0]]
    for above, line in pairwise(lines):
        wrapped = line[:1].islower() or (len(above) >= max(full, 30) and line not in rows)
        wrapped &= above not in rows
        parts += [" " if wrapped and not _LIST_ITEM.match(line) else "\n", line]
    return "".join(parts)


def _join_word(hyphen: re.Match[str]) -> str:
    rest = hyphen[1]
    if rest in ("und", "oder", "bzw", "sowie", "and", "or"):  # Hin- und Rückfahrt
        return f"- {rest}"
    before = hyphen.string[hyphen.start() - 1]
    return rest if before.islower() and rest[:1].islower() else f"-{rest}"
