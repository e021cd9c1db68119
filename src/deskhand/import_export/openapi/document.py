"""Reads an OpenAPI description leniently, and follows its local references."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject

MAX_HOPS = 50


def as_object(value: Any) -> JsonObject:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def as_text(value: Any) -> str:
    """Return a scalar as text. YAML reads an unquoted port or name as a number."""
    return str(value).strip() if type(value) in (str, int, float) else ""


def is_true(value: Any) -> bool:
    """Return whether a value is true or "true". Some generators quote every value."""
    return value is True or value == "true"


def shorten(text: str, limit: int) -> str:
    """Return the text on one line within `limit`, cut between words where possible."""
    line = " ".join("".join(c if c.isprintable() else " " for c in text[: 4 * limit]).split())
    if len(line) <= limit:
        return line
    head = line[:limit].rpartition(" ")[0]
    return (head if len(head) > limit // 2 else line[: limit - 1]) + "…"


class OpenApiDocument:
    def __init__(self, root: JsonObject) -> None:
        version = as_text(root.get("openapi") or root.get("swagger"))
        if version.partition(".")[0] not in ("2", "3"):
            raise Invalid("Only OpenAPI 2.0 and 3 can be read. Name the version under 'openapi'.")
        self.root = root
        self.is_swagger = version.startswith("2")

    def target(self, reference: Any) -> Any:
        """Return the node that a local `$ref` points to."""
        shown = as_text(reference)[:200]
        if not shown.startswith("#"):
            raise Invalid(
                f"It refers to '{shown}', and other files and URLs are never read. "
                "Bundle the description into one file."
            )
        first, *steps = unquote(reference).split("/")
        node: Any = self.root if first == "#" else None
        for step in steps:
            if isinstance(node, list):
                node = {str(index): item for index, item in enumerate(node)}
            node = as_object(node).get(step.replace("~1", "/").replace("~0", "~"))
        if node is None:
            raise Invalid(f"The reference '{shown}' points to nothing.")
        return node

    def resolve(self, node: Any) -> JsonObject:
        """Follow an object's `$ref`s to their end. Keys beside a `$ref` win."""
        found = as_object(node)
        for _ in range(MAX_HOPS):
            if "$ref" not in found:
                return found
            beside = {key: value for key, value in found.items() if key != "$ref"}
            found = as_object(self.target(found["$ref"])) | beside
        raise Invalid("Its references go in a circle.")


@dataclass(frozen=True)
class Operation:
    document: OpenApiDocument
    method: str
    path: str
    own: JsonObject
    shared: JsonObject  # what holds for all methods of the path

    @property
    def route(self) -> str:
        return f"{self.method} {self.path}"

    @property
    def name(self) -> str:
        return as_text(self.own.get("operationId")) or self.route

    def inherited(self, key: str) -> list[Any]:
        """Return a list from the operation, else from its path, else from the root."""
        levels = (self.own, self.shared, self.document.root)
        return next((found for level in levels if (found := as_list(level.get(key)))), [])

    def parameters(self) -> list[JsonObject]:
        listed = [*as_list(self.shared.get("parameters")), *as_list(self.own.get("parameters"))]
        found = {}
        for parameter in map(self.document.resolve, listed):
            location, name = as_text(parameter.get("in")), as_text(parameter.get("name"))
            key = location, name.lower() if location == "header" else name
            found[key] = parameter | {"in": location, "name": name}
        return list(found.values())
