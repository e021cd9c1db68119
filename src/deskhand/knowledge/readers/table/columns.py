"""Describes what the columns of some rows hold, to tell whether another row is like them."""

import re
from collections import Counter

from deskhand.knowledge.readers.table.grid import Row
from deskhand.knowledge.readers.table.words import replaces_number

SAMPLE = 30  # rows that show what a column holds
_LONGEST_VALUE = 40  # a longer text with digits is prose
_NUMBER = re.compile(r"\d(?:[\d.,' ]*\d)?")
_ADDRESS = re.compile(r"[^\s@]+@[^\s@]+|https?://\S+")


class Columns:
    """What some rows hold in each column."""

    def __init__(self, rows: list[Row], start: int) -> None:
        self.rows = [row for row in rows[start : start + SAMPLE] if not row.is_lone]
        texts = zip(*(row.texts for row in self.rows), strict=True)
        self.texts = [list(filter(None, column)) for column in texts]
        self.shapes = [Counter(filter(None, map(shape, column))) for column in self.texts]
        self.numeric = [
            column
            for column, shapes in enumerate(self.shapes)
            if shapes and 2 * shapes.total() >= len(self.texts[column])
        ]

    def has_values_like(self, row: Row) -> bool:
        """Return whether a row has numbers where these rows have them, and written alike."""
        alike = [c for c in self.numeric if shape(row.cells[c].text) in self.shapes[c]]
        return bool(alike) and len(alike) >= len(self.named_by(row))

    def named_by(self, row: Row) -> list[int]:
        """Return the columns of numbers in which the row has something else."""
        return [
            column
            for column in self.numeric
            if shape(text := row.cells[column].text) not in self.shapes[column]
            and not replaces_number(text)
        ]

    def is_plainer_than(self, row: Row) -> bool:
        return row.is_strong and not all(each.is_strong for each in self.rows)


def shape(text: str) -> str | None:
    """Return a value with its numbers blanked out, as "9 kg", or None if it is only words."""
    if len(text) > _LONGEST_VALUE:
        return None
    if _ADDRESS.fullmatch(text):
        return "@"
    blanked, numbers = _NUMBER.subn("9", text)
    return blanked if numbers else None
