"""Parses the text of cURL commands into the requests that they would send.

Words are split as bash or cmd would split them. `shlex` knows neither $'...' nor cmd.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from urllib.parse import quote

from deskhand.base.errors import Invalid

_SHORT_OPTIONS = {"X": "request", "H": "header", "d": "data", "u": "user", "G": "get", "I": "head"}
_SHORT_OPTIONS |= {"F": "form", "T": "upload-file", "b": "cookie", "k": "insecure", "K": "config"}
_SHORT_OPTIONS |= {"L": "location", "E": "cert"} | dict.fromkeys("AecCDmorUwxyYz", "output")
_DATA = {"data", "data-raw", "data-binary", "data-ascii", "data-urlencode", "json"}
_UPLOAD = "It uploads a form or a file, and tools send only JSON and plain forms."
_FROM_FILE = "It reads from a file. Paste the file's content in place of its name."
_REFUSED = {"form": _UPLOAD, "form-string": _UPLOAD, "upload-file": _UPLOAD, "config": _FROM_FILE}
_UNSUPPORTED = {
    "insecure",
    "cert",
    "digest",
    "ntlm",
    "negotiate",
    "aws-sigv4",
    "proxy",
    "unix-socket",
}
_WITH_VALUE = {*_DATA, *_REFUSED, "request", "header", "user", "url", "url-query", "cookie"}
_WITH_VALUE |= {"oauth2-bearer", "output", "user-agent", "referer", "cookie-jar", "write-out"}
_WITH_VALUE |= {"max-time", "connect-timeout", "retry", "retry-delay", "max-redirs", "resolve"}
_WITH_VALUE |= {"cert", "key", "cacert", "proxy", "aws-sigv4", "dump-header", "unix-socket"}


@dataclass
class Command:
    url: str = ""
    method: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    query: list[str] = field(default_factory=list)
    data: list[str] = field(default_factory=list)
    user: str | None = None
    notes: list[str] = field(default_factory=list)


def read_command(words: list[str]) -> Command:
    """Return the request that cURL would send for these arguments."""
    command, options = Command(), list(_options(iter(words)))
    for name, value in options:
        _apply_option(command, name, value)
    if not command.url:
        raise Invalid("It has no address.")
    if ("get", "") in options:
        command.query, command.data = command.query + command.data, []
    command.method = command.method or ("POST" if command.data else "GET")
    return command


def _options(words: Iterator[str]) -> Iterator[tuple[str, str]]:
    for word in words:
        if word.startswith("--"):
            name, equals, value = word[2:].partition("=")
            yield name, next(words, "") if name in _WITH_VALUE and not equals else value
        elif word.startswith(("\N{EN DASH}", "\N{EM DASH}")):
            raise Invalid(f"{word[:30]} begins with a long dash. Type - or -- in its place.")
        elif not word.startswith("-"):
            yield "url", word
        else:
            for end, letter in enumerate(word[1:], 2):
                if (name := _SHORT_OPTIONS.get(letter, letter)) in _WITH_VALUE:
                    yield name, word[end:] or next(words, "")
                    break
                yield name, ""


def _apply_option(command: Command, name: str, value: str) -> None:
    if name in _REFUSED:
        raise Invalid(_REFUSED[name])
    if value.startswith("@") and name in {*_DATA, "header"} - {"data-raw"}:
        raise Invalid(_FROM_FILE)
    if name in _UNSUPPORTED:
        command.notes.append(f"Deskhand has nothing like --{name}, so it is left out.")
    elif name == "url" and "://" not in command.url and ("://" in value or not command.url):
        command.url = value.strip()
    elif name in ("request", "head"):
        command.method = value.upper() or "HEAD"
    elif name == "header":
        key, _, text = value.partition(":")
        if text.strip():
            command.headers[key.strip()] = text.strip()
    elif name == "cookie":
        command.headers["Cookie"] = value
    elif name == "oauth2-bearer":
        command.headers["Authorization"] = f"Bearer {value}"
    elif name == "user":
        command.user = value
    elif name == "url-query":
        command.query.append(_urlencode_field(value))
    elif name in _DATA:
        command.data.append(_urlencode_field(value) if name == "data-urlencode" else value)


def _urlencode_field(field: str) -> str:
    name, equals, value = field.partition("=")
    if "@" in name and not equals:
        raise Invalid(_FROM_FILE)
    return f"{name}={quote(value, safe='')}"
