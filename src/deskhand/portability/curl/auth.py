"""Tells a command's credentials from its other headers and from a browser's noise."""

import base64
import re
from contextlib import suppress

from deskhand.base.jsontext import JsonObject
from deskhand.portability.curl.command import Command
from deskhand.portability.curl.fields import is_variable, real_key

_BROWSER_HEADERS = re.compile(
    r"sec-.*|if-.*|accept-(encoding|language)|user-agent|referer|origin|priority|pragma|dnt|te"
    r"|cache-control|connection|host|authority|content-length|upgrade-insecure-requests|expect"
    r"|x-requested-with|postman-token|idempotency-key|x-request-id|traceparent|sentry-trace|baggage"
    r"|x-[cx]srf-?token|x-chatwoot-.*"
)
_KEY_HEADER = re.compile(r".*(api[-_]?key|token|secret|(access|auth|subscription)[-_]?key)|x-auth")


def access_of(command: Command, query_keys: dict[str, str]) -> JsonObject:
    """Return a tool's `auth_type`, `auth_config` and `headers`, without a browser's own headers.

    A key that becomes the tool's authentication is removed from `query_keys`.
    """
    headers = {name: value for name, value in command.headers.items() if _is_relevant(name, value)}
    if _pop_header(headers, "cookie"):
        command.notes.append("Its cookies are left out, since they belong to one person's login.")
    kind, config = _detect_auth(command.user, headers, query_keys)
    secrets = [value for key, value in config.items() if key not in ("name", "location")]
    if any(value and not real_key(value) for value in secrets) or not any(secrets):
        config = {key: config[key] for key in ("name", "location") if key in config}
    for name, value in headers.items():
        if is_variable(value) or (_KEY_HEADER.fullmatch(name.lower()) and not real_key(value)):
            command.notes.append(f"The header {name} holds a placeholder. Put in its real value.")
    return {"auth_type": kind, "auth_config": config, "headers": headers}


def has_login(command: Command) -> bool:
    """Return whether the command has a user, or a header with a credential."""
    names = [name.lower() for name, value in command.headers.items() if _is_relevant(name, value)]
    in_header = "authorization" in names or any(map(_KEY_HEADER.fullmatch, names))
    return in_header or command.user is not None


def _is_relevant(name: str, value: str) -> bool:
    name = name.lower()
    if name == "content-type":
        return "+json" in value
    return "*/*" not in value if name == "accept" else not _BROWSER_HEADERS.fullmatch(name)


def _pop_header(headers: dict[str, str], wanted: str) -> str:
    return next((headers.pop(name) for name in list(headers) if name.lower() == wanted), "")


def _detect_auth(
    user: str | None, headers: dict[str, str], query_keys: dict[str, str]
) -> tuple[str, dict[str, str]]:
    if authorization := _pop_header(headers, "authorization"):
        scheme, _, token = authorization.partition(" ")
        if scheme.lower() == "bearer":
            return "bearer", {"token": token.strip()}
        user = _decode_basic(token.strip()) if scheme.lower() == "basic" else None
        if user is None:
            is_missing = token and not real_key(token) and scheme.lower() != "basic"
            return "api_key", {"name": "Authorization", "key": "" if is_missing else authorization}
    if user is not None:
        username, _, password = user.partition(":")
        return "basic", {"username": username, "password": password}
    for name in headers:
        if _KEY_HEADER.fullmatch(name.lower()):
            return "api_key", {"name": name, "key": headers.pop(name)}
    if len(query_keys) == 1:
        name, key = query_keys.popitem()
        return "api_key", {"name": name, "key": key, "location": "query"}
    return "none", {}


def _decode_basic(token: str) -> str | None:
    if not real_key(token):
        return token
    with suppress(ValueError):
        if ":" in (pair := base64.b64decode(token, validate=True).decode()):
            return pair
    return None
