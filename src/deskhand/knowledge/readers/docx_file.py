"""Reads DOCX from its XML, since python-docx's view leaves out insertions, boxes and controls."""

import re
from collections.abc import Iterator

from deskhand.knowledge.readers.interface import CELL_SEPARATOR, ParsedDocument
from deskhand.knowledge.readers.markup import one_line, without_addresses
from deskhand.knowledge.readers.office.blocks import Paragraph, to_cell, write_blocks
from deskhand.knowledge.readers.office.package import (
    Package,
    Part,
    attribute,
    children,
    find,
    is_on,
    local_name,
)
from deskhand.knowledge.readers.outline import Outline
from deskhand.knowledge.readers.word.fields import PAGE_NUMBER
from deskhand.knowledge.readers.word.text import TITLE_LEVEL, Document, TextReader

_PAGE_LABEL = re.compile(
    r"(?:\b(?:page|p a g e|seite|página|pagina|strona|strana|sida|side|sivu|sayfa|oldal|сторінка"
    rf"|страница|стор|стр|str|pg|p|s)[.:]? *|第 *)?[-–(\[]? *{PAGE_NUMBER}"
    rf"(?: *(?:/|\w{{1,4}}) *{PAGE_NUMBER}| *(?:/|of|von) *\d+\b| *\| *p ?a ?g ?e\b)?"
    r"(?: *[-–)\]页頁])?",
    re.IGNORECASE,
)


def read_docx(data: bytes) -> ParsedDocument:
    main = Package(data).main_part("word/document.xml")
    document, outline = Document(main), Outline()
    blocks = TextReader(document, main).read(main.root, {})
    write_blocks(blocks, outline)
    outline.close_level(TITLE_LEVEL)
    for line in dict.fromkeys(_margin_lines(document, main)):
        outline.paragraph(line)
    outline.warnings += document.warnings
    titles = (b.text for b in blocks if isinstance(b, Paragraph) and b.level == TITLE_LEVEL)
    return outline.finish(one_line(without_addresses(next(titles, ""))))


def _margin_lines(document: Document, main: Part) -> Iterator[str]:
    """Yield the paragraphs of the page headers and footers, without page numbers."""
    for part in dict.fromkeys(_margins(main)):
        for block in TextReader(document, part, in_margin=True).read(part.root, {}):
            text = block.text if isinstance(block, Paragraph) else to_cell([block]).text
            pieces = (each.strip(" |,·•") for each in _PAGE_LABEL.sub("\t", text).split("\t"))
            yield CELL_SEPARATOR.join(each for each in pieces if any(map(str.isalnum, each)))


def _margins(main: Part) -> Iterator[Part]:
    """Yield the headers and footers in use. Word also keeps those that were turned off."""
    settings = main.first("settings")
    has_even = bool(settings and is_on(find(settings.root, "evenAndOddHeaders")))
    current: dict[tuple[str, str], Part | None] = {}  # a section inherits those that it lacks
    for section in main.root.iter("{*}sectPr"):
        if local_name(section.getparent()) == "sectPrChange":
            continue
        for each in children(section, "headerReference", "footerReference"):
            current[each.tag, attribute(each, "type")] = main.follow(each)
        shown = {"first": is_on(find(section, "titlePg")), "even": has_even}
        yield from (part for (_, kind), part in current.items() if part and shown.get(kind, True))
