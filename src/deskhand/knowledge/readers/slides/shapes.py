"""Reads the shapes of a slide, with the positions and bullets that they inherit from its layout."""

from collections.abc import Iterator
from dataclasses import dataclass

from deskhand.knowledge.readers.markup import write_link
from deskhand.knowledge.readers.numbering import letters, roman
from deskhand.knowledge.readers.office.blocks import Block, Paragraph, to_cell
from deskhand.knowledge.readers.office.drawing import alt_text, paragraph_text, read_graphic
from deskhand.knowledge.readers.office.package import (
    Element,
    Part,
    attribute,
    children,
    chosen,
    find,
    integer,
    is_true,
    local_name,
)
from deskhand.knowledge.readers.office.symbols import bullet
from deskhand.knowledge.readers.slides.order import Shape, in_reading_order
from deskhand.knowledge.readers.table.grid import Grid

_TITLES = ("title", "ctrTitle")
_MARGINS = ("ftr", "hdr", "dt", "sldNum")
_BULLETS = ("buNone", "buAutoNum", "buChar", "buBlip")
_NUMBER_FORMS = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}
# The table styles "No Style, No Grid" and "No Style, Table Grid", which set no row apart.
_PLAIN_TABLES = ("{2D5ABB26-0587-4C30-8999-92F81FD0307C}", "{5940675A-B579-460E-94D1-54222C63F5DA}")


@dataclass(frozen=True)
class _Frame:
    """Maps the coordinates inside a group to those of the slide."""

    shift: tuple[float, float] = (0, 0)
    scale: tuple[float, float] = (1, 1)

    def place(self, transform: Element) -> tuple[tuple[float, float], tuple[float, float]]:
        (x, y), (width, height) = _box(transform, "off", "ext")
        across, down = self.scale
        return (self.shift[0] + x * across, self.shift[1] + y * down), (
            width * across,
            height * down,
        )

    def inside(self, transform: Element) -> "_Frame":
        (left, top), size = self.place(transform)
        (x, y), inner = _box(transform, "chOff", "chExt")
        if not all(inner):
            return self
        across, down = size[0] / inner[0], size[1] / inner[1]
        return _Frame((left - x * across, top - y * down), (across, down))


class Slide:
    """The content of a slide, or the fixed text of a layout or a master."""

    def __init__(self, part: Part, size: tuple[int, int]) -> None:
        self._part, self._size = part, size
        layout = part.first("slideLayout") if local_name(part.root) == "sld" else None
        master = layout.first("slideMaster") if layout else None
        self.templates = [each for each in (layout, master) if each]
        self.title = ""
        self.footers: list[str] = []
        self.has_unread_picture = False
        shapes = list(self._shapes(find(part.root, "cSld/spTree"), _Frame()))
        self.blocks = list(in_reading_order(shapes))

    def _shapes(self, group: Element, frame: _Frame) -> Iterator[Shape]:
        for element in () if group is None else group:
            name, properties = local_name(element), element.find("*/{*}cNvPr")
            if name == "AlternateContent":
                yield from self._shapes(chosen(element), frame)
            elif properties is None or is_true(properties.get("hidden")):
                continue
            elif name == "grpSp":
                yield from self._shapes(element, frame.inside(find(element, "grpSpPr/xfrm")))
            elif _placeholder(element) is None or local_name(self._part.root) == "sld":
                sources = [element, *self._inherited(element)]
                found = (x for each in sources for x in each.xpath("(.|*)/*[local-name()='xfrm']"))
                position, size = frame.place(next(found, None))
                if self._is_on_slide(position, size) and (
                    blocks := self._read(sources, properties)
                ):
                    yield Shape(blocks, position, size)

    def _is_on_slide(self, position: tuple[float, float], size: tuple[float, float]) -> bool:
        spans = zip(position, size, self._size, strict=True)
        return all(start + length >= 0 and (start < end or not end) for start, length, end in spans)

    def _inherited(self, shape: Element) -> Iterator[Element]:
        """Yield the placeholders of the layout and the master that a shape fills."""
        own = _placeholder(shape)
        for at, template in enumerate(self.templates if own is not None else ()):
            candidates = list(template.root.iter("{*}ph"))
            same = [each for each in candidates if each.get("idx", "0") == own.get("idx", "0")]
            alike = [each for each in candidates if _role(each) == _role(own)]
            if found := alike if at else same or alike:
                yield found[0].getparent().getparent().getparent()

    def _read(self, sources: list[Element], properties: Element) -> list[Block]:
        shape, role = sources[0], _role(_placeholder(sources[0]))
        link = self._part.link(find(properties, "hlinkClick"))
        if (table := find(shape, "graphic/graphicData/tbl")) is not None:
            return [self._table(table)]
        lists = [find(each, "txBody/lstStyle") for each in sources]
        if role == "body" and self.templates:
            lists.append(find(self.templates[-1].root, "txStyles/bodyStyle"))
        paragraphs = list(self._paragraphs(find(shape, "txBody"), lists, link))
        text = " ".join(each.text for each in paragraphs).strip()
        if role == "title" and not self.title:
            self.title = text
        elif role in _MARGINS:
            self.footers += [text] if role in ("ftr", "hdr") else []
        elif text:
            return list(paragraphs)
        elif blocks := read_graphic(find(shape, "graphic"), self._part):
            return blocks
        elif local_name(self._part.root) == "sld" and (text := alt_text(properties)):
            return [Paragraph(write_link(text, link) if link else text)]
        elif local_name(shape) == "graphicFrame" or shape.find(".//{*}blip") is not None:
            self.has_unread_picture = True
        return []

    def _table(self, table: Element) -> Grid:
        grid, own = Grid(), find(table, "tblPr")
        style = table.findtext("{*}tblPr/{*}tableStyleId")
        if is_true(attribute(own, "firstRow")) and style not in _PLAIN_TABLES:
            grid.header_rows.add(1)
        for number, row in enumerate(children(table, "tr"), 1):
            for column, cell in enumerate(children(row, "tc")):
                if not (is_true(cell.get("hMerge")) or is_true(cell.get("vMerge"))):
                    spans = (max(integer(cell, name), 1) for name in ("rowSpan", "gridSpan"))
                    paragraphs = self._paragraphs(find(cell, "txBody"), [], None)
                    grid.put(number, column, to_cell(paragraphs, *spans))
        return grid

    def _paragraphs(
        self, body: Element, lists: list[Element], link: str | None
    ) -> Iterator[Paragraph]:
        counts: dict[int, tuple[tuple[str, int], int]] = {}  # by level: a list's kind, its number
        for paragraph in children(body, "p"):
            text, own = paragraph_text(paragraph, self._part, link), find(paragraph, "pPr")
            if not text.strip():
                yield Paragraph("")
                continue
            level = integer(own, "lvl")
            formats = [own, *(find(each, f"lvl{level + 1}pPr") for each in lists)]
            mark = next((found for each in formats for found in children(each, *_BULLETS)), None)
            previous = counts.get(level)
            counts = {outer: count for outer, count in counts.items() if outer < level}
            if mark is not None and local_name(mark) == "buAutoNum":
                kind = mark.get("type", ""), integer(mark, "startAt", 1)
                counts[level] = (
                    kind,
                    previous[1] + 1 if previous and previous[0] == kind else kind[1],
                )
                text = f"{_write_number(counts[level][1], kind[0])} {text.lstrip()}"
            elif mark is not None and local_name(mark) != "buNone":
                font = attribute(find(mark.getparent(), "buFont"), "typeface")
                text = f"{bullet(mark.get('char', ''), font)} {text.lstrip()}"
            runs = [run for run in children(paragraph, "r") if run.findtext("{*}t", "").strip()]
            is_bold = all(is_true(attribute(find(run, "rPr"), "b")) for run in runs)
            yield Paragraph(text, None, is_bold, bool(children(find(own, "tabLst"), "tab")))


def _placeholder(shape: Element) -> Element:
    return shape.find("*/{*}nvPr/{*}ph")


def _role(placeholder: Element) -> str | None:
    """Return the kind of the master's placeholder that this one is based on."""
    if placeholder is None:
        return None
    kind = str(placeholder.get("type"))
    return "title" if kind in _TITLES else kind if kind in _MARGINS else "body"


def _box(transform: Element, offset: str, extent: str) -> tuple[tuple[int, int], tuple[int, int]]:
    start, size = find(transform, offset), find(transform, extent)
    return (integer(start, "x"), integer(start, "y")), (integer(size, "cx"), integer(size, "cy"))


def _write_number(number: int, kind: str) -> str:
    """Write an automatic number of a kind such as "romanUcPeriod"."""
    text = roman(number) if kind.startswith("roman") else str(number)
    text = letters(number) if kind.startswith("alpha") else text
    form = next((form for end, form in _NUMBER_FORMS.items() if kind.endswith(end)), "{}.")
    return form.format(text.upper() if "Uc" in kind else text)
