"""Parameters that take a customer's file, and the value that stands for one in a call.

The model gives a file's id. Before any check, that becomes the file's name, type, size and digest.
So rules can judge the file, and two calls are the same only if they send the same bytes.
"""

import hashlib
from collections.abc import Callable, Collection, Iterator
from typing import Any

from deskhand.base.files import File
from deskhand.base.jsontext import JsonObject

FILE_FORMAT = "file"
ONE_FILE: JsonObject = {"type": "string", "format": FILE_FORMAT}
_FORMATS = (FILE_FORMAT, "binary")  # the second is OpenAPI's
_FIELDS = {"name", "content_type", "size", "sha256"}
_GIVE_ONE = "Give the id of a file that the customer has attached."
_GIVE_SEVERAL = "Give the ids of files that the customer has attached."


def as_file_schema(part: Any) -> JsonObject | None:
    """Return a parameter's schema in its plain form, if it takes a file or a list of files."""
    if not isinstance(part, dict):
        return None
    kept = {name: part[name] for name in ("title", "description") if name in part}
    branches = [each for each in part.get("anyOf", ()) if each != {"type": "null"}]
    if len(branches) == 1:
        return (inner := as_file_schema(branches[0])) and inner | kept
    if part.get("format") in _FORMATS:
        return ONE_FILE | kept
    if (item := as_file_schema(part.get("items"))) and "items" not in item:
        counts = {name: part[name] for name in ("minItems", "maxItems") if name in part}
        return {"type": "array", "items": dict(ONE_FILE)} | counts | kept
    return None


def asks_for_file(schema: Any) -> bool:
    """Return whether a schema has the format `file` at any depth."""
    if isinstance(schema, dict):
        return schema.get("format") == FILE_FORMAT or asks_for_file(list(schema.values()))
    return isinstance(schema, list) and any(map(asks_for_file, schema))


def offer_as_ids(schema: JsonObject, names: Collection[str]) -> JsonObject:
    """Return the schema as the model sees it, in which these file parameters take ids."""
    properties, required = dict(schema["properties"]), schema.get("required", ())
    for name in names & properties.keys():
        part = as_file_schema(properties[name]) or {}
        shape: JsonObject = {"type": "string"}
        if "items" in part:
            least = part.get("minItems", int(name in required))
            shape = part | {"items": shape, "minItems": least}
        advice = _GIVE_SEVERAL if "items" in part else _GIVE_ONE
        properties[name] = shape | {
            "description": f"{part.get('description', '')}\n{advice}".strip()
        }
    return schema | {"properties": properties}


def file_value(file: File) -> JsonObject:
    """Return what stands for a file among a call's arguments."""
    return {
        "name": file.name or "file",
        "content_type": file.content_type,
        "size": len(file.content),
        "sha256": hashlib.sha256(file.content).hexdigest(),
    }


def is_file_value(value: object) -> bool:
    return isinstance(value, dict) and value.keys() == _FIELDS


def file_values(arguments: JsonObject, names: Collection[str]) -> Iterator[JsonObject]:
    for name in names:
        value = arguments.get(name)
        yield from filter(is_file_value, value if isinstance(value, list) else [value])


def replace_files(
    arguments: JsonObject, names: Collection[str], change: Callable[[str, Any], Any]
) -> JsonObject:
    """Change each file of these parameters. `change` gets the parameter's name and one value."""

    def changed(name: str, value: Any) -> Any:
        return [change(name, e) for e in value] if isinstance(value, list) else change(name, value)

    return {k: changed(k, v) if k in names else v for k, v in arguments.items()}


def with_file_names(arguments: JsonObject, names: Collection[str]) -> JsonObject:
    """Return the arguments as people are shown them, with each file as its name."""
    return replace_files(arguments, names, lambda _, e: e["name"] if is_file_value(e) else e)
