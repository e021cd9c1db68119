"""Builds the file's JSON Schema from the definitions that the API validates with."""

from collections.abc import Callable, Mapping
from typing import Any

from pydantic import BaseModel, Field
from pydantic.json_schema import models_json_schema

from deskhand.assistants.definition import AssistantDefinition
from deskhand.base.jsontext import JsonObject
from deskhand.base.validation import Input, Line
from deskhand.channels.manage import ChannelFields
from deskhand.channels.registry import KINDS
from deskhand.knowledge.definition import DocumentFields
from deskhand.tools.definition import ToolDefinition

VERSION = 1
SECTIONS: dict[str, type[BaseModel]] = {
    "assistants": AssistantDefinition,
    "tools": ToolDefinition,
    "channels": ChannelFields,
    "knowledge": DocumentFields,
}

_NAMES = {"type": ["array", "null"], "items": {"type": "string"}}
# A file has no ids. Where the API takes one, it takes a name.
BY_NAME: dict[str, tuple[str, JsonObject]] = {
    "tool_ids": ("tools", _NAMES | {"description": "Slugs. Default: all tools."}),
    "assistant_ids": ("assistants", _NAMES | {"description": "Names. Default: all assistants."}),
    "assistant_id": ("assistant", {"type": "string", "description": "Its name."}),
}


class FileFields(Input):
    file: str | None = Field(None, description="A path inside this file's folder.")
    base64: str | None = Field(None, description="The content itself, in place of a path.")
    file_name: Line | None = Field(None, description="Default: the last part of the path.")
    content_type: Line | None = None


def assistant_labels(names: Mapping[int, str], fold: Callable[[str], str] = str) -> dict[int, str]:
    """Return a unique label for each assistant's id. The second "Anna" is "Anna #2"."""
    own, taken, labels = set(map(fold, names.values())), set(), {}
    for id, name in names.items():
        label, number = name, 1
        while fold(label) in taken or (number > 1 and fold(label) in own):
            number += 1
            label = f"{name} #{number}"
        taken.add(fold(label))
        labels[id] = label
    return labels


def json_schema() -> JsonObject:
    models = [*SECTIONS.values(), *(kind.config for kind in KINDS.values())]
    refs, top = models_json_schema([(model, "validation") for model in models])
    shapes = top["$defs"]
    for model in SECTIONS.values():
        _use_names(shapes[model.__name__])
    shapes[DocumentFields.__name__]["properties"] |= FileFields.model_json_schema()["properties"]
    channel = shapes[ChannelFields.__name__]
    channel["properties"]["kind"] = {"enum": list(KINDS)}
    channel["allOf"] = [
        {
            "if": {"properties": {"kind": {"const": name}}},
            "then": {"properties": {"config": refs[kind.config, "validation"]}},
        }
        for name, kind in KINDS.items()
    ]
    lists = {
        name: {"type": ["array", "null"], "items": refs[model, "validation"]}
        for name, model in SECTIONS.items()
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Deskhand configuration",
        "type": "object",
        "required": ["version"],
        "additionalProperties": False,
        "properties": {"version": {"const": VERSION}, **lists},
        "$defs": shapes,
    }


def _use_names(shape: dict[str, Any]) -> None:
    shape.pop("description", None)  # a docstring, written for programmers
    shape["properties"] = dict(BY_NAME.get(k, (k, v)) for k, v in shape["properties"].items())
    shape["required"] = [BY_NAME[k][0] if k in BY_NAME else k for k in shape.get("required", ())]
