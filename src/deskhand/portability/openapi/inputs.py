"""Turns an operation's parameters and request body into the arguments of a tool."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from deskhand.base.errors import Invalid
from deskhand.base.fields import validated
from deskhand.base.jsontext import JsonObject
from deskhand.portability.openapi.document import Operation, as_object, as_text, is_true
from deskhand.portability.openapi.security import Auth, api_key
from deskhand.portability.openapi.servers import VARIABLE, path_of
from deskhand.tools.placement import Place, check_place, wire_key

_COLLECTION_STYLES = {"ssv": "spaceDelimited", "tsv": "tabDelimited", "pipes": "pipeDelimited"}
_CREDENTIAL = re.compile(r"authorization|(x-)?(api-?key|(access|auth|api)-?token)")


@dataclass(frozen=True)
class Argument:
    """One value that the model supplies, and its place in the request."""

    name: str  # the API's
    schema: Any
    required: bool
    place: JsonObject


def undeclared_auth(operation: Operation) -> Auth | None:
    """Return the API key that an operation lists as a required parameter, if any.

    Many descriptions do so, and the model could never fill it in.
    """
    for parameter in operation.parameters():
        location, name = parameter["in"], parameter["name"]
        is_needed = is_true(parameter.get("required")) and location in ("header", "query")
        if is_needed and _CREDENTIAL.fullmatch(wire_key("header", name)[1]):
            return api_key(location, name)
    return None


def arguments_of(operation: Operation, auth: Auth, notes: list[str]) -> Iterator[Argument]:
    """Yield the arguments outside the body, except credentials and reserved headers."""
    parameters = operation.parameters()
    in_path = {each["name"]: each for each in parameters if each["in"] == "path"}
    for name in dict.fromkeys(VARIABLE.findall(path_of(operation))):
        undeclared = {"name": name, "in": "path", "type": "string"}
        yield argument(operation, in_path.get(name, undeclared) | {"required": True}, "path")
    for parameter in parameters:
        location, name = parameter["in"], parameter["name"]
        if location in ("path", "body", "formData") or wire_key(location, name) in auth.carriers:
            continue
        if location not in ("query", "header", "cookie") or not name:
            raise Invalid("One of its parameters lacks a name, or a known place under 'in'.")
        found = argument(operation, parameter, location)
        if location == "header" and _is_reserved_header(name):
            notes.append(f"The header {name} is left out, as the model may not set it.")
        else:
            yield found


def argument(operation: Operation, parameter: JsonObject, location: str) -> Argument:
    place: JsonObject = {"in": location}
    if content := as_object(parameter.get("content")):
        media_type, media = next(iter(content.items()))
        schema = as_object(media).get("schema")
        place |= {"style": "json"} if "json" in media_type else {}
    elif operation.document.is_swagger:
        schema = parameter.get("schema", parameter)
        place |= _collection_style(parameter, location)
    else:
        schema = parameter.get("schema", {"type": "string"})
        place |= style_of(parameter)
    beside = {key: parameter[key] for key in ("description", "example") if parameter.get(key)}
    described = {"allOf": [schema], "readOnly": False, **beside}
    return Argument(parameter["name"], described, is_true(parameter.get("required")), place)


def style_of(described: JsonObject) -> JsonObject:
    return {key: described[key] for key in ("style", "explode") if key in described}


def _collection_style(parameter: JsonObject, location: str) -> JsonObject:
    written_as = as_text(parameter.get("collectionFormat"))
    if parameter.get("type") != "array" or written_as == "multi":
        return {}
    default = "simple" if location in ("path", "header") else "form"
    return {"style": _COLLECTION_STYLES.get(written_as, default), "explode": False}


def _is_reserved_header(header: str) -> bool:
    try:
        check_place(validated(Place, {"in": "header"}), header)
    except Invalid:
        return True
    key = wire_key("header", header)[1]
    return key == "accept" or bool(_CREDENTIAL.fullmatch(key))
