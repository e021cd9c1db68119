"""Finds the tables that show by the alignment of their text, with few rules or none."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from deskhand.knowledge.readers.pdf.cells import (
    Block,
    Edges,
    assign_rows,
    find_blocks,
    is_drawn_by_column,
)
from deskhand.knowledge.readers.pdf.columns import Columns
from deskhand.knowledge.readers.pdf.model import Box, Phrase, Placed, Table, bounds
from deskhand.knowledge.readers.pdf.phrases import LIST_MARKER, write_cell
from deskhand.knowledge.readers.pdf.regions import Lines, find_regions, is_prose
from deskhand.knowledge.readers.pdf.spans import Spans
from deskhand.knowledge.readers.table.grid import Cell

_PAGE_NUMBER = re.compile(r"\d{1,4}|[ivx]{1,5}")
_CODE = re.compile(r"[{}\\=]|\w\(\w*[,)]\S|^##")


def find_borderless_tables(
    phrases: list[Phrase], horizontals: list[Box], walls: list[Box], *, follows_table: bool
) -> Iterator[Table]:
    """Yield the tables. After a page that ends in one, even what looks like prose may go on."""
    for lines in find_regions(phrases):
        inside = [phrase for line in lines for phrase in line]
        box = Box(*bounds(inside))
        columns = Columns(lines)
        if len(columns) < 2 or _is_code(inside):
            continue
        lines = [
            [part for phrase in line for part in columns.split(phrase)] if len(line) > 1 else line
            for line in lines
        ]
        edges = Edges([edge for edge in horizontals if box.x_overlap(edge) > 0])
        blocks = find_blocks(lines, columns, edges)
        rows = assign_rows(blocks, not is_drawn_by_column(lines))
        by_column = [[b for b in blocks if b.columns[0] == c] for c in range(len(columns))]
        is_ragged = _is_ragged(lines, blocks, columns)
        is_prose_like = (
            is_ragged
            or _is_menu(by_column)
            or _is_list(by_column)
            or _is_contents(by_column)
            or _is_layout(lines, by_column)
        )
        has_values = sum(map(_is_values, by_column[1:])) > 1 and len(rows) > 4
        has_names = len(lines[0]) > 2 and all(each.bold for each in lines[0]) and len(rows) > 2
        is_lost = is_ragged and (has_values or has_names)
        if is_prose_like and not (follows_table or is_lost):
            continue
        subheadings = _widen_subheadings(blocks, box, len(columns))
        header_rows = min([_header_rows(blocks, columns), *subheadings])
        spans = Spans(blocks, rows, columns.boxes, edges)
        spans.widen_groups(header_rows, walls)
        spans.widen_values(header_rows)
        spans.deepen(header_rows)
        cells = [_place(block, columns) for block in blocks]
        table = Table(*bounds([box]), cells, columns.boxes, inside)
        table.is_fragment = is_prose_like or _is_fragment(blocks, len(columns))
        table.only_continues, follows_table = is_prose_like, False
        table.is_doubtful = is_lost or (
            not is_prose_like and _is_doubtful(blocks, by_column, header_rows)
        )
        yield table


def _header_rows(blocks: list[Block], columns: Columns) -> int:
    """Return how many rows end above the first line of values."""
    height = columns.header_height
    first_values = min((block.rows[0] for block in blocks if block.line >= height), default=height)
    return min(first_values, max((b.rows.stop for b in blocks if b.line < height), default=0))


def _widen_subheadings(blocks: list[Block], table: Box, width: int) -> list[int]:
    """Give each title that is centred among the rows all columns. Return their rows."""
    counts = Counter(row for block in blocks for row in block.rows)
    first_full = min(
        (row for row, count in counts.items() if count >= max(width - 1, 2)), default=0
    )
    rows = []
    for block in blocks:
        phrase, row = block.phrases[0], block.rows[0]
        is_lone = row > first_full and all(counts[each] == 1 for each in block.rows)
        is_title = not phrase.is_number and (phrase.bold or len(block.columns) > 1)
        if is_lone and is_title and abs(block.x - table.x) < 0.1 * table.width:
            block.columns = range(width)
            rows.append(row)
    return rows


def _is_ragged(lines: Lines, blocks: list[Block], columns: Columns) -> bool:
    """Return whether the gaps are those of loose prose or formulas, which make no even columns."""
    body = [block for block in blocks if block.line >= columns.header_height] or blocks
    by_column: defaultdict[int, list[Phrase]] = defaultdict(list)
    for block in body:
        by_column[block.columns[0]] += block.phrases[:1]
    strays = sum(
        len(block.columns) > 1
        or any(a.y_overlap(b) > a.size / 2 and not b.is_number for a, b in pairwise(block.phrases))
        for block in body
        if block.columns[0] or len(lines[block.line]) > 1
    )
    for column, phrases in by_column.items():
        if column and len(phrases) > 1 and not all(each.is_number for each in phrases):
            strays += sum(not _has_twin(phrase, phrases) for phrase in phrases)
    sizes = Counter(block.columns[0] for block in blocks)
    is_sparse = len(columns) > 3 and 3 * sum(size < 2 for size in sizes.values()) > len(columns)
    return 4 * strays > len(body) or (is_sparse and len({block.line for block in body}) > 3)


def _has_twin(phrase: Phrase, column: list[Phrase]) -> bool:
    return any(other is not phrase and phrase.is_in_line_with(other) for other in column)


def _is_menu(columns: list[list[Block]]) -> bool:
    """Return whether names with one price each have descriptions between them, and no header."""
    if len(columns) > 2 or not all(block.phrases[0].is_number for block in columns[1]):
        return False
    return 2 * sum(len(block.phrases) for block in columns[0]) > 3 * len(columns[1]) and (
        len({phrase.bold for block in columns[0] for phrase in block.phrases}) > 1
        or len(columns[0]) > len(columns[1])
    )


def _place(block: Block, columns: Columns) -> Placed:
    width = columns.boxes[block.columns[-1]].right - columns.boxes[block.columns[0]].left
    is_bold = all(phrase.bold for phrase in block.phrases)
    cell = Cell(write_cell(block.phrases, width), len(block.rows), len(block.columns), is_bold)
    return Placed(block.rows[0], block.columns[0], cell)


def _is_values(blocks: list[Block]) -> bool:
    return 2 * sum(block.phrases[0].is_number for block in blocks) >= max(len(blocks), 1)


def _is_code(phrases: list[Phrase]) -> bool:
    """Return whether the text is a program's or a formula, whose alignment means nothing."""
    return 5 * sum(bool(_CODE.search(phrase.text)) for phrase in phrases) > len(phrases)


def _is_list(columns: list[list[Block]]) -> bool:
    """Return whether the first of two columns holds only the numbers or bullets of a list."""
    if len(columns) > 2 or _is_values(columns[1]):
        return False
    beside = {block.rows[0] for block in columns[1]}
    marks = [block.phrases[0].text for block in columns[0] if block.rows[0] in beside]
    return all(LIST_MARKER.fullmatch(mark) or len(mark) == 1 for mark in marks)


def _is_contents(columns: list[list[Block]]) -> bool:
    """Return whether the last column holds only page numbers, which never fall."""
    texts = [block.phrases[0].text for block in columns[-1]]
    if len(texts) < 3 or not all(map(_PAGE_NUMBER.fullmatch, texts)):
        return False
    pages = [int(text) for text in texts if text.isdecimal()]
    has_titles = not _is_values(columns[-2])
    return has_titles and len(columns) < 5 and pages == sorted(pages)


def _is_layout(lines: Lines, columns: list[list[Block]]) -> bool:
    """Return whether the columns are separate texts side by side, as in a letterhead or a form."""
    if len(lines) > 1 and any(word.is_inserted for each in lines[0] for word in each.words):
        return not any(map(_is_values, columns[1:]))
    if any(word.suffix[:1] == ":" for line in lines for each in line for word in each.words):
        return True
    if any(map(_is_values, columns[1:])):
        return False
    has_header = len(lines[0]) > 1 and all(phrase.bold for phrase in lines[0])
    texts = [
        [phrase for block in column for phrase in block.phrases] for column in columns if column
    ]
    if is_drawn_by_column(lines):
        is_full = all(len(line) == len(columns) for line in lines)
        has_labels = all(phrase.text.endswith(":") for phrase in texts[0])
        return not (is_full and (has_labels or (has_header and len(lines) > 3))) or any(
            map(is_prose, texts)
        )
    if has_header:
        return False
    is_flush_right = len(columns) == 2 and _spread([p.right for p in texts[-1]]) < 2
    is_letterhead = is_flush_right and _spread([p.left for p in texts[-1]]) > 2
    return (is_letterhead and len(lines) < 8) or all(map(is_prose, texts))


def _spread(values: list[float]) -> float:
    return max(values) - min(values)


def _is_fragment(blocks: list[Block], width: int) -> bool:
    counts = Counter(row for block in blocks for row in block.rows)
    full = sum(count > 1 for count in counts.values())
    if full != 2:
        return full < 2
    # Two lines may have a gap in the same place by chance.
    has_values = any(block.phrases[0].is_number for block in blocks if block.columns[0])
    is_named = all(block.phrases[0].bold for block in blocks if block.rows[0] == 0)
    return not (has_values or is_named or min(counts.values()) == width > 2)


def _is_doubtful(blocks: list[Block], columns: list[list[Block]], header_rows: int) -> bool:
    """Return whether a number has no single column, or shares its place with another."""
    places = Counter((r, c) for block in blocks for r in block.rows for c in block.columns)
    if max(places.values()) > 1:
        return True
    for block in blocks:
        if block.rows[0] >= header_rows and any(
            a.is_number and b.is_number and a.y_overlap(b) > 0 and b.left - a.right > b.size
            for a, b in pairwise(block.phrases)
        ):
            return True
    counts = Counter(block.rows[0] for block in blocks)
    if any(
        len(b.columns) > 1 and b.rows[0] >= header_rows and counts[b.rows[0]] > 3
        for b in columns[0]
    ):
        return True
    named = {c for block in blocks if block.rows[0] < header_rows for c in block.columns}
    values = {c for c, column in enumerate(columns) if c and _is_values(column)}
    return len(named) > 1 and bool(values - named)
