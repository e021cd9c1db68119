"""Finds the tables in a grid: the title of each, its header rows and its body.

Most files mark no header, and a sheet may hold several tables. So a row is judged by how it differs
from the rows below it: names stand above numbers, and bold above plain.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

from deskhand.knowledge.readers.markup import one_line, without_addresses
from deskhand.knowledge.readers.table.grid import EMPTY, Cell, Grid, Row
from deskhand.knowledge.readers.table.questions import asks, names_questions
from deskhand.knowledge.readers.table.words import are_usual_names, replaces_number

_SAMPLE = 30  # rows that show what a column holds
_MAX_HEADER_ROWS = 4
_LONGEST_NAME = 200
_LONGEST_VALUE = 40  # a longer text with digits is prose
_NUMBER = re.compile(r"\d(?:[\d.,' ]*\d)?")
_YEAR = re.compile(r"(?:19|20)\d\d")


@dataclass
class Table:
    above: list[Row]  # a title and notes, each alone in its row
    labels: list[str]  # one for each column; empty where it has no name
    body: list[Row]
    doubts: list[str] = field(default_factory=list)


class _Columns:
    """What some rows hold in each column."""

    def __init__(self, rows: list[Row], start: int) -> None:
        self.rows = [row for row in rows[start : start + _SAMPLE] if not is_lone(row)]
        texts = zip(*(row.texts for row in self.rows), strict=True)
        self.texts = [list(filter(None, column)) for column in texts]
        self.shapes = [Counter(filter(None, map(_shape, column))) for column in self.texts]
        self.numeric = [
            column
            for column, shapes in enumerate(self.shapes)
            if shapes and 2 * shapes.total() >= len(self.texts[column])
        ]

    def has_values_like(self, row: Row) -> bool:
        """Return whether a row has numbers where these rows have them, and written alike."""
        alike = [c for c in self.numeric if _shape(row.cells[c].text) in self.shapes[c]]
        return bool(alike) and len(alike) >= len(self.named_by(row))

    def named_by(self, row: Row) -> list[int]:
        """Return the columns of numbers in which the row has something else."""
        return [
            column
            for column in self.numeric
            if _shape(text := row.cells[column].text) not in self.shapes[column]
            and not replaces_number(text)
        ]

    def is_plainer_than(self, row: Row) -> bool:
        return _is_strong(row) and not all(map(_is_strong, self.rows))


def find_tables(grid: Grid) -> Iterator[Table]:
    for rows in _split_side_by_side(grid.expand(), grid.columns()):
        start = 0
        while start < len(rows):
            table, start = _take_table(rows, start)
            yield table


def is_lone(row: Row) -> bool:
    return len(row.filled) == 1


def first_column(row: Row) -> int:
    return next(column for column, cell in enumerate(row.cells) if cell.text)


def first_words(row: Row) -> str:
    """Return the start of a row, by which a warning names its table."""
    return one_line(without_addresses(row.filled[0].text))[:60]


def _take_table(rows: list[Row], start: int) -> tuple[Table, int]:
    """Return the table that begins at `start`, and where the next one begins."""
    top = start
    while top < len(rows) and is_lone(rows[top]) and not _heads_a_group(rows, top):
        top += 1
    if top == len(rows):
        return Table([], [""] * len(rows[0].cells), rows[start:]), top
    header = rows[top : top + _header_height(rows, top)]
    table = Table(rows[start:top], _join_header(header, len(rows[0].cells)), [])
    columns = _Columns(rows, top + len(header))
    repeated = {tuple(row.texts) for row in header}
    width = max(map(_width, header), default=0)
    for at in range(top + len(header), len(rows)):
        row = rows[at]
        if repeated and tuple(row.texts) in repeated:
            continue  # as at the top of each page
        if at > top and _starts_table(rows, at, table, columns, width):
            while table.body and is_lone(table.body[-1]) and table.body[-1] is rows[at - 1]:
                table.body.pop()
                at -= 1
            break
        table.body.append(row)
        width = max(width, _width(row))
    else:
        at = len(rows)
    if not table.body:  # then it names nothing
        return Table(table.above, [""] * len(table.labels), header), at
    if at < len(rows) and len(header) == 1 and not _is_header(header[0], _Columns(table.body, 0)):
        # It only looked like a header beside the rows of the next table.
        return Table(table.above, [""] * len(table.labels), header + table.body), at
    if not header and len(table.body) > 1 and width > 2 and len(columns.numeric) > 1:
        table.doubts.append(
            f'The table that begins with "{first_words(rows[top])}" has no header row that could '
            "be told from its values, so its columns have no names. Add one, or make it bold."
        )
    return table, at


def _header_height(rows: list[Row], top: int) -> int:
    """Return how many rows from `top` on name the columns."""
    if any(len(cell.text) > _LONGEST_NAME for cell in rows[top].cells) and not rows[top].is_marked:
        return 0
    height = 1
    while height < _MAX_HEADER_ROWS and _is_subheader(rows, top + height):
        if height > 1 and rows[top + height].is_marked and not rows[top].is_marked:
            return 0  # notes above the header
        height += 1
    return height if height > 1 or _is_header(rows[top], _Columns(rows, top + 1)) else 0


def _is_header(row: Row, below: _Columns) -> bool:
    if row.is_marked or _has_known_names(row):
        return True
    cells = row.filled
    if below.is_plainer_than(row):
        return True
    if not below.rows or asks(cells[0].text):
        return False
    if first_column(row) > min(map(first_column, below.rows)):
        return True  # the empty corner of a matrix
    if len(cells) % 2 == 0 and all(a.strong and not b.strong for a, b in _pairs(cells)):
        return False  # labels beside their values
    if below.has_values_like(row):
        return _is_scale(row, below)
    if max(len(each.filled) for each in (row, *below.rows)) > 2:
        return not _is_among(row, below)
    return _heads_two_columns(row, below)


def _heads_two_columns(row: Row, below: _Columns) -> bool:
    """Judge a table of two columns, which is as often a list of labels and their values."""
    name, column = row.filled[-1].text, row.cells.index(row.filled[-1])
    values = below.texts[column]
    if replaces_number(name) or (name[0].islower() and row.filled[0].text.istitle()):
        return False
    if all(asks(each.filled[0].text) for each in below.rows):
        return all(len(cell.text.split()) <= 2 and cell.text[-1].isalpha() for cell in row.filled)
    if column in below.numeric:
        is_uniform = 2 * max(below.shapes[column].values()) > len(values)
        return is_uniform and not (_shape(name) and name[0].isdigit())
    return name not in values and 2 * len(set(values)) <= len(values)


def _is_among(row: Row, below: _Columns) -> bool:
    """Return whether a row of words is one of the body's: its words recur in their columns."""
    recurring = [text for text, seen in zip(row.texts, below.texts, strict=True) if text in seen]
    if len(recurring) <= len(below.named_by(row)) or any(r.texts == row.texts for r in below.rows):
        return False
    return 2 * len(recurring) >= len(row.filled) or any(map(replaces_number, recurring))


def _is_scale(row: Row, below: _Columns) -> bool:
    """Return whether a row's numbers name columns: years, or rising amounts above prices."""
    names = [row.cells[column].text for column in below.numeric if column > first_column(row)]
    values = [text for c in below.numeric if c > first_column(row) for text in below.texts[c]]
    if len(names) < 2 or not all(name.isdecimal() and len(name) < 10 for name in names):
        return False
    if all(map(_YEAR.fullmatch, names)) and not any(map(_YEAR.fullmatch, values)):
        return True
    return all(int(a) < int(b) for a, b in pairwise(names)) and not any(map(str.isdigit, values))


def _heads_a_group(rows: list[Row], at: int) -> bool:
    """Return whether a lone cell names some of the columns, and not the whole table."""
    if at + 1 == len(rows) or is_lone(rows[at + 1]) or rows[at + 1].number > rows[at].number + 1:
        return False
    if rows[at].is_marked and rows[at].cells[0].text and rows[at].filled[0].columns == 1:
        return not _is_header(rows[at + 1], _Columns(rows, at + 2))
    left = min(map(first_column, rows[at + 1 : at + 4]))
    return first_column(rows[at]) > left and _is_subheader(rows, at + 1)


def _is_subheader(rows: list[Row], at: int) -> bool:
    """Return whether a row goes on with the header in the row before it."""
    if at + 1 >= len(rows) or (is_lone(rows[at]) and rows[at].cells[0].text):
        return False
    top, row, below = rows[at - 1], rows[at], _Columns(rows, at + 1)
    if top.is_marked and row.is_marked:
        return True
    if not below.rows or row.texts == top.texts:
        return False
    if not (top.is_marked or _is_strong(top)) and below.has_values_like(top):
        return False
    pairs = list(zip(top.cells, row.cells, strict=True))
    is_split = any(
        a.text and a.text == b.text and c.text and d.text and c is not d
        for (a, c), (b, d) in pairwise(pairs)
    )
    if row.is_marked:
        return is_split
    reaches_down = any(a.text and a.text == b.text for a, b in pairs)
    left = min(map(first_column, below.rows))
    has_corner = not (top.cells[left].text and row.cells[left].text)
    has_gaps = any(b.text and not a.text for a, b in pairs[left + 1 :])
    if reaches_down and is_split:
        return True
    if (is_split or has_gaps) and top.cells[left].text and not row.cells[left].text:
        return True
    if below.has_values_like(row) and not _is_scale(row, below):
        return is_split and below.is_plainer_than(row)
    names = [cell.text for cell in row.filled]
    repeats = len(set(names)) < len(names) and not _is_among(row, below)
    is_names = bool(below.named_by(row)) or below.is_plainer_than(row) or repeats
    if is_split or (has_gaps and (has_corner or repeats or _names_groups(top))):
        return is_names or _is_scale(row, below)
    # A row of units
    return is_names and (reaches_down or not row.cells[left].text)


def _names_groups(row: Row) -> bool:
    """Return whether a row has names with empty cells between them, each for several columns."""
    filled = [column for column, cell in enumerate(row.cells) if cell.text]
    has_values = any(cell.text[0].isdigit() or cell.text.endswith(":") for cell in row.filled)
    return not has_values and any(right - left > 1 for left, right in pairwise(filled))


def _join_header(header: list[Row], width: int) -> list[str]:
    levels = [[one_line(text) for text in row.texts] for row in header]
    for row, (upper, lower) in zip(header, pairwise(levels), strict=False):
        if any(cell.columns > 1 for cell in row.cells):
            continue
        # CSV and Markdown cannot merge cells, so a group's name stands above its first column.
        for column in range(1, width):
            if not upper[column] and lower[column] and lower[column - 1] != upper[column - 1]:
                upper[column] = upper[column - 1] if lower[column - 1] else ""
    names = zip(*levels, strict=True) if levels else [()] * width
    return [" – ".join(dict.fromkeys(filter(None, each))).rstrip(": ") for each in names]


def _starts_table(rows: list[Row], at: int, table: Table, columns: _Columns, width: int) -> bool:
    """Return whether a row in a table's body is the header of another table."""
    row, last = rows[at], rows[at - 1]
    if row.is_marked:
        return not is_lone(row) and at + 1 < len(rows)
    after_gap = row.number > last.number + 1
    is_titled = is_lone(last) and at > 1 and last.number > rows[at - 2].number + 1
    after_break = after_gap or is_lone(last)
    is_wider, has_body = _width(row) > width, not all(map(is_lone, table.body[:_SAMPLE]))
    is_at_top = not has_body or (not any(table.labels) and len(table.body) < _SAMPLE)
    if (after_break or is_at_top) and _has_known_names(row):
        is_named = names_questions(table.labels) or are_usual_names(table.labels)
        if not is_named or names_questions(row.texts) or columns.named_by(row):
            return True
    if not (after_break or is_wider or _is_strong(row)) or is_lone(row):
        return False
    if columns.has_values_like(row) and not is_wider:
        return False
    below = _Columns(rows, at + 1)
    if not below.rows or below.has_values_like(row):
        return False
    named = below.named_by(row)
    if below.is_plainer_than(row) or _has_known_names(row):
        return bool(named) or is_wider or (after_break and below.is_plainer_than(row))
    if is_wider and after_break and not has_body and not names_questions(table.labels):
        return True
    if after_break and any(text and text in table.labels for text in row.texts):
        return True
    if len(named) < max(len(below.numeric), 1) or _is_among(row, below):
        return False
    is_dated_title = not has_body and any(map(_YEAR.search, table.labels))
    if is_wider or (after_break and is_dated_title):
        return True
    if not (after_gap or is_titled) or any(row.cells[c].text[:1].islower() for c in named):
        return False
    if any(_shape(row.cells[c].text) and row.cells[c].text[0].isdigit() for c in named):
        return False
    # It may be a row with words in place of its numbers.
    if not has_body or (len(named) == 1 and not is_titled):
        return False
    if _width(row) == width and not is_titled:
        table.doubts.append(
            f'The row that begins with "{first_words(row)}" was read as the header of another '
            "table. If it is one, make it bold. If not, remove the gap above it."
        )
    return True


def _split_side_by_side(rows: list[Row], columns: list[int]) -> Iterator[list[Row]]:
    """Yield the rows of each table that stands beside another."""
    wide = [row for row in rows[:_SAMPLE] if len(row.filled) > 3]
    cuts = _find_cuts(rows, wide[0], columns) if wide else []
    if not cuts:
        yield rows
        return
    for left, right in pairwise([0, *cuts, len(columns)]):
        parts = (replace(row, cells=row.cells[left:right]) for row in rows)
        yield [row for row in parts if row.filled]


def _find_cuts(rows: list[Row], header: Row, columns: list[int]) -> list[int]:
    names, at = header.texts, rows.index(header)
    below = _Columns(rows, at + 1)
    if not below.numeric or below.has_values_like(header):
        return []
    # The same columns again, as in a long list that is folded to fit a page.
    again = [c for c in range(2, len(names) - 1) if names[c : c + 2] == names[:2]]
    if again and names[0] and names[0] != names[1]:
        return again
    # Or an empty column, then names and numbers again, in another number of rows.
    return [
        column
        for column in range(2, len(names) - 1)
        if columns[column] > columns[column - 1] + 1
        and column not in below.numeric
        and min(below.numeric) < column < max(below.numeric)
        and _last_filled(rows, 0, column) is not _last_filled(rows, column, len(names))
    ]


def _last_filled(rows: list[Row], left: int, right: int) -> Row | None:
    full = (row for row in reversed(rows) if sum(c is not EMPTY for c in row.cells[left:right]) > 1)
    return next(full, None)


def _shape(text: str) -> str | None:
    """Return a value with its numbers blanked out, as "9 kg", or None if it is only words."""
    if len(text) > _LONGEST_VALUE:
        return None
    shape, numbers = _NUMBER.subn("9", text)
    return shape if numbers else None


def _has_known_names(row: Row) -> bool:
    return names_questions(row.texts) or are_usual_names(row.texts)


def _is_strong(row: Row) -> bool:
    return all(cell.strong for cell in row.cells if cell.text)


def _width(row: Row) -> int:
    return 1 if is_lone(row) else len(row.cells) - row.cells.count(EMPTY)


def _pairs(cells: list[Cell]) -> Iterator[tuple[Cell, Cell]]:
    return zip(cells[::2], cells[1::2], strict=True)
