"""Reads CSV, with whichever separator makes a table of it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from deskhand.base.errors import Invalid
from deskhand.knowledge.readers.interface import ParsedDocument
from deskhand.knowledge.readers.outline import Outline
from deskhand.knowledge.readers.table.grid import Cell, Grid
from deskhand.knowledge.readers.table.questions import asks, names_questions
from deskhand.knowledge.readers.table.words import are_usual_names

_SEPARATORS = "\t;|,"  # a comma comes last, since it also stands in numbers and sentences
_EXCEL_HINT = re.compile(r'\ufeff?"?sep=(.)"?[,;\t]*[\r\n]+', re.IGNORECASE)
_SAMPLE = 200  # rows
_TOP = 20  # rows, among which a title may be wider than the header
_NUMBER = re.compile(r"\W*\d[\d.,]*\W*")

_Row = tuple[int, list[str]]  # its number, as a spreadsheet shows it, and its cells


def read_csv(text: str) -> ParsedDocument:
    if hint := _EXCEL_HINT.match(text):
        separator, text = hint[1], text[hint.end() :]
    else:
        separator = max(_SEPARATORS, key=lambda each: _regularity(text, each))
    rows = list(_rows(text, separator, strict=True))
    _check_widths(rows, separator)
    grid, outline = Grid(where=""), Outline()
    for number, cells in rows:
        for column, cell in enumerate(cells):
            grid.put(number, column, Cell(cell))
    outline.table(grid)
    return outline.finish()


def _regularity(text: str, separator: str) -> float:
    """Rate a separator by the rows that it splits, and by those that it splits alike.

    csv.Sniffer is misled by a title above the header, and by decimal commas.
    """
    widths = [len(cells) for _, cells in islice(_rows(text, separator, strict=False), _SAMPLE)]
    split = Counter(width for width in widths if width > 1)
    if split.total() == 1 and len(widths) > 2:
        return -1  # a sentence in a single column
    return (split.total() + max(split.values(), default=0)) / max(len(widths), 1)


def _rows(text: str, separator: str, *, strict: bool) -> Iterator[_Row]:
    lines = (line.rstrip(" \r\n") + "\n" for line in io.StringIO(text, newline=""))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    number = 0
    try:
        for number, row in enumerate(reader, 1):
            if any(cells := [cell.strip() for cell in row]):
                yield number, cells
    except csv.Error:
        if strict:
            raise Invalid(
                f"Row {number + 1} has a quotation mark that is not closed or not doubled, or a "
                f"cell of more than {csv.field_size_limit():,} characters."
            ) from None


def _check_widths(rows: list[_Row], separator: str) -> None:
    """Refuse a row that is wider than its header, where an unquoted separator shifts the cells."""
    width = 0
    for at, (number, cells) in enumerate(rows):
        is_wider = any(cells[width:])
        if width < 2 or ((is_wider or at < _TOP) and _is_header(rows, at, is_wider)):
            width = len(cells)
        elif is_wider:
            raise Invalid(
                f"Row {number} has more cells than the header. "
                f"Put quotation marks around text that contains {separator!r}."
            )


def _is_header(rows: list[_Row], at: int, is_wider: bool) -> bool:
    """Return whether a row is the header after a title or another table, whose widths it ends."""
    (last_number, _), (number, cells) = rows[at - 1], rows[at]
    if names_questions(cells) or are_usual_names(cells):
        return True
    if not is_wider or at + 1 == len(rows) or any(asks(c) or _NUMBER.fullmatch(c) for c in cells):
        return False
    below = rows[at + 1][1]
    stands_out = number > last_number + 1 or any(map(_NUMBER.fullmatch, below))
    return stands_out and len(below) == len(cells)
