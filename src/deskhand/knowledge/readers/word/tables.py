"""Makes a grid of a Word table, unless the table only lays out the page."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, groupby, repeat, takewhile

from deskhand.knowledge.readers.office.blocks import Block, Paragraph, to_cell
from deskhand.knowledge.readers.office.package import (
    Element,
    attribute,
    find,
    integer,
    is_on,
    is_true,
    local_name,
)
from deskhand.knowledge.readers.table.grid import Grid
from deskhand.knowledge.readers.word.fields import is_placeholder
from deskhand.knowledge.readers.word.styles import Format, Styles

_WRAPPERS = ("sdt", "sdtContent", "customXml", "ins", "moveTo")
_FIRST_ROW = 0x20  # in tblLook, as Word 2007 writes it
_LONGEST_NAME = 60


@dataclass
class _Cell:
    row: int
    column: int
    columns: int
    blocks: list[Block]
    rows: int = 1
    lines: list[Paragraph] = field(default_factory=list)  # with the empty ones


_ReadBlocks = Callable[[Element, Format], list[Block]]


def read_table(table: Element, styles: Styles, read_blocks: _ReadBlocks) -> list[Block]:
    style = styles.get(find(table, "tblPr/tblStyle"), "table")
    first_row = style.first_row if _shows_first_row(find(table, "tblPr/tblLook")) else None
    rows = [row for row in _unwrap(table, "tr") if find(row, "trPr/del") is None]
    formats = chain([style.format | (first_row or {})], repeat(style.format))
    cells = [cell for cell in _read_cells(rows, formats, read_blocks) if cell.blocks]
    grid = Grid()
    grid.header_rows.update(range(1, _count_header_rows(rows) + 1))
    if not any(cell.row in grid.header_rows and len(cell.lines) > 2 for cell in cells):
        cells = _unstack(cells)
    if _is_layout(cells):
        return [block for cell in cells for block in cell.blocks]
    for cell in cells:
        made = to_cell(cell.blocks, cell.rows, cell.columns)
        # A style may also set the row apart by its colour alone.
        made.strong |= cell.row == 1 and first_row is not None and "b" not in first_row
        grid.put(cell.row, cell.column, made)
    return [grid]


def _read_cells(rows: list[Element], formats: Iterable[Format], read: _ReadBlocks) -> list[_Cell]:
    cells = []
    above: dict[int, _Cell] = {}
    for number, (row, format) in enumerate(zip(rows, formats, strict=False), 1):
        column = integer(find(row, "trPr/gridBefore"))
        placed: dict[int, _Cell] = {}
        for element in _unwrap(row, "tc"):
            own = find(element, "tcPr")
            width = max(integer(find(own, "gridSpan")), 1)
            if _continues(own, "vMerge") and column in above:
                cell = placed[column] = above[column]
                cell.rows = number - cell.row + 1
            elif _continues(own, "hMerge") and placed:
                cell = next(reversed(placed.values()))
                cell.columns = max(cell.columns, column + width - cell.column)
            else:
                control = element.getparent().getparent()
                is_empty = find(own, "cellDel") is not None or is_placeholder(control)
                blocks = [] if is_empty else read(element, format)
                filled = list(filter(_has_text, blocks))
                placed[column] = _Cell(number, column, width, filled, lines=_lines(blocks))
                cells.append(placed[column])
            column += width
        above = placed
    return cells


def _count_header_rows(rows: list[Element]) -> int:
    """Count the marked rows at the top. If all are, the whole table was selected by mistake."""
    count = len(list(takewhile(lambda row: is_on(find(row, "trPr/tblHeader")), rows)))
    return count if count < len(rows) else 0


def _unwrap(parent: Element, name: str) -> Iterator[Element]:
    for child in parent:
        if local_name(child) == name:
            yield child
        elif local_name(child) in _WRAPPERS:
            yield from _unwrap(child, name)


def _shows_first_row(look: Element) -> bool:
    if named := attribute(look, "firstRow"):
        return is_true(named)
    return look is None or bool(int(attribute(look) or "0", 16) & _FIRST_ROW)


def _continues(properties: Element, merge: str) -> bool:
    found = find(properties, merge)
    return found is not None and attribute(found) != "restart"


def _has_text(block: Block) -> bool:
    return bool(block.columns() if isinstance(block, Grid) else block.text.strip())


def _lines(blocks: list[Block]) -> list[Paragraph]:
    if any(isinstance(block, Grid) for block in blocks):
        return []
    paragraphs = (block for block in blocks if isinstance(block, Paragraph))
    lines = [replace(each, text=text) for each in paragraphs for text in each.text.split("\n")]
    while lines and not lines[-1].text.strip():
        lines.pop()
    return lines


def _unstack(cells: list[_Cell]) -> list[_Cell]:
    """Make rows of a row that has several names in one cell, and their prices in the next."""
    if any(cell.rows > 1 or not cell.lines for cell in cells):
        return cells
    result, added = [], 0
    for number, group in groupby(cells, lambda cell: cell.row):
        row, top = list(group), number + added
        height = _stacked_height(row)
        for cell in row:
            if height == 1 or len(cell.lines) == 1:
                result.append(replace(cell, row=top, rows=height))
            else:
                result += (
                    replace(cell, row=at, blocks=[e]) for at, e in enumerate(cell.lines, top)
                )
        added += height - 1
    return result


def _stacked_height(row: list[_Cell]) -> int:
    """Return how many lines stand side by side in a row's cells, or 1 if they do not."""
    stacks = [cell.lines for cell in row if len(cell.lines) > 1]
    heights = set(map(len, stacks))
    if len(stacks) < 2 or len(heights) > 1 or min(heights) < 3:
        return 1
    if any(len(line.text) > _LONGEST_NAME for stack in stacks for line in stack):
        return 1  # it may wrap, and shift the lines below it
    values = "".join(line.text.strip() for line in stacks[-1])
    return min(heights) if 3 * sum(map(str.isdigit, values)) > len(values) else 1


def _is_layout(cells: list[_Cell]) -> bool:
    """Return whether the cells hold parts of a page, and not values that belong to each other."""
    rows = {cell.row for cell in cells}
    if len({cell.column for cell in cells}) < 2:
        return True
    if len(rows) == 1:
        return any(len(cell.blocks) > 1 or isinstance(cell.blocks[0], Grid) for cell in cells)
    first = next((r for r in sorted(rows)[:2] if sum(c.row == r for c in cells) > 1), None)
    has_names = first and all(_is_name(cell.blocks) for cell in cells if cell.row == first)
    return not has_names and any(_is_part_of_page(cell.blocks) for cell in cells)


def _is_name(blocks: list[Block]) -> bool:
    texts = [block.text for block in blocks if isinstance(block, Paragraph)]
    has_parts = len(texts) < len(blocks) or _is_part_of_page(blocks)
    return not has_parts and sum(map(len, texts)) <= _LONGEST_NAME


def _is_part_of_page(blocks: list[Block]) -> bool:
    headings = sum(isinstance(each, Paragraph) and each.level is not None for each in blocks)
    return 0 < headings < len(blocks) or any(isinstance(each, Grid) for each in blocks)
