"""Who fills each parameter: `bound` and `grounded` as the editor's controls, and back."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass

from starlette.datastructures import QueryParams

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject, compact_json, parse_json
from deskhand.console.shell.filled import named_under
from deskhand.console.shell.translation import N_
from deskhand.console.tools.parameter_table import LOOSE, Table, loose_key, row_keys
from deskhand.tools.definition import OpenFields
from deskhand.tools.parameters import completed_schema, parameter_names
from deskhand.tools.samples import constants, sourced

_BY_MODEL = ("", "grounded")


@dataclass(frozen=True)
class Filler:
    """Who fills a parameter, as the editor shows a tool's `bound` and `grounded`."""

    name: str
    key: str  # in the controls' names: that of the parameter's row, so a rename keeps it
    listed: bool  # a bound parameter need not be in the table
    choice: str = ""
    constant: str = ""

    @property
    def liquid(self) -> str:
        is_plain = re.fullmatch(r"[A-Za-z_]\w*", self.name, re.ASCII)
        step = f".{self.name}" if is_plain else f"[{json.dumps(self.name, ensure_ascii=False)}]"
        return f"{{{{ arguments{step} }}}}"


def saved_fillers(tool: OpenFields, table: Table) -> list[Filler]:
    fixed, listed = constants(tool.bound), _names(table)
    choices = dict.fromkeys(tool.grounded, "grounded") | dict.fromkeys(fixed, "constant")
    choices |= sourced(tool.bound)
    keys = table.saved_keys
    return [
        Filler(
            name,
            keys.get(name) or loose_key(name),
            name in listed,
            choices.get(name, ""),
            _as_text(fixed.get(name, "")),
        )
        for name in dict.fromkeys([*listed, *tool.bound])
    ]


def typed_fillers(form: QueryParams, table: Table) -> list[Filler]:
    """Return the form's bindings without their values, which the page keeps on a redraw."""
    keys, listed = row_keys(form, table), _names(table)
    # Bound without a row. A row that is given such a name takes the setting over.
    loose = [
        key.removeprefix(LOOSE)
        for key, choice in named_under("filler.", form).items()
        if key.startswith(LOOSE) and key not in keys.values() and choice not in _BY_MODEL
    ]
    for name in loose:
        keys.pop(name, None)
    return [
        Filler(name, keys.get(name) or loose_key(name), name in listed)
        for name in dict.fromkeys([*listed, *loose])
    ]


def read_fillers(form: QueryParams, table: Table) -> JsonObject:
    """Return the tool's `bound` and `grounded` as the form sets them."""
    saved = parse_json(form.get("saved_bound") or "{}")
    kinds = {row.name: row.kind for row in table.rows}
    bound: JsonObject = {}
    grounded = []
    for each in typed_fillers(form, table):
        choice = form.get(f"filler.{each.key}", "")
        if choice == "grounded":
            grounded.append(each.name)
        elif choice == "constant":
            old = saved if isinstance(saved, dict) else {}
            bound[each.name] = _constant(form, each.key, kinds.get(each.name, ""), old)
        elif choice:
            bound[each.name] = choice
    return {"bound": bound, "grounded": grounded}


def _constant(form: QueryParams, key: str, kind: str, saved: JsonObject) -> object:
    """Parse a constant as the parameter's type. One that was not edited keeps its saved type."""
    text, old = form.get(f"constant.{key}", ""), constants(saved)
    was = form.get(f"{key}.was", key.removeprefix(LOOSE))
    if was in old and _as_text(old[was]) == text:
        return saved[was]
    if not text.strip():
        raise Invalid("This is required.", field=f"constant.{key}")
    if kind not in ("number", "integer", "boolean", "array", "object"):
        return {"constant": text.strip()}
    wanted = {"number": (int, float), "integer": (int,), "boolean": (bool,), "array": (list,)}
    with suppress(Invalid):
        if type(value := parse_json(text)) in wanted.get(kind, (dict,)):
            return {"constant": value}
    raise Invalid(N_("This value does not fit the parameter's type."), field=f"constant.{key}")


def _names(table: Table) -> list[str]:
    return list(parameter_names(completed_schema(table.schema)))


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else compact_json(value)
