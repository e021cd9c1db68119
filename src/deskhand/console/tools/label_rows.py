"""Converts between a tool's labels and the editor's section "Names for customers"."""

from dataclasses import dataclass

from starlette.datastructures import QueryParams

from deskhand.actions.summary import readable_name
from deskhand.base.jsontext import JsonObject
from deskhand.console.shell.by_language import read_by_language
from deskhand.console.tools.parameter_table import ParameterTable, row_keys
from deskhand.language.localized import Localized
from deskhand.tools.fields.labels import LabelFields, labelled_paths

_MAX_OFFERED = 50  # of the parameters, and of one's values; those with a label are always shown


@dataclass(frozen=True)
class LabelRow:
    path: str
    default: str
    label: Localized | None
    values: dict[str, Localized | None]

    @property
    def control(self) -> str:
        return f"parameter_labels.{self.path}"

    def value_control(self, value: str) -> str:
        return f"value_labels.{self.path}.{value}"


def label_rows(tool: LabelFields, table: ParameterTable) -> list[LabelRow]:
    parts = dict(labelled_paths(table.schema.get("properties", {})))
    rows = []
    for path in dict.fromkeys(
        [*list(parts)[:_MAX_OFFERED], *tool.parameter_labels, *tool.value_labels]
    ):
        part = parts.get(path, {})
        choices = (part["items"] if isinstance(part.get("items"), dict) else part).get("enum", [])
        offered = dict.fromkeys(map(str, choices if len(choices) <= _MAX_OFFERED else ()))
        default = readable_name(path.rpartition(".")[2], part)
        values = offered | tool.value_labels.get(path, {})
        rows.append(LabelRow(path, default, tool.parameter_labels.get(path), values))
    return rows


def read_labels(form: QueryParams, table: ParameterTable) -> JsonObject:
    """Return the labels in the form. Those of a parameter follow its rename."""
    if "label" not in form:
        return {}
    renamed = {form.get(f"{key}.was"): name for name, key in row_keys(form, table).items()}
    parameters, values = {}, {}
    for path in form.getlist("labelled"):
        name, dot, below = (path, "", "") if path in renamed else path.partition(".")
        row, now = LabelRow(path, "", None, {}), renamed.get(name, name) + dot + below
        parameters[now] = read_by_language(form, row.control)
        listed = form.getlist(f"labelled.{path}")
        values[now] = _filled({e: read_by_language(form, row.value_control(e)) for e in listed})
    label = read_by_language(form, "label")
    return {
        "label": label,
        "parameter_labels": _filled(parameters),
        "value_labels": _filled(values),
    }


def _filled(values: JsonObject) -> JsonObject:
    return {name: value for name, value in values.items() if value}
