"""Reads DOCX from its XML, since python-docx's view leaves out insertions, boxes and controls."""

import io
import re
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml.ns import qn

from deskhand.knowledge.readers.interface import ParsedDocument
from deskhand.knowledge.readers.outline import Outline

_SYMBOLS = {qn("w:tab"): " ", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_NOT_SHOWN = (
    ".//w:del | .//w:moveFrom | .//w:r[w:rPr/w:vanish[not(@w:val='0' or @w:val='false')]]"
    " | .//*[local-name()='Fallback']"  # a second copy of each text box
)
_BODY_LEVEL = 9


def read_docx(data: bytes) -> ParsedDocument:
    document = docx.Document(io.BytesIO(data))
    body = document.element.body
    for query in _NOT_SHOWN.split(" | "):  # libxml2 merges a union in quadratic time
        for element in body.xpath(query):
            element.getparent().remove(element)
    styles = {style.style_id: style for style in document.styles}
    outline, title = Outline(), None
    for block in _children(body, "w:p", "w:tbl"):
        if block.tag == qn("w:tbl"):
            rows = list(_rows(block))
            # Two columns are as often a label and its value as a table with a header.
            marked = block.find(f"{qn('w:tr')}/{qn('w:trPr')}/{qn('w:tblHeader')}") is not None
            outline.table(rows, has_header=marked or (bool(rows) and len(rows[0]) > 2))
            continue
        text, style = _text(block), styles.get(block.style)
        name = (style.name or "").lower() if style is not None else ""
        if name.startswith("toc ") or not text.strip():
            continue
        if name == "title":
            title = title or text.strip()
            outline.heading(-1, text)
        elif (level := _level(block, style)) < _BODY_LEVEL:
            outline.heading(level, text)
        elif name.startswith(("list bullet", "list number")) or block.xpath("w:pPr/w:numPr"):
            outline.paragraph(f"- {text}")
        else:
            outline.paragraph(text)
    return ParsedDocument(outline.finish(), title)


def _children(parent: Any, *tags: str) -> Iterator[Any]:
    """Yield the children with these tags, also inside wrappers such as content controls."""
    for child in parent:
        if child.tag in map(qn, tags):
            yield child
        else:
            yield from _children(child, *tags)


def _level(paragraph: Any, style: Any) -> int:
    if own := paragraph.xpath("w:pPr/w:outlineLvl/@w:val"):
        return int(own[0])
    if style is not None and (level := style.element.xpath("w:pPr/w:outlineLvl/@w:val")):
        return int(level[0])
    named = re.fullmatch(r"heading (\d)", (style.name or "").lower()) if style is not None else None
    return int(named[1]) - 1 if named else _BODY_LEVEL


def _text(element: Any) -> str:
    parts = []
    for node in element.iter(qn("w:t"), qn("w:p"), *_SYMBOLS):
        parts.append(node.text or "" if node.tag == qn("w:t") else _SYMBOLS.get(node.tag, "\n"))
    return "".join(parts).strip()


def _rows(table: Any) -> Iterator[list[str]]:
    above: list[str] = []
    for row in _children(table, "w:tr"):
        cells: list[str] = []
        for cell in _children(row, "w:tc"):
            continued = cell.vMerge == "continue" and len(cells) < len(above)
            cells.append(above[len(cells)] if continued else _text(cell))
            cells += [""] * (min(cell.grid_span, 64) - 1)
        yield cells
        above = cells
