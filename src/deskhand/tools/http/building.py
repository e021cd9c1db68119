"""Builds a call's request from the tool and its arguments: URL, body and headers. No I/O."""

import secrets
from typing import Any
from urllib.parse import parse_qsl, unquote_plus
from uuid import UUID

from deskhand.base.egress import OutboundRequest
from deskhand.base.jsontext import JsonObject, compact_json, parse_json
from deskhand.tools.compiled import CHAT_ID
from deskhand.tools.definition import ToolDefinition
from deskhand.tools.http import styles
from deskhand.tools.http.headers import request_headers
from deskhand.tools.http.placing import Placed
from deskhand.tools.interface import CallContext
from deskhand.tools.stored import ReadyTool
from deskhand.tools.templates import RenderError
from deskhand.tools.templates.limits import MAX_URL

_NO_CONVERSATION = UUID(int=0)


def build_request(
    tool: ReadyTool, arguments: JsonObject, context: CallContext, *, allow_empty: bool = False
) -> OutboundRequest:
    """Build the request or raise RenderError. `allow_empty` permits empty values in the path."""
    definition, compiled = tool.definition, tool.compiled
    if missing := definition.missing_credentials:
        raise RenderError(f"Fill in {' and '.join(missing)} first.")
    values = dict(arguments)
    if compiled.sends_chat_id:
        conversation = context.conversation
        values[CHAT_ID] = str(conversation.uuid if conversation else _NO_CONVERSATION)
    placed = Placed(tool, values)
    query = placed.pairs("query")
    if definition.auth_config.get("location") == "query":
        name = definition.auth_config["name"]
        query = [pair for pair in query if pair[0] != name]
        query += styles.plain_pairs(name, definition.auth_config["key"])
    text = compiled.body.render(values) if compiled.body else _automatic_body(tool, placed)
    if definition.body_secrets:
        text = _with_secrets(text, definition)
    body = None if text is None else text.encode()
    return OutboundRequest(
        definition.http_method,
        _with_query(_render_url(tool, values, allow_empty), query),
        request_headers(tool, body, context, placed),
        body,
        timeout=definition.effective_timeout,
        repeatable=not definition.writes,
    )


def _automatic_body(tool: ReadyTool, placed: Placed) -> str | None:
    definition, fields = tool.definition, placed.located_in("body")
    if not fields and (placed.automatic_location != "body" or not definition.send_arguments):
        return None
    if not fields and any(place.whole for place in tool.compiled.places.values()):
        return None
    if definition.body_format == "form":
        return styles.join_pairs(placed.pairs("body"))
    content: Any = {name: value for name, value, _ in fields}
    for _, value, place in fields:
        if place and place.whole:
            content = value
    return compact_json(content)


def _with_secrets(body: str | None, definition: ToolDefinition) -> str:
    """Add the credentials to a body. Each takes the place of an argument of its name."""
    if definition.body_format == "form":
        keys = definition.body_secrets
        pairs = filter(None, (body or "").split("&"))
        kept = [each for each in pairs if unquote_plus(each.partition("=")[0]) not in keys]
        added = [pair for name, key in keys.items() for pair in styles.plain_pairs(name, key)]
        return "&".join([*kept, styles.join_pairs(added)])
    content = parse_json(body or "{}")
    for name, key in definition.body_secrets.items():
        *parents, last = name.replace("]", "").split("[")
        holder = content
        for step in parents:
            holder = holder.setdefault(step, {}) if isinstance(holder, dict) else None
        if not isinstance(holder, dict):
            raise RenderError(f"The request body has no object to hold {name}.")
        holder[last] = key
    return compact_json(content)


def _render_url(tool: ReadyTool, values: JsonObject, allow_empty: bool) -> str:
    """Render the URL. A styled value goes in afterwards, or its separators would be escaped."""
    stand_ins, texts = {}, {}
    for parameter, place in tool.compiled.places.items():
        value = values.get(parameter)
        is_plain = place.style in (None, "simple") and not isinstance(value, list | dict)
        if place.location != "path" or value is None or is_plain:
            continue
        text = styles.as_text(place.name or parameter, value, place)
        if text.strip("."):
            stand_ins[parameter] = secrets.token_hex(16)
            texts[stand_ins[parameter]] = text
        else:
            stand_ins[parameter] = text  # the template refuses what would change the route
    url = tool.compiled.url.render(values | stand_ins, allow_empty=allow_empty)
    for stand_in, text in texts.items():
        url = url.replace(stand_in, text)
    return url


def _with_query(url: str, pairs: list[styles.Pair]) -> str:
    """Add pairs to the query, except names that the admin wrote there: the second might win."""
    query = url.partition("?")[2]
    fixed = {name for name, _ in parse_qsl(query, keep_blank_values=True)}
    if added := [pair for pair in pairs if pair[0] not in fixed]:
        url += ("&" if query else "?") + styles.join_pairs(added)
    if len(url) > MAX_URL:
        raise RenderError(f"The URL would be longer than {MAX_URL:,} characters.")
    return url
