"""The things on a page. Positions are in points, with y growing downwards."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from deskhand.knowledge.readers.table.grid import Cell

HEADING_SCALE = 1.15
_MARGIN = 0.07  # of the page's height
_NUMBER = re.compile(r"\d")


@dataclass(slots=True, eq=False)
class Box:
    left: float
    top: float
    right: float
    bottom: float

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def holds(self, other: "Box") -> bool:
        """Return whether the other's centre is inside."""
        return self.left <= other.x <= self.right and self.top <= other.y <= self.bottom

    def x_overlap(self, other: "Box") -> float:
        return min(self.right, other.right) - max(self.left, other.left)

    def y_overlap(self, other: "Box") -> float:
        return min(self.bottom, other.bottom) - max(self.top, other.top)

    def is_in_line_with(self, other: "Box") -> bool:
        """Return whether two boxes share their left side, their right side or their centre."""
        sides = self.left - other.left, self.right - other.right, self.x - other.x
        return min(map(abs, sides)) < 2

    def mirror(self) -> None:
        self.left, self.right = -self.right, -self.left


def bounds(boxes: Iterable[Box]) -> tuple[float, float, float, float]:
    lefts, tops, rights, bottoms = zip(
        *((box.left, box.top, box.right, box.bottom) for box in boxes), strict=True
    )
    return min(lefts), min(tops), max(rights), max(bottoms)


class Frame:
    """Turns a page's own coordinates so that most of its text runs from left to right."""

    def __init__(self, page_box: Sequence[float], quarter_turns: int) -> None:
        self.cos, self.sin = ((1, 0), (0, 1), (-1, 0), (0, -1))[quarter_turns]
        self.degrees = 90 * quarter_turns
        self._x = self._y = 0.0
        turned = self.box(*page_box)
        self._x, self._y = turned.left, turned.top
        self.width, self.height = turned.width, turned.height

    def point(self, x: float, y: float) -> tuple[float, float]:
        return x * self.cos + y * self.sin - self._x, x * self.sin - y * self.cos - self._y

    def box(self, x0: float, y0: float, x1: float, y1: float) -> Box:
        (x0, y0), (x1, y1) = self.point(x0, y0), self.point(x1, y1)
        return Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))

    def in_margin(self, y: float, share: float = _MARGIN) -> bool:
        return not share * self.height < y < (1 - share) * self.height


@dataclass(slots=True, eq=False)
class Line(Box):
    """A line of prose. Its top and bottom are baselines, and differ if PDFium joined two lines."""

    text: str
    size: float
    in_margin: bool
    is_running: bool = False  # it recurs at this place on other pages
    is_row: bool = False  # it has a wide gap, as between a dish and its price


@dataclass(slots=True, eq=False)
class Word(Box):
    """Letters in one format, with no space between them."""

    text: str  # from left to right, in every script
    baseline: float
    size: float
    bold: bool = False
    link: str | None = None
    struck: bool = False
    raised: bool = False
    after_space: bool = False
    after_break: bool = False  # drawn apart from the word before, with no space typed
    is_turned: bool = False
    is_inserted: bool = False  # not the page's text, but a field's value or a picture's alt text
    suffix: str = ""  # a footnote, or the value of the field that it labels


@dataclass(slots=True, eq=False)
class Phrase(Box):
    """Words that stand close together in one line: a line of prose, or a line of one cell."""

    words: list[Word]
    text: str  # without markup
    baseline: float
    size: float
    bold: bool
    is_number: bool
    order: int = 0  # in which the page draws them
    line: int = 0  # shared by those that are drawn one after another on one baseline


@dataclass(slots=True, eq=False)
class Placed:
    """A cell with the row and the column of its top left corner."""

    row: int
    column: int
    cell: Cell


@dataclass(slots=True, eq=False)
class Table(Box):
    """A table, or as much of it as is on one page."""

    cells: list[Placed]
    columns: list[Box]
    phrases: list[Phrase]
    is_ruled: bool = False
    is_fragment: bool = False  # too little for a table, unless it continues one or is continued
    only_continues: bool = False  # it looks like prose, so it cannot begin a table
    is_doubtful: bool = False
    lines: list[Line] = field(default_factory=list)  # a fragment's text as prose

    @property
    def row_count(self) -> int:
        return max(placed.row + placed.cell.rows for placed in self.cells)


def is_number(text: str) -> bool:
    """Return whether a text is a tick, or an amount with no more letters than a unit has."""
    if len(text) == 1 and text in "✓✔✗✘☐☒☑":
        return True
    return len(text) <= 30 and bool(_NUMBER.search(text)) and sum(map(str.isalpha, text)) <= 4
