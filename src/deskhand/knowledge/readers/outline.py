"""Collects a document's headings, paragraphs and tables into sections."""

import re

from deskhand.base.errors import TooLarge
from deskhand.knowledge.readers.interface import (
    CELL_SEPARATOR,
    SEARCH_ONLY,
    ParsedDocument,
    Section,
)
from deskhand.knowledge.readers.limits import MAX_CHARACTERS
from deskhand.knowledge.readers.markup import clean_text, is_price, one_line
from deskhand.knowledge.readers.table.grid import Grid
from deskhand.knowledge.readers.table.rows import label_rows

_LONGEST_HEADING = 300
_MAX_WARNINGS = 20
# A short line that is neither a sentence nor an item of a list, such as "For members:".
_CAPTION = re.compile(r"(?![-•*]|\w{1,3}[.)] )[^\n]{0,99}[^\n.!?。！？]")


class Outline:
    """Builds sections. A reader calls `heading`, `paragraph` and `table`, then `finish`."""

    def __init__(self) -> None:
        self.warnings: list[str] = []
        self._sections: list[Section] = []
        self._headings: list[tuple[int, str]] = []
        self._table_headings: tuple[str, ...] = ()
        self._paragraphs: list[str] = []
        self._page: int | None = None
        self._heading_is_bare = False
        self._follows_table = False
        self._size = 0

    def heading(self, level: int, text: str) -> None:
        text = one_line(text)
        if text.startswith(SEARCH_ONLY):
            level = 0 if level == 1 else level  # no ordinary heading ends it then
        # A price in large type would end its product's section, and head the next one.
        elif not text or len(text) > _LONGEST_HEADING or is_price(text):
            self.paragraph(text)
            return
        self.close_level(level)
        self._headings.append((level, text))
        self._heading_is_bare = True

    def close_level(self, level: int) -> None:
        """End the open headings of this level and deeper ones."""
        if self._heading_is_bare and self._headings[-1][0] >= level:
            self._keep_bare_heading()
        self._close_section()
        self._headings = [outer for outer in self._headings if outer[0] < level]

    def paragraph(self, text: str) -> None:
        if text := clean_text(text):
            self._add(text, ())
            self._follows_table = False

    def table(self, grid: Grid) -> None:
        """Add a table's labelled rows. Its caption, or a short line just above it, heads them."""
        if not grid.columns():
            self.paragraph(grid.caption)
            return
        if not grid.caption and self._ends_in_caption():
            grid.caption = self._paragraphs.pop()
        for line in label_rows(grid, self.warnings):
            if line.page not in (None, self._page):
                self.start_page(line.page)
            self._add(line.text, line.headings)
        self._follows_table = True

    def start_page(self, page: int | None) -> None:
        if page != self._page:
            self._close_section()
            self._page = page

    def finish(self, title: str | None = None) -> ParsedDocument:
        if self._heading_is_bare:
            self._keep_bare_heading()
        self._close_section()
        warnings = list(dict.fromkeys(self.warnings))
        if (more := len(warnings) - _MAX_WARNINGS) > 1:
            warnings[_MAX_WARNINGS:] = [f"There are {more:,} more warnings."]
        return ParsedDocument(self._sections, title or None, warnings=tuple(warnings))

    def _ends_in_caption(self) -> bool:
        *_, before, last = ("", "", *([] if self._follows_table else self._paragraphs[-2:]))
        # One of several short lines, such as a row of buttons, says nothing about the table.
        return _is_caption(last) and (last.endswith(":") or not _is_caption(before))

    def _add(self, text: str, table_headings: tuple[str, ...]) -> None:
        if table_headings != self._table_headings:
            self._close_section()
            self._table_headings = table_headings
        self._count(len(text))
        self._paragraphs.append(text)
        self._heading_is_bare = False

    def _count(self, characters: int) -> None:
        """Refuse a text as soon as it is too long: labels make a small table many times larger."""
        self._size += characters
        if self._size > MAX_CHARACTERS:
            raise TooLarge(
                f"The file has more than {MAX_CHARACTERS:,} characters of text. "
                "Split it into parts."
            )

    def _keep_bare_heading(self) -> None:
        """Keep a heading with nothing under it as a paragraph, such as "Closed on Mondays"."""
        self.paragraph(self._headings.pop()[1])

    def _close_section(self) -> None:
        if self._paragraphs:
            headings = (*(text for _, text in self._headings), *self._table_headings)
            self._count(sum(map(len, headings)))
            self._sections.append(Section("\n\n".join(self._paragraphs), headings, self._page))
            self._paragraphs = []


def _is_caption(paragraph: str) -> bool:
    return bool(_CAPTION.fullmatch(paragraph)) and CELL_SEPARATOR not in paragraph
