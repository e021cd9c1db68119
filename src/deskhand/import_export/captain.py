"""Parses an export of Captain's custom tools.

As under Captain, the backend gets only what the tool's templates send.
"""

import re
from collections.abc import Iterator
from typing import Any

from deskhand.base.jsontext import JsonObject
from deskhand.import_export.candidates import (
    NO_DESCRIPTION,
    Candidate,
    ParsedTools,
    short_title,
    source_fields,
    unique_name,
)
from deskhand.tools.definition import ToolDefinition, is_blank
from deskhand.tools.fields.slugs import make_slug

_TYPES = ("string", "number", "integer", "boolean", "array", "object")
_IGNORED_KEYS = {"id", "account_id", "assistant_id", "created_at", "updated_at", "source_metadata"}
_BARE_VARIABLE = re.compile(r"\{\{-?\s*([\w-]+)\s*-?\}\}")
_HTML_ESCAPE = re.compile(r"\|\s*escape\b")


def parse_captain(tools: list[JsonObject]) -> ParsedTools:
    taken = {str(tool["slug"]) for tool in tools if tool.get("slug")}
    return ParsedTools([_candidate(tool, taken) for tool in tools], [])


def _candidate(tool: JsonObject, taken: set[str]) -> Candidate:
    title, notes = str(tool.get("title") or ""), []
    values = {"send_chat_id": False, "send_arguments": False, **tool, "title": short_title(title)}
    for key in sorted(tool.keys() - ToolDefinition.model_fields.keys() - _IGNORED_KEYS):
        if values.pop(key):
            notes.append(f"Deskhand has nothing like {key}, so it is left out.")
    if not tool.get("slug"):
        values["slug"] = unique_name(make_slug(title[:200]), taken)
        taken.add(values["slug"])
    if is_blank(tool.get("description")):
        values["description"] = title
        notes.append(NO_DESCRIPTION)
    if isinstance(tool.get("param_schema"), list):
        values["param_schema"] = [_parameter(each, values, notes) for each in tool["param_schema"]]
        notes += _compatibility_notes(values)
    source = source_fields(tool, "account_id", "created_at")
    return Candidate(title or str(values["slug"]), values, notes, **source)


def _parameter(given: Any, values: JsonObject, notes: list[str]) -> Any:
    if not isinstance(given, dict):
        return given
    parameter, name = dict(given), str(given.get("name"))
    if str(given.get("type") or "string").strip().lower() not in _TYPES:
        parameter["type"] = "string"
        notes.append(f"The type of {name} is unknown, so it is now text.")
    # Any other source stays and is refused: the model must not fill what Captain hid from it.
    source = str(given.get("source") or "")
    if source.startswith(("contact.", "conversation.")) and not values.get("bound"):
        values["bound"] = {}
    if source.startswith(("contact.", "conversation.")) and isinstance(values["bound"], dict):
        values["bound"] = values["bound"] | {name: parameter.pop("source")}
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
