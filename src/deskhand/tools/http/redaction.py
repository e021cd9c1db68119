"""Keeps a tool's credentials out of results and traces, also when a backend echoes them."""

import html
import re
from collections.abc import Iterator, Mapping
from urllib.parse import quote

from deskhand.tools.definition import ToolDefinition
from deskhand.tools.http.headers import secret_headers

REDACTED = "[redacted]"
# Replacing shorter values wherever they occur would shred honest text.
_SHORTEST_CREDENTIAL = 4
_SHORTEST_ANYWHERE = 8
# An API version such as 2026-01-01 is also a date that a result may need.
_DESCRIPTIVE_HEADER = re.compile(r"accept(-.*)?|content-.*|user-agent|prefer|.*version", re.I)
_SENSITIVE_HEADER = re.compile(r"cookie|authorization|token|secret|api-?key", re.I)


class Redactor:
    def __init__(self, definition: ToolDefinition) -> None:
        self._names = {name.lower() for name in secret_headers(definition)}
        secrets = sorted(set(_secrets(definition)), key=len, reverse=True)
        self._patterns = [
            re.compile(_spellings(each)) for each in secrets if len(each) >= _SHORTEST_CREDENTIAL
        ]
        config = definition.auth_config
        self._query_key = config["name"] if config.get("location") == "query" else None

    def text(self, text: str) -> str:
        for pattern in self._patterns:
            text = pattern.sub(REDACTED, text)
        return text

    def url(self, url: str) -> str:
        if self._query_key:
            name = re.escape(quote(self._query_key, safe=""))
            url = re.sub(rf"([?&]{name}=)[^&]*", rf"\1{REDACTED}", url)
        return self.text(url)

    def request_headers(self, headers: Mapping[str, str]) -> dict[str, str]:
        return {
            name: REDACTED if name.lower() in self._names else value
            for name, value in headers.items()
        }

    def response_headers(self, headers: Mapping[str, str]) -> dict[str, str]:
        return {
            self.text(name): REDACTED if _SENSITIVE_HEADER.search(name) else self.text(value)
            for name, value in headers.items()
        }


def _secrets(definition: ToolDefinition) -> Iterator[str]:
    config = definition.auth_config
    yield definition.secret or ""
    yield config.get("token") or config.get("key") or ""
    yield config.get("password") or config.get("username") or ""
    for name, value in (*definition.headers.items(), *secret_headers(definition).items()):
        if not _DESCRIPTIVE_HEADER.fullmatch(name):
            # A backend may echo the token without the scheme that stands before it.
            parts = (value, value.rpartition(" ")[2])
            sensitive = _SENSITIVE_HEADER.search(name)
            yield from (part for part in parts if sensitive or _is_long(part))


def _is_long(secret: str) -> bool:
    return len(secret) >= _SHORTEST_ANYWHERE


def _spellings(secret: str) -> str:
    """Matches the secret as it is, and escaped for JSON, a URL or HTML."""
    pattern = "".join(map(_character_spellings, secret))
    if _is_long(secret):
        return pattern
    return rf"(?:(?<![A-Za-z0-9])|(?<=%[0-9A-F]{{2}})|(?<=\\[nrt])){pattern}(?![A-Za-z0-9])"


def _character_spellings(character: str) -> str:
    if character.isascii() and character.isalnum():
        return character
    units = character.encode("utf-16-be").hex(" ", 2).split()
    forms = [
        "".join(f"\\u{unit}" for unit in units),
        "".join(f"%{byte:02x}" for byte in character.encode()),
        f"&#{ord(character)};",
        f"&#x{ord(character):x};",
        html.escape(character),
        "+" if character == " " else f"\\{character}",
        character,
    ]
    return f"(?i:{'|'.join(map(re.escape, dict.fromkeys(forms)))})"
