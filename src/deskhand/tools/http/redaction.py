"""Redacts credentials and bound values for those who may not see them, also where echoed."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import quote, unquote

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject, compact_json, parse_json
from deskhand.tools.definition import ToolDefinition
from deskhand.tools.fields import url_keys
from deskhand.tools.fields.safety import bound_constants
from deskhand.tools.http.oauth import OAuthClient
from deskhand.tools.http.request import secret_headers
from deskhand.tools.xml_data import parse_xml

REDACTED = "[redacted]"
HIDDEN = "[hidden]"
# Replacing shorter values wherever they occur would shred ordinary text.
_MIN_SECRET_LENGTH = 4
_MIN_SUBSTRING_LENGTH = 8
# An API version such as 2026-01-01 is also a date that a result may need.
_DESCRIPTIVE_HEADER = re.compile(
    r"accept(-.*)?|content-.*|user-agent|prefer|soapaction|.*version", re.I
)
_SENSITIVE_HEADER = re.compile(
    r"(?:key|token|secret|(?<!www-)auth(?!or\b)|signature|\bsig\b|hmac|jwt|bearer"
    r"|pass(?:w|phrase|code|\b)|pwd|credential|cookie|session)(?!.*version$)",
    re.I,
)
_USER = re.compile(r"(user(_?name)?|login|e?mail)\]?$", re.I)  # which a result may well name
_LINK = r"https?://[^\s\"<>]+"
_AUTH_SCHEME = re.compile(r"(bearer|basic|token) ", re.I)


class Redactor:
    """Replaces secrets in texts and JSON values, however they are escaped."""

    def __init__(self, secrets: Iterable[str]) -> None:
        given = {each for each in secrets if len(each) >= _MIN_SECRET_LENGTH}
        # Parsing reworks a secret that was echoed unescaped, such as a\/b or 1234.50.
        given |= {each for each in _parse(f'"{each}"' for each in given) if each.strip()}
        self._values = [each for each in _parse(given) if type(each) in (int, float, list, dict)]
        self._long = [each for each in given if _is_long(each)]
        longest_first = sorted(given, key=len, reverse=True)
        self._patterns = [re.compile(_secret_pattern(each)) for each in longest_first]

    def text(self, text: str) -> str:
        for pattern in self._patterns:
            text = pattern.sub(REDACTED, text)
        return text

    def body(self, text: str) -> str:
        """Redact a body. JSON stays JSON, as its keys and values are redacted one by one."""
        try:
            data = parse_json(text)
        except Invalid:
            text = self.text(text)
            # Parsing XML can put a secret together, from CDATA or from entities.
            if not self._patterns or (data := parse_xml(text)) is None:
                return text
        redacted = self.value(data)
        return text if redacted == data else compact_json(redacted)

    def value(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.text(value)
        if value is None or isinstance(value, bool):
            return value
        if value in self._values:
            return REDACTED
        if isinstance(value, list):
            return [self.value(item) for item in value]
        if isinstance(value, dict):
            return {self.text(name): self.value(child) for name, child in value.items()}
        return REDACTED if any(each in str(value) for each in self._long) else value


class TraceRedactor(Redactor):
    """Redacts a trace. It hides even the fixed headers, since operators may not read them."""

    def __init__(self, definition: ToolDefinition, tokens: Iterable[str] = ()) -> None:
        super().__init__([*secret_values(definition), *tokens, *_other_header_values(definition)])
        self._names = {name.lower() for name in secret_headers(definition)}
        config = definition.auth_config
        self._query_keys = url_keys.query_names(definition.query_secrets)
        if config.get("location") == "query":
            self._query_keys.append(quote(config["name"], safe=""))
        # Found by their field, since a value may be too short to be hidden wherever it stands.
        self._body_fields = [
            re.compile(
                rf'({_any_escaping(_last_step(name))}(?:":"|=|%5D=|\]=|>|="|\]?"\r\n\r\n)){_any_escaping(key)}(?!\w)'
            )
            for name, key in definition.body_secrets.items()
            if key
        ]

    def text(self, text: str) -> str:
        for field in self._body_fields:
            text = field.sub(rf"\1{REDACTED}", text)
        return super().text(text)

    def url(self, url: str) -> str:
        for name in map(re.escape, self._query_keys):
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


class BoundValueRedactor:
    """Hides from the model what the server filled in. Staff still see it in the trace.

    A value that could as well be ordinary text, such as 12 or "open", is hidden in an error. In a
    result it is hidden only in a field of its own name, so that no fact gets lost, and a link
    stays whole.
    """

    def __init__(self, definition: ToolDefinition, arguments: JsonObject) -> None:
        values = {name: arguments.get(name) for name in definition.bound}
        self._named = {k: str(v) for k, v in values.items() if type(v) in (str, int) and v != ""}
        constants = bound_constants(definition.bound)
        self._words = {name for name in constants if self._named.get(name, "").isalpha()}

    def hide_in_error(self, text: str) -> str:
        named, words = self._named, self._words
        long_enough = (v for name, v in named.items() if len(v) >= (4 if name in words else 2))
        return _hide(text, named, long_enough)

    def hide_in_result(self, text: str) -> str:
        named = {name: value for name, value in self._named.items() if name not in self._words}
        distinctive = (each for each in named.values() if len(each) >= (5 if each.isdigit() else 3))
        return _hide(text, named, distinctive, keep=_LINK)


def _hide(text: str, named: Mapping[str, str], anywhere: Iterable[str], keep: str = "(?!)") -> str:
    if not named:
        return text
    values = {form for each in anywhere for form in (each, each.lstrip("+")) if form}
    spellings = (_whole_word(_any_escaping(each)) for each in sorted(values, key=len, reverse=True))
    pattern = re.compile("|".join([f"(?P<kept>{keep})", *spellings]), re.IGNORECASE)

    def within(text: str) -> str:
        return pattern.sub(lambda found: found["kept"] or HIDDEN, text)

    def hide(value: Any, name: str = "") -> Any:
        if isinstance(value, dict):
            return {within(key): hide(child, key) for key, child in value.items()}
        if isinstance(value, list):
            return [hide(child, name) for child in value]
        if str(value) == named.get(name) or (type(value) is int and str(value) in values):
            return HIDDEN
        return within(value) if isinstance(value, str) else value

    for data in _parse([text]):
        return text if (shown := hide(data)) == data else compact_json(shown)
    return within(text)


def secret_values(definition: ToolDefinition) -> Iterator[str]:
    """Yield each of a tool's secrets, in every form in which it is sent."""
    config = definition.auth_config
    yield definition.secret or ""
    for name, value in definition.query_secrets.items():
        if not url_keys.may_be_a_word(name, value):
            yield from (value, unquote(value))
    yield from (key for name, key in definition.body_secrets.items() if not _USER.search(name))
    yield config.get("token") or config.get("key") or ""
    yield config.get("password") or config.get("username") or ""
    if definition.auth_type == "oauth2":
        yield from (config["client_secret"], OAuthClient.of(definition).basic)
    for name, value in (*definition.headers.items(), *secret_headers(definition).items()):
        if is_credential(name, value):
            yield from _with_and_without_scheme(value)


def _last_step(name: str) -> str:
    return name.rpartition("[")[2].rstrip("]")


def is_credential(header: str, value: str) -> bool:
    return bool(_SENSITIVE_HEADER.search(header) or _AUTH_SCHEME.match(value))


def _other_header_values(definition: ToolDefinition) -> Iterator[str]:
    for name, value in definition.headers.items():
        if not _DESCRIPTIVE_HEADER.fullmatch(name):
            yield from filter(_is_long, _with_and_without_scheme(value))


def _with_and_without_scheme(value: str) -> tuple[str, ...]:
    """Return a header's value and its token alone, which a backend may echo without the scheme."""
    return value, value.partition(" ")[2], value.rpartition(" ")[2]


def _parse(texts: Iterable[str]) -> Iterator[Any]:
    for text in texts:
        with suppress(Invalid):
            yield parse_json(text)


def _is_long(secret: str) -> bool:
    return len(secret) >= _MIN_SUBSTRING_LENGTH


def _secret_pattern(secret: str) -> str:
    """Return a pattern for the secret as it is, and escaped for JSON, a URL, HTML or XML."""
    pattern = _any_escaping(secret)
    return pattern if _is_long(secret) else _whole_word(pattern)


def _any_escaping(text: str) -> str:
    return "".join(map(_character_pattern, text))


def _whole_word(pattern: str) -> str:
    return rf"(?:(?<![A-Za-z0-9])|(?<=%[0-9A-F]{{2}})|(?<=\\[nrt])){pattern}(?![A-Za-z0-9])"


def _character_pattern(character: str) -> str:
    if character.isascii() and character.isalnum():
        return character
    units = character.encode("utf-16-be").hex(" ", 2).split()
    forms = [
        "".join(f"\\u{unit}" for unit in units),
        "".join(f"%{byte:02x}" for byte in character.encode()),
        f"&#{ord(character)};",
        f"&#x{ord(character):x};",
        html.escape(character),
        "&apos;" if character == "'" else character,
        "+" if character == " " else f"\\{character}",
        character,
    ]
    return f"(?i:{'|'.join(map(re.escape, dict.fromkeys(forms)))})"
