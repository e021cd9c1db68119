"""Reads one page letter by letter, into its lines of prose and its tables."""

from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median, median_low
from typing import Any

from deskhand.knowledge.readers.pdf.annotations import insert_fields, insert_word, read_annotations
from deskhand.knowledge.readers.pdf.bidi import is_right_to_left
from deskhand.knowledge.readers.pdf.borderless import find_borderless_tables
from deskhand.knowledge.readers.pdf.footnotes import inline_footnotes
from deskhand.knowledge.readers.pdf.graphics import Graphics, merge_rules, read_graphics
from deskhand.knowledge.readers.pdf.letters import UNREADABLE, read_letters
from deskhand.knowledge.readers.pdf.model import Box, Line, Phrase, Table, bounds
from deskhand.knowledge.readers.pdf.phrases import find_phrases, group_by_baseline, write_line
from deskhand.knowledge.readers.pdf.ruled import find_ruled_tables
from deskhand.knowledge.readers.pdf.survey import Survey
from deskhand.knowledge.readers.pdf.words import read_words

_WATERMARK_SCALE = 2
_SMALL_PRINT = 6


@dataclass(slots=True)
class Page:
    items: list[Line | Table]
    has_unreadable_text: bool = False
    has_icons_in_table: bool = False


def read_page(page: Any, text_page: Any, survey: Survey, *, follows_table: bool) -> Page:
    frame = survey.frame
    letters = read_letters(page, text_page, frame)
    graphics, annotations = read_graphics(page, frame), read_annotations(page, frame)
    words = read_words(letters, graphics, annotations)
    for box, text in graphics.figures:
        insert_word(words, box, text)
    insert_fields(words, annotations.fields)
    phrases = inline_footnotes(find_phrases(words, _walls(graphics)))
    if is_right_to_left("".join(phrase.text for phrase in phrases)):
        graphics.mirror()  # so that the first column is at the left
        for phrase in phrases:
            phrase.mirror()
    tables = _find_tables(phrases, graphics, survey, follows_table)
    tables = _release_captions(tables)
    taken = {phrase for table in tables for phrase in table.phrases}
    items: list[Line | Table] = [*_lines([p for p in phrases if p not in taken], survey)]
    for table in sorted(tables, key=lambda each: (each.top, each.left)):
        if table.is_fragment:
            table.lines = _lines(sorted(table.phrases, key=lambda each: each.order), survey)
        items.insert(_position(table, items), table)
    has_icons = any(_has_icons(table, graphics.icons) for table in tables if not table.is_fragment)
    # A lone sign in prose is mostly a bullet or part of a formula, and its place stays marked.
    is_unreadable = 3 * UNREADABLE in "".join(letter.text for letter in letters) or any(
        UNREADABLE in phrase.text
        for table in tables
        if not table.is_fragment
        for phrase in table.phrases
    )
    return Page(items, is_unreadable, has_icons)


def _walls(graphics: Graphics) -> list[Box]:
    sides = [Box(x, f.top, x, f.bottom) for f in graphics.fills for x in (f.left, f.right)]
    return merge_rules(graphics.verticals + sides, upright=True)


def _find_tables(
    phrases: list[Phrase], graphics: Graphics, survey: Survey, follows_table: bool
) -> list[Table]:
    if not phrases:
        return []
    largest = _WATERMARK_SCALE * median(phrase.size for phrase in phrases)
    phrases = [p for p in phrases if not (p.words[0].is_turned and p.size > largest)]
    horizontals = merge_rules(graphics.horizontals)
    verticals = merge_rules(graphics.verticals, upright=True)
    tables = list(find_ruled_tables(phrases, horizontals, verticals))
    taken = {phrase for table in tables for phrase in table.phrases}
    taken |= _headers_and_footers(phrases, survey, follows_table)
    rest = [p for p in phrases if p not in taken and not p.words[0].is_turned]
    sides = [Box(f.left, y, f.right, y) for f in graphics.fills for y in (f.top, f.bottom)]
    tables += find_borderless_tables(
        rest, merge_rules(horizontals + sides), _walls(graphics), follows_table=follows_table
    )
    # A running header may be set as a table.
    return [
        table
        for table in tables
        if len(tables) == 1 or not all(_is_running(phrase, survey) for phrase in table.phrases)
    ]


def _release_captions(tables: list[Table]) -> list[Table]:
    """Drop a row that is only the captions of tables side by side, and make each a line."""
    kept = []
    for table in tables:
        below = [
            each
            for each in tables
            if not each.is_fragment and -2 < each.top - table.bottom < 3 * table.height
        ]
        overlaps = [[each for each in below if each.x_overlap(p) > 0] for p in table.phrases]
        owners = {each[0] for each in overlaps if len(each) == 1}
        if table.is_fragment and len(owners) == len(table.phrases) > 1:
            for phrase in table.phrases:
                phrase.line = -1 - phrase.order
        else:
            kept.append(table)
    return kept


def _is_running(phrase: Phrase, survey: Survey) -> bool:
    return any(line.is_running and abs(line.top - phrase.baseline) < 1.5 for line in survey.lines)


def _headers_and_footers(phrases: list[Phrase], survey: Survey, follows_table: bool) -> set[Phrase]:
    """Return the running lines that stand apart from the body, and so are no table's rows."""
    lines = group_by_baseline(phrases)
    found: set[Phrase] = set()
    for inwards in (lines, lines[::-1]):
        for at, (line, following) in enumerate(pairwise(inwards[:5])):
            is_running = _is_running(line[0], survey)
            may_be_last_row = follows_table and len(line) > 1 and inwards is lines
            if not is_running and (may_be_last_row or not survey.frame.in_margin(line[0].baseline)):
                break
            pitches = [
                abs(a[0].baseline - b[0].baseline) for a, b in pairwise(inwards[at : at + 8])
            ]
            least = 1.7 if pitches[1:] and (is_running or len(line) == 1) else 3
            is_apart = pitches[0] > max(least * line[0].size, 1.3 * median_low(pitches[1:] or [0]))
            if (
                len(line) > 1
                and all(p.bold for p in line + following)
                and pitches[0] < 3 * line[0].size
            ):
                break  # the upper row of a table's header
            is_footer = is_running and inwards is not lines
            if (is_apart or is_footer) and not _is_row_like(line, following, pitches):
                found.update(phrase for each in inwards[: at + 1] for phrase in each)
    return found


def _is_row_like(line: list[Phrase], following: list[Phrase], pitches: list[float]) -> bool:
    if len(line) < 2 or pitches[0] > 4 * line[0].size:
        return False
    is_aligned = all(sum(a.x_overlap(b) > 0 for a in line) == 1 for b in following)
    is_even = pitches[0] < 1.1 * max(pitches[1:], default=0)
    return is_aligned and (is_even or len(line) > 3 or all(phrase.bold for phrase in line))


def _lines(phrases: list[Phrase], survey: Survey) -> list[Line]:
    lines = []
    for _, group in groupby(phrases, lambda phrase: phrase.line):
        parts = list(group)
        left, _, right, _ = bounds(parts)
        y, size = parts[-1].baseline, round(min(parts[0].size, parts[-1].size), 1)
        if text := write_line(parts).strip():
            in_margin, is_running = survey.frame.in_margin(y), _is_running(parts[-1], survey)
            if parts[0].words[0].is_turned:  # a watermark or a note along the edge, and no heading
                size, is_running = min(size, _SMALL_PRINT), True
            is_row = any(b.is_number and b.left - a.right > 2 * size for a, b in pairwise(parts))
            lines.append(Line(left, y, right, y, text, size, in_margin, is_running, is_row))
    return lines


def _position(table: Table, items: list[Line | Table]) -> int:
    """Return where a table is read: after what is above it, however late the page draws it."""
    body = [
        (at, item)
        for at, item in enumerate(items)
        if isinstance(item, Table) or not (item.is_running or item.in_margin) or item.y < table.y
    ]
    above = [
        (item.bottom, at) for at, item in body if item.y < table.top and item.x_overlap(table) > 0
    ]
    left = [
        (item.bottom, at)
        for at, item in body
        if item.left < table.left and item.x_overlap(table) < 0
    ]
    if above:
        nearest, at = max(above)
        # A heading at the left may be shorter than a centred table is indented.
        between = [each for each in left if nearest < each[0] < table.top and each[1] > at]
        return max(between, default=(0, at))[1] + 1
    before = [at for bottom, at in left if bottom < table.top or isinstance(items[at], Table)]
    return max(before, default=-1) + 1


def _has_icons(table: Table, icons: list[Box]) -> bool:
    """Return whether a column holds pictures in place of values, such as ticks."""
    return any(
        table.holds(icon)
        and icon.left > table.columns[0].right
        and not any(icon.y_overlap(p) > 0 and icon.x_overlap(p) > -p.size for p in table.phrases)
        for icon in icons[:200]
    )
