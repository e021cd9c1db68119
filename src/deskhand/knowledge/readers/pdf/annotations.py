"""Reads what lies on top of a page: links, strike-outs, typed notes and form fields."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import pypdfium2.raw as raw

from deskhand.knowledge.readers.markup import checkbox, one_line
from deskhand.knowledge.readers.pdf.bindings import read_string
from deskhand.knowledge.readers.pdf.model import Box, Frame, Word, is_number

_WITH_VALUES = (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_STRIKEOUT)
_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_CHOSEN = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_PASSWORD = 1 << 13
_TICK_BOXES = (checkbox(True), checkbox(False))
_SIZE = 10  # for a value that has no text beside it


@dataclass(slots=True, eq=False)
class Field(Box):
    value: str
    name: str = ""


@dataclass(slots=True)
class Annotations:
    links: list[tuple[Box, str]] = field(default_factory=list)
    strikes: list[Box] = field(default_factory=list)
    fields: list[Field] = field(default_factory=list)


def annotated_boxes(page: Any, frame: Frame) -> tuple[list[Box], bool]:
    """Return where a page's links are, and whether it has any other annotation that matters."""
    links, has_values = [], False
    for annotation, kind in _annotations(page):
        has_values |= kind in _WITH_VALUES
        if kind == raw.FPDF_ANNOT_LINK and _address(page, annotation):
            links += _areas(annotation, frame)
    return links, has_values


def read_annotations(page: Any, frame: Frame) -> Annotations:
    found = Annotations()
    for annotation, kind in _annotations(page):
        if kind == raw.FPDF_ANNOT_LINK and (address := _address(page, annotation)):
            found.links += [(box, address) for box in _areas(annotation, frame)]
        elif kind == raw.FPDF_ANNOT_STRIKEOUT:
            found.strikes += _areas(annotation, frame)
        elif kind == raw.FPDF_ANNOT_FREETEXT:
            text = read_string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
            found.fields.append(_field(_rectangle(annotation, frame), text))
        elif kind == raw.FPDF_ANNOT_WIDGET and page.pdf.formenv:
            form = page.pdf.formenv.raw
            name = read_string(raw.FPDFAnnot_GetFormFieldAlternateName, form, annotation)
            name = name or read_string(raw.FPDFAnnot_GetFormFieldName, form, annotation)
            found.fields.append(
                _field(_rectangle(annotation, frame), _value(form, annotation), name)
            )
    return found


def insert_fields(words: list[Word], fields: list[Field]) -> None:
    """Put each value after its printed label or, where it may be a table's cell, in its place."""
    printed = list(words)
    for each in sorted(fields, key=lambda each: (round(each.top), each.left)):
        if not each.value:
            continue
        first_line = Box(each.left, each.top, each.right, min(each.bottom, each.top + 24))
        beside = [word for word in printed if first_line.y_overlap(word) > word.height / 2]
        before = max((w for w in beside if w.x < each.left), key=lambda w: w.right, default=None)
        is_tick = each.value in _TICK_BOXES
        label = None if is_tick else _label(each, before, printed, fields)
        if label:
            label.suffix += f"{'' if label.text[-1] in ':?' else ':'} {each.value}"
            continue
        is_alone = not beside and not _is_stacked(each, printed, fields)
        text = f"{each.name}: {each.value}" if is_alone and each.name else each.value
        insert_word(words, first_line, text)


def insert_word(words: list[Word], box: Box, text: str) -> None:
    """Add a text that the page does not print, at its place in the reading order."""
    beside = [w for w in words if box.y_overlap(w) > w.height / 2 and box.height < 4 * w.size]
    if beside:
        nearest = max(beside, key=lambda word: (box.x_overlap(word), -abs(word.y - box.y)))
        # The nearest word may be raised.
        least = 0.9 * max(word.size for word in beside)
        model = max((word for word in beside if word.size > least), key=box.x_overlap)
        size, baseline = model.size, model.baseline
        at = words.index(nearest) + (nearest.x < box.x)
    else:
        size, baseline = min([_SIZE, *(w.size for w in words[-1:])]), box.y + 0.3 * _SIZE
        above = [w for w in words if w.y < box.y and w.left < box.right]
        at = words.index(max(above, key=lambda w: (round(w.baseline), w.left))) + 1 if above else 0
    right = min(box.right, box.left + max(len(text) * size / 2, box.height))
    word = Word(
        box.left, baseline - 0.75 * size, right, baseline + 0.2 * size, text, baseline, size
    )
    word.is_inserted = word.after_space = True
    words.insert(at, word)


def _label(each: Field, before: Word | None, words: list[Word], fields: list[Field]) -> Word | None:
    """Return the last word of a field's label, unless the field may be a table's cell."""
    if before and any(
        other.y_overlap(before) > 0 and before.right < other.x < each.left for other in fields
    ):
        before = None
    if before and before.text[-1] in ":?":
        return before
    if _is_stacked(each, words, fields) or (before and is_number(before.text)):
        return None
    above = [
        word
        for word in words
        if -word.size < each.top - word.baseline < 1.2 * word.size and each.x_overlap(word) > 0
    ]
    if above and abs(above[0].left - each.left) < above[0].size:
        return above[-1]
    return None


def _is_stacked(each: Field, words: list[Word], fields: list[Field]) -> bool:
    """Return whether another field is just above or below, with no label between the two."""
    for other in fields:
        if other is not each and abs(other.left - each.left) < 3 and each.y_overlap(other) > -20:
            between = Box(each.left, min(each.y, other.y), each.right, max(each.y, other.y))
            if not any(map(between.holds, words)):
                return True
    return False


def _annotations(page: Any) -> Iterator[tuple[Any, int]]:
    for index in range(raw.FPDFPage_GetAnnotCount(page.raw)):
        if annotation := raw.FPDFPage_GetAnnot(page.raw, index):
            try:
                if not raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
                    yield annotation, raw.FPDFAnnot_GetSubtype(annotation)
            finally:
                raw.FPDFPage_CloseAnnot(annotation)


def _address(page: Any, annotation: Any) -> str:
    action = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(annotation))
    if not action or raw.FPDFAction_GetType(action) != raw.PDFACTION_URI:
        return ""
    return read_string(raw.FPDFAction_GetURIPath, page.pdf.raw, action, encoding="utf-8")


def _rectangle(annotation: Any, frame: Frame) -> Box:
    rectangle = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, rectangle)
    return frame.box(rectangle.left, rectangle.bottom, rectangle.right, rectangle.top)


def _areas(annotation: Any, frame: Frame) -> list[Box]:
    """Return what an annotation covers: one box for each line, if it names them."""
    areas, points = [], raw.FS_QUADPOINTSF()
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, index, points)
        xs = (points.x1, points.x2, points.x3, points.x4)
        ys = (points.y1, points.y2, points.y3, points.y4)
        areas.append(frame.box(min(xs), min(ys), max(xs), max(ys)))
    return areas or [_rectangle(annotation, frame)]


def _field(box: Box, value: str, name: str = "") -> Field:
    return Field(box.left, box.top, box.right, box.bottom, one_line(value), one_line(name))


def _value(form: Any, annotation: Any) -> str:
    kind = raw.FPDFAnnot_GetFormFieldType(form, annotation)
    value = read_string(raw.FPDFAnnot_GetFormFieldValue, form, annotation)
    if kind in _TICKED:
        # Programs that fill in forms may set only the state that is shown, or only the value.
        keys = [b"AS", b"V"] if kind == raw.FPDF_FORMFIELD_CHECKBOX else [b"AS"]
        states = {read_string(raw.FPDFAnnot_GetStringValue, annotation, key) for key in keys}
        return checkbox(bool(states - {"", "Off"} or raw.FPDFAnnot_IsChecked(form, annotation)))
    if kind in _CHOSEN:
        labels = [
            read_string(raw.FPDFAnnot_GetOptionLabel, form, annotation, index)
            for index in range(raw.FPDFAnnot_GetOptionCount(form, annotation))
            if raw.FPDFAnnot_IsOptionSelected(form, annotation, index)
        ]
        return ", ".join(labels) or value
    is_secret = raw.FPDFAnnot_GetFormFieldFlags(form, annotation) & _PASSWORD
    return value if kind == raw.FPDF_FORMFIELD_TEXTFIELD and not is_secret else ""
