"""Turns a grid into labelled rows, such as `Country: Austria | Service: Express | Price: 14.90`."""

import re
import textwrap
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from deskhand.knowledge.readers.interface import CELL_SEPARATOR, MAX_ROW_LENGTH, skip_warnings
from deskhand.knowledge.readers.markup import one_line, without_addresses
from deskhand.knowledge.readers.table.grid import Cell, Grid, Row
from deskhand.knowledge.readers.table.layout import Table, find_tables
from deskhand.knowledge.readers.table.questions import asks, find_questions, names_questions
from deskhand.knowledge.readers.table.words import is_total

_LONGEST_TITLE = 300
_LONGEST_GROUP = 100
_LONGEST_KEY = 150  # of the cells that a long row repeats in each of its lines
_LONGEST_LABEL = 200
_DITTO = ('"', "''", "〃", "„", "”", '-"-')
_SENTENCE = re.compile(r"(?s).*(?:\?|\w{4}\.|[A-Z]{2}\.)")  # but not "etc."
_OPEN_LINE_END = re.compile(r"(?<![\s.,;:!?/–-])\s*\n\s*(?![\s(\[])")
_LINK_WITH_SPACES = re.compile(r"\[[^\[\]]{1,100}\]\([^\s()]+\)|~~[^~]{1,100}~~")

_Labelled = tuple[str, str]  # a label, which may be empty, and a value


@dataclass(frozen=True, slots=True)
class Line:
    """A row's text, under the headings that its table gives it."""

    text: str
    headings: tuple[str, ...]
    page: int | None


def label_rows(grid: Grid, warnings: list[str]) -> Iterator[Line]:
    """Yield the lines of each table in a grid, and add to `warnings` what is uncertain."""
    caption = (one_line(grid.caption),) if grid.caption.strip() else ()
    for table in find_tables(grid):
        title = " – ".join(one_line(row.filled[0].text) for row in table.above)
        headings = (*caption, title) if 0 < len(title) <= _LONGEST_TITLE else caption
        if len(title) > _LONGEST_TITLE:
            yield from (Line(row.filled[0].text, caption, row.page) for row in table.above)
        full = [row for row in table.body if not row.is_lone]
        questions = find_questions(table.labels, full or table.body)
        _fill_groups(table, full, questions)
        if questions:
            yield from _answers(table, questions, headings, grid.where)
        else:
            yield from _plain_rows(table, headings)
        warnings += table.doubts


def _plain_rows(table: Table, outer: tuple[str, ...]) -> Iterator[Line]:
    left = min(each.start for each in table.body)
    labelled = [row for row in table.body if not _is_note(row, left)]
    if unused := _unused_labels(table.labels, labelled):
        yield Line(CELL_SEPARATOR.join(unused), outer, table.body[0].page)
    for row, headings in _grouped(table, outer):
        if _is_note(row, left):
            yield Line(row.filled[0].text, headings, row.page)
        else:
            cells = _label_cells(table.labels, row.cells)
            yield from (Line(text, headings, row.page) for text in _write_row(cells))


def _is_note(row: Row, left: int) -> bool:
    """Return whether a row has only a first cell, which the column's name may not fit."""
    return bool(row.cells[left].text) and row.is_lone


def _answers(
    table: Table, questions: dict[int, int | None], outer: tuple[str, ...], where: str | None
) -> Iterator[Line]:
    """Yield each answer under its question and under the row's other cells, such as a product."""
    others = [c for c in range(len(table.labels)) if c not in (*questions, *questions.values())]
    unanswered, unasked = [], []
    for row, headings in _grouped(table, outer):
        rest = _label_cells([table.labels[c] for c in others], [row.cells[c] for c in others])
        for column, answer_column in questions.items():
            question = one_line(row.cells[column].text)
            answer = Cell("") if answer_column is None else row.cells[answer_column]
            if row.is_lone and not asks(question) and (row.filled[0].columns > 1 or rest):
                yield Line(row.filled[0].text, headings, row.page)
                break
            if answer_column is None and rest:
                is_bare = len(rest) == 1 and not rest[0][0]
                texts = [row.filled[-1].text] if is_bare and not column else _write_row(rest)
                under = (*headings, question) if question else headings
                yield from (Line(text, under, row.page) for text in texts)
            elif answer.text and answer is not row.cells[column]:
                # As a heading, the product stays with every part of a long answer.
                context = _join(cell for cell in rest if cell[0] and len(cell[1]) <= _LONGEST_GROUP)
                under = (*headings, *filter(None, (context, question)))
                yield Line(answer.text, under, row.page)
                more = [cell for cell in rest if not cell[0] or len(cell[1]) > _LONGEST_GROUP]
                yield from (Line(_join([cell]), under, row.page) for cell in more)
                if not question:
                    unasked.append(row.number)
            elif question and not asks(question) and not names_questions(table.labels):
                yield Line(row.cells[column].text, headings, row.page)
            elif question:
                unanswered.append(row.number)
    if where is None:
        where = f' of the table that begins with "{table.body[0].first_words}"'
    table.doubts += skip_warnings("row", sorted(set(unanswered)), "no answer.", where)
    if unasked:
        table.doubts.append(f"Row {unasked[0]}{where} has an answer but no question. Add one.")


def _grouped(table: Table, outer: tuple[str, ...]) -> Iterator[tuple[Row, tuple[str, ...]]]:
    """Yield each row with its headings. A lone cell such as "Drinks" heads the rows below it."""
    groups, headings, follows_group = _find_groups(table), outer, False
    for at, row in enumerate(table.body):
        if at in groups:
            headings = (*(headings if follows_group else outer), one_line(row.filled[0].text))
        else:
            yield row, headings
        follows_group = at in groups


def _find_groups(table: Table) -> set[int]:
    """Return the lone rows that name a group. Others are notes, or describe the row above."""
    body = table.body
    left = min(row.start for row in body)
    lone = {at: row.cells[left] for at, row in enumerate(body) if _is_note(row, left)}
    keys = [row.cells[left] for at, row in enumerate(body) if at not in lone]
    names = {
        at: cell
        for at, cell in lone.items()
        if len(cell.text) <= _LONGEST_GROUP
        and (cell.strong or not _SENTENCE.fullmatch(cell.text))
        and any(below not in lone for below in range(at + 1, min(at + 3, len(body))))
    }
    keys_are_strong = all(key.strong for key in keys if key.text)
    strong = {at for at, c in names.items() if c.strong and (c.columns > 1 or not keys_are_strong)}
    if strong:
        return strong
    is_titled = bool(table.above) and not any(table.labels)
    keys_recur = len({key.text for key in keys}) < len({*keys}) and len(body) - 1 not in lone
    return set(names) if 0 in lone or is_titled or keys_recur else set()


def _fill_groups(table: Table, rows: list[Row], questions: Collection[int]) -> None:
    """Repeat a leading cell in the empty ones below it, where it stands for a group of rows.

    That is how merged cells look in CSV and Markdown, and how people type them.
    """
    for above, row in pairwise(rows):
        for column, cell in enumerate(row.cells):
            if cell.text in _DITTO and above.cells[column].text:
                row.cells[column] = above.cells[column]
    if not rows or not any(table.labels):
        return
    left, is_filled = min(row.start for row in rows), False
    for column in range(left, len(table.labels) - 1):
        keys = [row.cells[column] for row in rows if row.cells[column].text]
        is_merged = any(key.rows > 1 for key in keys)
        if column in questions or not (is_merged or _stands_for_groups(rows, left, column)):
            break
        for above, row in pairwise([] if is_merged else rows):
            row.cells[column] = row.cells[column] if row.cells[column].text else above.cells[column]
        is_filled |= not is_merged
    if is_filled:
        table.doubts.append(
            f'In the table that begins with "{rows[0].first_words}", empty cells at the start of '
            "a row were read as the ones above them. To be sure, fill them in."
        )


def _stands_for_groups(rows: list[Row], left: int, column: int) -> bool:
    keys = [row.texts[left : column + 1] for row in rows if row.cells[column].text]
    empty = len(rows) - len(keys)
    if not rows[0].cells[column].text or 4 * empty < len(rows):
        return False
    if len(set(map(tuple, keys))) < len(keys):  # a mark such as "New"
        return False
    following = [row.cells[column + 1].text for row in rows]
    named = list(filter(None, following))
    are_words = 2 * sum(text[0].isalpha() for text in named) > len(named)
    if 4 * len(set(named)) <= 3 * len(named) and (are_words or column == left):
        return True  # without it, the rows could not be told apart
    if empty == 1 and not rows[-1].cells[column].text and any(map(is_total, rows[-1].texts)):
        return False
    are_codes = all(any(map(str.isdigit, key[-1])) and " " not in key[-1] for key in keys)
    # A question without a product is rather a general one.
    return column == left and not are_codes and not asks(following[0])


def _unused_labels(labels: list[str], rows: list[Row]) -> list[str]:
    """Return the header if the rows lack part of it: a column is empty, or its name is cut."""
    used = {label for at, label in enumerate(labels) if any(row.cells[at].text for row in rows)}
    names = list(dict.fromkeys(filter(None, labels)))
    return [] if all(name in used and len(name) <= _LONGEST_LABEL for name in names) else names


def _label_cells(labels: list[str], cells: list[Cell]) -> list[_Labelled]:
    """Pair each value with its label. A merged cell appears once under each different label."""
    pairs = dict.fromkeys((label, c) for label, c in zip(labels, cells, strict=True) if c.text)
    return [(label[:_LONGEST_LABEL], _in_one_line(cell.text)) for label, cell in pairs]


def _in_one_line(text: str) -> str:
    if "\n" in text:
        text = _OPEN_LINE_END.sub("; ", text)  # a space would run two numbers together
    return " ".join(text.split()).replace(CELL_SEPARATOR, CELL_SEPARATOR.strip())


def _join(cells: Iterable[_Labelled]) -> str:
    return CELL_SEPARATOR.join(f"{label}: {value}" if label else value for label, value in cells)


def _write_row(cells: list[_Labelled]) -> Iterator[str]:
    """Yield a row as one line or, if that is too long, as several that each repeat its start."""
    if _length(cells) <= MAX_ROW_LENGTH:
        yield _join(cells)
        return
    count = next((n for n in (3, 2, 1) if n < len(cells) and _length(cells[:n]) <= _LONGEST_KEY), 0)
    key = cells[:count] or [("", without_addresses(_join(cells[:1]))[:_LONGEST_GROUP] + "…")]
    line: list[_Labelled] = []
    for label, value in cells[count:]:
        room = MAX_ROW_LENGTH - _length([*key, (label, " ")])
        for part in [value] if _length([("", value)]) <= room else _wrap(value, room):
            if line and _length([*key, *line, (label, part)]) > MAX_ROW_LENGTH:
                yield _join(key + line)
                line = []
            line.append((label, part))
    yield _join(key + line)


def _wrap(value: str, width: int) -> list[str]:
    """Cut a value between words, and not inside a link or a struck text."""
    whole = _LINK_WITH_SPACES.sub(lambda found: found[0].replace(" ", "\xa0"), value)
    parts = textwrap.wrap(whole, width, break_long_words="](" not in value, break_on_hyphens=False)
    return [part.replace("\xa0", " ") for part in parts]


def _length(cells: list[_Labelled]) -> int:
    return len(without_addresses(_join(cells)))
