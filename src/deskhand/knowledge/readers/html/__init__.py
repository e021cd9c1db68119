"""Reads HTML."""

from lxml import html

from deskhand.base.errors import Invalid
from deskhand.knowledge.readers.html.boilerplate import drop_boilerplate, waits_for_scripts
from deskhand.knowledge.readers.html.cards import mark_cards
from deskhand.knowledge.readers.html.normalise import normalise
from deskhand.knowledge.readers.html.walker import write_outline
from deskhand.knowledge.readers.interface import ParsedDocument
from deskhand.knowledge.readers.markup import one_line, without_addresses

_FEW_WORDS = 20  # what a page's frame has without its content


def read_html(text: str, url: str | None) -> ParsedDocument:
    if not text.strip():
        return ParsedDocument([])
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    page = html.document_fromstring(text.encode(), parser)
    title = one_line(page.findtext("head/title") or page.findtext(".//h1") or "")
    is_incomplete = waits_for_scripts(page)
    normalise(page, url)
    drop_boilerplate(page)
    mark_cards(page)
    outline = write_outline(page)
    if is_incomplete:
        outline.warnings.append(
            "Left out a part of the page that JavaScript loads. If it matters, paste its text."
        )
    parsed = outline.finish(title)
    words = sum(len(without_addresses(section.text).split()) for section in parsed.sections)
    if is_incomplete and words < _FEW_WORDS:
        raise Invalid(
            "The page has no text without JavaScript, which Deskhand does not run. "
            "Paste the text that your browser shows."
        )
    if not words:
        raise Invalid("The page has no text. If JavaScript builds it, paste its text instead.")
    return parsed
