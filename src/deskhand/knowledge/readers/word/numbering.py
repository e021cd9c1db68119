"""Counts the paragraphs of Word's lists, since the file has only the rules and not the numbers."""

import re
from collections import defaultdict

from deskhand.knowledge.readers.numbering import letters, roman
from deskhand.knowledge.readers.office.package import (
    Element,
    attribute,
    children,
    find,
    integer,
    is_on,
)
from deskhand.knowledge.readers.office.symbols import bullet
from deskhand.knowledge.readers.word.styles import Format, Style, Styles

_LEVEL = re.compile("%([1-9])")
_RUSSIAN = "абвгдежзиклмнопрстуфхцчшщыэюя"


class Numbering:
    def __init__(self, root: Element, styles: Styles) -> None:
        self._styles = styles
        self._definitions = {integer(e, "abstractNumId"): e for e in children(root, "abstractNum")}
        self._lists = {attribute(each, "numId"): each for each in children(root, "num")}
        self._levels: dict[str, tuple[int, dict[int, Element], dict[int, int]]] = {}
        # By definition and level: lists with the same definition count on from each other.
        self._counts: defaultdict[int, dict[int, int]] = defaultdict(dict)

    def next_label(self, own: Format, style: Style) -> str:
        """Count a paragraph, and return its number or bullet. It is empty outside lists."""
        id = own.get("numId", style.format.get("numId"))
        if id is None:
            return "-" if style.name.startswith(("list bullet", "list number")) else ""
        if id not in self._lists:
            return ""
        if id not in self._levels:
            self._levels[id] = self._read_list(id)
        definition, levels, restarts = self._levels[id]
        depth = _depth(own, style, levels)
        if (level := levels.get(depth)) is None:
            return "-"
        counts = self._counts[definition]
        for outer in range(depth):  # a level that was skipped counts as begun
            if outer not in counts:
                counts[outer] = restarts.pop(outer, _start(levels.get(outer)))
        counts[depth] = restarts.pop(depth, counts[depth] + 1 if depth in counts else _start(level))
        for inner in [each for each in counts if each > depth]:
            if depth < integer(find(levels.get(inner), "lvlRestart"), default=inner):
                del counts[inner]
        return _write_label(level, levels, counts)

    def _read_list(self, id: str) -> tuple[int, dict[int, Element], dict[int, int]]:
        """Return a list's definition, its levels, and the numbers at which it starts anew."""
        definition = integer(find(self._lists[id], "abstractNumId"))
        link = find(self._definitions.get(definition), "numStyleLink")
        if (linked := self._lists.get(self._styles.get(link).format.get("numId", ""))) is not None:
            definition = integer(find(linked, "abstractNumId"))
        levels = {integer(e, "ilvl"): e for e in children(self._definitions.get(definition), "lvl")}
        restarts = {}
        for override in children(self._lists[id], "lvlOverride"):
            depth = integer(override, "ilvl")
            if (level := find(override, "lvl")) is not None:
                levels[depth] = level
            if (start := find(override, "startOverride")) is not None:
                restarts[depth] = integer(start)
        return definition, {at: level for at, level in levels.items() if 0 <= at < 9}, restarts


def _depth(own: Format, style: Style, levels: dict[int, Element]) -> int:
    if "ilvl" not in own:
        for id in style.ids:
            for depth, level in levels.items():
                if attribute(find(level, "pStyle")) == id:
                    return depth
    depth_text = own.get("ilvl", style.format.get("ilvl", ""))
    return int(depth_text) if depth_text.isdecimal() else 0


def _start(level: Element) -> int:
    return integer(find(level, "start"))


def _kind(level: Element) -> str:
    """Return how a level counts. Of a custom format, the last is the one for older programs."""
    kinds = [] if level is None else list(level.iter("{*}numFmt"))
    return attribute(kinds[-1]) if kinds else "decimal"


def _write_label(level: Element, levels: dict[int, Element], counts: dict[int, int]) -> str:
    pattern = attribute(find(level, "lvlText"))
    if _kind(level) == "bullet":
        return bullet(pattern, attribute(find(level, "rPr/rFonts"), "ascii"))

    def write(found: re.Match[str]) -> str:
        depth = int(found[1]) - 1
        kind = _kind(levels.get(depth))
        if is_on(find(level, "isLgl")) and kind != "decimalZero":
            kind = "decimal"
        return _write_number(counts.get(depth, _start(levels.get(depth))), kind)

    return _LEVEL.sub(write, pattern).strip()


def _write_number(number: int, kind: str) -> str:
    match kind:
        case "none" | "bullet":
            return ""
        case "decimalZero":
            return f"{number:02}"
        case "lowerRoman" | "upperRoman":
            text = roman(number)
        case "lowerLetter" | "upperLetter":
            text = letters(number)
        case "russianLower" | "russianUpper":
            text = letters(number, _RUSSIAN)
        case "ordinal":  # its ending depends on the language
            return f"{number}."
        case _:
            return str(number)
    return text.upper() if "upper" in kind.lower() else text
