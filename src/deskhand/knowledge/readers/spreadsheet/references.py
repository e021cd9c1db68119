"""Reads references to cells, such as "B2:C9", and the arguments of a HYPERLINK formula."""

import re
from functools import cache
from typing import NamedTuple

Place = tuple[int, int]  # a row and a column
Term = str | Place  # a text, or the cell that holds it

LAST_ROW, LAST_COLUMN = 1_048_576, 16_384

_CORNER = re.compile(r"\$?([A-Z]{0,3})\$?(\d*)")
_HYPERLINK = re.compile(r"(?:\w+:)?=?\s*HYPERLINK\(", re.IGNORECASE)
# OpenDocument writes A1 as [.A1], and parts arguments with a semicolon.
_TERM = re.compile(r'\s*(?:"((?:[^"]|"")*)"|(?:\[\.)?(\$?)([A-Z]{1,3})(\$?)(\d+)\]?)\s*([&,;)])')


class Area(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int


@cache
def column_number(name: str) -> int:
    return column_number(name[:-1]) * 26 + ord(name[-1].upper()) - 64 if name else 0


def column_name(number: int) -> str:
    rest, letter = divmod(number - 1, 26)
    return column_name(rest) + chr(65 + letter) if number > 0 else ""


def parse_area(reference: str) -> Area | None:
    """Parse "B2", "B2:C9" or "B:C", also with a sheet's name as in OpenDocument."""
    corners = [_CORNER.fullmatch(each.rpartition(".")[2]) for each in reference.split(":")]
    first, last = corners[0], corners[-1]
    if not (first and last and first[0]):
        return None
    top, bottom = sorted((int(first[2] or 1), int(last[2] or LAST_ROW)))
    left, right = sorted((column_number(first[1]) or 1, column_number(last[1]) or LAST_COLUMN))
    return Area(top, left, bottom, right)


def hyperlink_arguments(formula: str, moved: Place = (0, 0)) -> list[list[Term]]:
    """Return HYPERLINK's address and label, as far as they only join texts and cells.

    `moved` is how far the cell is from the one whose formula it shares.
    """
    found = _HYPERLINK.match(formula)
    arguments: list[list[Term]] = [[]]
    while found and (found := _TERM.match(formula, found.end())):
        text, fixed_column, column, fixed_row, row, after = found.groups()
        if text is None:
            down, right = 0 if fixed_row else moved[0], 0 if fixed_column else moved[1]
            arguments[-1].append((int(row) + down, column_number(column) + right))
        else:
            arguments[-1].append(text.replace('""', '"'))
        if after == ")":
            return arguments
        if after != "&":
            arguments.append([])
    return arguments[:-1]
