"""Reads a response's body, and puts its status into words. A body that is no text is described."""

import codecs
import re
from http.client import responses
from typing import Any

from deskhand.base.egress import InboundResponse
from deskhand.base.errors import Invalid
from deskhand.base.jsontext import parse_json

_TEXT_TYPE = re.compile(r"text/.*|.*(json|xml|yaml|csv|javascript|urlencoded|graphql).?")
_CLIENT_ERROR = re.compile(r"HTTP (?P<status>4\d\d)\b[^\n]*\n?(?P<body>.*)", re.S)
_UNLABELLED = ("", "application/octet-stream")
_SIGN_OF_BINARY = re.compile(r"\A%PDF-|[\x00-\x08\ufffd]")
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
# Python has these, but they are no charsets, and some take minutes over a megabyte.
_NOT_CHARSETS = {"punycode", "idna", "undefined", "unicode-escape", "raw-unicode-escape"}


def status_line(status: int) -> str:
    """Return a status with its standard phrase, since a backend's own can hold anything."""
    return f"HTTP {status} {responses.get(status, '')}".rstrip()


def parse_client_error(text: str) -> tuple[int, str] | None:
    """Return the status and the body of a result that starts with the status line of a 4xx."""
    match = _CLIENT_ERROR.match(text)
    return (int(match["status"]), match["body"]) if match else None


def body_text(response: InboundResponse) -> str:
    kind = response.content_type
    if not response.body:
        return ""
    if kind in _UNLABELLED or _TEXT_TYPE.fullmatch(kind):
        text = _decode(response.body, response.charset or "utf-8")
        if kind not in _UNLABELLED or not _SIGN_OF_BINARY.search(text):
            return _UNSTORABLE.sub("\ufffd", text).removeprefix("\ufeff")
    return f"[A file that is not shown: {kind[:100] or 'no type'}, {len(response.body):,} bytes.]"


def _decode(body: bytes, charset: str) -> str:
    try:
        if codecs.lookup(charset).name not in _NOT_CHARSETS:
            return body.decode(charset, errors="replace")
    except (LookupError, ValueError):
        pass
    return body.decode(errors="replace")


def parse_body(text: str) -> Any:
    """Parse a body as JSON whatever its media type, as many backends send JSON as text/html."""
    try:
        return parse_json(text)
    except Invalid:
        return text.strip() or None
