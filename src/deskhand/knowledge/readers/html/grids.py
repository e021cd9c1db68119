"""Turns what only looks like one table on the screen into one."""

import re
from itertools import groupby, pairwise
from typing import Any

_ROLES = {"table": "table", "grid": "table", "row": "tr", "cell": "td", "gridcell": "td"}
_ROLES |= {"columnheader": "th", "rowheader": "th"}
_ROW_CLASS = re.compile(r"(?<![a-z])(?:row|tr)(?![a-z])")
_MORE_THAN_A_CELL = ".//h1 | .//h2 | .//h3 | .//li | .//table | .//p[2]"
_MIN_ROWS = 3
_LONGEST_CELL = 100


def build_tables(page: Any) -> None:
    for element in page.xpath("//*[@role]"):
        element.tag = _ROLES.get(element.get("role"), element.tag)
    for parent in dict.fromkeys(each.getparent() for each in page.xpath("//div[@class]")):
        for width, group in groupby(list(parent), _width_as_row):
            if width > 1 and len(rows := list(group)) >= _MIN_ROWS:
                _wrap_in_table(rows)
    # A header that stays in view is often a table of its own.
    for head, body in pairwise(list(page.iter("table"))):
        rows, first = head.findall(".//tr"), body.find(".//tr")
        is_head = len(rows) == 1 and rows[0].find("td") is None and body.find(".//th") is None
        if is_head and first is not None and len(first) == len(rows[0]):
            first.addprevious(rows[0])


def _width_as_row(element: Any) -> int:
    """Count the cells of an element that is styled as a row, or return 0."""
    if element.tag != "div" or not _ROW_CLASS.search(element.get("class", "").lower()):
        return 0
    if "".join(element.xpath("text()")).strip() or element.xpath(_MORE_THAN_A_CELL):
        return 0
    sizes = (len(" ".join(cell.text_content().split())) for cell in element)
    are_cells = all(cell.tag in ("div", "span") for cell in element)
    return len(element) if are_cells and max(sizes, default=0) <= _LONGEST_CELL else 0


def _wrap_in_table(rows: list[Any]) -> None:
    table = rows[0].makeelement("table")
    rows[0].addprevious(table)
    table.tail = " ".join(row.tail or "" for row in rows)
    table.extend(rows)
    for row in rows:
        row.tag, row.tail = "tr", None
        for cell in row:
            cell.tag = "td"
