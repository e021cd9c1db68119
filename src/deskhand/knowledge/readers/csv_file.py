"""Reads questions and answers from a CSV file."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from deskhand.base.errors import Invalid
from deskhand.knowledge.readers import faq_table
from deskhand.knowledge.readers.faq_table import Columns, Row
from deskhand.knowledge.readers.interface import ParsedDocument

_SEPARATORS = "\t;,|"
_EXCEL_HINT = re.compile(r'\ufeff?"?sep=(.)"?[,;\t]*[\r\n]+', re.IGNORECASE)


def read_csv(text: str) -> ParsedDocument:
    """Read the table with the separator under which its header appears."""
    separators = _SEPARATORS
    if hint := _EXCEL_HINT.match(text):
        separators, text = hint[1], text[hint.end() :]
    for separator in separators:
        top = list(islice(_rows(text, separator, strict=False), faq_table.HEADER_ROWS))
        if columns := faq_table.columns_by_header(top):
            rows = list(_rows(text, separator, strict=True))
            _check_widths(rows, columns, separator)
            return faq_table.read_answers(rows, columns)
    for separator in separators:
        with suppress(Invalid):
            rows = list(_rows(text, separator, strict=True))
            if columns := faq_table.guess_columns(rows):
                return faq_table.read_answers(rows, columns)
    raise Invalid(faq_table.NO_HEADER)


def _rows(text: str, separator: str, *, strict: bool) -> Iterator[Row]:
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


def _check_widths(rows: list[Row], columns: Columns, separator: str) -> None:
    """Refuse a row that is too wide, where an unquoted separator would cut an answer short."""
    width = len(columns.header or [])
    for number, cells in rows[columns.start :]:
        if any(cells[width:]):
            raise Invalid(
                f"Row {number} has more cells than the header. "
                f"Put quotation marks around text that contains {separator!r}."
            )
