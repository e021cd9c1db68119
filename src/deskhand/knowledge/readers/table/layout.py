"""Finds the tables in a grid, which may hold several: the title, labels and body of each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

from deskhand.knowledge.readers.table import header
from deskhand.knowledge.readers.table.columns import SAMPLE, Columns
from deskhand.knowledge.readers.table.grid import EMPTY, Grid, Row
from deskhand.knowledge.readers.table.questions import names_questions
from deskhand.knowledge.readers.table.words import are_usual_names, is_weekday

_DATED = re.compile(r"(?:19|20)\d\d")


@dataclass
class Table:
    above: list[Row]  # a title and notes, each alone in its row
    labels: list[str]  # one for each column; empty where it has no name
    body: list[Row]
    doubts: list[str] = field(default_factory=list)


def find_tables(grid: Grid) -> Iterator[Table]:
    for rows in _split_side_by_side(grid.expand(), grid.columns()):
        start = 0
        while start < len(rows):
            table, start = _take_table(rows, start)
            yield table


def _take_table(rows: list[Row], start: int) -> tuple[Table, int]:
    """Return the table that begins at `start`, and where the next one begins."""
    top, no_labels = start, [""] * len(rows[0].cells)
    while top < len(rows) and rows[top].is_lone and not header.heads_a_group(rows, top):
        top += 1
    if top == len(rows):
        return Table([], no_labels, rows[start:]), top
    names = rows[top : top + header.header_height(rows, top)]
    table = Table(rows[start:top], header.join_header(names, len(no_labels)), [])
    columns = Columns(rows, top + len(names))
    repeated = {tuple(row.texts) for row in names}
    width = max(map(_width, names), default=0)
    for at in range(top + len(names), len(rows)):
        row = rows[at]
        if repeated and tuple(row.texts) in repeated:
            continue  # as at the top of each page
        begins_again = any(header.begins_alike(row, each) for each in names[-1:])
        if at > top and _starts_table(rows, at, table, columns, width, begins_again):
            while at > top + 1 and table.body[-1:] == [rows[at - 1]] and rows[at - 1].is_lone:
                table.body.pop()  # the next table's title
                at -= 1
            break
        table.body.append(row)
        width = max(width, _width(row))
    else:
        at = len(rows)
    # A row may have looked like a header only beside the rows of the next table.
    was_mistaken = at < len(rows) and len(names) == 1
    if not table.body or (was_mistaken and not header.is_header(names[0], table.body[:SAMPLE])):
        return Table(table.above, no_labels, names + table.body), at
    needs_names = width > 2 and len(columns.numeric) > 1 and not is_weekday(rows[top].first_words)
    if not names and len(table.body) > 1 and needs_names:
        table.doubts.append(
            f'The table that begins with "{rows[top].first_words}" has no header row that could '
            "be told from its values, so its columns have no names. Add one in words, or in bold."
        )
    return table, at


def _starts_table(
    rows: list[Row], at: int, table: Table, columns: Columns, width: int, begins_again: bool
) -> bool:
    """Return whether a row in a table's body is the header of another table."""
    row, last = rows[at], rows[at - 1]
    if row.is_lone or at + 1 == len(rows):
        return False
    if row.is_marked or (begins_again and table.body):
        return True
    after_gap = row.number > last.number + 1
    follows_gap = at > 1 and last.number > rows[at - 2].number + 1
    is_titled, after_break = last.is_lone and follows_gap, after_gap or last.is_lone
    is_wider = _width(row) > width
    has_body = not all(each.is_lone for each in table.body[:SAMPLE])
    is_at_top = not has_body or (not any(table.labels) and len(table.body) < SAMPLE)
    if (after_break or is_at_top) and header.has_known_names(row):
        is_named = names_questions(table.labels) or are_usual_names(table.labels)
        if not is_named or names_questions(row.texts) or columns.named_by(row):
            return True
    if not (after_break or is_wider or row.is_strong) or header.repeats_itself(row):
        return False
    if columns.has_values_like(row) and not is_wider and not (is_titled and row.is_strong):
        return False
    below = Columns(rows, at + 1)
    if not below.rows:
        return False
    if below.has_values_like(row):
        return is_titled and below.is_plainer_than(row)
    named = below.named_by(row)
    names_all = len(named) >= max(len(below.numeric), 1)
    if below.is_plainer_than(row) or header.has_known_names(row):
        return names_all or is_wider or (after_break and below.is_plainer_than(row))
    if is_wider and after_break and not has_body and not names_questions(table.labels):
        return True
    if after_break and any(text and text in table.labels for text in row.texts):
        return True
    if not names_all or header.is_among(row, below):
        return False
    if is_wider or (after_break and not has_body and any(map(_DATED.search, table.labels))):
        return True
    # Only a gap speaks for a header now. It may as well be a row with words in place of numbers.
    looks_like_names = all(row.cells[c].text[0].isalpha() for c in named) and not any(
        row.cells[c].text[0].islower() for c in named
    )
    if not (has_body and looks_like_names and (is_titled or (after_gap and not follows_gap))):
        return False
    if _width(row) == width and not is_titled:
        table.doubts.append(
            f'The row that begins with "{row.first_words}" was read as the header of another '
            "table. If it is one, give it a title. If not, remove the gap above it."
        )
    return True


def _split_side_by_side(rows: list[Row], columns: list[int]) -> Iterator[list[Row]]:
    """Yield the rows of each table that stands beside another."""
    wide = [row for row in rows[:SAMPLE] if len(row.filled) > 3]
    cuts = _find_cuts(rows, wide[0], columns) if wide else []
    if not cuts:
        yield rows
        return
    for left, right in pairwise([0, *cuts, len(columns)]):
        parts = (replace(row, cells=row.cells[left:right]) for row in rows)
        yield [row for row in parts if row.filled]


def _find_cuts(rows: list[Row], header: Row, columns: list[int]) -> list[int]:
    names, at = header.texts, rows.index(header)
    below = Columns(rows, at + 1)
    if not below.numeric or below.has_values_like(header):
        return []
    # The same columns again, as in a long list that is folded to fit a page.
    again = [c for c in range(2, len(names) - 1) if names[c : c + 2] == names[:2]]
    if again and names[0] and names[0] != names[1]:
        return again
    # Or an empty column, then names and numbers again, with a name repeated or in fewer rows.
    return [
        column
        for column in range(2, len(names) - 1)
        if columns[column] > columns[column - 1] + 1
        and column not in below.numeric
        and min(below.numeric) < column < max(below.numeric)
        and (
            set(names[:column]) & set(filter(None, names[column:]))
            or _last_filled(rows, 0, column) is not _last_filled(rows, column, len(names))
        )
    ]


def _last_filled(rows: list[Row], left: int, right: int) -> Row | None:
    full = (row for row in reversed(rows) if sum(c is not EMPTY for c in row.cells[left:right]) > 1)
    return next(full, None)


def _width(row: Row) -> int:
    return 1 if row.is_lone else len(row.cells) - row.cells.count(EMPTY)
