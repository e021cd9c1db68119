"""Puts a slide's shapes into reading order. The file has them in the order of their layers."""

from collections.abc import Iterator
from dataclasses import dataclass

from deskhand.knowledge.readers.office.blocks import Block, Paragraph, to_cell
from deskhand.knowledge.readers.table.grid import Grid

_ACROSS, _DOWN = 0, 1
_SLACK = 0.12  # of a shape's size: boxes are larger than their text, and often overlap
_LONGEST_VALUE = 60


@dataclass(frozen=True)
class Shape:
    blocks: list[Block]
    position: tuple[float, float]
    size: tuple[float, float]


def in_reading_order(shapes: list[Shape]) -> Iterator[Block]:
    """Yield the shapes' content from the top, and column by column where there are columns."""
    if len(shapes) < 2:
        yield from (block for shape in shapes for block in shape.blocks)
        return
    bands, columns = _split(shapes, _DOWN), _split(shapes, _ACROSS)
    is_matrix = len(columns) > 1 and len(bands) > 1 and all(len(band) > 1 for band in bands)
    if is_matrix and (grid := _as_table(bands, columns)):
        yield grid
        return
    if is_matrix and all(map(_is_label_and_text, bands)):
        parts = bands
    else:
        parts = columns if len(columns) > 1 else _join_bands(bands)
    if len(parts) == 1:
        parts = [[shape] for shape in sorted(shapes, key=lambda each: each.position[::-1])]
    for part in parts:
        yield from in_reading_order(part)


def _split(shapes: list[Shape], axis: int) -> list[list[Shape]]:
    """Split shapes at each gap that runs between all of them."""
    parts: list[list[Shape]] = []
    end = float("-inf")
    for shape in sorted(shapes, key=lambda each: each.position[axis] + each.size[axis] * _SLACK):
        start, size = shape.position[axis], shape.size[axis]
        if start + size * _SLACK > end:
            parts.append([])
        parts[-1].append(shape)
        end = max(end, start + size * (1 - _SLACK))
    return parts


def _join_bands(bands: list[list[Shape]]) -> list[list[Shape]]:
    """Join the bands through which the same columns run, such as a name above its price."""
    joined = [bands[0]]
    for band in bands[1:]:
        count = len(_split(joined[-1], _ACROSS))
        if count > 1 and len(_split(joined[-1] + band, _ACROSS)) >= count:
            joined[-1] = joined[-1] + band
        else:
            joined.append(band)
    return joined


def _is_label_and_text(band: list[Shape]) -> bool:
    """Return whether the leftmost shape names the next one, and is not a column of its own."""
    label, text, *_ = sorted(band, key=lambda each: each.position)
    name, words = to_cell(label.blocks).text, to_cell(text.blocks).text
    is_short = len(name) <= _LONGEST_VALUE
    is_smaller = 1.4 * label.size[_ACROSS] < text.size[_ACROSS] or 2 * len(name) < len(words)
    return name.endswith(("?", ":")) or (is_short and is_smaller)


def _as_table(bands: list[list[Shape]], columns: list[list[Shape]]) -> Grid | None:
    """Return a grid, if the shapes are rows that each have a name and then its numbers."""
    column_of = {id(shape): at for at, column in enumerate(columns) for shape in column}
    grid, named, numeric = Grid(), 0, 0
    for row, band in enumerate(bands, 1):
        if not all(isinstance(block, Paragraph) for shape in band for block in shape.blocks):
            return None
        cells = {column_of[id(shape)]: to_cell(shape.blocks) for shape in band}
        name, *values = (cells[column].text for column in sorted(cells))
        if len(cells) < len(band) or max(map(len, values)) > _LONGEST_VALUE:
            return None
        digits = min(map(_share_of_digits, values))
        named += _share_of_digits(name) < digits / 2
        numeric += digits > 0.25
        for column, cell in cells.items():
            grid.put(row, column, cell)
    return grid if 2 * named > len(bands) or numeric >= max(len(bands) - 1, 2) else None


def _share_of_digits(text: str) -> float:
    return sum(map(str.isdigit, text)) / max(len(text), 1)
