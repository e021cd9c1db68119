"""An operation's request body, as parameters."""

import re
from dataclasses import dataclass, field

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject
from deskhand.portability.openapi.document import Operation, as_object, as_text, is_true
from deskhand.portability.openapi.inputs import Argument, argument, style_of
from deskhand.portability.openapi.shapes import Shapes
from deskhand.tools.parameters import MAX_PARAMETERS

JSON = "application/json"
FORM = "application/x-www-form-urlencoded"
_OTHER_JSON = re.compile(r"[\w.-]+/([\w.-]+\+)?json", re.ASCII)


@dataclass(frozen=True)
class Body:
    media_type: str | None = None
    arguments: list[Argument] = field(default_factory=list)


def body_of(operation: Operation, shapes: Shapes, notes: list[str]) -> Body:
    """Return the body's media type, and its fields as arguments (or the whole body as one)."""
    in_form = [each for each in operation.parameters() if each["in"] == "formData"]
    described = _request_body(operation)
    content = as_object(described.get("content"))
    if not content and not in_form:
        return Body()
    if operation.method == "GET":
        if any(is_true(each.get("required")) for each in [described, *in_form]):
            raise Invalid("It needs a body, and a GET request has none.")
        schemas = (as_object(media).get("schema") for media in content.values())
        if in_form or any(shapes.flatten(schema).properties for schema in schemas):
            notes.append("Its optional body is left out, as a GET request has none.")
        return Body()
    if in_form:
        return _swagger_form(operation, in_form)
    media_type, key = _choose_media_type(list(content))
    media = as_object(content[key])
    shape = shapes.flatten(media.get("schema"))
    is_open = bool(shape.keywords.get("additionalProperties"))
    if shape.properties and not is_open:
        encodings = as_object(media.get("encoding")) if media_type == FORM else {}
        # More than the budget has room for, unless they are required.
        kept = shape.fields[: len(shape.required) + 5 * MAX_PARAMETERS]
        places = {name: _field_place(as_object(encodings.get(name))) for name in kept}
        fields = [Argument(n, shape.properties[n], n in shape.required, places[n]) for n in kept]
        return Body(media_type, fields)
    if shape.plain.get("type") == "object" and shape.keywords.get("additionalProperties") is False:
        return Body(media_type)
    required = is_true(described.get("required")) or bool(shape.required)
    whole = Argument("body", media.get("schema"), required, {"in": "body", "whole": True})
    return Body(media_type, [whole])


def _request_body(operation: Operation) -> JsonObject:
    """Return the operation's request body as OpenAPI 3 describes one."""
    for parameter in operation.parameters():
        if parameter["in"] == "body":
            media_types = map(as_text, operation.inherited("consumes") or [JSON])
            return parameter | {"content": dict.fromkeys(media_types, parameter)}
    return operation.document.resolve(operation.own.get("requestBody"))


def _choose_media_type(offered: list[str]) -> tuple[str, str]:
    """Return the media type to send, and its key in the description."""
    keys = {key.partition(";")[0].strip().lower(): key for key in offered}
    others = [media_type for media_type in keys if _OTHER_JSON.fullmatch(media_type)]
    for media_type in (JSON, *others, FORM, "*/*", "application/*", "application/*+json"):
        if media_type in keys:
            return JSON if "*" in media_type else media_type, keys[media_type]
    raise _unsupported(offered)


def _swagger_form(operation: Operation, parameters: list[JsonObject]) -> Body:
    offered = [as_text(each) for each in operation.inherited("consumes")]
    is_multipart = any("multipart" in each for each in offered) and FORM not in " ".join(offered)
    if is_multipart or any(each.get("type") == "file" for each in parameters):
        raise _unsupported(["multipart/form-data"])
    return Body(FORM, [argument(operation, each, "body") for each in parameters])


def _field_place(encoding: JsonObject) -> JsonObject:
    if style := style_of(encoding):
        return {"in": "body", "style": "form", **style}
    return {"in": "body"} | ({"style": "json"} if encoding.get("contentType") == JSON else {})


def _unsupported(offered: list[str]) -> Invalid:
    named = ", ".join(offered)[:200]
    return Invalid(f"Its body is {named}, and a tool sends only JSON or a URL-encoded form.")
