"""Parameters, typed after the sample values in a command."""

import re
from dataclasses import dataclass, field
from typing import Any

from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.portability.curl.fields import is_variable
from deskhand.portability.naming import free_name

_AMOUNT = re.compile(r"amount|price|total|weight|cost|betrag|preis|gewicht", re.IGNORECASE)
_KIND = re.compile(r"type|typ|kind|mode|report|service|v", re.IGNORECASE)
_WORD = re.compile(r"[A-Za-z][A-Za-z_./-]{0,59}")
_PRIVATE = re.compile(r"pass|secret|token|key|card|cvc|iban|\bpin", re.IGNORECASE)
_LIQUID_WORDS = {"true", "false", "nil", "null", "empty", "blank", "and", "or", "not", "contains"}
_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string"}
_MAX_EXAMPLE = 60


@dataclass
class Parameters:
    """A tool's parameters, whose types are inferred from the command's sample values."""

    properties: JsonObject = field(default_factory=dict)
    required: list[str] = field(default_factory=list)
    fixed: JsonObject = field(default_factory=dict)  # no parameters, but sent with them
    words: list[str] = field(default_factory=list)  # samples that may choose what the API does

    def add(self, name: str, sample: Any, *, required: bool = True) -> None:
        is_telling = _WORD.fullmatch(str(sample)) or _KIND.fullmatch(name)
        if is_telling and type(sample) in (str, int) and _example(name, sample):
            self.words.append(str(sample))
        self.properties[name] = _infer_schema(name, sample)
        if required and sample is not None:
            self.required.append(name)

    def variable(self, name: str, sample: Any) -> str:
        """Add a parameter under a name that a template can use, and return that name."""
        name = free_name(name, {*self.properties, *self.fixed, *_LIQUID_WORDS}, "A-Za-z0-9_")
        self.add(name, sample)
        return name

    @property
    def schema(self) -> JsonObject:
        return {"type": "object", "properties": self.properties, "required": self.required}


def text_fields(pairs: list[tuple[str, str]]) -> JsonObject:
    """Read a query or a form. Digits stay text, as they may be a postcode. A repeat is a list."""
    lists: dict[str, list[Any]] = {}
    for name, text in pairs:
        lists.setdefault(name, []).append({"true": True, "false": False}.get(text, text))
    return {name: each if len(each) > 1 else each[0] for name, each in lists.items()}


def _infer_schema(name: str, sample: Any) -> JsonObject:
    if isinstance(sample, dict):
        properties = {key: _infer_schema(key, value) for key, value in sample.items()}
        return {"type": "object", "properties": properties}
    if isinstance(sample, list):
        if sample and all(isinstance(each, dict) for each in sample):
            sample = [{key: value for each in sample for key, value in each.items()}]
        alike = len(set(map(type, sample))) == 1
        return {"type": "array", "items": _infer_schema(name, sample[0]) if alike else {}}
    if sample is None:
        return {}
    # A sample of 15 euros must not rule out 15.50.
    kind = "number" if type(sample) is int and _AMOUNT.search(name) else _TYPES[type(sample)]
    example = _example(name, sample)
    return {"type": kind} | ({"description": f"For example: {example}"} if example else {})


def _example(name: str, sample: Any) -> str:
    example = compact_json(sample)
    is_shown = sample != "" and len(example) <= _MAX_EXAMPLE and not is_variable(sample)
    return example if is_shown and not _PRIVATE.search(name) else ""
