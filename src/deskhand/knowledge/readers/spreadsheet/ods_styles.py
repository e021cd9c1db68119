"""Reads the styles of an ODS file, and turns its number styles into Excel's format codes.

The file also has each cell's text as it was shown, but with the separators and the order of day
and month of whoever saved it.
"""

import re

from deskhand.knowledge.readers.office.package import Element, children, find, local_name
from deskhand.knowledge.readers.spreadsheet.sheet import Font, Style

_NUMBER = "{urn:oasis:names:tc:opendocument:xmlns:datastyle:1.0}"
_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
_DATE_CODES = {
    "year": "yyyy",
    "month": "mmm",
    "day": "d",
    "day-of-week": "dddd",
    "am-pm": "AM/PM",
    "text-content": "@",
}
_TIME_CODES = {"hours": "h", "minutes": "m", "seconds": "s"}
_MAX_DIGITS = 30


class Styles:
    def __init__(self) -> None:
        self.hidden_sheets: set[str] = set()  # the names of their styles
        self._properties: dict[tuple[str, str], dict[str, str]] = {}  # by family and name
        self._sections: dict[str, str] = {}
        self._conditions: dict[str, list[tuple[str, str]]] = {}
        self._cells: dict[str, Style] = {}

    def add(self, container: Element) -> None:
        for element in container:
            name = element.get(f"{_STYLE}name", "")
            if element.tag.startswith(_NUMBER):
                self._sections[name] = _section(element)
                self._conditions[name] = [
                    (each["condition"].removeprefix("value()"), each["apply-style-name"])
                    for each in map(_attributes, children(element, "map"))
                ]
            elif local_name(element) == "style":
                own = _attributes(element) | _attributes(find(element, "text-properties"))
                self._properties[own.get("family", ""), name] = own
                if _attributes(find(element, "table-properties")).get("display") == "false":
                    self.hidden_sheets.add(name)

    def cell(self, name: str) -> Style:
        if name not in self._cells:
            properties = self._inherited("table-cell", name)
            code = self._code(properties.get("data-style-name", ""))
            self._cells[name] = Style(code, _font(properties, Font()))
        return self._cells[name]

    def span(self, name: str, outer: Font) -> Font:
        return _font(self._inherited("text", name), outer)

    def _inherited(self, family: str, name: str) -> dict[str, str]:
        properties: dict[str, str] = {}
        seen = set()
        while name not in seen and (own := self._properties.get((family, name))):
            seen.add(name)
            properties, name = own | properties, own.get("parent-style-name", "")
        return properties

    def _code(self, name: str) -> str:
        sections = [
            f"[{condition.replace('!=', '<>').strip()}]{self._sections.get(other, 'General')}"
            for condition, other in self._conditions.get(name, ())
        ]
        return ";".join([*sections, self._sections.get(name, "")])


def _attributes(element: Element) -> dict[str, str]:
    pairs = () if element is None else element.items()
    return {name.rpartition("}")[2]: value for name, value in pairs}


def _font(properties: dict[str, str], outer: Font) -> Font:
    weight, position = properties.get("font-weight"), properties.get("text-position")
    line = properties.get("text-line-through-style") or properties.get("text-line-through-type")
    return Font(
        properties.get("font-name", outer.name),
        outer.bold if weight is None else weight in ("bold", "600", "700", "800", "900"),
        outer.struck if line is None else line != "none",
        outer.raised if position is None else bool(re.match("super|[1-9]", position)),
    )


def _section(style: Element) -> str:
    is_duration = style.get(f"{_NUMBER}truncate-on-overflow") == "false"
    parts = []
    for element in style:
        name, own = local_name(element), _attributes(element)
        if name in _TIME_CODES:
            code = _TIME_CODES[name] * (2 if own.get("style") == "long" else 1)
            places = _count(own, "decimal-places")
            parts.append(
                (f"[{code}]" if is_duration else code) + ("." + "0" * places) * bool(places)
            )
            is_duration = False
        elif name in ("text", "currency-symbol"):
            keeps_percent = local_name(style) == "percentage-style"
            parts += (c if c == "%" and keeps_percent else f"\\{c}" for c in element.text or "")
        elif name == "text-properties":
            parts.append("[Red]" if own.get("color", "").lower() == "#ff0000" else "")
        elif name in ("number", "scientific-number", "fraction"):
            parts.append(_digits(element, name, own))
        elif name == "boolean":
            return '"TRUE";"TRUE";"FALSE"'
        else:
            parts.append(_DATE_CODES.get(name, ""))
    return "".join(parts) or '""'


def _digits(element: Element, name: str, own: dict[str, str]) -> str:
    if name == "fraction":
        below = own.get("denominator-value") or "?" * (_count(own, "min-denominator-digits") or 1)
        return f"{'# ' * ('min-integer-digits' in own)}?/{below}"
    if "decimal-places" not in own:
        is_money = local_name(element.getparent()) == "currency-style"
        if not is_money and _count(own, "min-integer-digits") < 2:
            return "General"
        own = own | {"decimal-places": "2" if is_money else "0"}
    whole = list(("0" * _count(own, "min-integer-digits")).rjust(1, "#"))
    embedded = [
        (_count(_attributes(e), "position"), e.text) for e in children(element, "embedded-text")
    ]
    whole[:0] = "#" * (max((position + 1 for position, _ in embedded), default=0) - len(whole))
    for position, text in embedded:
        whole[-1 - position] += "".join(f"\\{character}" for character in text or "")
    places = _count(own, "decimal-places")
    needed = _count(own, "min-decimal-places") if "min-decimal-places" in own else places
    if own.get("decimal-replacement", "").strip():  # "12.--" for a whole amount, otherwise cents
        needed = places
    code = "".join(whole) + ("." + ("0" * needed).ljust(places, "#")) * bool(places)
    if name == "scientific-number":
        engineering = "##" * (own.get("exponent-interval") == "3")
        return f"{engineering}{code}E+{'0' * (_count(own, 'min-exponent-digits') or 1)}"
    return code + "," * own.get("display-factor", "").count("000")


def _count(attributes: dict[str, str], name: str) -> int:
    text = attributes.get(name, "")
    return min(int(text), _MAX_DIGITS) if text.isdecimal() else 0
