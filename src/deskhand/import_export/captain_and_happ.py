"""Parses tool exports of Captain and Happ, so that each backend gets what it got before."""

import re
from collections.abc import Iterator
from typing import Any

from deskhand.base.jsontext import JsonObject, parse_json
from deskhand.import_export import candidates
from deskhand.import_export.candidates import NO_DESCRIPTION, Candidate, ParsedTools, Skipped
from deskhand.tools.definition import ToolDefinition, is_blank
from deskhand.tools.fields.slugs import make_slug

_TYPES = ("string", "number", "integer", "boolean", "array", "object")
_IGNORED_KEYS = {"id", "account_id", "assistant_id", "created_at", "updated_at", "source_metadata"}
_BARE_VARIABLE = re.compile(r"\{\{-?\s*([\w-]+)\s*-?\}\}")
_HTML_ESCAPE = re.compile(r"\|\s*escape\b")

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
_HAPP_IGNORED_KEYS = {"id", "assistantId", "assistant", "companyId", "createdAt", "updatedAt"}


def parse_captain(tools: list[JsonObject]) -> ParsedTools:
    """Parse Captain's custom tools, which send only what their templates say."""
    taken = {str(tool["slug"]) for tool in tools if tool.get("slug")}
    return ParsedTools([_captain_candidate(tool, taken) for tool in tools], [])


def _captain_candidate(tool: JsonObject, taken: set[str]) -> Candidate:
    title, notes = str(tool.get("title") or ""), []
    values = {
        "send_chat_id": False,
        "send_arguments": False,
        **tool,
        "title": candidates.short_title(title),
    }
    for key in sorted(tool.keys() - ToolDefinition.model_fields.keys() - _IGNORED_KEYS):
        if values.pop(key):
            notes.append(f"Deskhand has nothing like {key}, so it is left out.")
    if not tool.get("slug"):
        values["slug"] = candidates.unique_name(make_slug(title[:200]), taken)
        taken.add(values["slug"])
    if is_blank(tool.get("description")):
        values["description"] = title
        notes.append(NO_DESCRIPTION)
    if isinstance(tool.get("param_schema"), list):
        values["param_schema"] = [
            _captain_parameter(each, values, notes) for each in tool["param_schema"]
        ]
        notes += _compatibility_notes(values)
    source = _source_fields(tool, "account_id", "created_at")
    return Candidate(title or str(values["slug"]), values, notes, **source)


def _captain_parameter(given: Any, values: JsonObject, notes: list[str]) -> Any:
    if not isinstance(given, dict):
        return given
    parameter, name = dict(given), str(given.get("name"))
    if str(given.get("type") or "string").strip().lower() not in _TYPES:
        parameter["type"] = "string"
        notes.append(f"The type of {name} is unknown, so it is now text.")
    # Any other source stays and is refused: the model must not fill what Captain hid from it.
    source = str(given.get("source") or "")
    if source.startswith(("contact.", "conversation.")):
        if isinstance(bound := values.get("bound") or {}, dict):
            values["bound"] = bound | {name: parameter.pop("source")}
    elif not source:
        parameter.pop("source", None)
    return parameter


def _compatibility_notes(values: JsonObject) -> Iterator[str]:
    """Yield a note for each value that Deskhand sends differently from Captain."""
    types = {
        str(each.get("name")): str(each.get("type") or "string").lower()
        for each in values["param_schema"]
        if isinstance(each, dict)
    }
    url, body = str(values.get("endpoint_url")), str(values.get("request_template") or "")
    if str(values.get("http_method") or "GET").upper() == "GET":
        body = ""
    # Splitting at quotes leaves what stands inside them at the odd places.
    parts = re.split(r'(?<!\\)"', body)
    unquoted = _BARE_VARIABLE.findall(" ".join(parts[::2]))
    in_text = _BARE_VARIABLE.findall(" ".join([url, *parts[1::2]]))
    for name, kind in types.items():
        if kind == "string" and name in unquoted:
            yield f"{name} is sent in quotes, where Captain sent none. If it is a number, say so."
        if kind == "array" and name in in_text:
            yield f"The items of {name} are sent with commas between them, where Captain had none."
    if _HTML_ESCAPE.search(url + body):
        yield "The filter escape writes HTML, such as &quot;. Values are safe without it."


def parse_happ(tools: list[JsonObject]) -> ParsedTools:
    """Parse Happ's assistant tools, which send flat arguments, `chatId` and a signature."""
    found, taken = ParsedTools([], []), set[str]()
    names = {str(tool.get("name")) for tool in tools}
    for tool in tools:
        name, kind = str(tool.get("name") or ""), str(tool.get("type") or "webhook_action").lower()
        if kind not in _KINDS:
            reason = _SKIP_REASONS.get(kind, f"The type {kind} is unknown.")
            found.skipped.append(Skipped(name, reason))
            continue
        slug = candidates.unique_name(name, taken)
        if slug != name:  # a mapped name must not take the place of one that needs no mapping
            slug = candidates.unique_name(name, taken | names)
        taken.add(slug)
        values = {
            "slug": slug,
            "title": candidates.short_title(name),
            "description": tool.get("description") or name,
            "endpoint_url": tool.get("apiCallUrl"),
            "http_method": tool.get("httpMethod") or "POST",
            "secret": tool.get("webhookSecret"),
            "send_chat_id": True,
            **_KINDS[kind],
            **_happ_parameters(tool),
        }
        notes = list(_happ_notes(tool, values))
        source = _source_fields(tool, "companyId", "createdAt")
        found.candidates.append(Candidate(name, values, notes, **source))
    return found


def _happ_parameters(tool: JsonObject) -> JsonObject:
    schema, listed = tool.get("parameters"), tool.get("params")
    if isinstance(schema, str) and schema.strip():
        schema = parse_json(schema)
    if isinstance(schema, list):
        schema, listed = None, listed or schema
    if schema and not (listed and isinstance(schema, dict) and not schema.get("properties")):
        return {"parameters": schema}
    return {
        "param_schema": list(map(_happ_parameter, listed)) if isinstance(listed, list) else listed
    }


def _happ_parameter(given: Any) -> Any:
    if not isinstance(given, dict):
        return given
    required = given.get("isRequired", given.get("required")) or False
    return {key: given.get(key) for key in ("name", "type", "description")} | {"required": required}


def _happ_notes(tool: JsonObject, values: JsonObject) -> Iterator[str]:
    if values["slug"] != tool.get("name"):
        yield f"Its name is taken, or models refuse it, so it is now {values['slug']}."
    if "parameters" in values and tool.get("params"):
        yield "It has both parameters and params. The schema in parameters is used."
    if values["trigger"] == "conversation_start":
        yield "Happ does not publish what a start tool is sent. Check that chatId is enough."
    if values["trigger"] == "conversation_end":
        yield "It runs after every conversation, not only calls, with Deskhand's own transcript."
    schema = values.get("parameters")
    listed = schema.get("properties") if isinstance(schema, dict) else values.get("param_schema")
    if values["trigger"] != "model" and listed:
        yield "It runs by itself, so no model fills its parameters, and they are not sent."
    for key, value in tool.items():
        # "immediate" is Happ's default `executionMode`, and what Deskhand does.
        if value and value != "immediate" and key not in _SUPPORTED_KEYS | _HAPP_IGNORED_KEYS:
            yield f"Deskhand has nothing like {key}, so it is left out."


def _source_fields(exported: JsonObject, owner_key: str, created_key: str) -> dict[str, Any]:
    """Return a candidate's `source_id` and `created_at`. Ids repeat between owners."""
    if not exported.get("id"):
        return {}
    return {
        "source_id": f"{exported['id']} {exported.get(owner_key)}",
        "created_at": str(exported.get(created_key) or ""),
    }
