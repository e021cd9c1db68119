"""Reads HTML.

trafilatura alone drops short answers, <details> and tables. So all text is kept by default, and a
part goes only if it is marked like boilerplate and trafilatura does not count it as content.
"""

import re
from copy import deepcopy
from typing import Any

import trafilatura
from lxml import html

from deskhand.base.errors import Invalid
from deskhand.knowledge.readers.interface import ParsedDocument
from deskhand.knowledge.readers.outline import Outline, one_line
from deskhand.knowledge.readers.text_file import decode

_META_CHARSET = re.compile(rb"<meta[^>]{0,200}charset=[\"']?([\w-]+)", re.IGNORECASE)
_NEVER_TEXT = ("head", "script", "style", "template", "noscript", "svg", "iframe", "select", "nav")
_NOTICE = re.compile(r"(cookie|consent)[-_]?(banner|bar|notice|consent|popup|modal|dialog)")
_MENU = re.compile(r"\b(sidebar|navbar|navigation|menu|breadcrumbs?|skip)\b")
_LEVELS = {f"h{level}": level for level in range(1, 7)} | {"summary": 7, "dt": 8}
_BLOCKS = {
    *("p", "div", "li", "ul", "ol", "dl", "dd", "details", "section", "article", "main"),
    *("aside", "header", "footer", "blockquote", "address", "figure", "figcaption", "form"),
    *("table", "caption", "tr", "td", "th", "hr", "button", "pre", *_LEVELS),
}


def read_html(data: bytes, charset: str | None) -> ParsedDocument:
    declared = _META_CHARSET.search(data[:4096])
    text = decode(data, charset or (declared[1].decode() if declared else None))
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    page = html.document_fromstring(text.encode(), parser)
    title = one_line(page.findtext("head/title") or page.findtext(".//h1") or "")
    _drop_boilerplate(page)
    builder = _OutlineBuilder()
    builder.visit(page)
    builder.end_paragraph()
    if not (sections := builder.outline.finish()):
        raise Invalid("The page has no text. If JavaScript builds it, paste its text instead.")
    return ParsedDocument(sections, title or None)


def _drop_boilerplate(page: Any) -> None:
    for element in list(page.iter(*_NEVER_TEXT)):
        element.drop_tree()
    suspects = [element for element in page.iterfind("body//*") if _looks_like_boilerplate(element)]
    if not suspects:
        return
    content = _no_spaces(trafilatura.extract(deepcopy(page), fast=True, favor_precision=True) or "")
    for element in suspects:
        pieces = [_no_spaces(piece) for piece in element.itertext()]
        if max(pieces, key=len, default="") not in content:
            element.drop_tree()


def _looks_like_boilerplate(element: Any) -> bool:
    marks = " ".join(element.get(name, "") for name in ("id", "class", "role")).lower()
    is_menu = (element.tag == "aside" or _MENU.search(marks)) and _is_mostly_links(element)
    if not (element.tag in ("header", "footer") or is_menu or _NOTICE.search(marks)):
        return False
    return not element.xpath(
        "boolean(ancestor-or-self::main or ancestor-or-self::article or ancestor::details"
        " or ancestor::section"
        " or .//main or .//article or .//h1 or .//details or .//table)"
    )


def _is_mostly_links(element: Any) -> bool:
    linked = sum(len(_no_spaces(link.text_content())) for link in element.iter("a"))
    return 2 * linked > len(_no_spaces(element.text_content()))


def _no_spaces(text: str) -> str:
    return "".join(text.split())


class _OutlineBuilder:
    def __init__(self) -> None:
        self.outline = Outline()
        self._parts: list[str] = []
        self._marker = ""

    def visit(self, element: Any) -> None:
        tag = element.tag
        if tag in _BLOCKS:
            self.end_paragraph()
        if tag in _LEVELS:
            self.outline.heading(_LEVELS[tag], _text(element).strip().rstrip("¶"))
        elif tag == "pre":
            self.outline.paragraph(element.text_content())
        elif tag == "table" and not element.xpath("boolean(.//table or .//h1 or .//h2 or .//h3)"):
            self._table(element)
        elif tag == "br":
            self._parts.append("\n")
        else:
            self._contents(element)

    def end_paragraph(self) -> None:
        lines = [one_line(line) for line in "".join(self._parts).split("\n")]
        if any(lines):
            self.outline.paragraph(self._marker + "\n".join(lines))
            self._marker = ""
        self._parts = []

    def _contents(self, element: Any) -> None:
        if element.tag == "li":
            self._marker = "- "
        self._parts.append((element.text or "").replace("\n", " "))
        for child in element:
            self.visit(child)
            self._parts.append((child.tail or "").replace("\n", " "))
        if element.tag in _BLOCKS:
            self.end_paragraph()
        if element.tag == "li":
            self._marker = ""
        if element.tag in ("details", "dl"):
            self.outline.close_level(_LEVELS["summary" if element.tag == "details" else "dt"])

    def _table(self, table: Any) -> None:
        for caption in table.iter("caption"):
            self.outline.paragraph(_text(caption))
        rows = [list(row.iter("td", "th")) for row in table.iter("tr")]
        has_header = bool(rows) and all(
            cell.tag == "th" or not _text(cell).strip() for cell in rows[0]
        )
        self.outline.table(([_text(cell) for cell in row] for row in rows), has_header=has_header)


def _text(element: Any) -> str:
    inner = (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)
    return f" {inner} " if element.tag in _BLOCKS or element.tag == "br" else inner
