"""Reads questions and answers from an XLSX file."""

import io
import re
from collections import defaultdict
from datetime import datetime, time
from typing import Any

import openpyxl

from deskhand.base.errors import Invalid
from deskhand.knowledge.readers import faq_table
from deskhand.knowledge.readers.interface import ParsedDocument, Section


def read_xlsx(data: bytes) -> ParsedDocument:
    workbook = openpyxl.load_workbook(io.BytesIO(data), data_only=True, keep_links=False)
    sections: list[Section] = []
    warnings: list[str] = []
    found = False
    for sheet in workbook.worksheets:
        if sheet.sheet_state != "visible":
            continue
        rows, where = _rows(sheet), f' of the sheet "{sheet.title}"'
        if columns := faq_table.columns_by_header(rows, where) or faq_table.guess_columns(rows):
            found = True
            parsed = faq_table.read_answers(rows, columns, where)
            sections += parsed.sections
            warnings += parsed.warnings
        elif rows:
            warnings.append(f'Left out the sheet "{sheet.title}": no questions and answers.')
    if not found:
        raise Invalid(faq_table.NO_HEADER)
    return ParsedDocument(sections, warnings=tuple(warnings))


def _rows(sheet: Any) -> list[faq_table.Row]:
    filled: dict[int, dict[int, str]] = defaultdict(dict)
    # iter_rows would create every empty cell up to the last one that was ever formatted.
    for (row, column), cell in sheet._cells.items():
        if text := _displayed_text(cell).strip():
            filled[row][column] = text
    for merged in sheet.merged_cells.ranges:  # one answer beside several questions
        if text := filled.get(merged.min_row, {}).get(merged.min_col, ""):
            for row in range(merged.min_row, merged.max_row + 1):
                filled[row][merged.min_col] = text
    return [
        (number, [cells.get(column, "") for column in range(1, max(cells) + 1)])
        for number, cells in sorted(filled.items())
    ]


def _displayed_text(cell: Any) -> str:
    """Return a cell as it is shown, with its format's unit: 0.19 may be 19% or 0.19 €."""
    value = cell.value
    if value is None or cell.data_type == "e":
        return ""
    if isinstance(value, datetime):
        return value.isoformat(" ", "minutes").removesuffix(" 00:00")
    if isinstance(value, time):
        return value.isoformat("minutes")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value).replace("_x000D_", "")
    pattern = cell.number_format.partition(";")[0]
    if "%" in pattern and '"' not in pattern:
        return f"{value * 100:.12g}%"
    if re.fullmatch("0{2,}", pattern):
        return f"{value:0{len(pattern)}.0f}"
    decimals = re.search(r"0\.(0+)", pattern)
    number = f"{value:.{len(decimals[1])}f}" if decimals else f"{value:.15g}"
    unit = re.search(r'\[\$([^-\]]*)|"([^"]+)"|([€$£₴])', pattern)
    return f"{number} {''.join(unit.groups('')).strip()}" if unit else number
