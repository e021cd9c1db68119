"""Reads what Office draws alike in every format: text in shapes, alt text, charts and SmartArt."""

import re
from collections import defaultdict
from collections.abc import Iterator

from deskhand.knowledge.readers.markup import Run, join_runs, one_line
from deskhand.knowledge.readers.office.blocks import Block, Paragraph
from deskhand.knowledge.readers.office.package import (
    Element,
    Part,
    attribute,
    children,
    find,
    integer,
    is_on,
    is_true,
    local_name,
)
from deskhand.knowledge.readers.office.symbols import from_private_use, from_symbol_font
from deskhand.knowledge.readers.spreadsheet.number_format import format_number
from deskhand.knowledge.readers.table.grid import Cell, Grid

# A file's name, or a description that Office guessed, which the author never stated.
_NOT_ALT_TEXT = re.compile(
    r"\.(?:png|jpe?g|gif|bmp|tiff?|svg|[ew]mf|webp)$|^(?:[a-z]:\\|https?:|cid:)"
    r"|^(?:picture|image|grafik|bild) ?\d*$"
    r"|automatically generated|generated with .{0,20}confidence"
    r"|AI-generated content|automatisch generierte|KI-generierte|générée automatiquement"
    r"|generada automáticamente|generata automaticamente",
    re.IGNORECASE,
)

UNREAD_PICTURES = "pictures cannot be read. Type their text, or give them alt text."
EMBEDDED_FILE = "Left out an embedded file, such as an Excel table. Paste its content instead."


def has_embedded_file(element: Element) -> bool:
    """Return whether a drawing shows a workbook or a document, of which it may hide the most."""
    programs = (
        attribute(each, "ProgID") or attribute(each, "progId")
        for each in element.iter("{*}OLEObject", "{*}oleObj")
    )
    return any(name.startswith(("Excel.", "Word.", "Acro", "opendocument.")) for name in programs)


def alt_text(properties: Element) -> str:
    texts = (one_line(attribute(properties, name)) for name in ("descr", "alt", "title"))
    return next((text for text in texts if text and not _NOT_ALT_TEXT.search(text)), "")


def paragraph_text(paragraph: Element, part: Part, link: str | None = None) -> str:
    """Return the text of a paragraph in a shape. `link` is that of the whole shape."""
    runs = []
    for child in children(paragraph, "r", "br", "fld"):
        if local_name(child) == "br":
            runs.append(Run("\n"))
        elif child.get("type") != "slidenum":
            own = find(child, "rPr")
            text = from_private_use(child.findtext("{*}t", ""), _typeface(own, "sym"))
            text = from_symbol_font(text, _typeface(own, "latin"))
            address = part.link(find(own, "hlinkClick")) or link
            is_struck = attribute(own, "strike", "noStrike") != "noStrike"
            is_raised = bool(re.match("[1-9]", attribute(own, "baseline")))
            for piece in re.split("(\t)", text):  # a tab may part a table's cells
                runs.append(
                    Run(piece) if piece == "\t" else Run(piece, address, is_struck, is_raised)
                )
    return join_runs(runs)


def _typeface(properties: Element, name: str) -> str:
    return attribute(find(properties, name), "typeface")


def read_text_boxes(drawing: Part) -> Iterator[str]:
    """Yield the text of each shape that lies on a sheet."""
    for shape in drawing.root.iter("{*}sp"):
        is_hidden = is_true(attribute(find(shape, "nvSpPr/cNvPr"), "hidden"))
        # Beside a slicer or a newer chart, it only says that Excel is too old for them.
        is_stand_in = next(shape.iterancestors("{*}Fallback"), None) is not None
        text = _body_text(find(shape, "txBody"), drawing)
        if text and not is_hidden and not is_stand_in:
            yield text


def _body_text(body: Element, part: Part) -> str:
    return "\n".join(paragraph_text(each, part) for each in children(body, "p")).strip()


def read_graphic(graphic: Element, part: Part) -> list[Block]:
    """Return the content of a chart or of SmartArt, and nothing for any other graphic."""
    if chart := part.follow(find(graphic, "graphicData/chart")):
        return [grid for grid in [_read_chart(chart)] if grid.columns()]
    if diagram := part.follow(find(graphic, "graphicData/relIds"), "dm"):
        return list(_read_diagram(diagram))
    return []


def _read_chart(part: Part) -> Grid:
    """Return a chart's data, with a row for each category and a column for each series."""
    chart = find(part.root, "chart")
    grid = Grid(_title(chart, part))
    from_1904 = is_on(find(part.root, "date1904"))
    rows: dict[tuple[int, str], int] = {}
    plots = find(chart, "plotArea")
    for column, series in enumerate(() if plots is None else plots.iterfind("*/{*}ser"), 1):
        name = " ".join(each.text or "" for each in series.iterfind("{*}tx//{*}v"))
        grid.put(1, column, Cell(name))
        categories = _points(next(iter(children(series, "cat", "xVal")), None), from_1904)
        values = _points(next(iter(children(series, "val", "yVal")), None), from_1904)
        for at, value in values.items():
            category = categories.get(at) or next((c for i, c in rows if i == at), "")
            row = rows.setdefault((at, category), len(rows) + 2)
            grid.put(row, 0, Cell(category))
            grid.put(row, column, Cell(value))
    grid.header_rows.add(1)
    axes = (_title(axis, part) for axis in children(plots, "valAx"))  # they hold the unit
    grid.caption = " – ".join(filter(None, (grid.caption, *axes)))
    return grid


def _title(element: Element, part: Part) -> str:
    text = find(element, "title/tx")
    linked = None if text is None else text.findtext(".//{*}v")
    return one_line(linked or _body_text(find(text, "rich"), part))


def _points(source: Element, from_1904: bool) -> dict[int, str]:
    """Return the saved values of a series or its categories, by their position."""
    if source is None:
        return {}
    code = source.findtext(".//{*}formatCode", "")
    is_numeric = bool(children(source, "numRef", "numLit"))
    inner, *outer = list(source.iter("{*}lvl")) or [source]
    points = {}
    for point in inner.iter("{*}pt"):
        text = point.findtext("{*}v", "")
        if is_numeric:
            try:
                text = format_number(
                    float(text), point.get("formatCode", code), from_1904=from_1904
                )
            except (ValueError, ArithmeticError):
                continue  # such as #N/A, for a gap in a line
        points[integer(point, "idx")] = text
    for level in outer:  # a group's name stands at its first member
        names = {integer(each, "idx"): each.findtext("{*}v", "") for each in level}
        name = ""
        for at in sorted(points):
            name = names.get(at, name)
            points[at] = f"{name} {points[at]}".strip()
    return points


def _read_diagram(part: Part) -> Iterator[Paragraph]:
    """Yield each top item of SmartArt as a paragraph, with the items under it as a list."""
    points = {each.get("modelId"): each for each in children(find(part.root, "ptLst"), "pt")}
    below = defaultdict(list)
    links = children(find(part.root, "cxnLst"), "cxn")
    for link in sorted(links, key=lambda each: integer(each, "srcOrd")):
        if link.get("type", "parOf") == "parOf":
            below[link.get("srcId")].append(link.get("destId"))

    def lines(id: str, depth: int) -> Iterator[str]:
        if (point := points.pop(id, None)) is not None:
            if text := _body_text(find(point, "t"), part):
                yield f"- {text}" if depth else text
            for child in below[id]:
                yield from lines(child, depth + 1)

    tops = [top for id, each in points.items() if each.get("type") == "doc" for top in below[id]]
    for id in [*tops, *points]:
        if text := "\n".join(lines(id, 0)):
            yield Paragraph(text)
