"""What an import changes in a tool, in the words of the editor."""

from dataclasses import dataclass
from typing import Any

from deskhand.console.history.wording import Wording
from deskhand.console.shell.visit import Visit
from deskhand.portability.parts import Difference


@dataclass(frozen=True)
class Line:
    label: str
    name: str  # of the parameter or header, within the field
    old: str
    new: str


def lines_of(visit: Visit, differences: list[Difference]) -> list[Line]:
    wording, lines = Wording(visit, "tool"), []
    for each in differences:
        field, _, name = each.field.partition(".")
        old, new = (_shown(wording, each, value) for value in (each.old, each.new))
        lines.append(Line(wording.label(field), name, old, new))
    return lines


def _shown(wording: Wording, difference: Difference, value: Any) -> str:
    field, _, name = difference.field.partition(".")
    if difference.secret or (name and value is None):
        return "••••" if value else ""
    if field == "parameters" and isinstance(value, dict) and "schema" in value:
        required = [name] if value.get("required") else []
        return wording.value(field, {"properties": {name: value["schema"]}, "required": required})
    if field == "bound":
        return wording.value(field, {name: value})
    return wording.value("" if name else field, value)
