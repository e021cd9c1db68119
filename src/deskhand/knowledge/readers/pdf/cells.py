"""Joins the lines of a borderless table into cells, and the cells into rows."""

from bisect import bisect_left
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from deskhand.knowledge.readers.pdf.columns import Columns
from deskhand.knowledge.readers.pdf.model import Box, Phrase, bounds
from deskhand.knowledge.readers.pdf.phrases import is_wrapped
from deskhand.knowledge.readers.pdf.regions import Lines

_LINE_PITCH = 1.75  # the most between two lines of a cell, in font sizes


@dataclass(slots=True, eq=False)
class Block(Box):
    """The text of one cell."""

    phrases: list[Phrase]
    columns: range
    line: int  # its first
    rows: range = range(0)
    is_between_rows: bool = False
    drawn_with: "Block | None" = None  # a cell of its first row, if it stands lower than that

    @property
    def order(self) -> int:
        return self.phrases[0].order

    def add(self, other: "Block") -> None:
        self.phrases += other.phrases
        self.left, self.top, self.right, self.bottom = bounds((self, other))


class Edges:
    """The horizontal rules in a table, and the upper and lower sides of its shaded areas."""

    def __init__(self, edges: list[Box]) -> None:
        self._edges = sorted(edges, key=lambda edge: edge.top)
        self._ys = [edge.top for edge in self._edges]

    def between(self, top: float, bottom: float) -> list[Box]:
        return self._edges[bisect_left(self._ys, top) : bisect_left(self._ys, bottom)]

    def divide(self, top: float, bottom: float, x: float) -> bool:
        return any(edge.left <= x <= edge.right for edge in self.between(top, bottom))

    def band(self, y: float) -> int:
        return bisect_left(self._ys, y)


def is_drawn_by_column(lines: Lines) -> bool:
    """Return whether all of the first column is drawn before any of the last."""
    rows = [line for line in lines if len(line) > 1]
    return len(rows) > 1 and max(row[0].order for row in rows) < min(row[-1].order for row in rows)


def find_blocks(lines: Lines, columns: Columns, edges: Edges) -> list[Block]:
    pieces = [_pieces(line, number, columns) for number, line in enumerate(lines)]
    wrapping = _Wrapping(lines, pieces, columns, edges)
    blocks: list[Block] = []
    lowest: dict[int, Block] = {}
    for line in pieces:
        uppers = [lowest.get(piece.columns[0]) for piece in line]
        is_run_on = wrapping.runs_on(line, uppers)
        for piece, upper in zip(line, uppers, strict=True):
            if upper and (is_run_on or wrapping.is_drawn_as_one(upper, piece)):
                upper.add(piece)
            else:
                blocks.append(piece)
                lowest |= dict.fromkeys(piece.columns, piece)
    return blocks


def assign_rows(blocks: list[Block], trusts_order: bool) -> list[Box]:
    """Give each block the rows that it stands beside, and return the rows' extents."""
    if trusts_order:
        _mark_lowered(blocks)
    level = [block for block in blocks if not block.drawn_with]
    marks: list[float] = []  # the fewest heights such that every block is at one
    for block in sorted(level, key=_core_bottom):
        if not marks or _core_top(block) > marks[-1]:
            marks.append(_core_bottom(block))
    _place(level, marks)
    _place(level, marks := _without_split_rows(level, marks))
    _place(level, marks := _without_false_rows(level, marks))
    for block in sorted(blocks, key=lambda each: -each.order):
        if block.drawn_with:
            block.rows = block.drawn_with.rows[:1]
    members: list[list[Block]] = [[] for _ in marks]
    for block in level:
        if len(block.rows) == 1:
            members[block.rows[0]].append(block)
    return [
        Box(*bounds(row)) if row else Box(0, mark - 1, 0, mark)
        for row, mark in zip(members, marks, strict=True)
    ]


def _mark_lowered(blocks: list[Block]) -> None:
    """Find the merged cells that are drawn with their first row, but stand further down."""
    drawn = sorted(blocks, key=lambda block: block.order)
    tops: defaultdict[int, list[float]] = defaultdict(list)
    for block in blocks:
        tops[block.columns[0]].append(block.y)
    for at in reversed(range(len(drawn))):
        block = drawn[at]
        neighbours = [each for each in drawn[at + 1 : at + 2] if each.columns[0] > block.columns[0]]
        if not neighbours and at and drawn[at - 1].columns[0] < block.columns[0]:
            # The last cell of a row: then the next row starts no lower than it does.
            is_passed = any(each.top < block.bottom for each in drawn[at + 1 : at + 2])
            neighbours = [drawn[at - 1]] if is_passed else []
        for each in neighbours:
            each = each.drawn_with or each
            is_lower = block.y - each.y > 0.3 * block.phrases[0].size and block.top > each.top
            is_clear = not any(each.top < y < block.top for y in tops[block.columns[0]])
            if is_lower and is_clear and block.bottom > each.bottom + 1:
                block.drawn_with = each


def _pieces(line: list[Phrase], number: int, columns: Columns) -> list[Block]:
    pieces: list[Block] = []
    for phrase in line:
        piece = Block(*bounds([phrase]), [phrase], columns.covered_by(phrase), number)
        if pieces and piece.columns[0] in pieces[-1].columns:
            pieces[-1].add(piece)
        else:
            pieces.append(piece)
    return pieces


class _Wrapping:
    """Tells whether a line goes on with the cells above it."""

    def __init__(
        self, lines: Lines, pieces: list[list[Block]], columns: Columns, edges: Edges
    ) -> None:
        self._lines, self._columns, self._edges = lines, columns, edges
        self._trusts_order = not is_drawn_by_column(lines)
        drawn = sorted((phrase for line in lines for phrase in line), key=lambda each: each.order)
        rises = [(a, b) for a, b in pairwise(drawn) if a.baseline - b.baseline > 0.3 * a.size]
        # Spreadsheets draw their wrapped cells after all others.
        self._is_in_passes = any(b.left < a.right and a.top > b.bottom for a, b in rises)
        self._is_cell_by_cell = self._trusts_order and bool(rises) and not self._is_in_passes
        self._line_of = {phrase: line for line in lines for phrase in line}
        most = max(map(len, pieces))
        steps = [
            below[0].phrases[0].baseline - above[0].phrases[0].baseline
            for above, below in pairwise(pieces)
            if below[0].columns[0] == 0 and (len(below) == most or _has_number(below[1:]))
        ]
        self._row_pitch = median(steps) if steps else 0
        numbers = Counter(
            (edges.band(piece.y), piece.columns[0])
            for line in pieces
            for piece in line
            if piece.phrases[0].is_number
        )
        bands = Counter(edges.band(line[0].y) for line in lines)
        crowded = {band for (band, _), count in numbers.items() if count > 1}
        is_banded = len(bands) > 2 and 2 * max(bands.values()) < len(lines) + 2
        self._single_rows = bands.keys() - crowded if is_banded and len(crowded) < 2 else set()

    def is_drawn_as_one(self, upper: Block, piece: Block) -> bool:
        """Go by the order of drawing: most producers finish one cell before they start the next."""
        above, phrase = upper.phrases[-1], piece.phrases[0]
        if not self._trusts_order or phrase.order != above.order + 1:
            return False
        if self._edges.divide(above.y, phrase.y, phrase.x):
            return False
        pitch = phrase.baseline - above.baseline
        if self._is_in_passes or (upper.line == 0 and above.bold and not phrase.bold):
            if above.is_number != phrase.is_number and upper.line == 0:
                return False
            is_run_on = not phrase.text[0].isupper()
            is_close = self._is_tight(upper, piece) and pitch < 1.25 * phrase.size
            if self._is_in_passes and (
                phrase.is_number or not (is_run_on or is_close) or not self._wraps(upper, piece)
            ):
                return False
        first_line = self._line_of[upper.phrases[0]]
        if all(any(p.is_number for p in line[1:]) for line in (first_line, self._line_of[phrase])):
            return False  # each has values of its own
        if first_line[-1].order > phrase.order and pitch < 3 * phrase.size:
            return True
        if not self._may_follow(upper, piece) or (above.is_number and phrase.is_number):
            return False
        if piece.columns[0] > 0:
            return upper.columns == piece.columns or piece.line >= self._columns.header_height
        # A lone line in the first column may as well be a title for the rows below.
        is_offset = len(self._line_of[phrase]) == 1 and pitch < 1.45 * phrase.size
        return above.bold == phrase.bold and (
            is_offset or self._is_tight(upper, piece) or self._wraps(upper, piece)
        )

    def runs_on(self, line: list[Block], uppers: list[Block | None]) -> bool:
        """Go by the layout: return whether every piece of a line continues the cell above it."""
        pairs = [(upper, piece) for upper, piece in zip(uppers, line, strict=True) if upper]
        if (
            self._is_cell_by_cell
            or len(pairs) < len(line)
            or not all(
                self._may_follow(upper, piece)
                and upper.columns == piece.columns
                and not (piece.phrases[0].is_number and upper.phrases[-1].is_number)
                and (
                    upper.phrases[-1].bold == piece.phrases[0].bold
                    or (upper.phrases[-1].bold and upper.line > 1)
                )
                for upper, piece in pairs
            )
        ):
            return False
        if line[0].line == self._columns.header_height and len(line) > 1 and not line[0].columns[0]:
            return False
        first = line[0].phrases[0]
        if pairs[0][0].line < self._columns.header_height and len(line) == 1:
            return first.bold or not first.text[0].isupper()
        if all(self._is_tight(*pair) for pair in pairs) and not _has_number(line[1:]):
            return True
        is_partial = len(line) < len(self._lines[pairs[0][0].line])
        if self._edges.band(line[0].y) in self._single_rows and is_partial:
            return len(line) == 1 or all(self._wraps(*pair) for pair in pairs)
        if _has_number(line) or not all(self._wraps(*pair) for pair in pairs):
            return False
        small = [
            piece.phrases[0].text[0].islower() or piece.phrases[0].text[0] == "(" for piece in line
        ]
        starts = [upper.phrases[0].text[0].islower() for upper, _ in pairs]
        if line[0].columns[0] == 0:
            return small[0] and not starts[0]
        return any(a and not b for a, b in zip(small, starts, strict=True)) or (
            len(line) == 1 and len(self._columns) > 2
        )

    def _may_follow(self, upper: Block, piece: Block) -> bool:
        above, phrase = upper.phrases[-1], piece.phrases[0]
        return phrase.baseline - above.baseline < _LINE_PITCH * max(
            phrase.size, above.size
        ) and not self._edges.divide(above.y, phrase.y, phrase.x)

    def _is_tight(self, upper: Block, piece: Block) -> bool:
        return piece.phrases[0].baseline - upper.phrases[-1].baseline < 0.85 * self._row_pitch

    def _wraps(self, upper: Block, piece: Block) -> bool:
        width = self._columns.boxes[piece.columns[0]].width
        if piece.line < self._columns.header_height:
            width = 0  # names are often broken by hand
        return is_wrapped(upper.phrases[-1].width, piece.phrases[0], width)


def _has_number(pieces: list[Block]) -> bool:
    return any(piece.phrases[0].is_number for piece in pieces)


def _core_top(block: Block) -> float:
    return block.top + 0.25 * block.phrases[0].size


def _core_bottom(block: Block) -> float:
    return max(block.bottom - 0.25 * block.phrases[-1].size, _core_top(block))


def _place(blocks: list[Block], marks: list[float]) -> None:
    for block in blocks:
        first = bisect_left(marks, _core_top(block))
        end = bisect_left(marks, _core_bottom(block) + 0.01)
        if first == end:  # its own row was dropped
            first, end = max(first - 1, 0), min(first + block.is_between_rows, len(marks))
        block.rows = range(first, max(end, first + 1))


def _occupied(blocks: list[Block]) -> tuple[dict[int, set[int]], dict[int, list[Block]]]:
    """Return for each row the columns that have text, and the blocks that are in no other row."""
    taken: defaultdict[int, set[int]] = defaultdict(set)
    own: defaultdict[int, list[Block]] = defaultdict(list)
    for block in blocks:
        for row in block.rows:
            taken[row].update(block.columns)
        if len(block.rows) == 1:
            own[block.rows[0]].append(block)
    return taken, own


def _without_split_rows(blocks: list[Block], marks: list[float]) -> list[float]:
    """Join rows that are one, with one cell at the top of a tall neighbour and one at its foot."""
    _, own = _occupied(blocks)
    linked = {row for block in blocks for row in block.rows[1:]}
    kept, columns = [], set[int]()
    for row, mark in enumerate(marks):
        here = {column for block in own[row] for column in block.columns}
        below = {column for block in own[row + 1] for column in block.columns}
        if row in linked and not here & columns and not (row + 1 in linked and below & columns):
            columns |= here
        else:
            kept.append(mark)
            columns = here
    return kept


def _without_false_rows(blocks: list[Block], marks: list[float]) -> list[float]:
    """Drop the rows that hold only merged cells, centred between the rows that they cover."""
    taken, own = _occupied(blocks)
    middles = [
        median(b.y for b in own[row]) if own[row] else mark for row, mark in enumerate(marks)
    ]
    steps = [below - above for above, below in pairwise(middles)]
    whole = [step for row, step in enumerate(steps) if taken[row] & taken[row + 1]]
    kept = marks[:1]
    for row in range(1, len(marks)):
        columns = {column for block in own[row] for column in block.columns}
        is_free = row + 1 < len(marks) and not columns & (taken[row - 1] | taken[row + 1])
        if own[row] and is_free and kept[-1] == marks[row - 1]:
            pitch = median(whole) if whole else float("inf")
            if steps[row - 1] + steps[row] < 1.6 * pitch:
                for block in own[row]:
                    block.is_between_rows = True
                continue
        kept.append(marks[row])
    return kept
