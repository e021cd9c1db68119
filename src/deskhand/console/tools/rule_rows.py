"""Converts between a tool's lookups, rules and variables and their rows in the editor.

The form carries each expression as CEL. The page's script builds it from what the admin chooses,
so an expression that nobody touches is saved as it was. A row's controls are named by its key,
which is the same in every tab, and its `position` gives the order.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from starlette.datastructures import QueryParams

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject
from deskhand.base.secrets import digest
from deskhand.console.shell.forms import fields_under
from deskhand.console.shell.translation import N_
from deskhand.tools.compiled import ReadyTool
from deskhand.tools.fields.rules import Lookup, Rule
from deskhand.tools.fields.safety import SafetyFields


@dataclass(frozen=True)
class LookupTarget:
    """A tool that a lookup can name."""

    title: str
    parameters: dict[str, bool]  # whether each is required

    @classmethod
    def of(cls, tool: ReadyTool) -> "LookupTarget":
        schema = tool.compiled.schema
        required = schema.get("required", ())
        return cls(tool.definition.title, {name: name in required for name in schema["properties"]})


@dataclass(frozen=True)
class RuleRows:
    """A saved tool's rows, by their keys."""

    lookups: dict[str, tuple[str, Lookup]]
    rules: dict[str, Rule]
    remember: dict[str, tuple[str, str]]

    @classmethod
    def of(cls, tool: SafetyFields) -> "RuleRows":
        rules: dict[str, Rule] = {}
        for rule in tool.rules:
            # Not its number, which another tab's save could give to another rule.
            key = f"rules:{digest(rule.require)[:10]}"
            while key in rules:
                key += "+"
            rules[key] = rule
        return cls(
            {f"lookups:{name}": (name, each) for name, each in tool.lookups.items()},
            rules,
            {f"remember:{name}": (name, each) for name, each in tool.remember.items()},
        )


def read_rules(form: QueryParams) -> JsonObject:
    """Return the form's `lookups`, `rules` and `remember`. A form without them changes none."""
    if "has_rule_rows" not in form:
        return {}
    return {
        "lookups": {
            name: {
                "tool": form.get(f"{key}.tool", ""),
                "each": form.get(f"{key}.each", "").strip() or None,
                "arguments": _without_blank(fields_under(f"{key}.arguments.", form)),
            }
            for name, key in _named_keys(form, "lookups").items()
        },
        "rules": [
            {cell: form.get(f"{key}.{cell}", "") for cell in Rule.model_fields}
            for key in _keys(form, "rules")
        ],
        "remember": {
            name: form.get(f"{key}.value", "")
            for name, key in _named_keys(form, "remember").items()
        },
    }


@contextmanager
def errors_at_rows(form: QueryParams) -> Iterator[None]:
    """Point an error in a field such as `rules.2.require` at the control in that row."""
    try:
        yield
    except Invalid as error:
        raise Invalid(error.message, field=control_for(form, error.field)) from None


def control_for(form: QueryParams, field: str | None) -> str | None:
    """Return the name of the control that holds a field of the tool."""
    found = re.fullmatch(r"(lookups|rules|remember)\.(.*)", field or "", re.DOTALL)
    for number, key in enumerate(_keys(form, found[1]) if found else ()):
        assert found
        name = str(number) if found[1] == "rules" else form.get(f"{key}.name", "").strip()
        if found[2] == f"{name}.[key]":  # how pydantic names a fault in a mapping's key
            return f"{key}.name"
        if found[2] == name:
            return f"{key}.value"
        if found[2].startswith(f"{name}."):
            return key + found[2].removeprefix(name)
    return field


def _keys(form: QueryParams, kind: str) -> list[str]:
    """Return the keys of the rows in their order, without rows that were left blank."""
    positions = {
        found[1]: int(value)
        for name, value in form.items()
        if (found := re.fullmatch(rf"({kind}:[^.]+)\.position", name))
        and re.fullmatch(r"[0-9]{1,6}", value)
    }
    return [key for key in sorted(positions, key=positions.__getitem__) if _is_filled(form, key)]


def _is_filled(form: QueryParams, key: str) -> bool:
    return bool(_without_blank(fields_under(f"{key}.", form)).keys() - {"position", "otherwise"})


def _named_keys(form: QueryParams, kind: str) -> dict[str, str]:
    keys = {}
    for key in _keys(form, kind):
        if not (name := form.get(f"{key}.name", "").strip()):
            raise Invalid("This is required.", field=f"{key}.name")
        if name in keys:
            raise Invalid(N_("Another row already has this name."), field=f"{key}.name")
        keys[name] = key
    return keys


def _without_blank(cells: Mapping[str, str]) -> dict[str, str]:
    return {name: text for name, text in cells.items() if text.strip()}
