"""Reads PDF. It has only letters at positions, so the layout tells paragraphs and headings."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from deskhand.base.errors import Invalid, TooLarge
from deskhand.knowledge.readers.interface import ParsedDocument, skip_warnings
from deskhand.knowledge.readers.limits import MAX_PAGES
from deskhand.knowledge.readers.outline import Outline

_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_LIST_ITEM = re.compile(r"([•◦▪*\uf0b7-]|\d{1,2}[.)])\s")
# PDFium marks a hyphen at the end of a line. Only the next word can tell what it was.
_HYPHEN = re.compile(r"(?<=\w)(?:[\x02\ufffe]\s*|-\n)(\w*)")
_MARGIN = 0.07  # of the page's height
_HEADING_SCALE = 1.15
_PARAGRAPH_GAP = 1.75  # from line to line, in font sizes


@dataclass(frozen=True)
class _Line:
    text: str
    size: float
    top: float  # these two differ where PDFium has joined hyphenated lines
    bottom: float
    in_margin: bool


def read_pdf(data: bytes) -> ParsedDocument:
    with closing(_open(data)) as document:
        if len(document) > MAX_PAGES:
            raise TooLarge(f"The PDF has more than {MAX_PAGES:,} pages. Split it into parts.")
        pages = [list(_lines(page)) for page in document]
        scanned = [n + 1 for n, lines in enumerate(pages) if _is_scanned(document, n, lines)]
    sizes: Counter[float] = Counter()
    for line in (line for lines in pages for line in lines):
        sizes[line.size] += len(line.text)
    if not sizes or len(scanned) == len(pages):
        raise Invalid(
            "The PDF has no text: it is probably scanned. Run text recognition (OCR) on it first."
        )
    body_size = sizes.most_common(1)[0][0]
    outline = Outline()
    for number, blocks in enumerate(_page_blocks(pages, body_size), 1):
        outline.start_page(number)
        for block in blocks:
            if block[0].size > body_size * _HEADING_SCALE:
                outline.heading(-round(block[0].size), _join_lines(block))
            else:
                outline.paragraph(_join_lines(block))
    cause = "probably scanned. Run text recognition (OCR) on the PDF."
    outline.warnings += skip_warnings("page", scanned, cause)
    return outline.finish()


def _is_scanned(document: Any, index: int, lines: list[_Line]) -> bool:
    """Return whether a page has a picture, and no text but a scanner's stamp in the margin."""
    if not all(line.in_margin for line in lines):
        return False
    with closing(document[index]) as page:
        return any(True for _ in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))


def _open(data: bytes) -> Any:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Invalid("The PDF is encrypted. Save a copy without a password.") from None
        raise


def _lines(page: Any) -> Iterator[_Line]:
    with closing(page), closing(page.get_textpage()) as letters:
        height, offset = page.get_height(), 0
        for text in letters.get_text_range().split("\r\n"):
            start, offset = offset, offset + len(text.encode("utf-16-le")) // 2 + 2
            if not text.strip():
                continue
            first_size, top = _measure(letters, start + len(text) - len(text.lstrip()))
            last_size, bottom = _measure(letters, offset - 3 - len(text) + len(text.rstrip()))
            in_margin = not _MARGIN * height < top < (1 - _MARGIN) * height
            yield _Line(text.strip(), min(first_size, last_size), top, bottom, in_margin)


def _measure(letters: Any, offset: int) -> tuple[float, float]:
    """Return a letter's font size, and how high on the page it stands."""
    index = raw.FPDFText_GetCharIndexFromTextIndex(letters, offset)
    matrix, box = raw.FS_MATRIX(), raw.FS_RECTF()
    raw.FPDFText_GetMatrix(letters, index, matrix)
    raw.FPDFText_GetLooseCharBox(letters, index, box)
    size = raw.FPDFText_GetFontSize(letters, index) * math.hypot(matrix.c, matrix.d)
    return round(size, 1), box.bottom


def _page_blocks(pages: list[list[_Line]], body_size: float) -> Iterator[list[list[_Line]]]:
    """Yield each page's blocks. What recurs in the margin, page number aside, is kept once."""
    seen: set[str] = set()
    for number, lines in enumerate(pages, 1):
        has_body, kept = not all(line.in_margin for line in lines), []
        for block in _blocks(lines):
            if has_body and all(line.in_margin and line.size <= body_size for line in block):
                text = _join_lines(block)
                pattern = text.replace(str(number), "#", 1)
                if text in seen or pattern in seen or pattern == "#":
                    continue
                seen.update((text, pattern))
            kept.append(block)
        yield kept


def _blocks(lines: list[_Line]) -> Iterator[list[_Line]]:
    block: list[_Line] = []
    for line in lines:
        if block and not _continues(block[-1], line):
            yield block
            block = []
        block.append(line)
    if block:
        yield block


def _continues(above: _Line, line: _Line) -> bool:
    if max(above.size, line.size) > min(above.size, line.size) * _HEADING_SCALE:
        return False
    if line.text[0].islower() and above.text[-1] not in ".!?:":
        return True  # a sentence runs on, over wide spacing or into the next column
    return 0 <= above.bottom - line.top < line.size * _PARAGRAPH_GAP


def _join_lines(block: list[_Line]) -> str:
    """Join wrapped lines. List items and short lines, as in an address, stay apart."""
    text = _HYPHEN.sub(_dehyphenate, "\n".join(line.text for line in block).translate(_LIGATURES))
    lines = text.split("\n")
    full = 0.6 * min(max(len(line.text) for line in block), 90)
    parts = [lines[0]]
    for above, line in pairwise(lines):
        wrapped = line[:1].islower() or len(above) >= max(full, 30)
        parts += [" " if wrapped and not _LIST_ITEM.match(line) else "\n", line]
    return "".join(parts)


def _dehyphenate(hyphen: re.Match[str]) -> str:
    rest = hyphen[1]
    if rest in ("und", "oder", "bzw", "sowie", "and", "or"):  # Hin- und Rückfahrt
        return f"- {rest}"
    before = hyphen.string[hyphen.start() - 1]
    return rest if before.islower() and rest[:1].islower() else f"-{rest}"
