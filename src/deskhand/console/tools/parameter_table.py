"""Converts between a tool's JSON Schema and the rows of the editor's parameter table.

The form carries the schema that its rows were made from, and only a cell that was changed is
written into it. So whatever the table cannot show is kept.
"""

import csv
from dataclasses import dataclass
from typing import Any, Self

from starlette.datastructures import QueryParams

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject, compact_json, parse_json
from deskhand.base.validation import validated
from deskhand.console.shell.translation import N_
from deskhand.tools.arguments.files import FILE_FORMAT, ONE_FILE
from deskhand.tools.arguments.parameters import (
    Parameter,
    complete_schema,
    list_to_schema,
    parameter_names,
)

_TYPES = ("string", "number", "integer", "boolean", "array", "object")
_FORMATS = ("date", "date-time", "email")
FILE_KINDS = ("file", "files")
LOOSE = "name:"  # begins the key of a parameter that has no row


@dataclass(frozen=True)
class Row:
    name: str = ""
    kind: str = "string"  # a type, a string's format, or "" if only the schema can say
    description: str = ""
    choices: str = ""
    required: bool = True
    has_more: bool = False


@dataclass(frozen=True)
class ParameterTable:
    schema: JsonObject
    prefers_list: bool  # saved as `param_schema` for as long as that can hold it

    @classmethod
    def of(cls, param_schema: list[Parameter] | None, parameters: JsonObject | None) -> Self:
        return cls(parameters or list_to_schema(param_schema or []), not parameters)

    @property
    def rows(self) -> list[Row]:
        required = self.schema.get("required", ())
        parts = self.schema.get("properties", {})
        return [_row(name, part, name in required) for name, part in parts.items()]

    @property
    def saved_keys(self) -> dict[str, str]:
        """Each row's key, made from its saved name so that it is the same in every tab."""
        return {row.name: f"row:{row.name}" for row in self.rows}

    @property
    def has_more(self) -> bool:
        return bool(self.schema.keys() - {"type", "properties", "required"})

    def as_fields(self) -> JsonObject:
        """Return the tool's `param_schema` and `parameters`, of which one is None."""
        if self.prefers_list and all(row.kind in (*_TYPES, *FILE_KINDS) for row in self.rows):
            listed = [
                {"name": r.name, "type": r.kind, "description": r.description}
                | {"required": r.required}
                for r in self.rows
            ]
            if list_to_schema([validated(Parameter, each) for each in listed]) == self.schema:
                return {"param_schema": listed, "parameters": None}
        return {"param_schema": None, "parameters": self.schema}


def read_table(form: QueryParams) -> ParameterTable:
    schema = _parse_schema(form.get("parameters", ""))
    if form.get("parameter_view") != "schema":
        schema = _with_rows(schema, form)
    return ParameterTable(schema, bool(form.get("prefers_list")))


def row_keys(form: QueryParams, table: ParameterTable) -> dict[str, str]:
    """Return the key of each parameter's controls, by its name. A key outlasts a rename.

    In the JSON Schema, one name that is gone beside one that is new counts as a rename.
    """
    names = [row.name for row in table.rows]
    keys = {form.get(f"{key}.name", "").strip(): key for key in form.getlist("row")}
    gone = [name for name in keys if name and name not in names]
    new = [name for name in names if name not in keys]
    if len(gone) == len(new) == 1:
        keys[new[0]] = keys.pop(gone[0])
    for name in names:
        if name not in keys:
            key = LOOSE + name
            while key in keys.values():
                key += "+"
            keys[name] = key
    return {name: keys[name] for name in names}


def _parse_schema(text: str) -> JsonObject:
    try:
        schema = parse_json(text) if text.strip() else None
        if schema in (None, {}):
            return list_to_schema([])
        if not isinstance(schema, dict):
            raise Invalid('Put the parameters inside {"type": "object", "properties": {...}}.')
        parameter_names(complete_schema(schema))
    except Invalid as error:
        raise Invalid(error.message, field="parameters") from None
    return schema


def _with_rows(schema: JsonObject, form: QueryParams) -> JsonObject:
    old_parts, old_required = schema.get("properties", {}), schema.get("required", [])
    parts: JsonObject = {}
    required = [name for name in old_required if name not in old_parts]
    for key in form.getlist("row"):
        row = _read_row(form, key)
        if not (row.name or row.description or row.choices):
            continue
        if not row.name:
            raise Invalid("This is required.", field=f"{key}.name")
        if row.name in parts:
            raise Invalid(f"There are two parameters named '{row.name}'.", field=f"{key}.name")
        part = old_parts.get(form.get(f"{key}.was"), {"type": "string"})
        parts[row.name] = _apply_row(part, row, key)
        if row.required:
            required.append(row.name)
    changed = dict(schema)
    if parts or old_parts:
        changed["properties"] = parts
    if set(required) != set(old_required):
        changed["required"] = required
    return changed


def _read_row(form: QueryParams, key: str) -> Row:
    name, kind, description, choices, required = (
        form.get(f"{key}.{cell}", "").strip()
        for cell in ("name", "kind", "description", "choices", "required")
    )
    return Row(name, kind, description, choices, bool(required))


def _row(name: str, part: Any, required: bool) -> Row:
    rest = dict(part) if isinstance(part, dict) else {"not": part}
    kind = rest.pop("type") if rest.get("type") in _TYPES else ""
    if kind == "string" and rest.get("format") in _FORMATS:
        kind = rest.pop("format")
    if kind == "string" and rest.get("format") == FILE_FORMAT:
        kind = rest.pop("format")
    if kind == "array" and rest.get("items") == ONE_FILE:
        kind, rest["items"] = "files", {}
    if rest.get("items") == {}:
        del rest["items"]
    choices = ", ".join(map(_format_choice, rest.pop("enum", ())))
    return Row(name, kind, rest.pop("description", ""), choices, required, bool(rest))


def _format_choice(choice: Any) -> str:
    if not isinstance(choice, str):
        return compact_json(choice)
    is_plain = choice and not {",", '"', "\n"} & set(choice)
    return choice if is_plain else '"{}"'.format(choice.replace('"', '""'))


def _apply_row(old: Any, row: Row, key: str) -> Any:
    was = _row(row.name, old, row.required)
    part = dict(old) if isinstance(old, dict) else {}
    retyped = row.kind not in (was.kind, "")
    if retyped:
        if was.kind in (*_FORMATS, "file"):
            del part["format"]
        if was.kind in ("array", "files"):
            part.pop("items", None)
        is_format = row.kind in (*_FORMATS, "file")
        part |= {"type": "string", "format": row.kind} if is_format else {"type": row.kind}
        if row.kind == "array":
            part.setdefault("items", {})
        elif row.kind == "files":
            part |= {"type": "array", "items": dict(ONE_FILE)}
    if row.description != was.description.replace("\r\n", "\n").strip():
        _put(part, "description", row.description)
    if retyped or row.choices != was.choices.strip():
        _put(part, "enum", _parse_choices(row, f"{key}.choices"))
    return part if part or isinstance(old, dict) else old


def _put(part: JsonObject, keyword: str, value: Any) -> None:
    if value:
        part[keyword] = value
    else:
        part.pop(keyword, None)


def _parse_choices(row: Row, field: str) -> list[Any]:
    try:
        lines = csv.reader(row.choices.splitlines(), skipinitialspace=True)
        texts = list(dict.fromkeys(each.strip() for line in lines for each in line if each.strip()))
        if row.kind in ("string", "", *_FORMATS):
            return texts
        values = [parse_json(text) for text in texts]
    except (csv.Error, Invalid):
        values = [None]
    wanted = {"integer": (int,), "number": (int, float), "boolean": (bool,)}.get(row.kind, ())
    if any(type(value) not in wanted for value in values):
        raise Invalid(N_("These values do not fit the parameter's type."), field=field)
    return values
