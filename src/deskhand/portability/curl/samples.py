"""Parameters, typed after the sample values in a command."""

import re
from dataclasses import dataclass, field
from typing import Any

from deskhand.base.jsontext import JsonObject, compact_json, parse_json
from deskhand.portability.naming import free_name

# Digits with a leading zero, or very many, are a postcode or a phone number.
_TYPED = re.compile(r"true|false|-?(0|[1-9][0-9]{0,8})(\.[0-9]{1,9})?")
_PRIVATE = re.compile(r"pass|secret|token|key|card|cvc|iban|\bpin", re.IGNORECASE)
_LIQUID_WORDS = {"true", "false", "nil", "null", "empty", "blank", "and", "or", "not", "contains"}
_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string"}
_MAX_EXAMPLE = 60


@dataclass
class Parameters:
    properties: JsonObject = field(default_factory=dict)
    required: list[str] = field(default_factory=list)

    def add(self, name: str, sample: Any, *, required: bool = True) -> None:
        self.properties[name] = _schema_of(name, sample)
        if required and sample is not None:
            self.required.append(name)

    def variable(self, name: str, sample: Any) -> str:
        """Adds a parameter under a name that a template can use."""
        name = free_name(name, self.properties.keys() | _LIQUID_WORDS, "A-Za-z0-9_")
        self.add(name, sample)
        return name

    @property
    def schema(self) -> JsonObject:
        return {"type": "object", "properties": self.properties, "required": self.required}


def typed_fields(pairs: list[tuple[str, str]]) -> JsonObject:
    """A repeated name is a list."""
    lists: dict[str, list[Any]] = {}
    for name, text in pairs:
        lists.setdefault(name, []).append(parse_json(text) if _TYPED.fullmatch(text) else text)
    return {name: each if len(each) > 1 else each[0] for name, each in lists.items()}


def _schema_of(name: str, sample: Any) -> JsonObject:
    if isinstance(sample, dict):
        properties = {key: _schema_of(key, value) for key, value in sample.items()}
        return {"type": "object", "properties": properties}
    if isinstance(sample, list):
        if sample and all(isinstance(each, dict) for each in sample):
            sample = [{key: value for each in sample for key, value in each.items()}]
        alike = len(set(map(type, sample))) == 1
        return {"type": "array", "items": _schema_of(name, sample[0]) if alike else {}}
    if sample is None:
        return {}
    example = compact_json(sample)
    if sample == "" or len(example) > _MAX_EXAMPLE or _PRIVATE.search(name):
        return {"type": _TYPES[type(sample)]}
    return {"type": _TYPES[type(sample)], "description": f"For example: {example}"}
