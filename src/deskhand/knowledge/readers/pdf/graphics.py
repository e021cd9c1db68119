"""Reads what a page draws besides text: rules, shaded areas and pictures."""

import ctypes
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import compress, pairwise, repeat
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from deskhand.knowledge.readers.pdf import bindings
from deskhand.knowledge.readers.pdf.model import Box, Frame, bounds

THIN = 3.5  # points: a shape this narrow is a line, and lines this close are one
_MAX_DEPTH = 8
_MAX_SEGMENTS = 20_000  # more make a drawing, not a table
_ICON_SIZE = 30

_Point = tuple[float, float]


@dataclass(slots=True)
class Graphics:
    horizontals: list[Box] = field(default_factory=list)
    verticals: list[Box] = field(default_factory=list)
    slashes: list[Box] = field(default_factory=list)  # slanting lines, which may strike a price
    fills: list[Box] = field(default_factory=list)
    icons: list[Box] = field(default_factory=list)  # small pictures with no alt text
    figures: list[tuple[Box, str]] = field(default_factory=list)  # with their alt texts

    def mirror(self) -> None:
        for box in (*self.horizontals, *self.verticals, *self.fills, *self.icons):
            box.mirror()


@dataclass(slots=True)
class _Shape:
    handle: Any
    is_picture: bool
    box: Box
    outer: Any  # the matrix of the forms that it is nested in
    content_id: int


def outline_graphics(page: Any, frame: Frame) -> tuple[list[Box], list[Box], frozenset[str]]:
    """Return the bounds of a page's paths and of its pictures, and their alt texts."""
    shapes = list(_shapes(page, frame))
    paths = [shape.box for shape in shapes if not shape.is_picture]
    pictures = [shape.box for shape in shapes if shape.is_picture]
    return paths, pictures, frozenset(text for _, text in _alt_texts(page, shapes).values())


def read_graphics(page: Any, frame: Frame) -> Graphics:
    graphics, shapes = Graphics(), list(_shapes(page, frame))
    alt_texts = _alt_texts(page, shapes)
    figures: defaultdict[tuple[int, str], list[Box]] = defaultdict(list)
    shaded: list[tuple[Box, tuple[int, ...]]] = []
    for shape in shapes:
        is_small = max(shape.box.width, shape.box.height) < _ICON_SIZE
        if shape.content_id in alt_texts:
            figures[alt_texts[shape.content_id]].append(shape.box)
        elif min(shape.box.width, shape.box.height) <= THIN / 2:
            _add_rule(graphics, shape.box)
        elif (shape.is_picture or not _add_path(graphics, shape, frame, shaded)) and is_small:
            graphics.icons.append(shape.box)
    graphics.figures = [(Box(*bounds(boxes)), text) for (_, text), boxes in figures.items()]
    graphics.fills = [box for box, _ in shaded]
    return graphics


def merge_rules(rules: list[Box], *, upright: bool = False) -> list[Box]:
    """Join the pieces of each rule, and give rules that are nearly in line one position."""
    pieces = sorted((r.x, r.top, r.bottom) if upright else (r.y, r.left, r.right) for r in rules)
    lanes: list[tuple[float, list[_Point]]] = []
    for position, start, end in pieces:
        if not lanes or position - lanes[-1][0] > THIN:
            lanes.append((position, []))
        lanes[-1][1].append((start, end))
    merged: list[list[float]] = []
    for position, stretches in lanes:
        for start, end in sorted(stretches):
            if merged and merged[-1][0] == position and start <= merged[-1][2] + THIN:
                merged[-1][2] = max(merged[-1][2], end)
            else:
                merged.append([position, start, end])
    return [
        Box(at, start, at, end) if upright else Box(start, at, end, at)
        for at, start, end in merged
        if end - start > 2 * THIN
    ]


def _shapes(page: Any, frame: Frame) -> Iterator[_Shape]:
    return _walk(bindings.page_objects(page), frame, None, -1, 0)


def _walk(
    handles: list[int], frame: Frame, outer: Any, outer_id: int, depth: int
) -> Iterator[_Shape]:
    # Some producers make an object of every letter, so those are dropped without a Python loop.
    is_shape = map(raw.FPDF_PAGEOBJ_TEXT.__ne__, map(bindings.object_type, handles))
    for address in compress(handles, is_shape):
        kind, handle = bindings.object_type(address), ctypes.cast(address, raw.FPDF_PAGEOBJECT)
        own_id = raw.FPDFPageObj_GetMarkedContentID(handle)
        content_id = own_id if outer_id < 0 else outer_id
        if kind == raw.FPDF_PAGEOBJ_FORM and depth < _MAX_DEPTH:
            count = raw.FPDFFormObj_CountObjects(handle)
            inner = list(map(bindings.form_object, repeat(address), range(count)))
            yield from _walk(inner, frame, _matrix(handle, outer), content_id, depth + 1)
        elif kind in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE):
            sides = [ctypes.c_float() for _ in range(4)]
            raw.FPDFPageObj_GetBounds(handle, *sides)
            corners = [side.value for side in sides]
            box = frame.box(*(outer.on_rect(*corners) if outer else corners))
            yield _Shape(handle, kind == raw.FPDF_PAGEOBJ_IMAGE, box, outer, content_id)


def _matrix(handle: Any, outer: Any) -> Any:
    values = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(handle, values)
    matrix = pdfium.PdfMatrix.from_raw(values)
    return matrix.multiply(outer) if outer else matrix


def _add_rule(graphics: Graphics, box: Box) -> None:
    # A dot may belong to a dotted rule of either direction.
    if box.height <= THIN:
        graphics.horizontals.append(Box(box.left, box.y, box.right, box.y))
    if box.width <= THIN:
        graphics.verticals.append(Box(box.x, box.top, box.x, box.bottom))


def _add_path(
    graphics: Graphics, shape: _Shape, frame: Frame, shaded: list[tuple[Box, tuple[int, ...]]]
) -> bool:
    """Add a path's rules and shaded areas. Return whether it consists of nothing else."""
    fill_mode, is_stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(shape.handle, fill_mode, is_stroked)
    channels = [ctypes.c_uint() for _ in range(4)]
    raw.FPDFPageObj_GetFillColor(shape.handle, *channels)
    colour = tuple(channel.value for channel in channels)
    is_plain = True
    for points, curved in _subpaths(shape, frame):
        xs, ys = zip(*points, strict=True)
        box = Box(min(xs), min(ys), max(xs), max(ys))
        sides = [
            Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))
            for at, ((x0, y0), (x1, y1)) in enumerate(pairwise(points), 1)
            if at not in curved
        ]
        straight = [side for side in sides if min(side.width, side.height) < 1]
        is_plain &= len(straight) == len(points) - 1
        if min(box.width, box.height) <= THIN and (is_stroked.value or len(sides) > 2):
            _add_rule(graphics, box)
            continue
        if is_stroked.value:
            for side in straight:
                _add_rule(graphics, side)
            if len(points) == 2:
                graphics.slashes.append(box)
        is_visible = fill_mode.value and colour[3] and min(colour[:3]) < 254
        # Word shades each line of a shaded cell again.
        if (
            is_visible
            and len(straight) == len(sides) >= 3
            and not any(colour == other and each.holds(box) for each, other in shaded[-8:])
        ):
            shaded.append((box, colour))
    return is_plain


def _subpaths(shape: _Shape, frame: Frame) -> Iterator[tuple[list[_Point], set[int]]]:
    """Yield the points of each part of a path, and which of them a curve leads to."""
    count = raw.FPDFPath_CountSegments(shape.handle)
    matrix = _matrix(shape.handle, shape.outer)
    x, y = ctypes.c_float(), ctypes.c_float()
    points: list[_Point] = []
    curved: set[int] = set()
    for index in range(count if count <= _MAX_SEGMENTS else 0):
        segment = raw.FPDFPath_GetPathSegment(shape.handle, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        kind = raw.FPDFPathSegment_GetType(segment)
        if kind == raw.FPDF_SEGMENT_MOVETO:
            if len(points) > 1:
                yield points, curved
            points, curved = [], set()
        elif kind == raw.FPDF_SEGMENT_BEZIERTO:
            curved.add(len(points))
        points.append(frame.point(*matrix.on_point(x.value, y.value)))
        if raw.FPDFPathSegment_GetClose(segment) and points[-1] != points[0]:
            points.append(points[0])
    if len(points) > 1:
        yield points, curved


def _alt_texts(page: Any, shapes: list[_Shape]) -> dict[int, tuple[int, str]]:
    """Return each tagged figure's number and alt text, by the ids of its content."""
    if not any(s.content_id >= 0 and min(s.box.width, s.box.height) > THIN for s in shapes):
        return {}
    tree = raw.FPDF_StructTree_GetForPage(page.raw)
    if not tree:
        return {}
    found: dict[int, tuple[int, str]] = {}
    seen: set[int] = set()
    roots = range(raw.FPDF_StructTree_CountChildren(tree))
    pending = [(raw.FPDF_StructTree_GetChildAtIndex(tree, at), (0, "")) for at in roots]
    while pending:
        element, figure = pending.pop()
        if not element or bindings.address(element) in seen:
            continue
        seen.add(bindings.address(element))
        text = bindings.read_string(raw.FPDF_StructElement_GetAltText, element).strip()
        if text and bindings.read_string(raw.FPDF_StructElement_GetType, element) == "Figure":
            figure = (len(seen), text)
        for at in range(raw.FPDF_StructElement_CountChildren(element)):
            if child := raw.FPDF_StructElement_GetChildAtIndex(element, at):
                pending.append((child, figure))
            elif figure[1]:
                found[raw.FPDF_StructElement_GetChildMarkedContentID(element, at)] = figure
    raw.FPDF_StructTree_Close(tree)
    found.pop(-1, None)
    return found
