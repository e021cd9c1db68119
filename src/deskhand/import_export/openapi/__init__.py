"""Parses an OpenAPI description (2.0, 3.0 or 3.1) into tools. No I/O.

Start at `tool`, which builds one tool from an operation of the `document`. `request` finds its URL,
authentication and arguments, and `schemas` reduces those to one JSON Schema.
"""

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject
from deskhand.import_export.candidates import ParsedTools, Skipped
from deskhand.import_export.openapi.document import OpenApiDocument, Operation, as_object
from deskhand.import_export.openapi.request import checked_base_url
from deskhand.import_export.openapi.schemas import Flattener
from deskhand.import_export.openapi.tool import build_candidate, make_slugs

_METHODS = ("get", "post", "put", "patch", "delete", "head", "options", "trace", "query")


def parse_openapi(document: JsonObject, base_url: str | None) -> ParsedTools:
    """Return a valid candidate for each operation, or the reason why it is skipped.

    This can take seconds, so keep it off the event loop.
    """
    description, base_url = OpenApiDocument(document), checked_base_url(base_url)
    found, shapes = ParsedTools([], []), Flattener(description)
    operations = _operations(description, found.skipped)
    for operation, slug in zip(operations, make_slugs(operations), strict=True):
        try:
            found.candidates.append(build_candidate(operation, slug, shapes, base_url))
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
        for method in filter(_METHODS.__contains__, shared):
            if "$ref" in (own := as_object(shared[method])):
                reason = "The operation itself is a reference. Bundle the description first."
                skipped.append(Skipped(f"{method.upper()} {path}", reason))
            else:
                operations.append(Operation(document, method.upper(), path, own, shared))
    return operations
