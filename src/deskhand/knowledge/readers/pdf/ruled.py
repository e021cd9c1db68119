"""Finds the tables whose cells are boxed in by rules."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from deskhand.knowledge.readers.pdf.graphics import THIN
from deskhand.knowledge.readers.pdf.model import Box, Phrase, Placed, Table, bounds
from deskhand.knowledge.readers.pdf.phrases import group_by_baseline, is_wrapped, write_cell
from deskhand.knowledge.readers.table.grid import Cell

_MAX_CROSSINGS = 100_000  # more make a chart or a map
_PADDING = 20  # points, on both sides of a cell's text together


@dataclass(slots=True, eq=False)
class _Area:
    """A cell's rows and columns, each from the first to one past the last."""

    top: int
    bottom: int
    left: int
    right: int
    phrases: list[Phrase] = field(default_factory=list)


def find_ruled_tables(
    phrases: list[Phrase], horizontals: list[Box], verticals: list[Box]
) -> Iterator[Table]:
    if len(horizontals) * len(verticals) > _MAX_CROSSINGS:
        return
    # The smallest first, as a table may stand in a frame.
    for lattice in sorted(_lattices(horizontals, verticals), key=lambda each: each.box.height):
        if table := lattice.read(phrases):
            taken = set(table.phrases)
            phrases = [phrase for phrase in phrases if phrase not in taken]
            yield table


def _lattices(horizontals: list[Box], verticals: list[Box]) -> Iterator["_Lattice"]:
    """Yield each set of rules that touch one another."""
    groups: list[tuple[set[Box], list[Box]]] = []
    for upright in verticals:
        touched = {
            rule
            for rule in horizontals
            if rule.x_overlap(upright) >= -THIN and rule.y_overlap(upright) >= -THIN
        }
        joined = [group for group in groups if group[0] & touched]
        groups = [group for group in groups if not group[0] & touched]
        uprights = [upright, *(each for group in joined for each in group[1])]
        if touched:
            groups.append((touched.union(*(group[0] for group in joined)), uprights))
    for across, uprights in groups:
        lattice = _Lattice(list(across), uprights)
        if len(lattice.xs) > 2 and len(lattice.ys) > 1:
            yield lattice


class _Lattice:
    def __init__(self, horizontals: list[Box], verticals: list[Box]) -> None:
        self.box = box = Box(*bounds(horizontals + verticals))
        self.xs = _edges([rule.x for rule in verticals], box.left, box.right)
        self.ys = _edges([rule.y for rule in horizontals], box.top, box.bottom)
        xs, ys = _centres(self.xs), _centres(self.ys)
        self._walls = {
            (row, bisect_left(self.xs, rule.x))
            for rule in verticals
            for row in range(bisect_left(ys, rule.top), bisect_right(ys, rule.bottom))
        }
        self._floors = {
            (bisect_left(self.ys, rule.y), column)
            for rule in horizontals
            for column in range(bisect_left(xs, rule.left), bisect_right(xs, rule.right))
        }

    def read(self, phrases: list[Phrase]) -> Table | None:
        """Return the table, unless its text has rows or columns that the rules do not show."""
        inside = [phrase for phrase in phrases if self.box.holds(phrase)]
        if len(inside) < 2:
            return None
        areas = self._areas()
        for phrase in inside:
            areas[_place(self.ys, phrase.y), _place(self.xs, phrase.x)].phrases.append(phrase)
        cells = [
            cell
            for area in dict.fromkeys(areas.values())
            for part in self._split_columns(area)
            for cell in self._split_rows(part)
        ]
        full = Counter(cell.top for cell in cells if cell.phrases)
        full_rows = sum(count > 1 for count in full.values())
        if not full_rows or _hides_columns(cells) or self._hides_rows(cells, full_rows):
            return None
        above = self._header_above(phrases, cells)
        placed = self._place_cells(above + cells)
        columns = [Box(left, 0, right, 0) for left, right in pairwise(self.xs)]
        inside += [phrase for cell in above for phrase in cell.phrases]
        table = Table(*bounds([self.box, *inside]), placed, columns, inside, is_ruled=True)
        table.is_fragment = full_rows + bool(above) < 2
        return table

    def _areas(self) -> dict[tuple[int, int], _Area]:
        """Return the area in each place. It reaches as far as no rule stops it."""
        rows, columns = len(self.ys) - 1, len(self.xs) - 1
        areas: dict[tuple[int, int], _Area] = {}
        for top in range(rows):
            for left in range(columns):
                if (top, left) in areas:
                    continue
                right, bottom = left + 1, top + 1
                while right < columns and not (
                    (top, right) in self._walls or (top, right) in areas
                ):
                    right += 1
                while bottom < rows and not (
                    any((bottom, column) in self._floors for column in range(left, right))
                    or any((bottom, column) in self._walls for column in range(left + 1, right))
                ):
                    bottom += 1
                area = _Area(top, bottom, left, right)
                areas |= {(r, c): area for r in range(top, bottom) for c in range(left, right)}
        return areas

    def _split_columns(self, area: _Area) -> list[_Area]:
        """Split an area whose texts keep to the columns, though no rule stands between them."""
        if area.right - area.left == 1 or len(area.phrases) < 2:
            return [area]
        parts: dict[int, _Area] = {}
        for phrase in area.phrases:
            left, right = _place(self.xs, phrase.left + 2), _place(self.xs, phrase.right - 2)
            if left != right:
                return [area]
            parts.setdefault(left, _Area(area.top, area.bottom, left, left + 1)).phrases.append(
                phrase
            )
        is_one_text = all(len(line) == 1 for line in group_by_baseline(area.phrases))
        return [area] if is_one_text or len(parts) == 1 else list(parts.values())

    def _split_rows(self, area: _Area) -> list[_Area]:
        """Split an area that has a text of its own in each row, though no rule is between them."""
        if area.bottom - area.top == 1 or len(area.phrases) < 2:
            return [area]
        rows: defaultdict[int, list[Phrase]] = defaultdict(list)
        for phrase in sorted(area.phrases, key=lambda each: each.y):
            rows[_place(self.ys, phrase.y)].append(phrase)
        if len(rows) == 1 or not all(
            below[0].baseline - above[-1].baseline > 1.6 * below[0].size
            or (below[0].is_number and above[-1].is_number)
            for above, below in pairwise(rows.values())
        ):
            return [area]
        return [_Area(row, row + 1, area.left, area.right, each) for row, each in rows.items()]

    def _hides_rows(self, cells: list[_Area], full_rows: int) -> bool:
        """Return whether many rows share one box, or the boxes hold columns of prose."""
        if full_rows == 1 and sum(len(cell.phrases) > 1 for cell in cells) > 1:
            return True
        stacks: Counter[int] = Counter()
        for cell in cells:
            if len(cell.phrases) < 4:
                continue
            lines = group_by_baseline(cell.phrases)
            if full_rows == 1 and len(lines) > 8:
                return True
            numbers = sum(line[0].is_number for line in lines)
            breaks = sum(
                not is_wrapped(above[-1].right - above[0].left, line[0], self._width(cell))
                for above, line in pairwise(lines)
            )
            is_list = full_rows <= 3 and breaks >= 3 and 3 * breaks > 2 * len(lines)
            stacks[cell.top] += 1 if is_list or numbers >= 4 else 0
            if numbers >= 4 and 3 * numbers > 2 * len(lines) and full_rows <= len(lines):
                return True
        return any(count > 1 for count in stacks.values()) or (
            full_rows < 4 and _has_common_gap(cells)
        )

    def _header_above(self, phrases: list[Phrase], cells: list[_Area]) -> list[_Area]:
        """Return the names of the columns, if they stand just above the top rule."""
        near = [
            phrase
            for phrase in phrases
            if 0 < self.box.top - phrase.y < 1.5 * phrase.size and self.box.x_overlap(phrase) > 0
        ]
        first_row = [phrase for cell in cells if cell.top == 0 for phrase in cell.phrases]
        places = [_place(self.xs, phrase.left + 2) for phrase in near]
        if (
            len(set(places)) < max(2, len(self.xs) - 2, len(near))
            or places != [_place(self.xs, phrase.right - 2) for phrase in near]
            or all(phrase.bold for phrase in first_row)
            or not (all(each.bold for each in near) or any(each.is_number for each in first_row))
        ):
            return []
        return [_Area(-1, 0, at, at + 1, [each]) for at, each in zip(places, near, strict=True)]

    def _place_cells(self, cells: list[_Area]) -> list[Placed]:
        by_row: defaultdict[int, list[_Area]] = defaultdict(list)
        for cell in cells:
            by_row[cell.top].append(cell)
        heights = {
            row: self._stacked_rows(areas)
            for row, areas in sorted(by_row.items())
            if any(area.phrases for area in areas)
        }
        starts, total = {}, 0
        for row in range(-1, len(self.ys)):
            starts[row], total = total, total + heights.get(row, 0)
        placed = []
        for area in cells:
            top, rows = starts[area.top], starts[area.bottom] - starts[area.top]
            lines = group_by_baseline(area.phrases)
            is_stacked = area.bottom - area.top == 1 and len(lines) == rows > 1
            for at, part in enumerate(lines if is_stacked else [area.phrases] if rows else []):
                text = write_cell(part, self._width(area)) if part else ""
                is_bold = bool(part) and all(phrase.bold for phrase in part)
                size = (1 if is_stacked else rows, area.right - area.left)
                placed.append(Placed(top + at, area.left, Cell(text, *size, is_bold)))
        return placed

    def _stacked_rows(self, areas: list[_Area]) -> int:
        """Return how many rows are typed into one, as "Small, Large" beside "4.50, 6.50"."""
        stacks = [
            (group_by_baseline(area.phrases), self._width(area))
            for area in areas
            if len(area.phrases) > 1 and area.bottom - area.top == 1
        ]
        counts = {len(lines) for lines, _ in stacks}
        numeric = [all(line[0].is_number for line in lines) for lines, _ in stacks]
        if len(stacks) < 2 or len(counts) > 1 or not any(numeric):
            return 1
        for (lines, width), is_numeric in zip(stacks, numeric, strict=True):
            if not is_numeric and any(
                is_wrapped(above[-1].right - above[0].left, line[0], width)
                and line[0].text[0].islower()
                for above, line in pairwise(lines)
            ):
                return 1
        return counts.pop()

    def _width(self, area: _Area) -> float:
        return self.xs[area.right] - self.xs[area.left] - _PADDING


def _hides_columns(cells: list[_Area]) -> bool:
    """Return whether most lines of some column have several values, with no rule between them."""
    lines: Counter[int] = Counter()
    split: Counter[int] = Counter()
    for cell in cells:
        for line in group_by_baseline(cell.phrases):
            lines[cell.left] += 1
            split[cell.left] += any(
                b.left - a.right > 0.7 * b.size and b.is_number for a, b in pairwise(line)
            )
    return any(count >= 3 and 2 * count > lines[column] for column, count in split.items())


def _has_common_gap(cells: list[_Area]) -> bool:
    """Return whether text starts again after a blank line, at one height in three cells."""
    starts = Counter(
        round(line[0].baseline / 3)
        for cell in cells
        for above, line in pairwise(group_by_baseline(cell.phrases))
        if line[0].baseline - above[0].baseline > 1.8 * line[0].size
    )
    return max(starts.values(), default=0) > 2


def _edges(positions: list[float], start: float, end: float) -> list[float]:
    """Return the rules' positions, with the ends of a table that is open at its sides."""
    edges = sorted(set(positions))
    return [start] * (edges[0] - start > 2 * THIN) + edges + [end] * (end - edges[-1] > 2 * THIN)


def _centres(edges: list[float]) -> list[float]:
    return [(start + end) / 2 for start, end in pairwise(edges)]


def _place(edges: list[float], position: float) -> int:
    return min(max(bisect_right(edges, position) - 1, 0), len(edges) - 2)
