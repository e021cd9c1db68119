"""Finds the stretches of a page where text stands in rows and columns."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from deskhand.knowledge.readers.pdf.model import HEADING_SCALE, Box, Phrase, bounds
from deskhand.knowledge.readers.pdf.phrases import group_by_baseline, is_wrapped

Lines = list[list[Phrase]]

_WIDEST_PITCH = 5  # from line to line, in font sizes
_COLUMN_HEIGHT = 5


def find_regions(phrases: list[Phrase]) -> Iterator[Lines]:
    """Yield the lines of each stretch that may be a table."""
    for flow in _flows(phrases):
        lines = group_by_baseline(flow)
        is_row = [_is_row(lines, at) for at in range(len(lines))]
        done = 0
        for start in range(len(lines)):
            if start >= done and is_row[start]:
                end = _end(lines, is_row, start)
                yield lines[_start(lines, start, done, end) : end]
                done = end


def is_prose(phrases: list[Phrase]) -> bool:
    """Return whether most phrases are the full lines of a column of text."""
    width = max(phrase.width for phrase in phrases)
    full = sum(len(each.text) >= 20 and each.width > 0.75 * width for each in phrases)
    running_on = sum(not each.text[0].isupper() and each.text[0].isalpha() for each in phrases)
    return 2 * full > len(phrases) and 5 * running_on >= len(phrases)


def _flows(phrases: list[Phrase]) -> Iterator[list[Phrase]]:
    """Cut the phrases where the page's own columns begin and end. Each is drawn as a whole."""
    cuts = {0, len(phrases)}
    for at, (last, first) in enumerate(pairwise(phrases), 1):
        if last.baseline - first.baseline < _COLUMN_HEIGHT * first.size or first.left < last.right:
            continue
        start, end = at, at
        while start and phrases[start - 1].right < first.left:
            if start < at and phrases[start - 1].top > phrases[start].bottom + 3 * first.size:
                break
            start -= 1
            if phrases[start].bottom < first.top - first.size:
                start += 1
                break
        edge = median(phrase.right for phrase in phrases[start:at] or [last])
        while end < len(phrases) and phrases[end].left > edge:
            if (
                end > at
                and phrases[end].bottom < phrases[end - 1].top - _COLUMN_HEIGHT * first.size
            ):
                break
            end += 1
        if _are_page_columns(phrases[start:at], phrases[at:end]):
            cuts |= {start, at, end}
    for start, end in pairwise(sorted(cuts)):
        yield phrases[start:end]


def _are_page_columns(left: list[Phrase], right: list[Phrase]) -> bool:
    sides = [group_by_baseline(left), group_by_baseline(right)]
    if min(map(len, sides)) < 3:
        return False
    has_rows = [sum(len(line) > 1 for line in lines) > 1 for lines in sides]
    are_prose = [is_prose(left), is_prose(right)]
    return all(a or b for a, b in zip(has_rows, are_prose, strict=True)) or (
        any(are_prose) and min(map(len, sides)) > 10
    )


def _is_row(lines: Lines, at: int) -> bool:
    """Return whether a line has several phrases, or one that stands beside another line's."""
    phrase, *others = lines[at]
    return bool(others) or any(
        phrase.y_overlap(other) > 0.1 * phrase.size and phrase.x_overlap(other) < 0
        for line in lines[max(at - 1, 0) : at + 2]
        for other in line
    )


def _end(lines: Lines, is_row: list[bool], start: int) -> int:
    rows, last, widest = [lines[start]], start, 0.0
    for at in range(start + 1, len(lines)):
        line, size = lines[at], max(phrase.size for phrase in rows[-1])
        pitch = line[0].baseline - lines[at - 1][0].baseline
        if pitch > _WIDEST_PITCH * size:
            break
        if is_row[at]:
            is_apart = len(rows) > 1 and pitch > max(1.4 * widest, 1.8 * size)
            is_titled = at > last + 1 and not _hangs_on(lines[at - 1], rows, lines[at - 2], widest)
            # The first column's name may be centred between two rows of a header.
            is_titled &= len(rows) > 1 or lines[at - 1][0].right > min(
                line[0].left, rows[0][0].left
            )
            if (is_apart or is_titled) and _is_new_table(line, rows):
                break
            if len(rows) > 2 and _is_other_header(line, rows):
                break
            rows.append(line)
            last = at
        elif line[0].size > HEADING_SCALE * size or _is_across(line[0], rows):
            break
        widest = max(widest, pitch) if last == at else widest
    end = last + 1
    while (
        end < len(lines) and not is_row[end] and _hangs_on(lines[end], rows, lines[end - 1], widest)
    ):
        end += 1
    return end


def _is_new_table(line: list[Phrase], rows: Lines) -> bool:
    recent = rows[-3:]
    has_numbers = any(phrase.is_number for row in recent for phrase in row[1:])
    is_bold = all(each.bold for each in line) and not all(each.bold for each in rows[-1])
    return (
        (is_bold and len(line) > 1)
        or (has_numbers and len(line) > 1 and not any(each.is_number for each in line))
        or any(_bridges(phrase, row) for row in recent[-2:] for phrase in line)
        or any(_bridges(phrase, line) for phrase in recent[-1])
    )


def _is_other_header(line: list[Phrase], rows: Lines) -> bool:
    """Return whether a line of bold names is out of line with the plain rows just above it."""
    if len(line) < 2 or not all(each.bold and not each.is_number for each in line):
        return False
    above = [phrase for row in rows[:2] + rows[-5:] for phrase in row]
    is_in_line = all(any(map(phrase.is_in_line_with, above)) for phrase in line[1:])
    return not is_in_line and not all(phrase.bold for phrase in rows[-1])


def _bridges(phrase: Phrase, row: list[Phrase]) -> bool:
    return sum(phrase.x_overlap(other) > 0 for other in row) > 1


def _is_across(phrase: Phrase, rows: Lines) -> bool:
    """Return whether a lone phrase runs from the first column into another."""
    full = [row for row in rows[-4:] if len(row) > 1]
    left = min(row[0].left for row in rows)
    if len(phrase.words) > 6 and any(_bridges(phrase, row) for row in full):
        return True
    return any(
        sum(phrase.x_overlap(other) > min(phrase.size, other.width / 2) for other in row) > 1
        and phrase.left < row[0].right
        and row[0].left < left + 4 * phrase.size
        for row in full[-1:]
    )


def _hangs_on(line: list[Phrase], rows: Lines, above: list[Phrase], widest: float) -> bool:
    """Return whether a lone phrase below the last row still belongs to it."""
    phrase, row = line[0], rows[-1]
    pitch = phrase.baseline - above[0].baseline
    if _is_across(phrase, rows) or pitch > max(1.6 * phrase.size, 1.1 * widest):
        return False
    if row[0].order < phrase.order < max(each.order for each in row):
        return True
    first = min((each[0] for each in rows), key=lambda each: each.left)
    if phrase.left > first.right:
        return phrase.size < HEADING_SCALE * first.size
    is_tight = pitch < min(1.6 * phrase.size, 0.85 * widest)
    return is_tight or (
        pitch < 1.6 * phrase.size and not phrase.text[0].isupper() and phrase.text[0].isalpha()
    )


def _start(lines: Lines, start: int, limit: int, end: int) -> int:
    """Move the start up over a group's name, and over the first lines of wrapped cells."""
    rows = [line for line in lines[start:end] if len(line) > 1][:6]
    if not rows:
        return start
    box = Box(*bounds(phrase for line in lines[start:end] for phrase in line))
    first = min((row[0] for row in rows), key=lambda each: each.left)
    while start > limit:
        phrase, below = lines[start - 1][0], lines[start]
        pitch = (below[0].baseline - phrase.baseline) / phrase.size
        if pitch > 2.6 or phrase.size > HEADING_SCALE * below[0].size or _is_across(phrase, rows):
            break
        under = next((each for each in below if each.order == phrase.order + 1), None)
        width = max((e.width for row in rows for e in row if e.x_overlap(phrase) > 0), default=0)
        is_first_line = (
            under is not None
            and pitch < 1.45
            and under.bold == phrase.bold
            and under.x_overlap(phrase) > 0
            and not phrase.text.endswith((":", "."))
            and (
                under.text[0].islower()
                or (len(below) == 1 and is_wrapped(phrase.width, under, width))
            )
        )
        is_title = abs(phrase.x - box.x) < 0.02 * box.width and not any(p.is_number for p in below)
        is_group = first.right < phrase.left < box.right and not is_title
        if not (is_first_line or is_group):
            break
        start -= 1
    return start
