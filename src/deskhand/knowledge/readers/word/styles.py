"""Resolves the formats that text and tables inherit from Word's styles."""

import re
from dataclasses import dataclass

from deskhand.knowledge.readers.office.package import (
    Element,
    attribute,
    children,
    find,
    is_on,
    is_true,
    local_name,
)

# A format's settings by their names in the file. One that is turned off is empty.
Format = dict[str, str]

_SWITCHES = ("b", "strike", "dstrike", "vanish")
_VALUES = ("vertAlign", "position", "outlineLvl", "numId", "ilvl")
_EMPHASES = ("rPr/color", "rPr/i", "rPr/caps", "tcPr/shd", "tcPr/tcBorders/bottom")


@dataclass(frozen=True)
class Style:
    name: str
    format: Format
    ids: tuple[str, ...] = ()  # its own, then those that it is based on
    first_row: Format | None = None  # of a table, if the style sets that row apart


class Styles:
    def __init__(self, root: Element) -> None:
        styles = children(root, "style")
        self._elements = {attribute(each, "styleId"): each for each in styles}
        self._defaults = {
            attribute(each, "type"): attribute(each, "styleId")
            for each in styles
            if is_true(attribute(each, "default"))
        }
        self._resolved: dict[str, Style] = {}

    def get(self, reference: Element, kind: str = "") -> Style:
        """Return the style that an element such as pStyle names, or the default of a kind."""
        id = attribute(reference)
        if id not in self._elements:
            id = self._defaults.get(kind, "") if reference is None else id
        if id not in self._resolved:
            self._resolved[id] = Style(id.lower(), {})  # ends a circle of styles
            if (element := self._elements.get(id)) is not None:
                self._resolved[id] = self._resolve(id, element)
        return self._resolved[id]

    def _resolve(self, id: str, element: Element) -> Style:
        base = self.get(find(element, "basedOn"))
        name = attribute(find(element, "name")).lower()
        own = read_format(find(element, "pPr")) | read_format(find(element, "rPr"))
        if heading := re.fullmatch(r"heading ([1-9])", name):
            own.setdefault("outlineLvl", str(int(heading[1]) - 1))
        first_row = base.first_row
        for part in children(element, "tblStylePr"):
            if attribute(part, "type") == "firstRow" and _is_emphasised(part):
                first_row = (first_row or {}) | read_format(find(part, "rPr"))
        return Style(name, base.format | own, (id, *base.ids), first_row)


def read_format(properties: Element) -> Format:
    """Return the settings in a pPr or an rPr that change what the text says."""
    format: Format = {}
    for child in () if properties is None else properties:
        name = local_name(child)
        if name in _SWITCHES:
            format[name] = "on" if is_on(child) else ""
        elif name in _VALUES:
            format[name] = attribute(child)
        elif name == "numPr":
            format |= read_format(child)
        elif name == "tabs":
            format[name] = "on"
        elif name == "rFonts" and (
            font := attribute(child, "ascii") or attribute(child, "asciiTheme")
        ):
            format["font"] = font
    return format


def _is_emphasised(part: Element) -> bool:
    return is_on(find(part, "rPr/b")) or any(
        (found := find(part, path)) is not None and attribute(found) not in ("nil", "none", "0")
        for path in _EMPHASES
    )
