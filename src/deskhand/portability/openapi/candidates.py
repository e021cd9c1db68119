"""Builds a tool from one operation."""

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject
from deskhand.portability.found import Candidate
from deskhand.portability.openapi import naming
from deskhand.portability.openapi.bodies import FORM, JSON, body_of
from deskhand.portability.openapi.cutting import Cutter
from deskhand.portability.openapi.document import Operation, is_true, shortened
from deskhand.portability.openapi.inputs import Argument, arguments_of, undeclared_auth
from deskhand.portability.openapi.security import Auth, auth_of
from deskhand.portability.openapi.servers import path_of, server_of, url_template
from deskhand.portability.openapi.shapes import Shape, Shapes
from deskhand.tools.manage import ready_tool

MAX_ARGUMENTS = 2_000
_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")


def candidate(operation: Operation, slug: str, shapes: Shapes, base_url: str | None) -> Candidate:
    """Return the tool for an operation, or raise `Invalid` with the reason to skip it."""
    if operation.method not in _METHODS:
        raise Invalid(f"A tool cannot use the method {operation.method}.")
    notes = ["The API marks it as deprecated."] if is_true(operation.own.get("deprecated")) else []
    server = server_of(operation, base_url)
    auth = auth_of(operation, server)
    if auth.kind == "none":
        auth = undeclared_auth(operation) or auth
    body = body_of(operation, shapes, notes)
    arguments = _name_arguments([*arguments_of(operation, auth, notes), *body.arguments])
    in_path = {each.name: name for name, each in arguments.items() if each.place["in"] == "path"}
    values: JsonObject = {
        "slug": slug,
        "title": naming.title_of(operation),
        "description": _description(operation, notes),
        "http_method": operation.method,
        "endpoint_url": url_template(server, path_of(operation), in_path),
        "send_chat_id": False,
        **_parameters(arguments, shapes, notes),
        **_credentials(auth, notes),
    }
    if body.media_type is None and operation.method not in ("GET", "DELETE"):
        values["send_arguments"] = False  # not even {}
    elif body.media_type == FORM:
        values["body_format"] = "form"
    elif body.media_type not in (None, JSON):
        values["headers"] = {"Content-Type": body.media_type}
    ready_tool(values)
    return Candidate(operation.name, values, notes)


def _name_arguments(arguments: list[Argument]) -> dict[str, Argument]:
    if len(arguments) > MAX_ARGUMENTS:
        raise Invalid(f"It has more than {MAX_ARGUMENTS:,} parameters and required fields.")
    named: dict[str, Argument] = {}
    for each in arguments:
        named[naming.parameter_name(each.name, each.place["in"], named)] = each
    return named


def _description(operation: Operation, notes: list[str]) -> str:
    text = naming.description_of(operation)
    short = shortened(text, naming.MAX_DESCRIPTION)
    if len(text) > naming.MAX_DESCRIPTION and short.endswith("…"):
        notes.append(f"The description is cut to {naming.MAX_DESCRIPTION:,} characters.")
    return short


def _parameters(arguments: dict[str, Argument], shapes: Shapes, notes: list[str]) -> JsonObject:
    top = Shape(
        properties={name: each.schema for name, each in arguments.items()},
        required={name for name, each in arguments.items() if each.required},
    )
    cutter = Cutter(shapes)
    schema = cutter.schema(top)
    notes += cutter.notes()
    placement = {
        name: each.place | ({} if name == each.name else {"name": each.name})
        for name, each in arguments.items()
        if name in schema["properties"]
    }
    return {"parameters": schema, "placement": placement} if placement else {}


def _credentials(auth: Auth, notes: list[str]) -> JsonObject:
    if auth.kind == "none":
        return {}
    notes += auth.caveats
    return {"auth_type": auth.kind, "auth_config": dict(auth.config), "enabled": False}
