"""Builds a call's request from the tool and its arguments: URL, body and headers. No I/O."""

import base64
import hmac
import re
import secrets
from collections.abc import Collection, Iterator, Mapping
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, unquote_plus
from uuid import UUID

from multidict import CIMultiDict

from deskhand.base.egress import OutboundRequest
from deskhand.base.jsontext import JsonObject, compact_json, parse_json
from deskhand.tools.arguments.files import is_file_value
from deskhand.tools.compiled import CHAT_ID, ReadyTool
from deskhand.tools.definition import ToolDefinition
from deskhand.tools.fields.placement import Place
from deskhand.tools.http import multipart, styles
from deskhand.tools.interface import CallContext
from deskhand.tools.templates import RenderError
from deskhand.tools.templates.limits import MAX_URL
from deskhand.tools.xml_data import SOAP_1_1, SOAP_1_2, parse_tree

_NO_CONVERSATION = UUID(int=0)
# A space at either end would be lost, and " 42" must not arrive as the identifier "42".
_NEEDS_ENCODING = re.compile(r"[^ -~]|%|^ | \Z")
_CONTENT_TYPES = {"json": "application/json", "form": "application/x-www-form-urlencoded"}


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
    placed = PlacedArguments(tool, values)
    query = placed.pairs("query")
    if definition.auth_config.get("location") == "query":
        name = definition.auth_config["name"]
        query = [pair for pair in query if pair[0] != name]
        query += styles.plain_pairs(name, definition.auth_config["key"])
    if definition.body_format == "multipart":
        body = _multipart_body(tool, placed, context)
    else:
        text = _body_text(tool, values, placed)
        body = None if text is None else text.encode(compiled.encoding)
    return OutboundRequest(
        definition.http_method,
        _with_query(_render_url(tool, values, allow_empty), query),
        request_headers(tool, body, context, placed),
        body,
        timeout=definition.effective_timeout,
        repeatable=not definition.writes,
    )


class PlacedArguments:
    """A call's arguments, sorted by where they go in the request, under the API's own names."""

    def __init__(self, tool: ReadyTool, values: JsonObject) -> None:
        self._tool = tool
        self._values = values
        in_query = tool.definition.http_method in ("GET", "DELETE")
        self.automatic_location = "query" if in_query else "body"

    def located_in(self, location: str) -> list[tuple[str, Any, Place | None]]:
        """Return each argument's name, value and place. An automatic one has no place."""
        places = self._tool.compiled.places
        return [
            (self._name(parameter), value, places.get(parameter))
            for parameter, value in self._values.items()
            if self._location(parameter) == location
        ]

    def pairs(self, location: str) -> list[styles.Pair]:
        """Return the encoded pairs. No key of an exploded object may pose as a parameter."""
        parameters = {*self._tool.compiled.names, *self._values}
        declared = {self._name(each) for each in parameters if self._location(each) == location}
        pairs = []
        for name, value, place in self.located_in(location):
            if value is None:
                continue
            if place is None or (location == "body" and not (place.style or place.whole)):
                pairs += styles.plain_pairs(name, value)
                continue
            for key, text in styles.as_pairs(name, value, place):
                if key != name and {key, key.partition("[")[0]} & (declared - {name}):
                    raise RenderError(f"'{name}' may not have the key '{key}'.")
                pairs.append((key, text))
        return pairs

    def without(self, parameters: Collection[str]) -> "PlacedArguments":
        kept = {name: value for name, value in self._values.items() if name not in parameters}
        return PlacedArguments(self._tool, kept)

    def files(self) -> Iterator[tuple[str, Any]]:
        """Yield each file with the API's name for it. A list repeats its name."""
        for parameter in self._tool.compiled.files:
            value = self._values.get(parameter, [])
            for each in value if isinstance(value, list) else [value]:
                yield self._name(parameter), each

    def _name(self, parameter: str) -> str:
        place = self._tool.compiled.places.get(parameter)
        return (place and place.name) or parameter

    def _location(self, parameter: str) -> str | None:
        compiled = self._tool.compiled
        if place := compiled.places.get(parameter):
            return place.location
        is_sent = self._tool.definition.send_arguments and compiled.body is None
        is_automatic = is_sent and parameter not in compiled.url.variables
        return self.automatic_location if is_automatic else None


def _body_text(tool: ReadyTool, values: JsonObject, placed: PlacedArguments) -> str | None:
    definition, template = tool.definition, tool.compiled.body
    if definition.body_format == "xml":
        return template.render(values | definition.body_secrets) if template else None
    text = template.render(values) if template else _automatic_body(tool, placed)
    return _with_secrets(text, definition) if definition.body_secrets else text


def _automatic_body(tool: ReadyTool, placed: PlacedArguments) -> str | None:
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


def _multipart_body(tool: ReadyTool, placed: PlacedArguments, context: CallContext) -> bytes | None:
    """Write the fields as a form's, and then the files, which some servers want last."""
    fields, keys = placed.located_in("body"), tool.definition.body_secrets
    is_automatic = placed.automatic_location == "body" and tool.definition.send_arguments
    if not (fields or keys or is_automatic):
        return None
    as_json = {name for name, value, place in fields if _is_sent_as_json(value, place)}
    parts = [
        multipart.Part(
            name, unquote(text).encode(), _CONTENT_TYPES["json"] if name in as_json else None
        )
        for name, text in placed.without(tool.compiled.files).pairs("body")
        if name not in keys
    ]
    for name, file in placed.files():
        if not is_file_value(file) or file["sha256"] not in context.files:
            raise RenderError(f"The file for '{name}' is not in this conversation.")
        content = context.files[file["sha256"]]
        parts.append(multipart.Part(name, content, file["content_type"], file["name"]))
    return multipart.encode_parts(
        parts, [multipart.Part(k, key.encode()) for k, key in keys.items()]
    )


def _is_sent_as_json(value: Any, place: Place | None) -> bool:
    if place and place.style:
        return place.style == "json"
    items = value if isinstance(value, list) else [value]
    return all(isinstance(item, dict | list) for item in items)


def body_as_text(tool: ReadyTool, request: OutboundRequest) -> str | None:
    """Return a request's body for people to read, and so without the bytes of files."""
    if request.body is None:
        return None
    if tool.definition.body_format == "multipart":
        return multipart.without_file_contents(request.body)
    return request.body.decode(tool.compiled.encoding)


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


def request_headers(
    tool: ReadyTool, body: bytes | None, context: CallContext, placed: PlacedArguments
) -> CIMultiDict[str]:
    definition = tool.definition
    headers: CIMultiDict[str] = CIMultiDict()
    if body is not None and definition.body_format == "xml":
        headers.update(_xml_headers(body, tool.compiled.encoding))
    elif body is not None and definition.body_format in _CONTENT_TYPES:
        headers["Content-Type"] = _CONTENT_TYPES[definition.body_format]
    for name, value, place in placed.located_in("header"):
        if place and value is not None:
            headers[name] = styles.as_text(name, value, place, _encode_header)
    headers.update(secret_headers(definition))
    if body is not None and definition.body_format == "multipart":
        headers["Content-Type"] = multipart.content_type_of(body)  # a fixed one lacks the boundary
    if cookies := placed.pairs("cookie"):
        headers["Cookie"] = _with_cookies(headers.get("Cookie", ""), cookies)
    if body is not None and definition.secret:
        digest = hmac.digest(definition.secret.encode(), body, "sha256")
        headers["X-Signature"] = f"sha256={digest.hex()}"
    if definition.writes and context.idempotency_key:
        headers["Idempotency-Key"] = context.idempotency_key
    if definition.send_context:
        headers.update(_context_headers(tool.slug, context))
    return headers


def _xml_headers(body: bytes, encoding: str) -> dict[str, str]:
    """Return the headers that the root element asks for. A tool's own take their place."""
    root, charset = parse_tree(body.decode(encoding)).tag, f"charset={encoding.lower()}"
    if root == f"{{{SOAP_1_1}}}Envelope":
        return {"Content-Type": f"text/xml; {charset}", "SOAPAction": '""'}
    is_soap = root == f"{{{SOAP_1_2}}}Envelope"
    return {"Content-Type": f"application/{'soap+xml' if is_soap else 'xml'}; {charset}"}


def secret_headers(definition: ToolDefinition) -> Mapping[str, str]:
    headers, config = CIMultiDict(definition.headers), definition.auth_config
    if definition.auth_type == "bearer":
        headers["Authorization"] = f"Bearer {config['token']}"
    elif definition.auth_type == "basic":
        pair = f"{config['username']}:{config['password']}".encode()
        headers["Authorization"] = f"Basic {base64.b64encode(pair).decode()}"
    elif definition.auth_type == "api_key":
        if config.get("location") != "query":
            headers[config["name"]] = config["key"]
    elif definition.auth_type == "oauth2":
        headers["Authorization"] = ""  # each attempt puts in the token of the moment
    elif definition.secret:
        headers["Authorization"] = f"Basic {definition.secret}"  # Happ does not encode it
    return headers


def _with_cookies(fixed: str, cookies: list[styles.Pair]) -> str:
    """Add cookies to the fixed ones. None may repeat a fixed one, which may be the session."""
    taken = {cookie.partition("=")[0].strip() for cookie in fixed.split(";")}
    added = styles.join_pairs([pair for pair in cookies if pair[0] not in taken], "; ")
    return "; ".join(filter(None, [fixed, added]))


def _encode_header(text: str) -> str:
    return _NEEDS_ENCODING.sub(lambda found: quote(found[0]), text)


def _context_headers(slug: str, context: CallContext) -> dict[str, str]:
    values: dict[str, int | str | None] = {
        "X-Chatwoot-Account-Id": context.account_id,
        "X-Chatwoot-Tool-Slug": slug,
    }
    if conversation := context.conversation:
        contact = conversation.contact
        values |= {
            "X-Chatwoot-Assistant-Id": conversation.assistant_id,
            "X-Chatwoot-Conversation-Id": conversation.id,
            "X-Chatwoot-Conversation-Display-Id": conversation.display_id,
            "X-Chatwoot-Contact-Id": contact.id,
            "X-Chatwoot-Contact-Email": contact.details.email,
            "X-Chatwoot-Contact-Phone": contact.details.phone,
            "X-Chatwoot-Contact-Inbox-Id": contact.identity_id,
            "X-Chatwoot-Contact-Inbox-Verified": "true" if contact.verified else "false",
        }
        values |= conversation.foreign_ids or {}
        if contact.verified:
            values["X-Deskhand-Contact-Identifier"] = contact.details.identifier
    return {
        name: _encode_header(str(value))
        for name, value in values.items()
        if value is not None and str(value).strip()
    }
