"""Reads a PDF's pages in order, and says what could not be read."""

import re
from collections import Counter
from contextlib import closing
from itertools import groupby
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from deskhand.base.errors import Invalid, TooLarge
from deskhand.knowledge.readers.interface import (
    Locked,
    NoText,
    ParsedDocument,
    list_places,
    skip_warnings,
)
from deskhand.knowledge.readers.limits import MAX_PAGES
from deskhand.knowledge.readers.outline import Outline
from deskhand.knowledge.readers.pdf.continuation import OpenTable
from deskhand.knowledge.readers.pdf.model import Line, Table
from deskhand.knowledge.readers.pdf.page import Page, read_page
from deskhand.knowledge.readers.pdf.paragraphs import Prose
from deskhand.knowledge.readers.pdf.survey import Survey, mark_running_lines, survey_page

_MOSTLY = 0.4  # of a page's area
_FEW_LETTERS = 200
_CONTINUED = re.compile(r"\b(?:continued|cont['’]?d|cont\.|fortsetzung|suite|continuación)", re.I)
_PAGE_NUMBER = re.compile(r"(?:\w+\.? )?\W*\d+(?: ?(?:/|\w{1,3}) ?\d+)?\W*")
_XFA_ONLY = (
    "The PDF is an XFA form, which only Adobe's programs can show. "
    "Print it to a new PDF there, and upload that."
)
_XFA_FIELDS = (
    "The PDF is an XFA form, so what was filled in may be missing. "
    "Print it to a new PDF in Adobe Reader, and upload that."
)
_UNREADABLE = (
    "The PDF's fonts do not say which letters they show. "
    "Export it again, or run text recognition (OCR) on it."
)


def read_pdf(data: bytes, first_pages: int = MAX_PAGES) -> ParsedDocument:
    with closing(_open(data)) as document:
        if len(document) > MAX_PAGES:
            raise TooLarge(f"The PDF has more than {MAX_PAGES:,} pages. Split it into parts.")
        form_type = document.get_formtype()
        if form_type == raw.FORMTYPE_XFA_FULL:
            raise Invalid(_XFA_ONLY)
        if form_type != raw.FORMTYPE_NONE:
            document.init_forms()
        surveys = [_survey(document, index) for index in range(min(len(document), first_pages))]
        mark_running_lines(surveys)
        writer = _Writer(_body_size(surveys))
        alt_texts: set[str] = set()
        for index, survey in enumerate(surveys):
            if (
                writer.is_in_table
                or survey.needs_close_look(is_first=index == 0)
                or not survey.alt_texts <= alt_texts
            ):
                page = _read_closely(document, index, survey, writer.is_in_table)
            else:
                page = Page([*survey.lines])
            alt_texts |= survey.alt_texts
            writer.add_page(page, index + 1, survey)
    return writer.finish(len(surveys), is_xfa=form_type == raw.FORMTYPE_XFA_FOREGROUND)


def _open(data: bytes) -> Any:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Locked("The PDF is encrypted. Save a copy without a password.") from None
        raise


def _survey(document: Any, index: int) -> Survey:
    with closing(document[index]) as page:
        with closing(page.get_textpage()) as letters:
            survey = survey_page(page, letters)
        if survey.frame.degrees == page.get_rotation():
            return survey
        page.set_rotation(survey.frame.degrees)  # PDFium orders the text as the page is shown
        with closing(page.get_textpage()) as letters:
            return survey_page(page, letters)


def _read_closely(document: Any, index: int, survey: Survey, follows_table: bool) -> Page:
    with closing(document[index]) as page, closing(page.get_textpage()) as letters:
        return read_page(page, letters, survey, follows_table=follows_table)


def _body_size(surveys: list[Survey]) -> float:
    sizes: Counter[float] = Counter()
    for line in (line for survey in surveys for line in survey.lines):
        sizes[line.size] += len(line.text)
    return sizes.most_common(1)[0][0] if sizes else 10


class _Writer:
    """Writes pages to an outline. It holds a table back until it is known to have ended."""

    def __init__(self, body_size: float) -> None:
        self._outline = Outline()
        self._prose = Prose(self._outline, body_size)
        self._body_size = body_size
        self._table: OpenTable | None = None
        self._after: list[tuple[int, Line]] = []  # the lines since the table, with their pages
        self._passed: list[tuple[int, Line]] = []  # headers and footers in the midst of the table
        self._bare_pages: set[int] = set()  # with nothing outside their margins
        self._scanned: list[int] = []
        self._pictured: list[int] = []
        self._unreadable: list[int] = []
        self._with_icons: list[int] = []
        self._doubtful: set[int] = set()

    @property
    def is_in_table(self) -> bool:
        return self._table is not None and self._table.is_table

    def add_page(self, page: Page, number: int, survey: Survey) -> None:
        self._note_losses(page, number, survey)
        for item in page.items:
            if isinstance(item, Table):
                self._add_table(item, number)
            else:
                self._after.append((number, item))
        if not self._table or self._table.page < number or len(self._between()) > 3:
            self._flush()

    def finish(self, page_count: int, *, is_xfa: bool) -> ParsedDocument:
        self._flush()
        ocr = "Run text recognition (OCR) on the PDF."
        self._outline.warnings += [
            *skip_warnings("page", self._scanned, f"probably scanned. {ocr}"),
            *skip_warnings(
                "the picture on page",
                self._pictured,
                "it fills most of the page. If it shows text, run text recognition (OCR) on the "
                "PDF.",
            ),
            *skip_warnings(
                "some text on page",
                self._unreadable,
                f"its font does not say which letters it shows. {ocr}",
            ),
            *skip_warnings(
                "the symbols in a table on page",
                self._with_icons,
                "they are pictures. Write words such as yes and no in their place.",
            ),
            *_doubt_warnings(sorted(self._doubtful)),
            *[_XFA_FIELDS] * is_xfa,
        ]
        parsed = self._outline.finish()
        if self._unreadable and not any(re.search(r"\w", each.text) for each in parsed.sections):
            raise NoText(_UNREADABLE)
        if not parsed.sections or len(self._scanned) == page_count:
            raise NoText(
                "The PDF has no text: it is probably scanned. "
                "Run text recognition (OCR) on it first."
            )
        return parsed

    def _note_losses(self, page: Page, number: int, survey: Survey) -> None:
        if all(isinstance(item, Line) and item.in_margin for item in page.items):
            self._bare_pages.add(number)
        if page.has_unreadable_text:
            self._unreadable.append(number)
        elif number in self._bare_pages and (survey.picture_share or survey.has_drawing):
            self._scanned.append(number)
        elif survey.picture_share > _MOSTLY and not any(isinstance(i, Table) for i in page.items):
            body = (line for line in survey.lines if not line.is_running)
            if sum(len(line.text) for line in body) < _FEW_LETTERS:
                self._pictured.append(number)
        if page.has_icons_in_table:
            self._with_icons.append(number)

    def _add_table(self, table: Table, number: int) -> None:
        between = self._between()
        if self._table and self._table.extend(table, number, between):
            self._passed += [each for each in self._after if each not in between]
            self._after = []
        elif table.only_continues:
            self._doubtful |= {number} if table.is_doubtful else set()
            self._after += [(number, line) for line in table.lines]
        else:
            self._flush()
            self._table = OpenTable(table, number)

    def _between(self) -> list[tuple[int, Line]]:
        """Return the lines since the table that are not part of a page's header or footer."""
        return [
            (page, line)
            for page, line in self._after
            if not (
                line.is_running
                or (line.in_margin and line.size <= self._body_size)
                or line.size < 0.85 * self._body_size
                or (len(line.text) < 80 and _CONTINUED.search(line.text))
                or (len(line.text) < 20 and _PAGE_NUMBER.fullmatch(line.text))
            )
        ]

    def _flush(self) -> None:
        if self._table and self._table.is_table:
            self._outline.start_page(self._table.first_page)
            self._outline.table(self._table.grid())
            self._doubtful |= self._table.doubtful_pages
        elif self._table:
            self._write([(page, line) for page, lines in self._table.fragments for line in lines])
        once: dict[tuple[int, str], tuple[int, Line]] = {}
        for page, line in self._passed:
            text = re.sub(r"\d+", "", line.text) if line.is_running else line.text
            once.setdefault((round(line.top), text), (page, line))
        self._write(list(once.values()))
        self._write(self._after)
        self._table, self._after, self._passed = None, [], []

    def _write(self, lines: list[tuple[int, Line]]) -> None:
        for page, group in groupby(lines, lambda each: each[0]):
            has_body = page not in self._bare_pages
            self._prose.write([line for _, line in group], page, has_body=has_body)


def _doubt_warnings(pages: list[int]) -> list[str]:
    if not pages:
        return []
    return [
        f"Check the table on {list_places('page', pages)}: some values may be in the wrong row or "
        "column. To be sure, upload it as a spreadsheet or a Word file."
    ]
