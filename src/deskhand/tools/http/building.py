"""From a tool and its arguments to the request. No I/O."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode
from uuid import UUID

from deskhand.base.egress import OutboundRequest
from deskhand.base.jsontext import JsonObject, compact_json
from deskhand.tools.compiled import CHAT_ID
from deskhand.tools.http.headers import request_headers
from deskhand.tools.seam import CallContext
from deskhand.tools.stored import ReadyTool
from deskhand.tools.templates import RenderError
from deskhand.tools.templates.limits import MAX_URL

_NO_CONVERSATION = UUID(int=0)


def build_request(
    tool: ReadyTool, arguments: JsonObject, context: CallContext, *, probing: bool = False
) -> OutboundRequest:
    """Raises RenderError. With `probing`, a value in the path may be empty."""
    definition, compiled = tool.definition, tool.compiled
    values = dict(arguments)
    if compiled.sends_chat_id:
        conversation = context.conversation
        values[CHAT_ID] = str(conversation.uuid if conversation else _NO_CONVERSATION)
    automatic = {
        name: value
        for name, value in values.items()
        if definition.send_arguments and name not in compiled.url.variables
    }
    text, query = None, {}
    if compiled.body:
        text = compiled.body.render(values)
    elif definition.http_method in ("GET", "DELETE"):
        query = automatic
    elif definition.send_arguments:
        text = compact_json(automatic)
    if definition.auth_config.get("location") == "query":
        query[definition.auth_config["name"]] = definition.auth_config["key"]
    body = None if text is None else text.encode()
    return OutboundRequest(
        definition.http_method,
        _with_query(compiled.url.render(values, probing=probing), query),
        request_headers(tool, body, context),
        body,
        timeout=definition.patience,
        repeatable=not definition.writes,
    )


def _with_query(url: str, values: JsonObject) -> str:
    """A key that the admin wrote into the URL is not sent again, as the second might win."""
    query = url.partition("?")[2]
    fixed = {name for name, _ in parse_qsl(query, keep_blank_values=True)}
    pairs = [
        (name, text) for name in values if name not in fixed for text in _as_texts(values[name])
    ]
    if pairs:
        url += ("&" if query else "?") + urlencode(pairs, quote_via=quote)
    if len(url) > MAX_URL:
        raise RenderError(f"The URL would be longer than {MAX_URL:,} characters.")
    return url


def _as_texts(value: Any) -> Iterator[str]:
    for item in value if isinstance(value, list) else [value]:
        if item is not None:
            yield item if isinstance(item, str) else compact_json(item)
