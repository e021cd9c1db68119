"""Parses an export of Happ's assistant tools.

As under Happ, the backend gets flat arguments, `chatId` and a signature.
"""

from collections.abc import Iterator
from typing import Any

from deskhand.base.jsontext import JsonObject, parse_json
from deskhand.import_export.candidates import (
    Candidate,
    ParsedTools,
    Skipped,
    short_title,
    source_fields,
    unique_name,
)

_KINDS: dict[str, JsonObject] = {
    "webhook_action": {"trigger": "model"},
    "webhook_init": {"trigger": "conversation_start", "read_only": True},
    "webhook_postcall": {"trigger": "conversation_end"},
}
_SKIP_REASONS = {
    "webhook_client": "It runs in Happ's client app, so there is no address to call.",
    "system": "It is one of Happ's own tools. Deskhand has its built-in ones.",
}
_SUPPORTED_KEYS = {"name", "description", "apiCallUrl", "webhookSecret", "httpMethod", "type"}
_SUPPORTED_KEYS |= {"parameters", "params"}
_IGNORED_KEYS = {"id", "assistantId", "assistant", "companyId", "createdAt", "updatedAt"}


def parse_happ(tools: list[JsonObject]) -> ParsedTools:
    found, taken = ParsedTools([], []), set[str]()
    names = {str(tool.get("name")) for tool in tools}
    for tool in tools:
        name, kind = str(tool.get("name") or ""), str(tool.get("type") or "webhook_action").lower()
        if kind not in _KINDS:
            found.skipped.append(
                Skipped(name, _SKIP_REASONS.get(kind, f"The type {kind} is unknown."))
            )
            continue
        slug = unique_name(name, taken)
        if slug != name:  # a mapped name must not take the place of one that needs no mapping
            slug = unique_name(name, taken | names)
        taken.add(slug)
        values = {
            "slug": slug,
            "title": short_title(name),
            "description": tool.get("description") or name,
            "endpoint_url": tool.get("apiCallUrl"),
            "http_method": tool.get("httpMethod") or "POST",
            "secret": tool.get("webhookSecret"),
            "send_chat_id": True,
            **_KINDS[kind],
            **_parameters(tool),
        }
        notes = list(_notes(tool, values))
        source = source_fields(tool, "companyId", "createdAt")
        found.candidates.append(Candidate(name, values, notes, **source))
    return found


def _parameters(tool: JsonObject) -> JsonObject:
    schema, listed = tool.get("parameters"), tool.get("params")
    if isinstance(schema, str) and schema.strip():
        schema = parse_json(schema)
    if isinstance(schema, list):
        schema, listed = None, listed or schema
    if schema and not (listed and isinstance(schema, dict) and not schema.get("properties")):
        return {"parameters": schema}
    return {"param_schema": list(map(_parameter, listed)) if isinstance(listed, list) else listed}


def _parameter(given: Any) -> Any:
    if not isinstance(given, dict):
        return given
    required = given.get("isRequired", given.get("required")) or False
    return {key: given.get(key) for key in ("name", "type", "description")} | {"required": required}


def _has_parameters(values: JsonObject) -> bool:
    schema = values.get("parameters")
    return bool(
        schema.get("properties") if isinstance(schema, dict) else values.get("param_schema")
    )


def _notes(tool: JsonObject, values: JsonObject) -> Iterator[str]:
    if values["slug"] != tool.get("name"):
        yield f"Its name is taken, or models refuse it, so it is now {values['slug']}."
    if "parameters" in values and tool.get("params"):
        yield "It has both parameters and params. The schema in parameters is used."
    if values["trigger"] == "conversation_start":
        yield "Happ does not publish what a start tool is sent. Check that chatId is enough."
    if values["trigger"] == "conversation_end":
        yield "It runs after every conversation, not only calls, with Deskhand's own transcript."
    if values["trigger"] != "model" and _has_parameters(values):
        yield "It runs by itself, so no model fills its parameters, and they are not sent."
    for key, value in tool.items():
        if value and value != "immediate" and key not in _SUPPORTED_KEYS | _IGNORED_KEYS:
            yield f"Deskhand has nothing like {key}, so it is left out."
