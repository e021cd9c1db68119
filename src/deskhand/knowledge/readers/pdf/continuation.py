"""Joins the parts of a table that a page break, a gap or a subheading has cut apart."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise, product

from deskhand.knowledge.readers.pdf.model import HEADING_SCALE, Box, Line, Placed, Table, is_number
from deskhand.knowledge.readers.table.grid import Cell, Grid

_MAX_HEADER_ROWS = 5
_MAX_LINES_BETWEEN = 3
_WIDEST_GAP = 90  # points, between two parts on one page
_DIGITS = re.compile(r"\d+")


class OpenTable:
    """A table that may still go on."""

    def __init__(self, table: Table, page: int) -> None:
        self.page = self.first_page = page
        self.doubtful_pages = {page} if table.is_doubtful else set()
        self.fragments = [(page, table.lines)] if table.is_fragment else []
        self._cells = table.cells
        self._columns = table.columns
        self._last = table
        self._pages = [page] * table.row_count
        self._breaks: list[int] = []  # the first row of each later page
        self._top_rows = _row_texts(table.cells)[:_MAX_HEADER_ROWS]
        self._shapes = _shapes(table.cells)

    @property
    def is_table(self) -> bool:
        return not self.fragments

    def extend(self, table: Table, page: int, between: list[tuple[int, Line]]) -> bool:
        """Add the next table and the lines before it, if it is more of this one."""
        rows = _row_texts(table.cells)
        repeated = self._repeated_rows(rows)
        places = self._match_columns(
            table,
            bool(repeated),
            is_strict=page == self.page or bool(between) or table.only_continues,
        )
        if places is None or len(between) > _MAX_LINES_BETWEEN:
            return False
        cells = [_moved(each, places, repeated) for each in table.cells if each.row >= repeated]
        if not self._goes_on(table, cells, page, [line for _, line in between], bool(repeated)):
            return False
        for line_page, line in between:
            if line_page != self.page and self._take_rest_of_cell(line):
                continue
            is_heading = line.size > HEADING_SCALE * table.phrases[0].size
            cell = Cell(line.text, 1, len(self._columns), is_heading or len(between) == 1)
            self._cells.append(Placed(len(self._pages), 0, cell))
            self._pages.append(line_page)
        if page != self.page and not between:
            cells = self._mend_row(cells)
            self._breaks.append(len(self._pages))
        for each in cells:
            each.row += len(self._pages)
        self._cells += cells
        end = max((each.row + each.cell.rows for each in cells), default=0)
        self._pages += [page] * (end - len(self._pages))
        if self.fragments:
            self.fragments += [(at, [line]) for at, line in between] + [(page, table.lines)]
            self._top_rows = _row_texts(self._cells)[:_MAX_HEADER_ROWS]
            self._shapes = _shapes(self._cells)
            if not table.is_fragment or table.is_ruled or (len(self._pages) > 2 and self._shapes):
                self.fragments = []
        self.doubtful_pages |= {page} if table.is_doubtful else set()
        self.page, self._last = page, table
        return True

    def grid(self) -> Grid:
        self._mend_spans()
        self._mend_first_column()
        grid = Grid()
        grid.pages = dict(enumerate(self._pages, 1))
        for each in self._without_overlaps():
            grid.put(each.row + 1, each.column, each.cell)
        return grid

    def _without_overlaps(self) -> list[Placed]:
        """Return the cells such that none hides another's text."""
        corners: dict[tuple[int, int], Placed] = {}
        for each in self._cells:
            if (
                each.cell.text
                and (first := corners.setdefault((each.row, each.column), each)) is not each
            ):
                first.cell.text += f"\n{each.cell.text}"
                self.doubtful_pages.add(self._pages[each.row])
        for each in corners.values():
            rows = range(each.row, each.row + each.cell.rows)
            columns = range(each.column, each.column + each.cell.columns)
            if sum(place in corners for place in product(rows, columns)) > 1:
                each.cell.rows = each.cell.columns = 1
                self.doubtful_pages.add(self._pages[each.row])
        return list(corners.values())

    def _repeated_rows(self, rows: list[list[str]]) -> int:
        """Return how many rows repeat the header, which may have a title above it only once."""
        for start in range(min(3, len(self._top_rows))):
            count = 0
            for row, top_row in zip(rows, self._top_rows[start:], strict=False):
                if row != top_row:
                    break
                count += 1
            if any(len(row) > 1 for row in rows[:count]):
                return count
        return 0

    def _match_columns(self, table: Table, has_header: bool, is_strict: bool) -> list[int] | None:
        """Return which of this table's columns each of the other's is."""
        own, others = self._columns, table.columns
        if has_header and len(own) == len(others):
            return list(range(len(own)))
        is_strict |= self._last.is_ruled and table.is_ruled
        # Facing pages may have different margins.
        for shift in (0, others[0].left - own[0].left):
            shifted = [Box(each.left - shift, 0, each.right - shift, 0) for each in others]
            places = [_match(column, own) for column in shifted]
            found = [place for place in places if place is not None]
            if len(set(found)) < len(others):
                continue
            aligned = sum(
                _is_aligned(own[at], each) for at, each in zip(found, shifted, strict=True)
            )
            if aligned >= (len(others) - (len(others) > 2) if is_strict or shift else 1):
                return found
        return None

    def _goes_on(
        self, table: Table, cells: list[Placed], page: int, between: list[Line], has_header: bool
    ) -> bool:
        is_same_page = page == self.page
        if has_header:
            return not between and not is_same_page
        if table.only_continues and (between or is_same_page or self.fragments):
            return False
        if table.is_ruled != self._last.is_ruled and not (table.is_fragment or self.fragments):
            return False
        if is_same_page and not -5 < table.top - self._last.bottom < _WIDEST_GAP:
            return False
        if _has_header(cells) and not (self.fragments and not between and not self._shapes):
            return False
        if not (between or is_same_page):
            return True
        if len(self._pages) == 1 and not self._shapes and all(e.cell.strong for e in self._cells):
            return len(between) < 2 and not table.is_fragment  # a header, set apart from its rows
        if between or self._shapes:
            is_named = _has_header(self._cells[:200]) or not between
            return is_named and bool(self._shapes & _shapes(cells))
        return table.top - self._last.bottom < _WIDEST_GAP / 3

    def _take_rest_of_cell(self, line: Line) -> bool:
        """Add a line at the top of a page to the cell whose sentence it ends."""
        column = _match(line, self._columns) if line.text[0].islower() else None
        above = self._last_row().get(column) if column is not None else None
        if above:
            above.text += f" {line.text}"
        return above is not None

    def _last_row(self) -> dict[int, Cell]:
        return {
            each.column: each.cell
            for each in self._cells[-40 * len(self._columns) :]
            if each.row + each.cell.rows == len(self._pages) and each.cell.text
        }

    def _mend_row(self, cells: list[Placed]) -> list[Placed]:
        """Add the rest of a row that the page break cut to its cells. Return the other cells."""
        above = self._last_row()
        first = [each for each in cells if each.row == 0 and each.cell.text]
        rest = [each for each in first if each.cell.rows == 1]
        if not rest or len(first) >= len(above) or any(is_number(e.cell.text) for e in rest):
            return cells
        if any(each.column not in above or each.cell.columns > 1 for each in rest):
            return cells
        runs_on = any(
            each.cell.text[0].islower() and not above[each.column].text[0].islower()
            for each in rest
        )
        if not runs_on and not (len(first) == 1 and rest[0].column):
            return cells
        for each in rest:
            above[each.column].text += f" {each.cell.text}"
        kept = [each for each in cells if each.row or each.cell.rows > 1]
        for each in kept:
            if each.row:
                each.row -= 1
            else:
                each.cell.rows -= 1
        return kept

    def _mend_spans(self) -> None:
        """Extend the merged cells that a page break cut, whose text is on only one of the pages."""
        if not self._breaks:
            return
        columns: defaultdict[int, dict[int, Placed]] = defaultdict(dict)
        for each in self._cells:
            if each.cell.text:
                for column in range(each.column, each.column + each.cell.columns):
                    columns[column] |= dict.fromkeys(
                        range(each.row, each.row + each.cell.rows), each
                    )
        breaks = set(self._breaks)
        first_values = next((e.row for e in self._cells if e.column and is_number(e.cell.text)), 0)
        for column, filled in columns.items():
            gaps = [gap for gap in _gaps(filled, len(self._pages)) if gap.stop > first_values]
            cut = [gap for gap in gaps if gap.start in breaks or gap.stop in breaks]
            has_spans = any(e.cell.rows > 1 and e.row for e in filled.values())
            # Where other cells are empty too, these may simply be.
            if len(cut) < len(gaps) or not (has_spans or (column == 0 and self._last.is_ruled)):
                continue
            for gap in cut:
                if gap.start in breaks and (upper := filled.get(gap.start - 1)):
                    upper.cell.rows = gap.stop - upper.row
                elif lower := filled.get(gap.stop):
                    lower.cell.rows += lower.row - gap.start
                    lower.row = gap.start

    def _mend_first_column(self) -> None:
        """Extend names in the first column over the empty cells under them, or above them.

        Without rules, a merged cell looks just like that. So this is a guess, and is doubted.
        """
        by_row: defaultdict[int, dict[int, Placed]] = defaultdict(dict)
        for each in self._cells:
            by_row[each.row][each.column] = each
        rows = [
            at for at in sorted(by_row) if any(is_number(e.cell.text) for e in by_row[at].values())
        ]
        keys = [by_row[at][0] for at in rows if 0 in by_row[at]]
        seconds = [by_row[at].get(1) for at in rows]
        texts = {key.cell.text for key in keys}
        if (
            self._last.is_ruled
            or not 1 < len(texts) == len(keys)
            or rows[-1] - rows[0] >= len(rows)
            or sum(key.cell.rows for key in keys) >= len(rows)
            or any(is_number(key.cell.text) for key in keys)
            or not all(each and not is_number(each.cell.text) for each in seconds)
        ):
            return
        starts = [key.row for key in keys]
        if starts[0] == rows[0]:
            if 2 * len(keys) <= len(rows) and all(key.cell.rows == 1 for key in keys):
                return  # then the table's own rule applies, which has a clearer warning
            edges = [*starts, rows[-1] + 1]
        elif starts[-1] == rows[-1]:
            edges = [rows[0], *(key.row + key.cell.rows for key in keys)]
        else:
            return
        for key, (start, end) in zip(keys, pairwise(edges), strict=True):
            key.row, key.cell.rows = start, end - start
        self.doubtful_pages.add(self.first_page)


def _gaps(filled: dict[int, Placed], row_count: int) -> Iterator[range]:
    """Yield each run of empty rows below a column's first text."""
    start = min(filled)
    for row in [*sorted(filled), row_count]:
        if row > start:
            yield range(start, row)
        start = row + 1


def _moved(placed: Placed, places: list[int], rows_dropped: int) -> Placed:
    cell = placed.cell
    first, last = places[placed.column], places[placed.column + cell.columns - 1]
    moved = Cell(cell.text, cell.rows, last - first + 1, cell.strong)
    return Placed(placed.row - rows_dropped, first, moved)


def _match(column: Box, columns: list[Box]) -> int | None:
    touched = [at for at, each in enumerate(columns) if each.x_overlap(column) > 2]
    return touched[0] if len(touched) == 1 else None


def _is_aligned(a: Box, b: Box) -> bool:
    is_inside = a.left - 2 < b.left and b.right < a.right + 2
    return is_inside or a.is_in_line_with(b)


def _row_texts(cells: list[Placed]) -> list[list[str]]:
    rows: defaultdict[int, list[str]] = defaultdict(list)
    for each in sorted(cells, key=lambda each: each.column):
        if each.cell.text:
            rows[each.row].append(" ".join(each.cell.text.split()))
    return [rows[row] for row in range(max(rows, default=-1) + 1)]


def _shapes(cells: list[Placed]) -> set[tuple[int, str]]:
    """Return how the numbers beyond the first column are written, such as "9.9" in the second."""
    numbers = (each for each in cells if each.column and is_number(each.cell.text))
    return {(each.column, _DIGITS.sub("9", each.cell.text)) for each in numbers}


def _has_header(cells: list[Placed]) -> bool:
    """Return whether the first full row is bold above plain text, or words above numbers."""
    filled = [each for each in cells if each.cell.text]
    counts = Counter(each.row for each in filled)
    top = min((row for row, count in counts.items() if count > 1), default=None)
    first = [each for each in filled if each.row == top]
    below = [each for each in filled if top is not None and each.row > top]
    if not below:
        return False
    if all(each.cell.strong for each in first) and not all(each.cell.strong for each in below):
        return True
    numeric = Counter(each.column for each in below if each.column and is_number(each.cell.text))
    total = Counter(each.column for each in below)
    names = [each.cell.text for each in first if 2 * numeric[each.column] > total[each.column]]
    others = {each.cell.text for each in below}
    return bool(names) and not any(
        is_number(n) or n in others or len(n) < 2 or n.islower() for n in names
    )
