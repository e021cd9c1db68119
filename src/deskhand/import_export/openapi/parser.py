"""Builds a tool from each operation, with names that every model provider accepts."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection
from itertools import count

from anyascii import anyascii

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject
from deskhand.import_export.candidates import Candidate, ParsedTools, Skipped
from deskhand.import_export.openapi import request
from deskhand.import_export.openapi.document import (
    OpenApiDocument,
    Operation,
    as_object,
    as_text,
    is_true,
    shorten,
)
from deskhand.import_export.openapi.request import FORM, JSON, MULTIPART, Argument, checked_base_url
from deskhand.import_export.openapi.schemas import FlatSchema, Flattener, SchemaWriter
from deskhand.tools.arguments.files import as_file_schema
from deskhand.tools.definition import MAX_TITLE
from deskhand.tools.fields.slugs import BUILT_IN, MAX_SLUG
from deskhand.tools.manage import prepare_tool

_ALL_METHODS = ("get", "post", "put", "patch", "delete", "head", "options", "trace", "query")

MAX_ARGUMENTS = 2_000
_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")

MAX_DESCRIPTION = 1_000  # some providers refuse more than 1,024
_MAX_NAME = 60
_LIQUID_WORDS = frozenset(
    {"true", "false", "nil", "null", "empty", "blank", "and", "or", "not", "contains", "in"}
    | {"if", "else", "for", "with", "as", "limit", "offset", "cols", "reversed", "continue"}
    | {"required", "now", "today", "forloop"}
)


def parse_openapi(document: JsonObject, base_url: str | None) -> ParsedTools:
    """Return a valid candidate for each operation, or the reason why it is skipped.

    This can take seconds, so keep it off the event loop.
    """
    description, base_url = OpenApiDocument(document), checked_base_url(base_url)
    found, shapes = ParsedTools([], []), Flattener(description)
    operations = _operations(description, found.skipped)
    for operation, slug in zip(operations, _make_slugs(operations), strict=True):
        try:
            found.candidates.append(_build_candidate(operation, slug, shapes, base_url))
        except Invalid as error:
            found.skipped.append(Skipped(operation.name, error.explanation))
    for name in as_object(document.get("webhooks")):
        found.skipped.append(Skipped(name, "It is a webhook: the API sends it to you."))
    if not found.candidates and not found.skipped:
        raise Invalid("This OpenAPI description has no operations under 'paths'.")
    return found


def _operations(document: OpenApiDocument, skipped: list[Skipped]) -> list[Operation]:
    operations = []
    for path, item in as_object(document.root.get("paths")).items():
        if path.startswith("x-"):
            continue
        try:
            shared = document.resolve(item)
        except Invalid as error:
            skipped.append(Skipped(path, error.message))
            continue
        for method in filter(_ALL_METHODS.__contains__, shared):
            if "$ref" in (own := as_object(shared[method])):
                reason = "The operation itself is a reference. Bundle the description first."
                skipped.append(Skipped(f"{method.upper()} {path}", reason))
            else:
                operations.append(Operation(document, method.upper(), path, own, shared))
    return operations


def _build_candidate(
    operation: Operation, slug: str, shapes: Flattener, base_url: str | None
) -> Candidate:
    """Return the tool for an operation, or raise `Invalid` with the reason to skip it."""
    if operation.method not in _METHODS:
        raise Invalid(f"A tool cannot use the method {operation.method}.")
    notes = ["The API marks it as deprecated."] if is_true(operation.own.get("deprecated")) else []
    server = request.choose_server(operation, base_url)
    auth = request.choose_auth(operation, server)
    if auth.kind == "none":
        auth = request.undeclared_auth(operation) or auth
    body = request.read_body(operation, shapes, notes)
    arguments = _name_arguments([*request.read_arguments(operation, auth, notes), *body.arguments])
    in_path = {each.name: name for name, each in arguments.items() if each.place["in"] == "path"}
    values: JsonObject = {
        "slug": slug,
        "title": shorten(as_text(operation.own.get("summary")) or operation.name, MAX_TITLE),
        "description": _description(operation, notes),
        "http_method": operation.method,
        "endpoint_url": request.url_template(server, request.operation_path(operation), in_path),
        "send_chat_id": False,
        **_parameters(arguments, shapes, notes),
    }
    if auth.kind != "none":
        notes += auth.caveats
        values |= {"auth_type": auth.kind, "auth_config": dict(auth.config), "enabled": False}
    if body.media_type is None and operation.method not in ("GET", "DELETE"):
        values["send_arguments"] = False  # not even {}
    elif body.media_type == FORM:
        values["body_format"] = "form"
    elif body.media_type == MULTIPART:
        values["body_format"] = "multipart"
        parts = values.get("parameters", {}).get("properties", {})
        parts |= {name: file for name, part in parts.items() if (file := as_file_schema(part))}
    elif body.media_type not in (None, JSON):
        values["headers"] = {"Content-Type": body.media_type}
    prepare_tool(values)
    return Candidate(operation.name, values, notes)


def _name_arguments(arguments: list[Argument]) -> dict[str, Argument]:
    if len(arguments) > MAX_ARGUMENTS:
        raise Invalid(f"It has more than {MAX_ARGUMENTS:,} parameters and required fields.")
    named: dict[str, Argument] = {}
    for each in arguments:
        named[_parameter_name(each.name, each.place["in"], named)] = each
    return named


def _description(operation: Operation, notes: list[str]) -> str:
    summary, details = (as_text(operation.own.get(key)) for key in ("summary", "description"))
    text = details or operation.route
    if summary and not details.startswith(summary.rstrip(".")):
        text = f"{summary.rstrip('.')}. {details}".strip()
    short = shorten(text, MAX_DESCRIPTION)
    if len(text) > MAX_DESCRIPTION and short.endswith("…"):
        notes.append(f"The description is cut to {MAX_DESCRIPTION:,} characters.")
    return short


def _parameters(arguments: dict[str, Argument], shapes: Flattener, notes: list[str]) -> JsonObject:
    top = FlatSchema(
        properties={name: each.schema for name, each in arguments.items()},
        required={name for name, each in arguments.items() if each.required},
    )
    writer = SchemaWriter(shapes)
    schema = writer.schema(top)
    notes += writer.notes()
    placement = {
        name: each.place | ({} if name == each.name else {"name": each.name})
        for name, each in arguments.items()
        if name in schema["properties"]
    }
    return {"parameters": schema, "placement": placement} if placement else {}


def _make_slugs(operations: list[Operation]) -> list[str]:
    """Return each operation's slug. A duplicate gets a hash of its route, not a position."""
    wanted = [_identifier(each.name, "A-Za-z0-9_-") for each in operations]
    uses = Counter([*wanted, *BUILT_IN])
    slugs = []
    for operation, slug in zip(operations, wanted, strict=True):
        mark = "_" + hashlib.sha256(operation.route.encode()).hexdigest()[:8]
        is_free = uses[slug] == 1 and len(slug) <= MAX_SLUG
        slugs.append(slug if is_free else slug[: MAX_SLUG - len(mark)] + mark)
    return slugs


def _parameter_name(name: str, location: str, taken: Collection[str]) -> str:
    base = _identifier(name, "A-Za-z0-9_")[:_MAX_NAME]
    if base not in taken and not (location == "path" and base in _LIQUID_WORDS):
        return base
    base = f"{location}_{base}"[:_MAX_NAME]
    numbered = (f"{base}_{number}" if number > 1 else base for number in count(1))
    return next(each for each in numbered if each not in taken)


def _identifier(text: str, allowed: str) -> str:
    words = "_".join(re.findall(f"[{allowed}]+", anyascii(text))) or "value"
    return words if re.match("[A-Za-z_]", words) else f"_{words}"
