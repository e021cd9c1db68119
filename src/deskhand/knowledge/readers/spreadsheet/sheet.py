"""Takes a sheet's values as a reader finds them, and makes a document of what the sheet shows."""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from deskhand.knowledge.readers.interface import ParsedDocument, skip_warnings
from deskhand.knowledge.readers.markup import Run, join_runs, write_link
from deskhand.knowledge.readers.office.package import public_address
from deskhand.knowledge.readers.office.symbols import from_symbol_font
from deskhand.knowledge.readers.outline import Outline
from deskhand.knowledge.readers.spreadsheet.number_format import format_number, format_text, general
from deskhand.knowledge.readers.spreadsheet.references import Area, Place, Term, column_name
from deskhand.knowledge.readers.table.grid import Cell, Grid

_DEFAULT_NAME = re.compile(
    r"(?:(?:work)?sheet|tabelle|tabellenblatt|blatt|table|feuille?|hoja|foglio|planilha|plan|folha"
    r"|página|blad|ark|arkusz|list|hárok|munka|taul|foaie|sayfa|лист|аркуш|φύλλο|ورقة|גיליון"
    r"|工作表|シート|시트) ?\d*(?: \(\d+\))?",
    re.IGNORECASE,
)
_NO_VALUE = "a formula has an error or no saved result. Open the file, check it and save it again."


class Font(NamedTuple):
    name: str = ""
    bold: bool = False
    struck: bool = False
    raised: bool = False


class Style(NamedTuple):
    code: str = ""  # the number format
    font: Font = Font()


Value = str | float | bool | list[Run]


@dataclass
class Sheet:
    """A sheet's content. Rows and columns count from 1."""

    name: str
    is_hidden: bool = False
    from_1904: bool = False
    rows: defaultdict[int, dict[int, tuple[Value, Style]]] = field(
        default_factory=lambda: defaultdict(dict)
    )
    merged: list[Area] = field(default_factory=list)
    tables: list[Area] = field(default_factory=list)  # each begins with its header row
    links: list[tuple[Area, list[Term]]] = field(default_factory=list)  # an address, in pieces
    link_labels: dict[Place, list[Term]] = field(default_factory=dict)  # of HYPERLINK formulas
    hidden_rows: set[int] = field(default_factory=set)  # by hand, and not by a filter
    hidden_columns: set[int] = field(default_factory=set)
    without_value: list[Place] = field(default_factory=list)
    text_boxes: list[str] = field(default_factory=list)

    def join(self, terms: list[Term]) -> str:
        """Return texts and the values of cells joined, as by & in a formula."""
        parts = []
        for term in terms:
            value = term if isinstance(term, str) else self._value(term)
            if isinstance(value, list):
                value = "".join(run.text for run in value)
            parts.append(value if isinstance(value, str) else general(value))
        return "".join(parts)

    def add_hyperlink_formula(self, row: int, column: int, arguments: list[list[Term]]) -> None:
        if arguments:
            self.links.append((Area(row, column, row, column), arguments[0]))
            self.link_labels[row, column] = arguments[-1]

    def show_filtered(self, area: Area) -> None:
        """Count the hidden rows under an active filter as its own: the file does not say."""
        self.hidden_rows = {row for row in self.hidden_rows if not area.top < row <= area.bottom}

    def _value(self, place: Place) -> Value:
        return self.rows.get(place[0], {}).get(place[1], ("",))[0]


_Cells = dict[int, dict[int, Cell]]  # by row and column


def rich_text(
    pieces: list[tuple[str, Font]], links: list[str | None] | None = None
) -> tuple[Value, Style]:
    """Return the value and style of a cell whose text has several fonts."""
    runs = [
        Run(from_symbol_font(text, font.name), link, font.struck, font.raised)
        for (text, font), link in zip(pieces, links or [None] * len(pieces), strict=True)
    ]
    is_bold = all(font.bold for text, font in pieces if text.strip() and not font.raised)
    return runs, Style(font=Font(bold=is_bold))


def read_sheets(sheets: Iterable[Sheet]) -> ParsedDocument:
    outline = Outline()
    for sheet in sheets:
        if sheet.is_hidden:
            outline.warnings.append(f'Left out the sheet "{sheet.name}": hidden.')
            continue
        grids = [grid for grid in _grids(sheet, outline.warnings) if grid.columns()]
        outline.close_level(1)
        if (grids or sheet.text_boxes) and not _DEFAULT_NAME.fullmatch(sheet.name.strip()):
            outline.heading(1, sheet.name)
        for grid in grids:
            outline.table(grid)
        for text in sheet.text_boxes:
            outline.paragraph(text)
    return outline.finish()


def _grids(sheet: Sheet, warnings: list[str]) -> Iterator[Grid]:
    where = f' of the sheet "{sheet.name}"'
    cells = _shown_cells(sheet)
    _merge(sheet, cells)
    rows = sorted(row for row in sheet.hidden_rows if cells.pop(row, None))
    columns = sorted(sheet.hidden_columns & set().union(*cells.values()))
    failed = [
        f"{column_name(column)}{row}"
        for row, column in sorted(sheet.without_value)
        if row not in sheet.hidden_rows
        and column not in sheet.hidden_columns
        and (row, column) not in sheet.link_labels
    ]
    warnings += skip_warnings("row", rows, "hidden.", where)
    warnings += skip_warnings("column", list(map(column_name, columns)), "hidden.", where)
    warnings += skip_warnings("cell", failed, _NO_VALUE, where)
    hidden = sorted(sheet.hidden_columns)
    for part, header_rows in _split_tables(sheet.tables, cells):
        grid = Grid(where=where)
        grid.header_rows = header_rows
        for row, line in part.items():
            for column, cell in line.items():
                if not hidden:
                    grid.put(row, column, cell)
                elif column not in sheet.hidden_columns:  # close the gap, which would part tables
                    before = bisect_left(hidden, column)
                    cell.columns -= bisect_left(hidden, column + cell.columns) - before
                    grid.put(row, column - before, cell)
        yield grid


def _shown_cells(sheet: Sheet) -> _Cells:
    for (row, column), label in sheet.link_labels.items():
        if sheet.join([(row, column)]) in ("", "0"):  # no result was saved
            sheet.rows[row][column] = sheet.join(label), Style()
    links = [(area, public_address(sheet.join(terms))) for area, terms in sheet.links]
    cells: _Cells = {}
    for row in sorted(sheet.rows):
        cells[row] = {
            column: Cell(text, strong=style.font.bold)
            for column, (value, style) in sheet.rows.pop(row).items()
            if (text := _show(value, style, sheet.from_1904)).strip()
        }
    numbers = list(cells)
    addresses = {
        place: address for area, address in links for place in _filled(cells, numbers, area)
    }
    for (row, column), address in addresses.items():
        if address:
            cells[row][column].text = write_link(cells[row][column].text, address)
    return cells


def _show(value: Value, style: Style, from_1904: bool) -> str:
    if isinstance(value, list):
        return join_runs(value)
    if isinstance(value, str):
        text = from_symbol_font(value, style.font.name)
        text = format_text(text, style.code) if style.code else text
    elif isinstance(value, bool):
        text = "TRUE" if value else "FALSE"
    else:
        text = format_number(value, style.code, from_1904=from_1904) if math.isfinite(value) else ""
    return join_runs([Run(text, struck=True)]) if style.font.struck else text


def _filled(cells: _Cells, numbers: list[int], area: Area) -> list[Place]:
    """Return the places with text in an area, which may be a million empty rows high."""
    rows = numbers[bisect_left(numbers, area.top) : bisect_left(numbers, area.bottom + 1)]
    return [(row, c) for row in rows for c in cells[row] if area.left <= c <= area.right]


def _merge(sheet: Sheet, cells: _Cells) -> None:
    """Give merged cells their size, at their first visible place. What they cover is not shown."""
    numbers = list(cells)
    for area in sheet.merged:
        cell = cells.get(area.top, {}).get(area.left)
        for row, column in _filled(cells, numbers, area):
            del cells[row][column]
        if cell:
            top = _first_visible(area.top, area.bottom, sheet.hidden_rows)
            left = _first_visible(area.left, area.right, sheet.hidden_columns)
            cell.rows, cell.columns = area.bottom - top + 1, area.right - left + 1
            cells.setdefault(top, {})[left] = cell


def _first_visible(first: int, last: int, hidden: set[int]) -> int:
    return next((each for each in range(first, last + 1) if each not in hidden), first)


def _split_tables(tables: list[Area], cells: _Cells) -> list[tuple[_Cells, set[int]]]:
    """Return the sheet with its header rows, then each declared table that is beside another."""
    header_rows: set[int] = set()
    parts, numbers = [(cells, header_rows)], sorted(cells)
    for table in sorted(tables):
        if sum(other.top <= table.bottom and table.top <= other.bottom for other in tables) > 1:
            own: _Cells = defaultdict(dict)
            for row, column in _filled(cells, numbers, table):
                own[row][column] = cells[row].pop(column)
            parts.append((own, {table.top}))
        elif not all(
            any(not table.left <= column <= table.right for column in cells.get(row, ()))
            for row in (table.top - 1, table.top)
        ):  # otherwise the row also runs through the middle of something else
            header_rows.add(table.top)
    return parts
