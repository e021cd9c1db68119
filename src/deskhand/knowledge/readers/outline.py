"""Collects a document's headings, paragraphs and tables into sections."""

import re
import unicodedata
from collections.abc import Iterable

from deskhand.knowledge.readers.interface import Section

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\u200b\ud800-\udfff\ufeff\ufffe\uffff]")
_LONGEST_HEADING = 300


def clean_text(text: str) -> str:
    """Remove what cannot be seen or stored, and normalise Unicode and blank lines."""
    text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).replace("\xa0", " ")
    text = "\n".join(line.rstrip() for line in text.splitlines())
    return re.sub(r"\n{3,}", "\n\n", text).strip()


def one_line(text: str) -> str:
    return " ".join(clean_text(text).split())


class Outline:
    """Builds sections. A reader calls `heading`, `paragraph` and `table`, then `finish`."""

    def __init__(self) -> None:
        self._sections: list[Section] = []
        self._headings: list[tuple[int, str]] = []
        self._paragraphs: list[str] = []
        self._page: int | None = None
        self._heading_is_bare = False

    def heading(self, level: int, text: str) -> None:
        text = one_line(text)
        if not text or len(text) > _LONGEST_HEADING:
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
            self._paragraphs.append(text)
            self._heading_is_bare = False

    def table(self, rows: Iterable[list[str]], *, has_header: bool) -> None:
        """Add a table. Each row repeats the column names, to make sense wherever it is cut."""
        filled = [cells for row in rows if any(cells := [one_line(cell) for cell in row])]
        names = filled.pop(0) if has_header and len(filled) > 1 else []
        if names and not all(
            any(len(row) > column and row[column] for row in filled if len(row) == len(names))
            for column, name in enumerate(names)
            if name
        ):
            self.paragraph(" | ".join(filter(None, names)))  # or a name would appear nowhere
        for row in filled:
            if len(row) == len(names):
                row = [f"{n}: {c}" if n and c else c for n, c in zip(names, row, strict=True)]
            self.paragraph(" | ".join(filter(None, row)))

    def start_page(self, page: int) -> None:
        self._close_section()
        self._page = page

    def finish(self) -> list[Section]:
        if self._heading_is_bare:
            self._keep_bare_heading()
        self._close_section()
        return self._sections

    def _keep_bare_heading(self) -> None:
        """Keep a heading with nothing under it as a paragraph, such as "Closed on Mondays"."""
        self.paragraph(self._headings.pop()[1])

    def _close_section(self) -> None:
        if self._paragraphs:
            headings = tuple(text for _, text in self._headings)
            self._sections.append(Section("\n\n".join(self._paragraphs), headings, self._page))
            self._paragraphs = []
