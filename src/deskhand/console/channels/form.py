"""A kind's config as the controls of a form, and back."""

from typing import Literal, get_args, get_origin

from pydantic.fields import FieldInfo
from starlette.datastructures import QueryParams

from deskhand.base.jsontext import JsonObject
from deskhand.channels.seam import Kind


def controls(kind: Kind, config: JsonObject) -> list[JsonObject]:
    return [
        {
            "name": f"config.{name}",
            "type": _type(field),
            "title": field.title or name,
            "hint": field.description,
            "options": [(each, each) for each in get_args(field.annotation)],
            "value": config.get(name, _default(field)) if field.repr else None,
        }
        for name, field in kind.config.model_fields.items()
    ]


def channel_from(form: QueryParams, kind: Kind) -> JsonObject:
    config: JsonObject = {}
    for name, field in kind.config.model_fields.items():
        text = form.get(f"config.{name}", "").strip()
        if _type(field) == "checkbox":
            config[name] = bool(text)
        elif _type(field) == "list":
            config[name] = text.replace(",", " ").split()
        elif text or field.repr:  # a secret that is left empty is kept
            config[name] = text or None
    return {
        "kind": kind.name,
        "name": form.get("name", "").strip() or None,
        "assistant_id": form.get("assistant_id"),
        "config": config,
    }


def _default(field: FieldInfo) -> object:
    return None if field.is_required() else field.get_default()


def _type(field: FieldInfo) -> str:
    if not field.repr:
        return "secret"
    shape = get_origin(field.annotation) or field.annotation
    types: dict[object, str] = {bool: "checkbox", list: "list", Literal: "select"}
    return types.get(shape, "text")
