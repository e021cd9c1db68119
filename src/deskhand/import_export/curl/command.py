"""Parses the text of cURL commands into the requests that they would send.

Words are split as bash or cmd would split them. `shlex` knows neither $'...' nor cmd.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from urllib.parse import quote

from deskhand.base.errors import Invalid

_SHORT_OPTIONS = {"X": "request", "H": "header", "d": "data", "u": "user", "G": "get", "I": "head"}
_SHORT_OPTIONS |= {"F": "form", "T": "upload-file", "b": "cookie", "k": "insecure", "K": "config"}
_SHORT_OPTIONS |= {"L": "location", "E": "cert"} | dict.fromkeys("AecCDmorUwxyYz", "output")
_DATA = {"data", "data-raw", "data-binary", "data-ascii", "data-urlencode", "json"}
_UPLOAD = "It sends a file as its whole body, and tools send files only in a form."
_FROM_FILE = "It reads from a file. Paste the file's content in place of its name."
_REFUSED = {"upload-file": _UPLOAD, "config": _FROM_FILE}
_IGNORED = {"insecure", "cert", "digest", "ntlm", "negotiate", "aws-sigv4", "proxy", "unix-socket"}
_WITH_VALUE = {*_DATA, *_REFUSED, "request", "header", "user", "url", "url-query", "cookie"}
_WITH_VALUE |= {"form", "form-string"}
_WITH_VALUE |= {"oauth2-bearer", "output", "user-agent", "referer", "cookie-jar", "write-out"}
_WITH_VALUE |= {"max-time", "connect-timeout", "retry", "retry-delay", "max-redirs", "resolve"}
_WITH_VALUE |= {"cert", "key", "cacert", "proxy", "aws-sigv4", "dump-header", "unix-socket"}

START = re.compile(r"(?:[$>] +)?curl(?:\.exe)?\s", re.IGNORECASE)

_IS_CMD = re.compile(r'\^[ \t]*\n|\A[^\'"]*\^"')
_TOKEN = re.compile(
    r"""(?P<space>[^\S\n]+|[\\`][ \t]*(?:\n|\Z)|\\[ ]+(?=-))
    |(?P<end>[\n;|]|&&|&(?=\s))
    |(?P<comment>(?<!\S)(?:\#|```)[^\n]*)
    |\$'(?P<ansi>(?>(?:[^'\\]|\\.)*))'
    |'(?P<single>[^']*)'
    |"(?P<double>(?>(?:[^"\\]|\\.)*))"
    |\\(?P<escaped>.)
    |(?P<plain>[^\s'"\\;|&$`]+|[&$`])
    |(?P<open>.)""",
    re.VERBOSE | re.DOTALL,
)
_ANSI = re.compile(r"\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{4}|[0-7]{1,3}|.)", re.DOTALL)
_QUOTED_FIELD = re.compile(r'"((?>(?:[^"\\]|\\.)*))"(?:;|\Z)', re.DOTALL)
_STRAIGHT_QUOTES = str.maketrans("\u201c\u201d\u201e\u2018\u2019", '"""\'\'')
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\", "'": "'", '"': '"'}


@dataclass
class CurlRequest:
    url: str = ""
    method: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    query: list[str] = field(default_factory=list)
    data: list[str] = field(default_factory=list)
    form: list[tuple[str, str]] = field(default_factory=list)  # the texts of a multipart form
    files: list[str] = field(default_factory=list)  # its fields that take a file, once for each
    user: str | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def has_body(self) -> bool:
        return bool(self.data or self.form or self.files)


def curl_commands(text: str) -> Iterator[list[str]]:
    """Yield the arguments of each `curl` command. Others, such as `| jq`, are skipped."""
    text = text.replace("\r\n", "\n")
    if not re.search(r"""\s['"]""", text):  # a blog or a word processor has curled the quotes
        text = text.translate(_STRAIGHT_QUOTES)
    if _IS_CMD.search(text):
        text = re.sub(r"\^(?:[ \t]*\n\n?|(.))", lambda found: found[1] or "", text)
    for words in _split_commands(text):
        words = words[1:] if words[:1] in (["$"], [">"]) else words
        if words and START.match(f"{words[0]} "):
            yield words[1:]


def parse_command(words: list[str]) -> CurlRequest:
    """Return the request that cURL would send for these arguments."""
    command, options = CurlRequest(), list(_options(iter(words)))
    for name, value in options:
        _apply_option(command, name, value)
    if not command.url:
        raise Invalid("It has no address.")
    if ("get", "") in options:
        command.query, command.data = command.query + command.data, []
    command.method = command.method or ("POST" if command.has_body else "GET")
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


def _apply_option(command: CurlRequest, name: str, value: str) -> None:
    if name in _REFUSED:
        raise Invalid(_REFUSED[name])
    if value.startswith("@") and name in {*_DATA, "header"} - {"data-raw"}:
        raise Invalid(_FROM_FILE)
    if name in _IGNORED:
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
    elif name in ("form", "form-string"):
        _add_form_field(command, value, is_literal=name == "form-string")
    elif name in _DATA:
        command.data.append(_urlencode_field(value) if name == "data-urlencode" else value)


def _add_form_field(command: CurlRequest, written: str, *, is_literal: bool) -> None:
    name, equals, value = written.partition("=")
    if not (name and equals):
        raise Invalid("A field of its form has no name.")
    if is_literal:
        command.form.append((name, value))
    elif value.startswith("@"):
        command.files.append(name)
    elif value.startswith("<") and not value.endswith(">"):  # `<zip>` is a placeholder
        raise Invalid(_FROM_FILE)
    elif quoted := _QUOTED_FIELD.match(value):  # as Postman writes every value
        command.form.append((name, re.sub(r'\\(["\\])', r"\1", quoted[1])))
    else:
        command.form.append((name, value.partition(";type=")[0]))


def _urlencode_field(field: str) -> str:
    name, equals, value = field.partition("=")
    if "@" in name and not equals:
        raise Invalid(_FROM_FILE)
    return f"{name}={quote(value, safe='')}"


def _split_commands(text: str) -> Iterator[list[str]]:
    words: list[str] = []
    word: list[str] = []
    for piece in _TOKEN.finditer(text + "\n"):
        kind = str(piece.lastgroup)
        if kind == "open":
            line = text.count("\n", 0, piece.start()) + 1
            raise Invalid(f"The quote in line {line} is never closed.")
        if kind not in ("space", "end", "comment"):
            word.append(_unquote(kind, piece[kind]))
            continue
        if word:
            words.append("".join(word))
            word = []
        # Docs often lose the backslash before a line that goes on with an option.
        goes_on = piece[0] == "\n" and text[piece.end() :][:40].lstrip(" \t").startswith("-")
        if kind == "end" and not goes_on:
            yield words
            words = []
    yield words


def _unquote(kind: str, text: str) -> str:
    if kind == "double":
        return re.sub(r'\\(?:\n|(["\\$`]))', lambda found: found[1] or "", text)
    if kind != "ansi":
        return text
    # Browsers write an emoji as two \u escapes.
    return _ANSI.sub(_unescape, text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _unescape(escape: re.Match[str]) -> str:
    code = escape[1]
    if code[0] in "xu" and len(code) > 1:
        return chr(int(code[1:], 16))
    return chr(int(code, 8)) if code[0] in "01234567" else _CONTROLS.get(code, escape[0])
