"""Reads XLSX as a stream.

openpyxl's streaming mode has no merged cells, hidden rows or links, and none of its modes tells a
formula without a result from an empty cell.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from deskhand.knowledge.readers.interface import ParsedDocument
from deskhand.knowledge.readers.office.drawing import read_text_boxes
from deskhand.knowledge.readers.office.package import (
    Element,
    Package,
    Part,
    attribute,
    children,
    find,
    integer,
    is_on,
    is_true,
    local_name,
)
from deskhand.knowledge.readers.spreadsheet.date_format import iso_to_days
from deskhand.knowledge.readers.spreadsheet.number_format import BUILT_IN_FORMATS
from deskhand.knowledge.readers.spreadsheet.references import (
    LAST_COLUMN,
    Place,
    column_number,
    hyperlink_arguments,
    parse_area,
)
from deskhand.knowledge.readers.spreadsheet.sheet import (
    Font,
    Sheet,
    Style,
    Value,
    read_sheets,
    rich_text,
)

_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
_TAGS = [f"{{*}}{name}" for name in ("row", "col", "mergeCell", "hyperlink", "autoFilter")]

_Text = str | list[tuple[str, Font | None]]  # a piece without a font has its cell's


class _Workbook(NamedTuple):
    strings: list[_Text]
    styles: dict[str, Style]
    is_uncalculated: bool


def read_xlsx(data: bytes) -> ParsedDocument:
    return read_sheets(_sheets(Package(data).main_part("xl/workbook.xml")))


def _sheets(main: Part) -> Iterator[Sheet]:
    strings, styles = main.first("sharedStrings"), main.first("styles")
    workbook = _Workbook(
        [_text(each) for each in strings.stream("{*}si")] if strings else [],
        _styles(styles.root) if styles else {},
        is_true(attribute(find(main.root, "calcPr"), "fullCalcOnLoad")),
    )
    from_1904 = is_true(attribute(find(main.root, "workbookPr"), "date1904"))
    for entry in children(find(main.root, "sheets"), "sheet"):
        sheet = Sheet(_unescape(entry.get("name", "")), from_1904=from_1904)
        sheet.is_hidden = entry.get("state", "visible") != "visible"
        if not sheet.is_hidden and "" not in entry.values():  # a macro module has no part
            part = main.follow(entry)
            if part is None:
                raise ValueError("A sheet is missing.")
            _SheetReader(workbook, part, sheet).read()
        yield sheet


def _styles(root: Element) -> dict[str, Style]:
    codes = BUILT_IN_FORMATS | {
        integer(each, "numFmtId"): each.get("formatCode", "")
        for each in children(find(root, "numFmts"), "numFmt")
    }
    fonts = dict(enumerate(map(_font, children(find(root, "fonts"), "font", "AlternateContent"))))
    formats = children(find(root, "cellXfs"), "xf", "AlternateContent")
    return {
        str(at): Style(
            codes.get(integer(xf, "numFmtId"), ""), fonts.get(integer(xf, "fontId"), Font())
        )
        for at, xf in enumerate(next(each.iter("{*}xf"), None) for each in formats)
    }


def _font(element: Element) -> Font:
    return Font(
        attribute(find(element, "name")) or attribute(find(element, "rFont")),
        bold=is_on(find(element, "b")),
        struck=is_on(find(element, "strike")),
        raised=attribute(find(element, "vertAlign")) == "superscript",
    )


def _text(item: Element) -> _Text:
    if len(item) == 1 and item[0].tag.endswith("}t"):
        return _unescape(item[0].text or "")
    pieces: list[tuple[str, Font | None]] = []
    for child in children(item, "t", "r"):
        font = find(child, "rPr")
        text = child.text if local_name(child) == "t" else child.findtext("{*}t")
        pieces.append((_unescape(text or ""), None if font is None else _font(font)))
    return pieces


def _unescape(text: str) -> str:
    if "_x" not in text:
        return text
    text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


class _SheetReader:
    def __init__(self, workbook: _Workbook, part: Part, sheet: Sheet) -> None:
        self._workbook, self._part, self._sheet = workbook, part, sheet
        self._row = 0
        self._shared_formulas: dict[str, tuple[str, Place]] = {}

    def read(self) -> None:
        sheet = self._sheet
        for element in self._part.stream(*_TAGS):
            name = local_name(element)
            if name == "row" and local_name(element.getparent()) == "sheetData":
                self._read_row(element)
            elif name == "col" and _is_hidden(element, "width"):
                last = min(integer(element, "max"), LAST_COLUMN)
                sheet.hidden_columns.update(range(max(integer(element, "min"), 1), last + 1))
            elif name == "autoFilter" and local_name(element.getparent()) == "worksheet":
                self._show_filtered_rows(element)
            elif area := parse_area(element.get("ref", "")):
                if name == "mergeCell":
                    sheet.merged.append(area)
                elif address := self._part.link(element, element.get("location")):
                    sheet.links.append((area, [address]))
        for table in self._part.related("table"):
            self._show_filtered_rows(find(table.root, "autoFilter"))
            area = parse_area(table.root.get("ref", ""))
            if area and integer(table.root, "headerRowCount", 1):
                sheet.tables.append(area)
        for drawing in self._part.related("drawing"):
            sheet.text_boxes += read_text_boxes(drawing)

    def _show_filtered_rows(self, filter: Element) -> None:
        is_active = any(len(column) for column in children(filter, "filterColumn"))
        if is_active and (area := parse_area(filter.get("ref", ""))):
            self._sheet.show_filtered(area)

    def _read_row(self, element: Element) -> None:
        row = self._row = integer(element, "r", self._row + 1)
        if _is_hidden(element, "ht"):
            self._sheet.hidden_rows.add(row)
        column, styles, plain = 0, self._workbook.styles, Style()
        for cell in element:
            reference = cell.get("r")
            column = column_number(reference.rstrip("0123456789")) if reference else column + 1
            if len(cell):
                self._read_cell(cell, row, column, styles.get(cell.get("s", "0"), plain))

    def _read_cell(self, cell: Element, row: int, column: int, style: Style) -> None:
        kind, saved, formula = cell.get("t", "n"), None, None
        for child in cell:
            if (end := child.tag[-2:]) == "}v":
                saved = child.text or ""
            elif end == "}f":
                formula = child
            elif end == "is":
                self._put_text(row, column, _text(child), style)
                return
        if formula is not None:
            self._read_link(formula, row, column)
            # Libraries that cannot calculate save 0 or nothing, and ask Excel to do it on opening.
            is_blank = saved is None or (not saved and kind != "str")
            if is_blank or (self._workbook.is_uncalculated and saved in ("", "0")):
                kind = "e"
        if kind == "e":
            self._sheet.without_value.append((row, column))
        elif not saved or not saved.strip():
            return
        elif kind == "s":
            self._put_text(row, column, self._workbook.strings[int(saved)], style)
        else:
            self._sheet.rows[row][column] = self._value(kind, saved, style)

    def _value(self, kind: str, saved: str, style: Style) -> tuple[Value, Style]:
        try:
            if kind == "n":
                return float(saved), style
            if kind == "d":
                days = iso_to_days(saved, self._sheet.from_1904)
                return (days, style) if style.code else (saved, style)
        except ValueError:
            pass  # some exporters leave out the type of a text
        return (is_true(saved) if kind == "b" else _unescape(saved)), style

    def _put_text(self, row: int, column: int, text: _Text, style: Style) -> None:
        if isinstance(text, str):
            self._sheet.rows[row][column] = text, style
        else:
            pieces = [(piece, font or style.font) for piece, font in text]
            self._sheet.rows[row][column] = rich_text(pieces)

    def _read_link(self, formula: Element, row: int, column: int) -> None:
        text, origin = formula.text or "", (row, column)
        if formula.get("t") == "shared":
            text, origin = self._shared_formulas.setdefault(formula.get("si"), (text, origin))
        arguments = hyperlink_arguments(text, (row - origin[0], column - origin[1]))
        self._sheet.add_hyperlink_formula(row, column, arguments)


def _is_hidden(element: Element, size: str) -> bool:
    return is_true(element.get("hidden")) or element.get(size) in ("0", "0.0")
