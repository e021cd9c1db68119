"""Makes a grid of a Word table, unless the table only lays out the page."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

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


def read_table(
    table: Element, styles: Styles, read_blocks: Callable[[Element, Format], list[Block]]
) -> list[Block]:
    style = styles.get(find(table, "tblPr/tblStyle"), "table")
    first_row = style.first_row if _shows_first_row(find(table, "tblPr/tblLook")) else None
    grid, cells = Grid(), []
    above: dict[int, _Cell] = {}
    rows = (row for row in _unwrap(table, "tr") if find(row, "trPr/del") is None)
    for number, row in enumerate(rows, 1):
        # Word repeats only those marked rows that begin the table.
        if is_on(find(row, "trPr/tblHeader")) and len(grid.header_rows) == number - 1:
            grid.header_rows.add(number)
        format = style.format | (first_row if first_row and number == 1 else {})
        column, placed = integer(find(row, "trPr/gridBefore")), dict[int, _Cell]()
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
                blocks = [] if is_empty else read_blocks(element, format)
                placed[column] = _Cell(number, column, width, list(filter(_has_text, blocks)))
                cells.append(placed[column])
            column += width
        above = placed
    if len(grid.header_rows) > 2 and len(grid.header_rows) == max(
        (c.row for c in cells), default=0
    ):
        grid.header_rows.clear()  # the whole table was selected when it was marked
    cells = [cell for cell in cells if cell.blocks]
    if _is_layout(cells):
        return [block for cell in cells for block in cell.blocks]
    for cell in cells:
        made = to_cell(cell.blocks, cell.rows, cell.columns)
        made.strong |= cell.row == 1 and first_row is not None and "b" not in first_row
        grid.put(cell.row, cell.column, made)
    return [grid]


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
