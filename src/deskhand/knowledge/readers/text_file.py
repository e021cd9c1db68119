"""Reads plain text and Markdown."""

import re

from charset_normalizer import from_bytes
from markdown_it import MarkdownIt

from deskhand.base.errors import Invalid
from deskhand.knowledge.readers.interface import ParsedDocument
from deskhand.knowledge.readers.outline import Outline, clean_text, one_line

_BLOCKS = MarkdownIt("commonmark").enable("table").disable("inline")
_INLINE = MarkdownIt("commonmark")
_FRONT_MATTER = re.compile(r"---\n([\w-]+:.*\n(?:.*\n){0,100}?)---(?:\n|$)")
# Binary data, or Cyrillic or Greek taken for Windows-1252.
_GARBLED = re.compile("\x00|[À-ÖØ-öø-ÿ]{8}")
_TITLE = re.compile(r"^title:(.*)", re.MULTILINE)


def decode(data: bytes, charset: str | None = None) -> str:
    encodings = ["utf_8", "utf_16", "utf_32", charset or "cp1252"]
    matches = from_bytes(data, cp_isolation=encodings, threshold=100, preemptive_behaviour=False)
    # Valid Unicode wins: the library's own ranking misreads short texts with many symbols.
    match = min(matches, key=lambda match: not match.encoding.startswith("utf"), default=None)
    if match is None or _GARBLED.search((text := str(match)).rstrip("\x00")):
        raise Invalid("The file is not text, or its encoding is unknown. Save it as UTF-8.")
    return text


def read_text(text: str) -> ParsedDocument:
    outline = Outline()
    outline.paragraph(text)
    return ParsedDocument(outline.finish())


def read_markdown(text: str) -> ParsedDocument:
    """Split at headings and tables. The rest stays as written, so links and code survive."""
    text, title = clean_text(text), None
    if front := _FRONT_MATTER.match(text):
        text = text[front.end() :]
        if named := _TITLE.search(front[1]):
            title = one_line(named[1]).strip("\"'")
    lines, tokens = text.split("\n"), _BLOCKS.parse(text)
    outline, done = Outline(), 0
    rows: list[list[str]] | None = None
    for position, token in enumerate(tokens):
        if token.type in ("heading_open", "table_open") and token.level == 0 and token.map:
            outline.paragraph("\n".join(lines[done : token.map[0]]))
            done = token.map[1]
            if token.type == "table_open":
                rows = []
                continue
            heading = _without_markup(tokens[position + 1].content)
            outline.heading(int(token.tag[1]), heading)
            title = title or (heading if token.tag == "h1" else None)
        elif rows is None:
            continue
        elif token.type == "tr_open":
            rows.append([])
        elif token.type == "inline":
            rows[-1].append(token.content)
        elif token.type == "table_close":
            outline.table(rows, has_header=True)
            rows = None
    outline.paragraph("\n".join(lines[done:]))
    return ParsedDocument(outline.finish(), title or None)


def _without_markup(heading: str) -> str:
    parts = _INLINE.parseInline(heading)[0].children or []
    return one_line("".join(" " if part.type == "softbreak" else part.content for part in parts))
