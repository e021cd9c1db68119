"""Reads the XLS files of Excel 97 to 2003, and older ones."""

import io
import struct
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import xlrd

from deskhand.base.errors import Invalid
from deskhand.knowledge.readers.interface import Locked, ParsedDocument
from deskhand.knowledge.readers.office.detection import ENCRYPTED, OLD_OFFICE
from deskhand.knowledge.readers.spreadsheet.number_format import BUILT_IN_FORMATS
from deskhand.knowledge.readers.spreadsheet.references import Area, Place, Term
from deskhand.knowledge.readers.spreadsheet.sheet import (
    Font,
    Sheet,
    Style,
    read_sheets,
    rich_text,
)

# Types of records, and the tokens of a formula, as [MS-XLS] numbers them.
_FORMULA, _END, _FILTER_MODE, _BEGIN = 0x06, 0x0A, 0x9B, 0x809
_CONCATENATE, _STRING, _REFERENCES = 0x08, 0x17, (0x24, 0x44, 0x64)
_CALL_HYPERLINK = (359).to_bytes(2, "little")
_EMPTY_RESULT = b"\x03\x00\x00\x00\x00\x00\xff\xff"


@dataclass
class _Records:
    """What xlrd passes over in a sheet."""

    is_filtered: bool = False
    hyperlink_formulas: dict[Place, list[list[Term]]] = field(default_factory=dict)
    empty_formulas: list[Place] = field(default_factory=list)
    has_results: bool = False


def read_xls(data: bytes) -> ParsedDocument:
    try:
        book = xlrd.open_workbook(
            file_contents=data,
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
            logfile=io.StringIO(),
            ignore_workbook_corruption=True,  # Excel opens such files, and PHPExcel writes them
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise Locked(ENCRYPTED) from None
        if "Can't find workbook" in str(error):  # it is only embedded in a document or slides
            raise Invalid(OLD_OFFICE) from None
        raise
    return read_sheets(_sheets(book))


def _sheets(book: Any) -> Iterator[Sheet]:
    fonts = {
        at: Font(font.name, font.weight >= 600, bool(font.struck_out), font.escapement == 1)
        for at, font in enumerate(book.font_list)
    }
    codes = BUILT_IN_FORMATS | {each.format_key: each.format_str for each in book.format_list}
    styles = {
        at: Style(codes.get(xf.format_key, ""), fonts.get(xf.font_index, Font()))
        for at, xf in enumerate(book.xf_list)
    }
    for at in range(book.nsheets):
        source = book.sheet_by_index(at)
        sheet = Sheet(source.name, bool(source.visibility), bool(book.datemode))
        if not sheet.is_hidden:
            _read_cells(source, sheet, styles, fonts)
            _read_layout(source, sheet)
            if book.biff_version >= 80:
                _apply_records(book, at, sheet)
        book.unload_sheet(at)
        yield sheet


def _read_cells(
    source: Any, sheet: Sheet, styles: dict[int, Style], fonts: dict[int, Font]
) -> None:
    plain = Style()
    for row in range(source.nrows):
        for column, value in enumerate(source.row_values(row)):
            if value == "":
                continue
            kind = source.cell_type(row, column)
            style = styles.get(source.cell_xf_index(row, column), plain)
            if kind == xlrd.XL_CELL_ERROR:
                sheet.without_value.append((row + 1, column + 1))
            elif changes := source.rich_text_runlist_map.get((row, column)):
                starts = [(0, style.font), *((at, fonts.get(n, Font())) for at, n in changes)]
                sheet.rows[row + 1][column + 1] = rich_text(_cut(value, starts))
            else:
                value = bool(value) if kind == xlrd.XL_CELL_BOOLEAN else value
                sheet.rows[row + 1][column + 1] = value, style


def _cut(text: str, starts: list[tuple[int, Font]]) -> list[tuple[str, Font]]:
    """Cut a text where its font changes. The positions count an emoji as two."""
    units = text.encode("utf-16-le", "ignore")
    return [
        (units[2 * start : 2 * end].decode("utf-16-le", "ignore"), font)
        for (start, font), (end, _) in pairwise([*starts, (len(units), Font())])
    ]


def _read_layout(source: Any, sheet: Sheet) -> None:
    sheet.merged = [
        Area(top + 1, left + 1, bottom, right) for top, bottom, left, right in source.merged_cells
    ]
    sheet.hidden_rows = {at + 1 for at, row in source.rowinfo_map.items() if row.hidden}
    sheet.hidden_columns = {
        at + 1 for at, column in source.colinfo_map.items() if column.hidden or not column.width
    }
    for link in source.hyperlink_list:
        if link.type == "url":
            area = Area(link.frowx + 1, link.fcolx + 1, link.lrowx + 1, link.lcolx + 1)
            anchor = f"#{link.textmark}" if link.textmark else ""
            sheet.links.append((area, [link.url_or_path + anchor]))


def _apply_records(book: Any, at: int, sheet: Sheet) -> None:
    records = _scan(book.mem, book._sh_abs_posn[at])  # xlrd has no public name for the position
    for (row, column), arguments in records.hyperlink_formulas.items():
        sheet.add_hyperlink_formula(row, column, arguments)
    if not records.has_results:  # a library wrote the file, and could not calculate
        sheet.without_value += records.empty_formulas
    if records.is_filtered and (name := book.name_and_scope_map.get(("_filterdatabase", at))):
        with suppress(xlrd.XLRDError):
            _, top, bottom, left, right = name.area2d(clipped=False)
            sheet.show_filtered(Area(top + 1, left + 1, bottom, right))


def _scan(stream: bytes, position: int) -> _Records:
    records, depth = _Records(), 0
    while position + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, position)
        position += 4 + size
        depth += (kind == _BEGIN) - (kind == _END)  # a chart begins and ends inside its sheet
        if not depth:
            break
        if kind == _FILTER_MODE:
            records.is_filtered = True
        elif kind == _FORMULA:
            body = stream[position - size : position]
            row, column = (each + 1 for each in struct.unpack_from("<HH", body))
            if body[6:14] == _EMPTY_RESULT:
                records.empty_formulas.append((row, column))
            else:
                records.has_results = True
            if body.endswith(_CALL_HYPERLINK):
                records.hyperlink_formulas[row, column] = _arguments(body[22:-4])
    return records


def _arguments(tokens: bytes) -> list[list[Term]]:
    """Return a call's arguments, if they only join texts and cells."""
    stack: list[list[Term]] = []
    while tokens:
        if tokens[0] == _STRING:
            is_wide = tokens[2] & 1
            size = 3 + tokens[1] * (1 + is_wide)
            stack.append([tokens[3:size].decode("utf-16-le" if is_wide else "latin-1", "ignore")])
        elif tokens[0] in _REFERENCES:
            size, (row, column) = 5, struct.unpack_from("<HH", tokens, 1)
            stack.append([(row + 1, (column & 0xFF) + 1)])
        elif tokens[0] == _CONCATENATE and len(stack) > 1:
            size, stack[-2:] = 1, [stack[-2] + stack[-1]]
        elif tokens[:2] == b"\x19\x40":  # a space
            size = 4
        else:
            return []
        tokens = tokens[size:]
    return stack
