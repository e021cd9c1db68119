"""Converts between the tool editor's form and a tool's fields, bindings and placement."""

import json
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from starlette.datastructures import QueryParams

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject, compact_json, parse_json
from deskhand.console.shell.by_language import read_by_language
from deskhand.console.shell.forms import fields_under
from deskhand.console.shell.translation import N_
from deskhand.console.tools.label_rows import read_labels
from deskhand.console.tools.parameter_table import LOOSE, ParameterTable, read_table, row_keys
from deskhand.console.tools.rule_rows import read_rules
from deskhand.tools.arguments.parameters import complete_schema, parameter_names
from deskhand.tools.definition import OpenFields
from deskhand.tools.fields.placement import STYLES
from deskhand.tools.fields.safety import bound_constants, bound_sources, is_source

_TEXTS = (
    "title",
    "slug",
    "description",
    "http_method",
    "endpoint_url",
    "request_template",
    "body_format",
    "response_template",
    "auth_type",
    "secret",
    "send_chat_id",
    "timeout_seconds",
    "trigger",
    "approval",
    "approval_minutes",
    "max_calls",
    "success_when",
)
_BY_LANGUAGE = ("receipt_template", "confirmation_template")
_CHECKBOXES = (
    "enabled",
    "send_context",
    "send_arguments",
    "read_only",
    "idempotent",
    "requires_verified",
)

EXPRESSION_FIELDS = {"lookups", "rules", "remember", "success_when"}
_BY_MODEL = ("", "grounded")
TYPED_SOURCES = ("vars.", "contact.attributes.")  # as choices, they take a name

Cells = dict[str, str]
STYLE_OPTIONS = [(each, each) for each in sorted({s for some in STYLES.values() for s in some})]


@dataclass(frozen=True)
class Binding:
    """Who fills a parameter, as the editor shows a tool's `bound` and `grounded`."""

    name: str
    key: str  # in the controls' names: that of the parameter's row, so a rename keeps it
    listed: bool  # a bound parameter need not be in the table
    choice: str = ""
    constant: str = ""
    source_name: str = ""  # of a variable or attribute that is not among the choices

    @property
    def liquid(self) -> str:
        is_plain = re.fullmatch(r"[A-Za-z_]\w*", self.name, re.ASCII)
        step = f".{self.name}" if is_plain else f"[{json.dumps(self.name, ensure_ascii=False)}]"
        return f"{{{{ arguments{step} }}}}"


def read_changes(form: QueryParams) -> JsonObject:
    """Return the changes in the form. A field that the form does not have stays as saved."""
    table = read_table(form)
    return {
        **_read_secrets(form),
        "send_chat_id": None,  # a checkbox for an MCP tool, and absent unless it is ticked
        **{name: form[name] for name in _TEXTS if name in form},
        **{name: read_by_language(form, name) for name in _BY_LANGUAGE if name in form},
        **{name: name in form for name in _CHECKBOXES},
        **table.as_fields(),
        **_read_bindings(form, table),
        **read_rules(form),
        **read_labels(form, table),
        "placement": read_placement(form, table),
        "auth_config": fields_under("auth_config.", form),
        "headers": read_headers(form.get("headers", "")),
    }


def _read_secrets(form: QueryParams) -> JsonObject:
    """Return the keys in the URL and the body. The form can add and remove an XML body's."""
    secrets = {name: fields_under(f"{name}.", form) for name in ("query_secrets", "body_secrets")}
    changes = {name: keys for name, keys in secrets.items() if keys}
    if form.get("body_format") != "xml" or "new_body_secret.name" not in form:
        return changes
    name, value = (form.get(f"new_body_secret.{each}", "").strip() for each in ("name", "value"))
    if bool(name) != bool(value):
        raise Invalid("This is required.", field=f"new_body_secret.{'value' if name else 'name'}")
    return changes | {"body_secrets": secrets["body_secrets"] | ({name: value} if name else {})}


def keep_line_ends(changes: JsonObject, saved: OpenFields) -> JsonObject:
    """Give each untouched expression its saved line ends, which a browser does not keep."""
    originals: dict[str, str] = {}
    old = saved.model_dump(include=EXPRESSION_FIELDS)
    _map_texts(old, lambda text: originals.setdefault(text.replace("\r\n", "\n"), text))
    new = {name: changes[name] for name in EXPRESSION_FIELDS & changes.keys()}
    return {**changes, **_map_texts(new, lambda text: originals.get(text, text))}


def _map_texts(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {name: _map_texts(child, change) for name, child in value.items()}
    if isinstance(value, list):
        return [_map_texts(child, change) for child in value]
    return change(value) if isinstance(value, str) else value


def read_headers(text: str) -> dict[str, str]:
    headers = {}
    for line in filter(str.strip, text.splitlines()):
        name, colon, value = (part.strip() for part in line.partition(":"))
        if not colon or name in headers:
            message = N_("Write each header once, on a line of its own, as Name: value.")
            raise Invalid(message, field="headers")
        headers[name] = value
    return headers


def saved_bindings(
    tool: OpenFields, table: ParameterTable, variables: Collection[str]
) -> list[Binding]:
    """Return who fills each parameter. `variables` are those that the editor offers by name."""
    fixed, listed = bound_constants(tool.bound), _names(table)
    choices = dict.fromkeys(tool.grounded, "grounded") | dict.fromkeys(fixed, "constant")
    choices |= bound_sources(tool.bound)
    offered, source_names = {f"vars.{name}" for name in variables}, {}
    for name, source in bound_sources(tool.bound).items():
        if source.startswith(TYPED_SOURCES) and source not in offered:
            parent, _, source_names[name] = source.rpartition(".")
            choices[name] = f"{parent}."
    keys = table.saved_keys
    return [
        Binding(
            name,
            keys.get(name) or LOOSE + name,
            name in listed,
            choices.get(name, ""),
            _as_text(fixed.get(name, "")),
            source_names.get(name, ""),
        )
        for name in dict.fromkeys([*listed, *tool.bound])
    ]


def form_bindings(form: QueryParams, table: ParameterTable) -> list[Binding]:
    """Return the form's bindings without their values, which the page keeps on a redraw."""
    keys, listed = row_keys(form, table), _names(table)
    # Bound without a row. A row that is given such a name takes the setting over.
    loose = [
        key.removeprefix(LOOSE)
        for key, choice in fields_under("filler.", form).items()
        if key.startswith(LOOSE) and key not in keys.values() and choice not in _BY_MODEL
    ]
    for name in loose:
        keys.pop(name, None)
    return [
        Binding(name, keys.get(name) or LOOSE + name, name in listed)
        for name in dict.fromkeys([*listed, *loose])
    ]


def read_source(form: QueryParams, key: str) -> str:
    """Return who fills a parameter, with the name that was typed for a variable or attribute."""
    choice = form.get(f"filler.{key}", "")
    name = form.get(f"source.{key}", "").strip().removeprefix(choice)
    return choice + name if choice in TYPED_SOURCES else choice


def _read_bindings(form: QueryParams, table: ParameterTable) -> JsonObject:
    """Return the tool's `bound` and `grounded` as the form sets them."""
    saved = parse_json(form.get("saved_bound") or "{}")
    kinds = {row.name: row.kind for row in table.rows}
    bound: JsonObject = {}
    grounded = []
    for each in form_bindings(form, table):
        choice = read_source(form, each.key)
        if choice.startswith(TYPED_SOURCES) and not is_source(choice):
            message = N_("Give a name of letters, digits and underscores, such as customer_id.")
            raise Invalid(message, field=f"source.{each.key}")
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
    text, old = form.get(f"constant.{key}", ""), bound_constants(saved)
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


def _names(table: ParameterTable) -> list[str]:
    return list(parameter_names(complete_schema(table.schema)))


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else compact_json(value)


def saved_placement(tool: OpenFields) -> dict[str, Cells]:
    """Return the values of each placed parameter's controls, by its name."""
    return {
        name: {
            cell: str(value).lower() if isinstance(value, bool) else value
            for cell, value in place.model_dump(exclude_defaults=True).items()
        }
        for name, place in tool.placement.items()
    }


def read_placement(form: QueryParams, table: ParameterTable) -> JsonObject:
    """Return the tool's `placement`. A parameter without a row, such as `chatId`, keeps its own."""
    kept = parse_json(form.get("other_places") or "{}")
    places = kept if isinstance(kept, dict) else {}
    for name, key in row_keys(form, table).items():
        if "in" in (cells := fields_under(f"{key}.place.", form)):
            if cells["in"] != "body":
                cells.pop("whole", None)  # its box is hidden then
            places[name] = cells
        elif f"{key}.place.in" in form:
            places.pop(name, None)
    return places
