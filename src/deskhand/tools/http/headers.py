"""The headers of a call: fixed ones, authentication, signature and context."""

import base64
import hmac
import re
from collections.abc import Mapping
from urllib.parse import quote

from multidict import CIMultiDict

from deskhand.tools.definition import ToolDefinition
from deskhand.tools.http import styles
from deskhand.tools.http.placing import Placed
from deskhand.tools.interface import CallContext
from deskhand.tools.stored import ReadyTool

# A space at either end would be lost, and " 42" must not arrive as the identifier "42".
_NEEDS_ENCODING = re.compile(r"[^ -~]|%|^ | \Z")
_CONTENT_TYPES = {"json": "application/json", "form": "application/x-www-form-urlencoded"}


def request_headers(
    tool: ReadyTool, body: bytes | None, context: CallContext, placed: Placed
) -> Mapping[str, str]:
    """Return a call's headers: arguments, fixed ones, authentication, signature and context."""
    definition = tool.definition
    headers: CIMultiDict[str] = CIMultiDict()
    if body is not None:
        headers["Content-Type"] = _CONTENT_TYPES[definition.body_format]
    for name, value, place in placed.located_in("header"):
        if place and value is not None:
            headers[name] = styles.as_text(name, value, place, _encode_header)
    headers.update(secret_headers(definition))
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


def secret_headers(definition: ToolDefinition) -> Mapping[str, str]:
    """Return the fixed headers and those of authentication."""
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
