"""Tells a command's credentials from its other headers and from a browser's noise."""

import base64
import re
from contextlib import suppress

from deskhand.base.jsontext import JsonObject
from deskhand.portability.curl.command import Command

_NOISE = re.compile(
    r"sec-.*|if-.*|accept-(encoding|language)|user-agent|referer|origin|priority|pragma|dnt|te"
    r"|cache-control|connection|host|authority|content-length|upgrade-insecure-requests|expect"
    r"|x-requested-with|postman-token|idempotency-key|x-request-id|traceparent|sentry-trace|baggage"
    r"|x-[cx]srf-?token|x-chatwoot-.*"
)
_KEY_HEADER = re.compile(r".*(api[-_]?key|token|secret|(access|auth|subscription)[-_]?key)|x-auth")
KEY_FIELD = re.compile(
    r"(api|access|auth|app|client)[-_]?(key|token|secret)|key|token|secret|appid", re.IGNORECASE
)
_PLACEHOLDER = re.compile(r"\$\{?[A-Z_]+\}?$|\$\(|%\w+%$|[<{\[].*[>}\]]$|(?i:your[-_ ])|[*•.…]{3}")


def access_of(command: Command, query: list[tuple[str, str]]) -> JsonObject:
    """The tool's `auth_type`, `auth_config` and `headers`. Takes a key out of `query`."""
    headers = {name: value for name, value in command.headers.items() if _matters(name, value)}
    if _take(headers, "cookie"):
        command.notes.append("Its cookies are left out, since they belong to one person's login.")
    kind, config = _auth(command.user, headers, query)
    secrets = [value for key, value in config.items() if key not in ("name", "location")]
    if any(_PLACEHOLDER.match(value) for value in secrets):
        config = {key: config[key] for key in ("name", "location") if key in config}
    for name, value in headers.items():
        if _PLACEHOLDER.match(value):
            command.notes.append(f"The header {name} holds a placeholder. Put in its real value.")
    return {"auth_type": kind, "auth_config": config, "headers": headers}


def _matters(name: str, value: str) -> bool:
    name = name.lower()
    if name == "content-type":
        return "+json" in value
    return "*/*" not in value if name == "accept" else not _NOISE.fullmatch(name)


def _take(headers: dict[str, str], wanted: str) -> str:
    return next((headers.pop(name) for name in list(headers) if name.lower() == wanted), "")


def _auth(
    user: str | None, headers: dict[str, str], query: list[tuple[str, str]]
) -> tuple[str, dict[str, str]]:
    if authorization := _take(headers, "authorization"):
        scheme, _, token = authorization.partition(" ")
        if scheme.lower() == "bearer":
            return "bearer", {"token": token.strip()}
        user = _basic_pair(token.strip()) if scheme.lower() == "basic" else None
        if user is None:
            is_missing = _PLACEHOLDER.match(token) and scheme.lower() != "basic"
            return "api_key", {"name": "Authorization", "key": "" if is_missing else authorization}
    if user is not None:
        username, _, password = user.partition(":")
        return "basic", {"username": username, "password": password}
    for name in headers:
        if _KEY_HEADER.fullmatch(name.lower()):
            return "api_key", {"name": name, "key": headers.pop(name)}
    for name, value in query:
        if KEY_FIELD.fullmatch(name):
            query.remove((name, value))
            return "api_key", {"name": name, "key": value, "location": "query"}
    return "none", {}


def _basic_pair(token: str) -> str | None:
    if _PLACEHOLDER.match(token):
        return token
    with suppress(ValueError):
        if ":" in (pair := base64.b64decode(token, validate=True).decode()):
            return pair
    return None
