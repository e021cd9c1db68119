"""One level of a schema, with its `$ref` and `allOf` merged in. Each is worked out once."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject
from deskhand.portability.openapi.document import MAX_HOPS, Document, as_list, as_object, as_text
from deskhand.portability.openapi.keywords import KEPT, plain_keywords


@dataclass(eq=False)
class Shape:
    """One level of a schema, with `$ref` and `allOf` merged in. Its children are still raw."""

    keywords: JsonObject = field(default_factory=dict)
    properties: JsonObject = field(default_factory=dict)
    required: set[str] = field(default_factory=set)
    branches: list[Any] = field(default_factory=list)

    @cached_property
    def plain(self) -> JsonObject:
        implied = "object" if self.properties else "array" if "items" in self.keywords else None
        return plain_keywords(self.keywords, implied)

    @cached_property
    def fields(self) -> list[str]:
        """The names of the properties, the required ones first."""
        return sorted(self.properties, key=lambda name: name not in self.required)

    def update(self, other: "Shape") -> None:
        self.keywords |= other.keywords
        self.required |= other.required
        self.branches = other.branches or self.branches
        for name, schema in other.properties.items():
            known = self.properties.get(name, schema)
            self.properties[name] = schema if known is schema else {"allOf": [known, schema]}


class Shapes:
    """Flattens the schemas of one description, each only once."""

    def __init__(self, document: Document) -> None:
        self._document = document
        # Holding the schema keeps its id from being used again.
        self._merged: dict[int, tuple[Any, Shape]] = {}
        self._flattened: dict[Shape, Shape] = {}

    def flatten(self, schema: Any) -> Shape:
        shape = self._merge(schema, ())
        if not (shape.properties and shape.branches):
            return shape
        if shape not in self._flattened:
            self._flattened[shape] = self._flatten_variants(shape)
        return self._flattened[shape]

    def _merge(self, schema: Any, inside: tuple[int, ...]) -> Shape:
        if not isinstance(schema, dict) or id(schema) in inside:
            return Shape()
        if len(inside) > MAX_HOPS:
            raise Invalid(f"A schema in it builds on more than {MAX_HOPS} others in a row.")
        if id(schema) not in self._merged:
            self._merged[id(schema)] = schema, self._build(schema, (*inside, id(schema)))
        return self._merged[id(schema)][1]

    def _build(self, schema: JsonObject, inside: tuple[int, ...]) -> Shape:
        bases = [self._document.target(schema["$ref"])] if "$ref" in schema else []
        if bases and len(schema) == 1:
            return self._merge(bases[0], inside)
        shape = Shape()
        for base in [*bases, *as_list(schema.get("allOf"))]:
            shape.update(self._merge(base, inside))
        if any(self._points_to(branch, schema) for branch in shape.branches):
            shape.branches = []  # a Cat that builds on "Cat or Dog" is a Cat
        own = Shape(
            {key: value for key, value in schema.items() if key in KEPT},
            as_object(schema.get("properties")),
            {as_text(name) for name in as_list(schema.get("required"))},
            as_list(schema.get("oneOf") or schema.get("anyOf")),
        )
        shape.update(own)
        return shape

    def _points_to(self, branch: Any, schema: JsonObject) -> bool:
        return "$ref" in as_object(branch) and self._document.target(branch["$ref"]) is schema

    def _flatten_variants(self, shape: Shape) -> Shape:
        """Give an object the fields of all its variants. The API judges the combination."""
        variants: dict[str, list[Any]] = {}
        for branch in shape.branches:
            for name, schema in self._merge(branch, ()).properties.items():
                variants.setdefault(name, []).append(schema)
        added = {
            name: schemas[0] if len(schemas) == 1 else {"anyOf": schemas}
            for name, schemas in variants.items()
            if name not in shape.properties
        }
        return replace(shape, properties=shape.properties | added, branches=[])
