"""Finds how far the merged cells of a borderless table reach."""

from itertools import pairwise

from deskhand.knowledge.readers.pdf.cells import Block, Edges
from deskhand.knowledge.readers.pdf.model import Box


class Spans:
    """Widens blocks over the empty places that belong to them."""

    def __init__(
        self, blocks: list[Block], rows: list[Box], columns: list[Box], edges: Edges
    ) -> None:
        self._blocks, self._rows, self._columns, self._edges = blocks, rows, columns, edges
        self._at = {(r, c): block for block in blocks for r in block.rows for c in block.columns}

    def widen_groups(self, header_rows: int, walls: list[Box]) -> None:
        """Spread each name in a header's upper rows over the columns that it heads."""
        for row in reversed(range(header_rows - 1)):
            groups = [b for b in self._blocks if b.rows[-1] == row and b.columns[0] > 0]
            groups = [b for b in groups if any((row + 1, c) in self._at for c in b.columns)]
            groups.sort(key=lambda block: block.left)
            free = [
                column
                for column in range(1, len(self._columns))
                if (row + 1, column) in self._at
                and (self._at.get((row, column)) in (None, *groups))
            ]
            equal = self._equal_groups(groups, free, row)
            for at, block in enumerate(groups):
                reach = self._reach(block, free, row)
                columns = self._drawn_span(block, reach, walls) or (
                    equal[at] if equal else self._aligned_span(block, reach, groups[at + 1 :])
                )
                self._claim(block, block.rows, columns)

    def widen_values(self, header_rows: int) -> None:
        """Give a text that runs over several columns the empty places beside it too."""
        others = list(range(1, len(self._columns)))
        for block in self._blocks:
            if len(block.columns) > 1 and block.columns[0] and block.rows[0] >= header_rows:
                reach = self._reach(block, others, block.rows[0])
                starts_column = abs(block.left - self._columns[block.columns[0]].left) < 2
                first = block.columns[0] if starts_column else reach.start
                centre = (self._columns[first].left + self._columns[reach[-1]].right) / 2
                is_centred = abs(centre - block.x) < 2 * block.phrases[0].size
                if not block.phrases[0].is_number and (starts_column or is_centred):
                    self._claim(block, block.rows, range(first, reach.stop))

    def deepen(self, header_rows: int) -> None:
        """Extend each merged cell over its rows."""
        for column in range(len(self._columns)):
            blocks = [
                b for b in self._blocks if b.columns[0] == column and b.rows[0] >= header_rows
            ]
            blocks.sort(key=lambda block: block.top)
            if sum(len(block.rows) for block in blocks) >= len(self._rows) - header_rows:
                continue
            is_merged = any(block.drawn_with for block in blocks)
            for block in blocks:
                rows = self._ruled_rows(block, header_rows)
                if rows == block.rows and (block.drawn_with or (is_merged and column == 0)):
                    rows = self._rows_below(block, header_rows)
                    if block is blocks[-1] and block.drawn_with:
                        rows = self._last_rows(block, rows, blocks[:-1])
                self._claim(block, rows, block.columns)
            if not is_merged and (column == 0 or any(block.is_between_rows for block in blocks)):
                self._tile(blocks, header_rows)

    def _claim(self, block: Block, rows: range, columns: range) -> None:
        places = [(row, column) for row in rows for column in columns]
        if places and all(self._at.get(place, block) is block for place in places):
            block.rows, block.columns = rows, columns
            self._at |= dict.fromkeys(places, block)

    def _reach(self, block: Block, free: list[int], row: int) -> range:
        """Return the columns around a block that nothing else in its row has taken."""
        first, last = block.columns[0], block.columns[-1]
        while first - 1 in free and (row, first - 1) not in self._at:
            first -= 1
        while last + 1 in free and (row, last + 1) not in self._at:
            last += 1
        return range(first, last + 1)

    def _equal_groups(self, groups: list[Block], free: list[int], row: int) -> list[range]:
        """Return each group's columns, if all have the same names under them, or stand alike."""
        if len(groups) < 2:
            return []
        names = [" ".join(p.text for p in self._at[row + 1, c].phrases) for c in free]
        for size in range(len(free) // len(groups), 1, -1):
            for start in reversed(range(len(free) - size * len(groups) + 1)):
                spans = [range(first, first + size) for first in free[start::size][: len(groups)]]
                if spans[-1].stop > len(self._columns):
                    continue
                ends = [(self._columns[span[0]], self._columns[span[-1]]) for span in spans]
                offsets = [
                    (block.x - (first.left + last.right) / 2) * (size - 1) / (last.x - first.x)
                    for block, (first, last) in zip(groups, ends, strict=True)
                ]
                is_alike = max(map(abs, offsets)) < 0.47 and max(offsets) - min(offsets) < 0.3
                first_names = names[start : start + size]
                if is_alike or names[start : start + size * len(groups)] == first_names * len(
                    groups
                ):
                    return spans
        return []

    def _drawn_span(self, block: Block, reach: range, walls: list[Box]) -> range | None:
        """Return the columns that a rule under the block, or one on each side of it, marks out."""
        below = self._rows[block.rows[-1] + 1]
        boxes = [e for e in self._edges.between(block.y, below.y) if e.left <= block.x <= e.right]
        xs = [wall.x for wall in walls if wall.top < block.y < wall.bottom]
        if left := [x for x in xs if x < block.x]:
            right = min((x for x in xs if x > block.x), default=self._columns[-1].right)
            boxes.append(Box(max(left), 0, right, 0))
        for box in sorted(boxes, key=lambda each: each.width):
            inside = [c for c, each in enumerate(self._columns) if box.left <= each.x <= box.right]
            if inside and inside[0] in reach and inside[-1] in reach:
                return range(inside[0], inside[-1] + 1)
        return None

    def _aligned_span(self, block: Block, reach: range, later: list[Block]) -> range:
        """Return the columns over which a name is centred, or from whose left side it starts."""
        boxes, own = self._columns, block.columns
        under = self._at.get((block.rows[-1] + 1, own[0]))
        starts_column = abs(block.left - boxes[own[0]].left) < 1.5
        if starts_column and not (under and abs(under.x - block.x) < 1):
            return range(own[0], reach.stop)

        def misfit(columns: range) -> float:
            first, last = boxes[columns[0]], boxes[columns[-1]]
            # The text's extent says little of the cell's, so the centre is only known roughly.
            left = (boxes[columns[0] - 1].right + first.left) / 2
            centres = (first.left + last.right) / 2, (left + last.right) / 2
            pitch = (boxes[-1].right - boxes[1].left) / (len(boxes) - 1)
            left_over = 0 if later else reach.stop - columns.stop
            unused = left_over + columns.start - reach.start
            error = min(abs(centre - block.x) for centre in centres) / pitch
            return error + 0.3 * unused + 0.3 * (len(columns) == 1)

        firsts, stops = range(reach.start, own.start + 1), range(own.stop, reach.stop + 1)
        return min((range(first, stop) for first in firsts for stop in stops), key=misfit)

    def _is_free(self, row: int, block: Block, header_rows: int) -> bool:
        return header_rows <= row < len(self._rows) and (row, block.columns[0]) not in self._at

    def _ruled_rows(self, block: Block, header_rows: int) -> range:
        """Return the rows between the rules above and below a block, if it is alone there."""

        def is_open(upper: int) -> bool:
            top, bottom = self._rows[upper].y, self._rows[upper + 1].y
            if self._edges.divide(top, bottom, block.x):
                return False
            return bool(self._edges.between(top, bottom)) or block.columns[0] == 0

        first, last = block.rows[0], block.rows[-1]
        while self._is_free(first - 1, block, header_rows) and is_open(first - 1):
            first -= 1
        while self._is_free(last + 1, block, header_rows) and is_open(last):
            last += 1
        is_closed_above = first == header_rows or not is_open(first - 1)
        is_closed_below = last + 1 == len(self._rows) or not is_open(last)
        is_everything = first == header_rows and last + 1 == len(self._rows)
        is_boxed = is_closed_above and is_closed_below and not is_everything
        return range(first, last + 1) if is_boxed else block.rows

    def _rows_below(self, block: Block, header_rows: int) -> range:
        """Return the rows of a merged cell whose first row is known."""
        first, last = block.rows[0], block.rows[-1]
        while self._is_free(last + 1, block, header_rows) and (
            block.columns[0] == 0
            or self._offset(block, first, last + 1) < self._offset(block, first, last)
        ):
            last += 1
        return range(first, last + 1)

    def _last_rows(self, block: Block, rows: range, others: list[Block]) -> range:
        """Return the last cell's rows, aligned like the others. The rest are the next page's."""
        lowered = [each for each in others[1:] if each.drawn_with]  # the first may be cut
        if not lowered:
            return rows
        if all(self._offset(b, b.rows[0], b.rows[-1]) < b.phrases[0].size / 2 for b in lowered):
            last = min(rows, key=lambda row: self._offset(block, rows[0], row))
        else:
            last = min(rows, key=lambda row: abs(self._rows[row].bottom - block.bottom))
        return range(rows[0], last + 1)

    def _tile(self, blocks: list[Block], header_rows: int) -> None:
        """Give the blocks all rows of their column, if each is then centred on its own."""
        is_centred = any(block.is_between_rows for block in blocks)
        starts_at_top = bool(blocks) and blocks[0].rows[0] == header_rows
        first, tiles = header_rows, []
        limits = [below.rows[0] for _, below in pairwise(blocks)] + [len(self._rows)]
        for block, limit in zip(blocks, limits, strict=False):
            lasts = range(block.rows[-1], max(limit, block.rows.stop))
            last = min(lasts, key=lambda each: self._offset(block, first, each))
            may_be_cut = is_centred and (block is blocks[0] or block is blocks[-1])
            if self._offset(block, first, last) > 0.3 * block.phrases[0].size and not may_be_cut:
                return
            tiles.append(range(first, last + 1))
            first = last + 1
        # Cells at the tops of their rows may look centred by chance, but hardly three of them.
        is_sure = is_centred or not starts_at_top or sum(len(tile) > 1 for tile in tiles) > 2
        if is_sure and first == len(self._rows):
            for block, rows in zip(blocks, tiles, strict=True):
                self._claim(block, rows, block.columns)

    def _offset(self, block: Block, first: int, last: int) -> float:
        return abs((self._rows[first].top + self._rows[last].bottom) / 2 - block.y)
