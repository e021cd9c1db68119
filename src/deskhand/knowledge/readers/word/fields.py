"""Follows Word's fields: links, page numbers and form fields."""

import re
from dataclasses import dataclass
from itertools import pairwise

from deskhand.knowledge.readers.markup import checkbox
from deskhand.knowledge.readers.office.package import (
    Element,
    attribute,
    children,
    find,
    integer,
    is_on,
    local_name,
    public_address,
)
from deskhand.knowledge.readers.office.symbols import from_symbol_font

INSIDE = "#"  # a link to a place in the document: a raised one is a note's mark, and not cents
PAGE_NUMBER = "\ufdd0"  # a noncharacter, which stands for it until its label is removed too

_WORD = re.compile(r'"([^"]*)"|(\S+)')
_PAGE_FIELDS = ("PAGE", "NUMPAGES", "SECTIONPAGES")


def is_placeholder(element: Element) -> bool:
    """Return whether this is a content control that was not filled in."""
    return local_name(element) == "sdt" and is_on(find(element, "sdtPr/showingPlcHdr"))


@dataclass
class _Field:
    form: Element
    code: str = ""
    in_result: bool = False
    is_replaced: bool = False
    link: str | None = None


class Fields:
    """The fields that are open. Each has a code, then a result, and may span paragraphs."""

    def __init__(self, *, in_margin: bool) -> None:
        self._in_margin = in_margin
        self._open: list[_Field] = []

    @property
    def hides_text(self) -> bool:
        return any(each.is_replaced or not each.in_result for each in self._open)

    @property
    def link(self) -> str | None:
        return next((each.link for each in reversed(self._open) if each.link), None)

    def begin(self, form: Element = None) -> None:
        self._open.append(_Field(form))

    def add_code(self, text: str) -> None:
        if field := next((each for each in reversed(self._open) if not each.in_result), None):
            field.code += text

    def separate(self) -> str:
        """End a field's code. Return the text that it shows, if that is not its saved result."""
        if not self._open or self._open[-1].in_result:
            return ""
        field = self._open[-1]
        field.in_result = True
        is_hidden = self.hides_text
        text = self._evaluate(field)
        field.is_replaced = text is not None
        return "" if is_hidden else text or ""

    def end(self) -> str:
        text = self.separate()
        del self._open[-1:]
        return text

    def end_paragraph(self) -> None:
        """Drop a field that was begun and has no code, which would hide all that follows."""
        self._open = [each for each in self._open if each.in_result or each.code.strip()]

    def _evaluate(self, field: _Field) -> str | None:
        name, *words = [quoted or bare for quoted, bare in _WORD.findall(field.code)] or [""]
        name = name.upper()
        switches = dict(pairwise(words))
        if (box := find(field.form, "checkBox")) is not None:
            state = children(box, "checked") or children(box, "default")
            return checkbox(bool(state) and is_on(state[0]))
        if (choice := find(field.form, "ddList")) is not None:
            at = integer(find(choice, "result"), default=integer(find(choice, "default")))
            return dict(enumerate(map(attribute, children(choice, "listEntry")))).get(at, "")
        if name == "HYPERLINK":
            field.link = next(
                filter(None, (public_address(w, switches.get("\\l")) for w in words)), None
            )
        elif name == "NOTEREF":
            field.link = INSIDE
        elif name == "SYMBOL" and words and re.fullmatch(r"\d{2,3}", words[0]):
            return from_symbol_font(chr(int(words[0])), switches.get("\\f", ""))
        elif name in _PAGE_FIELDS and self._in_margin:
            return PAGE_NUMBER
        return None
