"""What an import changes in a tool, in the words of the editor."""

from dataclasses import dataclass
from typing import Any

from deskhand.console.history.wording import Wording
from deskhand.console.shell.context import RequestContext
from deskhand.portability.parts import Difference


@dataclass(frozen=True)
class Line:
    label: str
    name: str  # of the parameter or header, within the field
    old: str
    new: str


def lines_of(ctx: RequestContext, differences: list[Difference]) -> list[Line]:
    """Format what an import changes in a tool, with the labels of the editor."""
    formatter, lines = Wording(ctx, "tool"), []
    for each in differences:
        field, _, name = each.field.partition(".")
        old, new = (_format_value(formatter, each, value) for value in (each.old, each.new))
        lines.append(Line(formatter.label(field), name, old, new))
    return lines


def _format_value(formatter: Wording, difference: Difference, value: Any) -> str:
    field, _, name = difference.field.partition(".")
    if difference.secret or (name and value is None):
        return "••••" if value else ""
    if field == "parameters" and isinstance(value, dict) and "schema" in value:
        required = [name] if value.get("required") else []
        return formatter.value(field, {"properties": {name: value["schema"]}, "required": required})
    if field == "bound":
        return formatter.value(field, {name: value})
    return formatter.value("" if name else field, value)
