"""Keeps a tool's credentials out of results and traces, also when a backend echoes them."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import compact_json, parse_json
from deskhand.tools.definition import ToolDefinition
from deskhand.tools.http.headers import secret_headers
from deskhand.tools.http.tokens import Client

REDACTED = "[redacted]"
# Replacing shorter values wherever they occur would shred honest text.
_SHORTEST_CREDENTIAL = 4
_SHORTEST_ANYWHERE = 8
# An API version such as 2026-01-01 is also a date that a result may need.
_DESCRIPTIVE_HEADER = re.compile(r"accept(-.*)?|content-.*|user-agent|prefer|.*version", re.I)
_SENSITIVE_HEADER = re.compile(
    r"(?:key|token|secret|(?<!www-)auth(?!or\b)|signature|\bsig\b|hmac|jwt|bearer"
    r"|pass(?:w|phrase|code|\b)|pwd|credential|cookie|session)(?!.*version$)",
    re.I,
)
_AUTH_SCHEME = re.compile(r"(bearer|basic|token) ", re.I)


class Redactor:
    def __init__(self, secrets: Iterable[str]) -> None:
        given = {each for each in secrets if len(each) >= _SHORTEST_CREDENTIAL}
        # Parsing reworks a secret that was echoed unescaped, such as a\/b or 1234.50.
        given |= {each for each in _parsed(f'"{each}"' for each in given) if each.strip()}
        self._values = [each for each in _parsed(given) if type(each) in (int, float, list, dict)]
        self._long = [each for each in given if _is_long(each)]
        longest_first = sorted(given, key=len, reverse=True)
        self._patterns = [re.compile(_spellings(each)) for each in longest_first]

    def text(self, text: str) -> str:
        for pattern in self._patterns:
            text = pattern.sub(REDACTED, text)
        return text

    def body(self, text: str) -> str:
        """JSON stays JSON: its keys and values are redacted one by one."""
        try:
            data = parse_json(text)
        except Invalid:
            return self.text(text)
        redacted = self._value(data)
        return text if redacted == data else compact_json(redacted)

    def _value(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.text(value)
        if value is None or isinstance(value, bool):
            return value
        if value in self._values:
            return REDACTED
        if isinstance(value, list):
            return [self._value(item) for item in value]
        if isinstance(value, dict):
            return {self.text(name): self._value(child) for name, child in value.items()}
        return REDACTED if any(each in str(value) for each in self._long) else value


class TraceRedactor(Redactor):
    """Also hides fixed headers that are no credentials, which operators may not read."""

    def __init__(self, definition: ToolDefinition, tokens: Iterable[str] = ()) -> None:
        super().__init__([*credentials(definition), *tokens, *_other_header_values(definition)])
        self._names = {name.lower() for name in secret_headers(definition)}
        config = definition.auth_config
        self._query_key = config["name"] if config.get("location") == "query" else None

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


def credentials(definition: ToolDefinition) -> Iterator[str]:
    config = definition.auth_config
    yield definition.secret or ""
    yield config.get("token") or config.get("key") or ""
    yield config.get("password") or config.get("username") or ""
    if definition.auth_type == "oauth2":
        yield from (config["client_secret"], Client(**config).basic)
    for name, value in (*definition.headers.items(), *secret_headers(definition).items()):
        if _SENSITIVE_HEADER.search(name) or _AUTH_SCHEME.match(value):
            yield from _with_and_without_scheme(value)


def _other_header_values(definition: ToolDefinition) -> Iterator[str]:
    for name, value in definition.headers.items():
        if not _DESCRIPTIVE_HEADER.fullmatch(name):
            yield from filter(_is_long, _with_and_without_scheme(value))


def _with_and_without_scheme(value: str) -> tuple[str, ...]:
    """A backend may echo the token without the scheme that stands before it."""
    return value, value.partition(" ")[2], value.rpartition(" ")[2]


def _parsed(texts: Iterable[str]) -> Iterator[Any]:
    for text in texts:
        with suppress(Invalid):
            yield parse_json(text)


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
