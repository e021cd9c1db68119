"""Walks a normalised page, and writes its headings, paragraphs, lists and tables."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any

from deskhand.knowledge.readers.html.cards import CARD_LEVEL, HEADING_LINK
from deskhand.knowledge.readers.html.normalise import STRUCK, UNREAD_ICON
from deskhand.knowledge.readers.markup import PRICE, Run, join_runs, one_line
from deskhand.knowledge.readers.numbering import html_number
from deskhand.knowledge.readers.outline import Outline
from deskhand.knowledge.readers.table.grid import Cell, Grid

_LEVELS = {f"h{level}": level for level in range(1, 7)} | {"summary": 7, "dt": 8}
_BLOCKS = {
    *("p", "div", "li", "ul", "ol", "dl", "dd", "details", "section", "article", "main"),
    *("aside", "header", "footer", "blockquote", "address", "figure", "figcaption", "form"),
    *("table", "caption", "tr", "td", "th", "hr", "button", "pre", "fieldset", "legend", *_LEVELS),
}
_SPACES = re.compile(r"[ \t\r\n]+")
_BOLD_STYLE = re.compile(r"font-weight\s*:\s*(?:bold|[6-9]00)", re.IGNORECASE)
_MAX_COLUMN_SPAN = 1000  # as in browsers
_PLAIN = Run("")
_NO_ALT_TEXT = "they are pictures without alt text."


def write_page(page: Any, outline: Outline) -> None:
    walker = _PageWalker(outline)
    walker.visit(page, _PLAIN)
    walker.end_paragraph()


class _TextWalker:
    """Collects the paragraphs in an element. `format` is a run without text."""

    def __init__(self) -> None:
        self.paragraphs: list[str] = []
        self._runs: list[Run] = []
        self._marker = ""
        self._written_link: str | None = None  # a link round several blocks is written once

    def visit(self, element: Any, format: Run) -> None:
        tag = element.tag
        if tag in _BLOCKS:
            self.end_paragraph()
        if tag == "br":
            self._runs.append(Run("\n"))
            return
        format = _format_inside(element, format)
        markers = _list_markers(element)
        self._add(element.text, format)
        for child in element:
            if child.tag == "li":
                self.end_paragraph()
                self._marker = next(markers)
            if _stands_apart(child):
                self._add(" ", format)
            self.visit(child, format)
            self._add(child.tail, format)
        if tag in _BLOCKS:
            self.end_paragraph()
        if tag == "li":
            self._marker = ""
        if tag == "a":
            self._written_link = None

    def end_paragraph(self) -> None:
        if not self._runs:
            return
        lines = [one_line(line) for line in join_runs(self._runs).split("\n")]
        if any(lines):
            self.write(self._marker + "\n".join(lines).strip())
            self._marker = ""
            self._written_link = self._runs[-1].link or self._written_link
        self._runs = []

    def write(self, paragraph: str) -> None:
        self.paragraphs.append(paragraph)

    def _add(self, text: str | None, format: Run) -> None:
        if text:
            link = None if format.link == self._written_link else format.link
            self._runs.append(Run(_SPACES.sub(" ", text), link, format.struck, format.raised))


class _PageWalker(_TextWalker):
    """Writes to an outline, in which headings and tables keep their meaning."""

    def __init__(self, outline: Outline) -> None:
        super().__init__()
        self.outline = outline

    def visit(self, element: Any, format: Run) -> None:
        tag = element.tag
        if tag in _BLOCKS:
            self.end_paragraph()
        if tag in _LEVELS:
            text = _text(element, format).rstrip("¶ ")
            self.outline.heading(_LEVELS[tag], self._marker.removeprefix("- ") + text)
            self._marker, self._written_link = "", format.link
        elif tag == "pre":
            self.outline.paragraph(element.text_content())
        elif tag == "table" and not _is_layout(element):
            self._table(element, format)
        else:
            super().visit(element, format)
        if tag == "ul" and _has_unread_symbols(element.findall("li")):
            self.outline.warnings.append(f"Left out symbols in a list: {_NO_ALT_TEXT}")
        if tag in ("details", "dl"):
            self.outline.close_level(_LEVELS["summary" if tag == "details" else "dt"])
        elif heading := element.get(CARD_LEVEL):
            self.end_paragraph()
            self.outline.close_level(_LEVELS.get(heading, 6))

    def write(self, paragraph: str) -> None:
        self.outline.paragraph(paragraph)

    def _table(self, table: Any, format: Run) -> None:
        grid = Grid(" ".join(_text(caption, format) for caption in table.iterfind("caption")))
        icons: Counter[str] = Counter()
        for _, group in groupby(_own_rows(table), lambda row: row.getparent()):
            rows = list(group)
            for at, row in enumerate(rows):
                elements = list(_own(row, "td", "th"))
                inside = _format_inside(row, format)
                cells = [_cell(each, inside, len(rows) - at) for each in elements]
                grid.add_row(cells, is_header=row.getparent().tag == "thead")
                empty = (each for each, cell in zip(elements, cells, strict=True) if not cell.text)
                icons.update(filter(None, (each.get(UNREAD_ICON) for each in empty)))
        self.outline.table(grid)
        if any(count > 1 for count in icons.values()):  # a product's photo appears only once
            self.outline.warnings.append(f"Left out symbols in a table: {_NO_ALT_TEXT}")


def _text(element: Any, format: Run) -> str:
    walker = _TextWalker()
    walker.visit(element, format)
    walker.end_paragraph()
    return "\n".join(walker.paragraphs)


def _format_inside(element: Any, format: Run) -> Run:
    if element.tag in ("del", "s", "strike") or element.get(STRUCK) is not None:
        format = replace(format, struck=True)
    if link := element.get("href" if element.tag == "a" else HEADING_LINK):
        return replace(format, link=link)
    return replace(format, raised=True) if element.tag == "sup" else format


def _stands_apart(element: Any) -> bool:
    """Return whether a style probably sets an element off from the text that touches it."""
    if element.tag in _BLOCKS or element.tag == "sup":
        return False
    before = element.getprevious()
    between = element.getparent().text if before is None else before.tail
    neighbour = None if between else before
    if neighbour is None and not element.get("class"):
        return False
    left = (between or "") if neighbour is None else neighbour.text_content()
    right = element.text_content() if left[-1:].strip() else ""
    if left[-1:].isdigit() and right[:1].isdigit():
        # Word splits numbers at random, and a counter has an element for each digit.
        return not (element.get("lang") or len(left) == len(right) == 1)
    if left[-1:].isdigit() and PRICE.match(right):
        return True
    are_styled = neighbour is not None and bool(neighbour.get("class") and element.get("class"))
    return are_styled and (right[:1].isupper() or (left[-1:].isalpha() and right[:1].isdigit()))


def _has_unread_symbols(items: list[Any]) -> bool:
    """Return whether a list's items differ by their icons, as included and excluded ones do."""
    looks = {item.get(UNREAD_ICON) for item in items} - {None}
    has_ticks = any(item.text_content().lstrip().startswith("✓") for item in items)
    return bool(looks) and (has_ticks or (len(looks) == 2 and len(items) > 2))


def _list_markers(element: Any) -> Iterator[str]:
    """Yield the mark of each item, as a browser shows it."""
    items = element.findall("li")
    step = -1 if element.get("reversed") is not None else 1
    number = _number(element, "start", len(items) if step < 0 else 1)
    for item in items:
        number = _number(item, "value", number)
        yield (
            f"{html_number(number, element.get('type', '1'))}. " if element.tag == "ol" else "- "
        )
        number += step


def _is_layout(table: Any) -> bool:
    """Return whether a table only arranges a page, as in newsletters and on old sites."""
    if table.get("role") in ("presentation", "none"):
        return True
    rows = _own_rows(table)
    if not rows or all(len(list(_own(row, "td", "th"))) < 2 for row in rows):
        return True
    if any(row.getparent().tag == "thead" or row.find("th") is not None for row in rows):
        return False
    # Headings in the first of several rows name the columns.
    has_headings = any(row.xpath(".//h1 | .//h2 | .//h3") for row in rows[len(rows) > 2 :])
    return has_headings or table.find(".//table") is not None


def _own_rows(table: Any) -> list[Any]:
    return sorted(_own(table, "tr"), key=lambda row: row.getparent().tag == "tfoot")


def _own(parent: Any, *tags: str) -> Iterator[Any]:
    """Yield the nearest descendants with these tags, and none of a table inside."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in ("table", "tr"):
            yield from _own(child, *tags)


def _cell(element: Any, format: Run, rows_left: int) -> Cell:
    rows = _number(element, "rowspan", 1)
    columns = min(max(_number(element, "colspan", 1), 1), _MAX_COLUMN_SPAN)
    rows = rows if 0 < rows < rows_left else rows_left  # 0 means to the end of the row group
    return Cell(_text(element, format), rows, columns, _is_bold(element))


def _is_bold(element: Any) -> bool:
    if element.tag in ("th", "b", "strong", *_LEVELS) or _BOLD_STYLE.search(
        element.get("style", "")
    ):
        return True
    if (element.text or "").strip() or any((child.tail or "").strip() for child in element):
        return False
    filled = [child for child in element if child.text_content().strip()]
    return bool(filled) and all(map(_is_bold, filled))


def _number(element: Any, attribute: str, default: int) -> int:
    found = re.match(r"\s*(\d{1,9})", element.get(attribute, ""))
    return int(found[1]) if found else default
