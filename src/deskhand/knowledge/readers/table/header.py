"""Tells which rows at a table's top name its columns, and joins them into labels.

Most files mark no header. So a row is judged by how it differs from the rows below it: names stand
above numbers, and bold above plain. In doubt there is none: a wrong label states a wrong fact.
"""

import re
from itertools import pairwise

from deskhand.knowledge.readers.markup import one_line
from deskhand.knowledge.readers.table import words
from deskhand.knowledge.readers.table.columns import SAMPLE, Columns
from deskhand.knowledge.readers.table.grid import Row
from deskhand.knowledge.readers.table.questions import asks, names_questions

_MAX_HEADER_ROWS = 4
_LONGEST_NAME = 200
_LONGEST_UNIT = 3
_YEAR = re.compile(r"(?:19|20)\d\d")
_AMOUNT = re.compile(r"\d{1,9}(?:[.,]\d+)?")


def header_height(rows: list[Row], top: int) -> int:
    """Return how many rows from `top` on name the columns."""
    first = rows[top]
    if any(len(cell.text) > _LONGEST_NAME for cell in first.cells) and not first.is_marked:
        return 0
    height = 1
    while height < _MAX_HEADER_ROWS and _is_subheader(rows, top + height):
        if height > 1 and rows[top + height].is_marked and not first.is_marked:
            return 0  # notes above the header
        height += 1
    return height if height > 1 or is_header(first, rows[top + 1 : top + 1 + SAMPLE]) else 0


def is_header(row: Row, body: list[Row]) -> bool:
    if has_known_names(row):
        return True
    # A row that begins alike may be the header of a second table.
    below = Columns([each for each in body if not begins_alike(each, row)] or body, 0)
    if _is_plainly_a_value(row, below):
        return False
    if row.is_marked or below.is_plainer_than(row):
        return True
    if not below.rows or asks(row.filled[0].text):
        return False
    if row.start > min(each.start for each in below.rows):
        return True  # the empty corner of a matrix
    if _is_form(row, below) or repeats_itself(row):
        return False
    if below.has_values_like(row):
        return _is_scale(row, below)
    if max(len(each.filled) for each in (row, *below.rows)) > 2:
        return not is_among(row, below)
    return _heads_two_columns(row, below)


def has_known_names(row: Row) -> bool:
    return names_questions(row.texts) or words.are_usual_names(row.texts)


def begins_alike(row: Row, other: Row) -> bool:
    return row.start == other.start and row.cells[row.start].text == other.cells[row.start].text


def repeats_itself(row: Row) -> bool:
    """Return whether two neighbours say the same, as "closed | closed" does and no header."""
    return any(left.text == right.text for left, right in pairwise(row.filled))


def is_among(row: Row, below: Columns) -> bool:
    """Return whether a row of words is one of the body's: its words recur in their columns."""
    recurring = [text for text, seen in zip(row.texts, below.texts, strict=True) if text in seen]
    if len(recurring) <= len(below.named_by(row)) or any(r.texts == row.texts for r in below.rows):
        return False
    return 2 * len(recurring) >= len(row.filled) or any(map(words.replaces_number, recurring))


def _is_plainly_a_value(row: Row, below: Columns) -> bool:
    """Return whether even a marked row is no header. Markdown and PowerPoint mark every first."""
    if not below.rows:
        return False
    if all(words.is_weekday(each.filled[0].text) for each in (row, below.rows[0])):
        return True
    name = row.filled[-1].text
    is_pair = len(row.filled) == 2 and row.start == below.rows[0].start
    if not is_pair or not name[0].isdigit() or _YEAR.fullmatch(name):
        return False
    return below.has_values_like(row) or not _is_uniform(below, row.cells.index(row.filled[-1]))


def _is_form(row: Row, below: Columns) -> bool:
    """Return whether the cells are labels, each with its value beside it."""
    cells = row.filled
    if len(cells) % 2:
        return False
    if all(a.strong and not b.strong for a, b in zip(cells[::2], cells[1::2], strict=True)):
        return True
    columns = [row.cells.index(cell) for cell in cells]
    if len(cells) == 2:
        return 2 * sum(map(words.is_property, below.texts[columns[0]])) > len(below.rows)
    labels, values = ([below.shapes[c] for c in columns[start::2]] for start in (0, 1))
    is_mixed = len(below.rows) > 1 and all(max(each.values(), default=2) == 1 for each in values)
    return is_mixed and not any(labels)


def _heads_two_columns(row: Row, below: Columns) -> bool:
    """Judge a table of two columns, which is as often a list of labels and their values."""
    name, column = row.filled[-1].text, row.cells.index(row.filled[-1])
    values = below.texts[column]
    if words.replaces_number(name) or (name[0].islower() and row.filled[0].text.istitle()):
        return False
    if all(asks(each.filled[0].text) for each in below.rows):
        return all(len(cell.text.split()) <= 2 and cell.text[-1].isalpha() for cell in row.filled)
    if column in below.numeric:
        is_named = words.is_usual_name(name) and not words.is_property(row.filled[0].text)
        return (is_named or _is_uniform(below, column)) and not name[0].isdigit()
    return name not in values and 2 * len(set(values)) <= len(values)


def _is_uniform(below: Columns, column: int) -> bool:
    values = [text for text in below.texts[column] if not words.replaces_number(text)]
    return 3 * max(below.shapes[column].values(), default=0) > 2 * len(values)


def _is_scale(row: Row, below: Columns) -> bool:
    """Return whether a row's numbers name columns: years, or rising sizes or amounts."""
    columns = [column for column in below.numeric if column > row.start]
    names = [row.cells[column].text for column in columns]
    values = [text for column in columns for text in below.texts[column]]
    if len(names) < 2 or not all(map(_AMOUNT.fullmatch, names)):
        return False
    if all(map(_YEAR.fullmatch, names)) and not any(map(_YEAR.fullmatch, values)):
        return True
    numbers = [float(name.replace(",", ".")) for name in names]
    is_apart = all(map(str.isdigit, names)) and not any(map(str.isdigit, values))
    is_axis = words.is_axis(row.filled[0].text) and not words.is_property(below.rows[0].texts[0])
    return (is_apart or is_axis) and all(a < b for a, b in pairwise(numbers))


def heads_a_group(rows: list[Row], at: int) -> bool:
    """Return whether a lone cell names some of the columns, and not the whole table."""
    if at + 1 == len(rows) or rows[at + 1].is_lone or rows[at + 1].number > rows[at].number + 1:
        return False
    if rows[at].is_marked and rows[at].cells[0].text and rows[at].filled[0].columns == 1:
        return not is_header(rows[at + 1], rows[at + 2 : at + 2 + SAMPLE])
    left = min(each.start for each in rows[at + 1 : at + 4])
    return rows[at].start > left and _is_subheader(rows, at + 1)


def _is_subheader(rows: list[Row], at: int) -> bool:
    """Return whether a row goes on with the header in the row before it."""
    if at + 1 >= len(rows) or (rows[at].is_lone and rows[at].cells[0].text):
        return False
    top, row, below = rows[at - 1], rows[at], Columns(rows, at + 1)
    if top.is_marked and row.is_marked:
        return True
    if not below.rows or row.texts == top.texts:
        return False
    if not (top.is_marked or top.is_strong) and below.has_values_like(top):
        return False
    pairs = list(zip(top.cells, row.cells, strict=True))
    is_split = any(
        a.text and a.text == b.text and c.text and d.text and c is not d
        for (a, c), (b, d) in pairwise(pairs)
    )
    if row.is_marked:
        return is_split
    reaches_down = any(a.text and a.text == b.text for a, b in pairs)
    left = min(each.start for each in below.rows)
    has_corner = not (top.cells[left].text and row.cells[left].text)
    has_gaps = any(b.text and not a.text for a, b in pairs[left + 1 :])
    if reaches_down and is_split:
        return True
    if (is_split or has_gaps) and top.cells[left].text and not row.cells[left].text:
        return True
    if below.has_values_like(row) and not _is_scale(row, below):
        return is_split and below.is_plainer_than(row)
    names = [cell.text for cell in row.filled]
    repeats = len(set(names)) < len(names) and not is_among(row, below)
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


def join_header(header: list[Row], width: int) -> list[str]:
    levels = [[one_line(text) for text in row.texts] for row in header]
    for row, (upper, lower) in zip(header, pairwise(levels), strict=False):
        is_units = (
            all(len(text) <= _LONGEST_UNIT for text in lower) and "".join(lower[1:2]).islower()
        )
        if is_units or any(cell.columns > 1 for cell in row.cells):
            continue
        # CSV and Markdown cannot merge cells, so a group's name stands above its first column.
        for column in range(1, width):
            if not upper[column] and lower[column] and lower[column - 1] != upper[column - 1]:
                upper[column] = upper[column - 1] if lower[column - 1] else ""
    names = zip(*levels, strict=True) if levels else [()] * width
    return [" – ".join(dict.fromkeys(filter(None, each))).rstrip(": ") for each in names]
