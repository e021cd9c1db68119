"""Reads HTML."""

from typing import Any

from lxml import html

from deskhand.knowledge.readers.html.boilerplate import drop_boilerplate, waits_for_scripts
from deskhand.knowledge.readers.html.cards import mark_cards
from deskhand.knowledge.readers.html.normalise import normalise
from deskhand.knowledge.readers.html.walker import write_page
from deskhand.knowledge.readers.interface import NoText, ParsedDocument
from deskhand.knowledge.readers.markup import one_line, without_addresses
from deskhand.knowledge.readers.outline import Outline

_FEW_WORDS = 8  # what a page's frame has without its content


def read_html(text: str, url: str | None) -> ParsedDocument:
    if not text.strip():
        return ParsedDocument([])
    page, outline = _parse(text), Outline()
    title = one_line(page.findtext("head/title") or page.findtext(".//h1") or "")
    is_incomplete = waits_for_scripts(page)
    _write(page, url, outline)
    if is_incomplete:
        outline.warnings.append(
            "Left out a part of the page that JavaScript loads. If it matters, paste its text."
        )
    parsed = outline.finish(title)
    if is_incomplete and _count_own_words(parsed) < _FEW_WORDS:
        raise NoText(
            "The page has no text without JavaScript, which Deskhand does not run. "
            "Paste the text that your browser shows."
        )
    if not parsed.sections:
        raise NoText("The page has no text. If JavaScript builds it, paste its text instead.")
    return parsed


def write_html(text: str, outline: Outline) -> None:
    """Add a piece of HTML to another format's outline."""
    _write(_parse(text), None, outline)


def _count_own_words(parsed: ParsedDocument) -> int:
    """Count a page's words, without those that ask for JavaScript."""
    paragraphs = (each for section in parsed.sections for each in section.text.split("\n\n"))
    content = " ".join(each for each in paragraphs if "javascript" not in each.lower())
    return len(without_addresses(content).split())


def _parse(text: str) -> Any:
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    return html.document_fromstring(text.encode(), parser)


def _write(page: Any, url: str | None, outline: Outline) -> None:
    normalise(page, url)
    drop_boilerplate(page)
    mark_cards(page)
    write_page(page, outline)
