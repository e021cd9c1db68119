"""Reads Markdown, and pasted text."""

import re
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from deskhand.knowledge.readers.interface import ParsedDocument
from deskhand.knowledge.readers.markup import (
    Run,
    clean_text,
    footnote,
    join_runs,
    one_line,
    write_link,
)
from deskhand.knowledge.readers.outline import Outline
from deskhand.knowledge.readers.table.grid import Cell, Grid

HTML_TABLE = "<table"

_BLOCKS = MarkdownIt("commonmark").enable("table").disable("inline")
_INLINE = MarkdownIt("commonmark")
_FRONT_MATTER = re.compile(r"---\n([\w-]+:.*\n(?:.*\n){0,100}?)---(?:\n|$)")
_TITLE = re.compile(r"^title:(.*)", re.MULTILINE)
_NOTE = re.compile(r"^\[\^([^\]\s]{1,50})\]:[ \t]*(.*(?:\n[ \t]+\S.*)*)", re.MULTILINE)
_NOTE_MARK = re.compile(r"\[\^([^\]\s]{1,50})\](?!:)")
_LONGEST_NOTE = 1000
_REFERENCE_LINK = re.compile(
    r"(?<![\]\\])\[([^\[\]\n]{1,200})\](?:\[([^\[\]\n]{0,100})\])?(?![(:])"
)
_BOLD = re.compile(r"(\*\*|__)((?:(?!\1).)+)\1")
_LINE_BREAK = re.compile(r"<br\s*/?>", re.IGNORECASE)
_MIN_PASTED_ROWS = 3
_COMMENT = re.compile(r"\s*<!--(?:(?!-->).)*-->\s*", re.DOTALL)
_LINE_WITH_TAGS = re.compile(r"^(?!.*(?:`|<t[dh]))(?=.*</(?:sup|del|s)>).+", re.MULTILINE)
_TAGGED = re.compile(r"<(sup|del|s)>([^<>]{1,200})</\1>")


def read_markdown(text: str) -> ParsedDocument:
    """Split at headings and tables. The rest stays as written, so links and code survive."""
    text, title = clean_text(text), None
    if front := _FRONT_MATTER.match(text):
        text = text[front.end() :]
        if named := _TITLE.search(front[1]):
            title = one_line(named[1]).strip("\"'")
    text = _LINE_WITH_TAGS.sub(_write_tags, _place_notes(text))
    found: dict[str, Any] = {}
    tokens, outline, done = _BLOCKS.parse(text, found), Outline(), 0
    if references := found.get("references"):
        text = _place_addresses(text, references)
        tokens = _BLOCKS.parse(text)
    lines = text.split("\n")
    for position, token in enumerate(tokens):
        if token.map is None or token.map[0] < done:
            continue
        if token.type == "heading_open" and token.level == 0:
            heading = _without_markup(tokens[position + 1].content)
            outline.paragraph("\n".join(lines[done : token.map[0]]))
            outline.heading(int(token.tag[1]), heading)
            title = title or (heading if token.tag == "h1" else None)
        elif token.type == "html_block" and HTML_TABLE in token.content.lower():
            from deskhand.knowledge.readers.html import write_html  # it loads heavy libraries

            _add_paragraphs(outline, lines[done : token.map[0]])
            write_html(token.content, outline)
        elif token.type == "html_block" and _COMMENT.fullmatch(token.content):
            outline.paragraph("\n".join(lines[done : token.map[0]]))
        elif grid := _find_grid(tokens, position, lines[token.map[0] : token.map[1]]):
            _add_paragraphs(outline, lines[done : token.map[0]])
            outline.table(grid)
        else:
            continue
        done = token.map[1]
    outline.paragraph("\n".join(lines[done:]))
    return outline.finish(title)


def _add_paragraphs(outline: Outline, lines: list[str]) -> None:
    """Add the text above a table. Its last paragraph stands apart, as it may be the caption."""
    most, _, last = "\n".join(lines).strip().rpartition("\n\n")
    outline.paragraph(most)
    outline.paragraph(bold[2] if (bold := _BOLD.fullmatch(last)) else last)


def _find_grid(tokens: list[Token], position: int, source: list[str]) -> Grid | None:
    token = tokens[position]
    if token.type == "table_open":
        return _pipe_table(tokens, position)
    if token.type != "paragraph_open" or not _is_pasted_table(source):
        return None
    grid = Grid()
    for line in source:
        grid.add_row(map(Cell, line.split("\t")))
    return grid


def _pipe_table(tokens: list[Token], start: int) -> Grid:
    grid, cells = Grid(), []
    for position in range(start, len(tokens)):
        token = tokens[position]
        if token.type == "inline":
            bold = _BOLD.fullmatch(token.content)
            text = _LINE_BREAK.sub("\n", bold[2] if bold else token.content)
            cells.append(Cell(text, strong=bool(bold)))
        elif token.type == "tr_close":
            grid.add_row(cells, is_header=tokens[position + 1].type == "thead_close")
            cells = []
        elif token.type == "table_close":
            break
    return grid


def _is_pasted_table(lines: list[str]) -> bool:
    """Return whether these are cells that were copied from a spreadsheet."""
    tabbed = sum("\t" in line.strip() for line in lines)
    return tabbed >= _MIN_PASTED_ROWS and 2 * tabbed > len(lines)


def _write_tags(line: re.Match[str]) -> str:
    """Write the HTML that Markdown needs for raised and struck text as the other readers do."""
    first, *rest = _TAGGED.split(line[0])
    runs = [Run(first)]
    for tag, inside, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        runs += [Run(inside, struck=tag != "sup", raised=tag == "sup"), Run(after)]
    return join_runs(runs)


def _place_notes(text: str) -> str:
    """Put each footnote's text in place of its marks."""
    notes = {name: note for name, note in _NOTE.findall(text) if len(note) <= _LONGEST_NOTE}
    used = notes.keys() & _NOTE_MARK.findall(text)
    text = _NOTE.sub(lambda note: "" if note[1] in used else note[0], text)
    return _NOTE_MARK.sub(lambda m: footnote(notes[m[1]]).text if m[1] in used else m[0], text)


def _place_addresses(text: str, references: dict[str, Any]) -> str:
    """Write each link's address beside it, since its definition may be in another chunk."""

    def place(link: re.Match[str]) -> str:
        target = references.get(one_line(link[2] or link[1]).upper())
        return write_link(link[1], target["href"]) if target else link[0]

    return _REFERENCE_LINK.sub(place, text)


def _without_markup(heading: str) -> str:
    parts = _INLINE.parseInline(heading)[0].children or []
    return one_line("".join(" " if part.type == "softbreak" else part.content for part in parts))
