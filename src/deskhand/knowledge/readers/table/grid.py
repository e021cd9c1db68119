"""The cells of a table or a sheet, as a reader finds them."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from deskhand.base.errors import TooLarge
from deskhand.knowledge.readers.limits import MAX_CELLS
from deskhand.knowledge.readers.markup import clean_text, one_line, without_addresses


@dataclass(eq=False, slots=True)
class Cell:
    """A cell. A merged one is the same object in every place that it covers."""

    text: str
    rows: int = 1
    columns: int = 1
    strong: bool = False  # bold, or a header cell in HTML


EMPTY = Cell("")


@dataclass(frozen=True, slots=True)
class Row:
    number: int
    cells: list[Cell]
    is_marked: bool = False  # the file says that this is a header row
    page: int | None = None

    @property
    def filled(self) -> list[Cell]:
        """The cells with text, each merged one once."""
        return list(dict.fromkeys(cell for cell in self.cells if cell.text))

    @property
    def texts(self) -> list[str]:
        return [cell.text for cell in self.cells]

    @property
    def is_lone(self) -> bool:
        return len(self.filled) == 1

    @property
    def is_strong(self) -> bool:
        return all(cell.strong for cell in self.cells if cell.text)

    @property
    def start(self) -> int:
        """The first column with text."""
        return next(column for column, cell in enumerate(self.cells) if cell.text)

    @property
    def first_words(self) -> str:
        """The words by which a warning names the row, or its table."""
        return one_line(without_addresses(self.cells[self.start].text))[:60]


class Grid:
    """Collects cells, by position with `put` or in reading order with `add_row`.

    Rows count from 1, as in a spreadsheet. A number without cells is an empty row.
    """

    def __init__(self, caption: str = "", where: str | None = None) -> None:
        self.caption = caption
        self.where = where  # follows "row 3" in a warning; by default the table's first words
        self.header_rows: set[int] = set()  # only those that the file marks as such
        self.pages: dict[int, int] = {}  # by row
        self._cells: defaultdict[int, dict[int, Cell]] = defaultdict(dict)
        self._last_row = 0
        self._places = 0
        self._taken_until: dict[int, int] = {}  # by column, the last row of a cell from above

    def put(self, row: int, column: int, cell: Cell) -> None:
        """Place a cell by its top left corner."""
        cell.text = clean_text(cell.text)
        if cell.text:
            self._cells[row][column] = cell

    def add_row(self, cells: Iterable[Cell], *, is_header: bool = False) -> None:
        """Add the next row. As in HTML, its cells skip the places that cells from above cover."""
        row = self._last_row = self._last_row + 1
        column = 0
        for cell in cells:
            while self._taken_until.get(column, 0) >= row:
                column += 1
            self.put(row, column, cell)
            if cell.rows > 1:
                covered = range(column, column + cell.columns)
                self._taken_until |= dict.fromkeys(covered, row + cell.rows - 1)
            column += cell.columns
            check_cell_count(self._places + column)
        self._places += column
        if is_header:
            self.header_rows.add(row)

    def columns(self) -> list[int]:
        """Return the columns in which some text starts."""
        return sorted(set().union(*self._cells.values()))

    def expand(self) -> list[Row]:
        """Return the rows that have text, equally wide, with each merged cell in all its places."""
        numbers, columns = sorted(self._cells), self.columns()
        count = len(numbers) * len(columns)
        check_cell_count(count)
        rows = [
            Row(number, [EMPTY] * len(columns), number in self.header_rows, self.pages.get(number))
            for number in numbers
        ]
        places = {column: place for place, column in enumerate(columns)}
        for top, row in enumerate(rows):
            for column, cell in self._cells[row.number].items():
                left = places[column]
                if cell.rows == cell.columns == 1:
                    row.cells[left] = cell
                    continue
                width = bisect_left(columns, column + cell.columns) - left
                covered = rows[top : bisect_left(numbers, row.number + cell.rows)]
                check_cell_count(count := count + width * len(covered))  # spans may overlap
                for each in covered:
                    each.cells[left : left + width] = [cell] * width
        return rows


def check_cell_count(count: int) -> None:
    if count > MAX_CELLS:
        raise TooLarge(f"A table has more than {MAX_CELLS:,} cells. Split it into parts.")
