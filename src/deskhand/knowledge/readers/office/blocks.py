"""The paragraphs and tables of a document or a slide, before they go into an outline."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from deskhand.knowledge.readers.interface import CELL_SEPARATOR
from deskhand.knowledge.readers.outline import Outline
from deskhand.knowledge.readers.table.grid import Cell, Grid
from deskhand.knowledge.readers.table.rows import label_rows

_TYPED_MARK = re.compile(
    r"^[ \t]*(\W|\(?(?:[\d.]{1,8}|[a-zA-Z]|[ivxIVX]{2,4})[.)]|\d\.\d)\t+(?=[^\t]*$)"
)
_TABS_BETWEEN_NUMBERS = re.compile(r"(?<=\d) *\t\s*(?=\d)")
_TABS = re.compile(r" *\t[\t ]*")


@dataclass(frozen=True, slots=True)
class Paragraph:
    text: str
    level: int | None = None  # of a heading
    bold: bool = False
    has_tab_stops: bool = False


Block = Paragraph | Grid


def write_blocks(blocks: Iterable[Block], outline: Outline) -> None:
    for block in _with_typed_tables(blocks):
        if isinstance(block, Grid):
            outline.table(block)
        elif block.level is None:
            outline.paragraph(_without_tabs(block.text))
        else:
            outline.heading(block.level, block.text)


def to_cell(blocks: Iterable[Block], rows: int = 1, columns: int = 1) -> Cell:
    """Return a cell with this content. A table in it is written out row by row."""
    lines, is_bold = [], True
    for block in blocks:
        if isinstance(block, Grid):
            is_bold = False
            for line in label_rows(block, []) if block.columns() else ():
                lines.append(": ".join((*line.headings, line.text.replace(CELL_SEPARATOR, ", "))))
        elif block.text.strip():
            is_bold &= block.bold or block.level is not None
            lines.append(_without_tabs(block.text))
    return Cell("\n".join(lines), rows, columns, strong=is_bold and bool(lines))


def _without_tabs(text: str) -> str:
    return _TABS.sub(" ", _TABS_BETWEEN_NUMBERS.sub(CELL_SEPARATOR, text)) if "\t" in text else text


def _with_typed_tables(blocks: Iterable[Block]) -> Iterator[Block]:
    """Make a table of each run of lines whose columns are set apart by tabs."""
    for is_row, group in groupby(_split_lines(blocks), _is_typed_row):
        found = list(group)
        lines = [each for each in found if is_row and isinstance(each, Paragraph)]
        if len(lines) < 2:
            yield from found
        elif rows := _typed_rows(lines):
            grid = Grid()
            for line, row in zip(lines, rows, strict=True):
                grid.add_row(Cell(text, strong=line.bold) for text in row)
            yield grid
        else:  # which value is in which column depends on the widths of the letters
            yield from (Paragraph(_TABS.sub(CELL_SEPARATOR, each.text.strip())) for each in lines)


def _split_lines(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        if isinstance(block, Paragraph) and block.level is None and "\t" in block.text:
            for line in block.text.split("\n"):
                yield replace(block, text=_TYPED_MARK.sub(r"\1 ", line))
        else:
            yield block


def _is_typed_row(block: Block) -> bool:
    if isinstance(block, Grid) or block.level is not None or "\t" not in block.text.strip():
        return False
    cells = _TABS.split(block.text.strip())
    pairs = zip(cells[::2], cells[1::2], strict=False)
    # Labels beside their values need no table.
    is_form = all((a.endswith(":") or b[:1] == ":") and b[-1:] != ":" for a, b in pairs)
    return len(cells) % 2 == 1 or not is_form


def _typed_rows(lines: list[Paragraph]) -> list[list[str]] | None:
    """Return the cells, if it is certain which tabs stand for an empty one and which only align."""
    filled = [_TABS.split(line.text.strip()) for line in lines]
    widths = {len(row) for row in filled[1:]}
    exact = [line.text.split("\t") for line in lines]
    is_regular = {len(row) for row in exact} == {len(exact[0])}
    has_names = all(text.strip() for text in exact[0][1:])
    if is_regular and has_names:
        return exact
    if widths == {len(filled[0])}:
        return filled
    if widths == {len(filled[0]) + 1} and lines[0].text.lstrip(" ").startswith("\t"):
        return [["", *filled[0]], *filled[1:]]
    has_stops = all(line.has_tab_stops for line in lines)
    return exact if has_names and has_stops and max(map(len, exact)) == len(exact[0]) else None
