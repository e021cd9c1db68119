"""Splits a tool into the parts that are merged one by one, and compares two sets of parts."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from deskhand.base.jsontext import JsonObject
from deskhand.portability.identity import split_origin
from deskhand.tools import credentials
from deskhand.tools.definition import ToolDefinition
from deskhand.tools.parameters import completed_schema, schema_of_list

AUTH = "auth_config"  # with its type, since neither makes sense beside another's
_BY_NAME = ("headers", "query_secrets", "body_secrets")
_REGROUPED = {"slug", "param_schema", "parameters", "placement", "auth_type", *_BY_NAME}


@dataclass(frozen=True)
class Difference:
    field: str  # such as description, parameters.zip.type or headers.X-Tenant
    old: Any  # None: absent
    new: Any
    secret: bool = False  # then a value that is there shows as ***


def parts_of(tool: ToolDefinition) -> JsonObject:
    """Split a tool into a part for each field, parameter and header. The URL loses its origin."""
    values = tool.model_dump()
    parts = {name: value for name, value in values.items() if name not in _REGROUPED}
    schema = completed_schema(tool.parameters or schema_of_list(tool.param_schema or []))
    properties, required = schema.pop("properties"), schema.pop("required", [])
    places = {
        name: place.model_dump(exclude_defaults=True) for name, place in tool.placement.items()
    }
    parts["parameters"] = {
        name: {"required": name in required}
        | ({"schema": properties[name]} if name in properties else {})
        | ({"placement": places[name]} if name in places else {})
        for name in [*properties, *required, *places]
    }
    parts["schema"] = schema
    parts["endpoint_url"] = split_origin(tool.endpoint_url)[1]
    parts[AUTH] = {"type": tool.auth_type, **tool.auth_config}
    if parts[AUTH].get("location") == "header":  # the default
        del parts[AUTH]["location"]
    return parts | {f"{field}.{k}": v for field in _BY_NAME for k, v in values[field].items()}


def values_of(parts: JsonObject, *like: ToolDefinition) -> JsonObject:
    """Join parts into a definition's values. The first of `like` gives the URL's origin.

    Parameters and credentials that one of `like` has are written as it writes them.
    """
    values: JsonObject = {field: {} for field in _BY_NAME}
    for key, value in parts.items():
        field, _, name = key.partition(".")
        values[field] = values[field] | {name: value} if name else value
    parameters, config = parts["parameters"].items(), dict(parts[AUTH])
    values |= {
        "endpoint_url": split_origin(like[0].endpoint_url)[0] + parts["endpoint_url"],
        "auth_type": config.pop("type"),
        "auth_config": config,
        "placement": {name: each["placement"] for name, each in parameters if "placement" in each},
        "parameters": {
            **values.pop("schema"),
            "properties": {n: each["schema"] for n, each in parameters if "schema" in each},
            "required": [name for name, each in parameters if each["required"]],
        },
    }
    for tool in reversed(like):
        own = parts_of(tool)
        if (own["parameters"], own["schema"]) == (parts["parameters"], parts["schema"]):
            values |= tool.model_dump(include={"param_schema", "parameters"})
        if own[AUTH] == parts[AUTH]:
            values[AUTH] = tool.auth_config
    return values


def is_secret(key: str) -> bool:
    return key.partition(".")[0] in credentials.FIELDS


def is_missing(key: str, value: Any) -> bool:
    """Return whether this part is a credential that has yet to be filled in."""
    if key == AUTH:
        return bool(credentials.missing_auth(value["type"], value))
    return value == "" and key.startswith(("query_secrets.", "body_secrets."))


def differences(old: JsonObject, new: JsonObject, origin: str) -> list[Difference]:
    """Return how two sets of parts differ, with credentials masked."""
    found = []
    for key in old | new:
        before, after = old.get(key), new.get(key)
        if before == after:
            continue
        if key == "endpoint_url":
            found.append(Difference(key, f"{origin}{before}", f"{origin}{after}"))
        elif key == AUTH and old[key]["type"] != new[key]["type"]:
            found.append(Difference("auth_type", old[key]["type"], new[key]["type"]))
        elif is_secret(key):
            found.append(Difference(key, _masked(key, before), _masked(key, after), secret=True))
        else:
            found += _leaf_differences(
                "parameters.schema" if key == "schema" else key, before, after
            )
    return found


def _masked(key: str, value: Any) -> str | None:
    return "***" if value and not is_missing(key, value) else None


def _leaf_differences(field: str, old: Any, new: Any) -> Iterator[Difference]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            name = field if key == "schema" and "required" in old else f"{field}.{key}"
            yield from _leaf_differences(name, old.get(key), new.get(key))
    elif old != new:
        yield Difference(field, old, new)
