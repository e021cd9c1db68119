"""Defines the names under which customers see a tool, its parameters and their values.

They stand beside the parameters, and not in them, so that no model is sent them, and so that they
outlast a schema that is imported anew.
"""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from deskhand.base.jsontext import JsonObject
from deskhand.base.validation import Input, Line
from deskhand.language.localized import ByLanguage, Localized

MAX_LABELS = 1_000
_MAX_DEPTH = 6

Label = Annotated[Localized, ByLanguage(Line)]


def _keys_as_text(labels: Any) -> Any:
    """Accept the number that YAML makes of a value such as 2."""
    if not isinstance(labels, dict):
        return labels
    return {str(key) if type(key) in (int, float) else key: each for key, each in labels.items()}


_ValueLabels = Annotated[
    dict[str, Label], BeforeValidator(_keys_as_text), Field(max_length=MAX_LABELS)
]


class LabelFields(Input):
    label: Label | None = Field(
        default=None, description="The name that customers see. Default: the title."
    )
    parameter_labels: dict[Line, Label] = Field(
        default_factory=dict,
        max_length=MAX_LABELS,
        description="By a parameter's name, or by a path such as address.city.",
    )
    value_labels: dict[Line, _ValueLabels] = Field(
        default_factory=dict,
        max_length=MAX_LABELS,
        description="By a parameter's name or path, and then by the value.",
    )


def labelled_paths(properties: JsonObject, prefix: str = "") -> Iterator[tuple[str, JsonObject]]:
    """Yield the path and the schema of each parameter, and of each field in one."""
    for name, part in properties.items():
        part = part if isinstance(part, dict) else {}
        yield prefix + name, part
        while isinstance(part.get("items"), dict):
            part = part["items"]
        if prefix.count(".") < _MAX_DEPTH:
            yield from labelled_paths(part.get("properties", {}), f"{prefix}{name}.")
