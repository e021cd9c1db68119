"""Generates a form's controls from a channel kind's config model, and reads the form back."""

from typing import Literal, get_args, get_origin

from pydantic.fields import FieldInfo
from starlette.datastructures import QueryParams

from deskhand.base.jsontext import JsonObject
from deskhand.channels.interface import ChannelKind

_ADVANCED = ("api_url", "graph_version", "trust_claimed_details")
_SHOWN_SECRETS = ("verify_token",)  # secrets that are copied along with the webhook URL


def controls(kind: ChannelKind, config: JsonObject) -> list[JsonObject]:
    return [_control(name, field, config) for name, field in kind.config.model_fields.items()]


def _control(name: str, field: FieldInfo, config: JsonObject) -> JsonObject:
    default = _default(field)
    value = config.get(name, default) if field.repr else None
    is_set = bool(config.get(name))
    return {
        "field": name,
        "name": f"config.{name}",
        "type": _type(field),
        "title": field.title or name,
        "hint": field.description,
        "options": [(each, str(each).capitalize()) for each in get_args(field.annotation)],
        # A text's default is only a placeholder, so that one can see what was changed.
        "value": None if _type(field) == "text" and str(value) == str(default) else value,
        "default": default,
        "rare": name in _ADVANCED,
        "removable": is_set and field.default is None,
        "shown_again": is_set and name in _SHOWN_SECRETS,
    }


def channel_from(form: QueryParams, kind: ChannelKind) -> JsonObject:
    config: JsonObject = {}
    for name, field in kind.config.model_fields.items():
        text = form.get(f"config.{name}", "").strip()
        if _type(field) == "checkbox":
            config[name] = bool(text)
        elif _type(field) == "list":
            config[name] = text.replace(",", " ").split()
        elif text or field.repr or f"remove.{name}" in form:  # an empty secret is kept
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
