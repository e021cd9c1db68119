"""Reads ODS as a stream, without spelling out its repeated empty rows and columns."""

import re
from collections.abc import Iterator

from deskhand.knowledge.readers.interface import ParsedDocument
from deskhand.knowledge.readers.markup import join_runs
from deskhand.knowledge.readers.office.package import (
    Element,
    Package,
    Part,
    local_name,
    public_address,
)
from deskhand.knowledge.readers.spreadsheet.date_format import iso_to_days
from deskhand.knowledge.readers.spreadsheet.ods_styles import Styles
from deskhand.knowledge.readers.spreadsheet.references import (
    LAST_COLUMN,
    Area,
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
from deskhand.knowledge.readers.table.grid import check_cell_count

_OFFICE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "table", "text")
)
_SHEET, _COLUMN, _ROW = (f"{_TABLE}table{end}" for end in ("", "-column", "-row"))
_CELL, _PARAGRAPH = f"{_TABLE}table-cell", f"{_TEXT}p"
_REPEATED, _STYLE_NAME = f"{_TABLE}number-columns-repeated", f"{_TABLE}style-name"
_DEFAULT_STYLE, _VISIBILITY = f"{_TABLE}default-cell-style-name", f"{_TABLE}visibility"
_ROWS, _COLUMNS = f"{_TABLE}number-rows-spanned", f"{_TABLE}number-columns-spanned"
_FORMULA, _TYPE, _VALUE = f"{_TABLE}formula", f"{_OFFICE}value-type", f"{_OFFICE}value"
_CALC_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_DECLARED_TABLE = f"{_TABLE}database-range"
_ADDRESS = "{http://www.w3.org/1999/xlink}href"
_SPACES = {"s": " ", "tab": " ", "line-break": "\n"}
_ERROR = re.compile(r"#[A-ZÄÖÜА-Я/0]+[!?]|#N/?[AVD]|(?:Err|Fehler):\d{3}")
_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")
_SHORT_REPEAT = 1000  # more empty rows than these are only the rest of the sheet

_Piece = tuple[str, Font, str | None]  # a text, and the address that it links to


def read_ods(data: bytes) -> ParsedDocument:
    package, styles = Package(data), Styles()
    if common := package.get("styles.xml"):
        for container in common.stream(f"{_OFFICE}styles"):
            styles.add(container)
    return read_sheets(_sheets(Part(package, "content.xml"), styles))


def _sheets(content: Part, styles: Styles) -> list[Sheet]:
    sheets: list[Sheet] = []
    reader = _SheetReader(styles)
    tags = (f"{_OFFICE}automatic-styles", _SHEET, _COLUMN, _ROW, _DECLARED_TABLE)
    for element in content.stream(*tags):
        if element.tag == _ROW or element.tag == _COLUMN:
            reader.read(element)
        elif element.tag == _DECLARED_TABLE:
            _declare_table(element, sheets)
        elif element.tag != _SHEET:
            styles.add(element)
        else:
            sheet = reader.finish(element)
            reader = _SheetReader(styles)
            # The others are copies of linked files.
            is_own = local_name(element.getparent()) == "spreadsheet"
            if is_own and not sheet.name.startswith("'file:"):
                sheets.append(sheet)
    return sheets


def _declare_table(element: Element, sheets: list[Sheet]) -> None:
    address = element.get(f"{_TABLE}target-range-address", "")
    name = address.partition(":")[0].rpartition(".")[0].strip("$'").replace("''", "'")
    is_named = not element.get(f"{_TABLE}name", "__").startswith("__")  # others were only sorted
    if is_named and element.get(f"{_TABLE}contains-header") != "false":
        for sheet in sheets:
            if sheet.name == name and (area := parse_area(address)):
                sheet.tables.append(area)


class _SheetReader:
    def __init__(self, styles: Styles) -> None:
        self._styles, self._sheet = styles, Sheet("")
        self._column_styles: list[str] = []
        self._row, self._cells = 1, 0

    def read(self, element: Element) -> None:
        if element.tag == _ROW:
            self._read_row(element)
            return
        first = len(self._column_styles) + 1
        count = min(int(element.get(_REPEATED, 1)), LAST_COLUMN + 1 - first)
        self._column_styles += [element.get(_DEFAULT_STYLE, "Default")] * count
        if element.get(_VISIBILITY) == "collapse":
            self._sheet.hidden_columns.update(range(first, first + count))

    def finish(self, table: Element) -> Sheet:
        for shapes in table.iterchildren(f"{_TABLE}shapes"):
            self._read_text_box(shapes)
        self._sheet.name = table.get(f"{_TABLE}name", "")
        self._sheet.is_hidden = table.get(_STYLE_NAME) in self._styles.hidden_sheets
        return self._sheet

    def _read_row(self, element: Element) -> None:
        height = int(element.get(f"{_TABLE}number-rows-repeated", 1))
        rows = range(self._row, self._row + height)
        self._row += height
        line: dict[int, tuple[Value, Style]] = {}
        column = 1
        for cell in element:
            own = dict(cell.items())
            width = int(own.get(_REPEATED, 1))
            if cell.tag == _CELL and (len(cell) or _TYPE in own or _FORMULA in own):
                self._cells += width * height
                check_cell_count(self._cells)
                for each in range(column, column + width):
                    name = own.get(_STYLE_NAME) or self._default_style(element, each)
                    if content := self._read_cell(cell, own, self._styles.cell(name)):
                        line[each] = content
                    if content is None or _FORMULA in own or _ROWS in own or _COLUMNS in own:
                        self._note_cell(own, rows, each, has_value=content is not None)
            column += width
        if line:
            self._sheet.rows.update(dict.fromkeys(rows, line))
        if element.get(_VISIBILITY) == "collapse" and (line or height < _SHORT_REPEAT):
            self._sheet.hidden_rows.update(rows)

    def _default_style(self, row: Element, column: int) -> str:
        styles = self._column_styles
        name = styles[column - 1] if column <= len(styles) else "Default"
        return str(row.get(_DEFAULT_STYLE, name))

    def _note_cell(self, own: dict[str, str], rows: range, column: int, *, has_value: bool) -> None:
        height, width = int(own.get(_ROWS, 1)), int(own.get(_COLUMNS, 1))
        arguments = hyperlink_arguments(own.get(_FORMULA, ""))
        for row in rows:
            if height > 1 or width > 1:
                self._sheet.merged.append(Area(row, column, row + height - 1, column + width - 1))
            self._sheet.add_hyperlink_formula(row, column, arguments)
            if not has_value:
                self._sheet.without_value.append((row, column))

    def _read_cell(
        self, cell: Element, own: dict[str, str], style: Style
    ) -> tuple[Value, Style] | None:
        """Return a cell's content, or None if it is a formula that has no result."""
        paragraphs = []
        for child in cell:
            if child.tag == _PARAGRAPH:
                paragraphs.append(child)
            elif local_name(child) != "annotation":
                self._read_text_box(child)
        shown = paragraphs[0].text or "" if paragraphs else ""
        if _FORMULA in own:
            is_error = own.get(_CALC_TYPE) == "error" or _ERROR.fullmatch(shown)
            if is_error or not (paragraphs or _TYPE in own):
                return None
        is_word = shown.isalpha() and style.code in ("", "General")  # such as TRUE for a 1
        if not (is_word and own.get(_TYPE) == "float") and (typed := _typed_value(own, style)):
            return typed
        if not paragraphs:
            return own.get(f"{_OFFICE}string-value", ""), style
        if len(paragraphs) == 1 and not len(paragraphs[0]):  # already in its format
            return shown, Style(font=style.font) if style.code else style
        return self._rich_text(paragraphs, style.font)

    def _read_text_box(self, shape: Element) -> None:
        runs, _ = self._rich_text(list(shape.iter(_PARAGRAPH)), Font())
        if isinstance(runs, list) and (text := join_runs(runs).strip()):
            self._sheet.text_boxes.append(text)

    def _rich_text(self, paragraphs: list[Element], font: Font) -> tuple[Value, Style]:
        pieces: list[_Piece] = []
        for paragraph in paragraphs:
            pieces += [*self._pieces(paragraph, font, None), ("\n", Font(), None)]
        return rich_text([piece[:2] for piece in pieces[:-1]], [piece[2] for piece in pieces[:-1]])

    def _pieces(self, element: Element, font: Font, link: str | None) -> Iterator[_Piece]:
        name = local_name(element)
        if name == "span":
            font = self._styles.span(element.get(f"{_TEXT}style-name", ""), font)
        elif name == "a":
            link = public_address(element.get(_ADDRESS, ""))
        yield _SPACES.get(name) or element.text or "", font, link
        for child in element:
            if local_name(child) != "annotation":
                yield from self._pieces(child, font, link)
            yield child.tail or "", font, link


def _typed_value(own: dict[str, str], style: Style) -> tuple[Value, Style] | None:
    """Return a number, date, time or truth value, with a format if its style has none."""
    value: float
    try:
        match own.get(_TYPE):
            case "float":
                return float(own[_VALUE]), style
            case "percentage":
                value, code = float(own[_VALUE]), "General%"
            case "currency":
                value, code = float(own[_VALUE]), f'0.00 "{own.get(f"{_OFFICE}currency", "")}"'
            case "date":
                value = iso_to_days(own[f"{_OFFICE}date-value"])
                code = "yyyy-mm-dd hh:mm" if value % 1 else "yyyy-mm-dd"
            case "time":
                value, code = _days(own[f"{_OFFICE}time-value"]), "[hh]:mm:ss"
            case "boolean":
                return own[f"{_OFFICE}boolean-value"] == "true", style
            case _:
                return None
    except (KeyError, ValueError):
        return None  # then its text is all there is
    return value, style if style.code not in ("", "General") else Style(code, style.font)


def _days(duration: str) -> float:
    found = _DURATION.fullmatch(duration)
    if not found:
        raise ValueError(duration)
    days, hours, minutes, seconds = (float(each or 0) for each in found.groups()[1:])
    return (days + hours / 24 + minutes / 1440 + seconds / 86400) * (-1 if found[1] else 1)
