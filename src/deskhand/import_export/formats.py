"""Detects a file's format from its content, and calls the parser for that format."""

import re
from dataclasses import replace
from typing import Any, Literal

from deskhand.base.errors import Invalid, TooLarge
from deskhand.base.jsontext import parse_json
from deskhand.base.request_body import MEGABYTE
from deskhand.base.yamltext import parse_yaml
from deskhand.import_export.candidates import Candidate, ParsedTools
from deskhand.import_export.captain_and_happ import parse_captain, parse_happ
from deskhand.import_export.curl.parser import is_curl, parse_curl
from deskhand.import_export.openapi.parser import parse_openapi

MAX_FILE_BYTES = 20 * MEGABYTE
MAX_LISTED_TOOLS = 1_000

Format = Literal["captain", "happ", "openapi", "curl"]
EXPORT_FORMATS = ("captain", "happ")  # these have real credentials, and say which tools are on

_WRAPPERS = ("payload", "data", "items", "custom_tool")
_HAPP_KEYS = {"apiCallUrl", "assistantId", "httpMethod", "webhookSecret"}
_FENCE = re.compile(r"(\s*)```\w*")
_STRING_OR_COMMENT = re.compile(r'("(?>(?:[^"\\\n]++|\\.)*)"?)|//.*|/\*(?s:.*?)(?:\*/|\Z)')
_ORIGIN = re.compile(r"^https?://[^/?#]*", re.IGNORECASE)


def parse_file(data: bytes, base_url: str | None) -> tuple[Format, ParsedTools]:
    """Return a file's format and its tools. `base_url` replaces the server that the file names."""
    if len(data) > MAX_FILE_BYTES:
        raise TooLarge(f"The file is larger than {MAX_FILE_BYTES // MEGABYTE} MB.")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Invalid("This is not UTF-8 text. Save the file as UTF-8.") from None
    if is_curl(text):
        return "curl", _with_base_url(parse_curl(text), base_url)
    text = _strip_fence(text)
    is_json = text.lstrip().startswith(("{", "[", "//", "/*"))
    document = parse_json(_strip_comments(text)) if is_json else parse_yaml(text.encode())
    if isinstance(document, dict) and document.keys() & {"openapi", "swagger"}:
        return "openapi", parse_openapi(document, base_url)
    tools = _tool_list(document)
    keys = {key for tool in tools if isinstance(tool, dict) for key in tool}
    if not keys & {"endpoint_url", *_HAPP_KEYS}:
        raise Invalid(
            "No tools were found. Use an export of Captain or Happ, an OpenAPI file "
            "or a cURL command."
        )
    if len(tools) > MAX_LISTED_TOOLS:
        raise Invalid(f"A list may hold at most {MAX_LISTED_TOOLS:,} tools.")
    for number, tool in enumerate(tools, 1):
        if not isinstance(tool, dict):
            raise Invalid(f"Item {number} of the list is not a tool.")
    if "endpoint_url" in keys:
        return "captain", _with_base_url(parse_captain(tools), base_url)
    return "happ", _with_base_url(parse_happ(tools), base_url)


def _strip_fence(text: str) -> str:
    """Take off a Markdown fence that was pasted along. Every line keeps its number."""
    opening = _FENCE.match(text)
    return opening[1] + text[opening.end() :].rstrip().removesuffix("```") if opening else text


def _strip_comments(json: str) -> str:
    """Blank out the comments that editors allow, so that an error still names the right place."""
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or re.sub(".", " ", found[0]), json)


def _tool_list(document: Any) -> list[Any]:
    if isinstance(document, dict):
        document = next((document[key] for key in _WRAPPERS if key in document), document)
    return document if isinstance(document, list) else [document]


def _with_base_url(found: ParsedTools, base_url: str | None) -> ParsedTools:
    if not base_url:
        return found

    def move(candidate: Candidate) -> Candidate:
        url = str(candidate.values.get("endpoint_url") or "")
        url = _ORIGIN.sub(lambda _: base_url.rstrip("/"), url.strip())
        return replace(candidate, values=candidate.values | {"endpoint_url": url})

    return replace(found, candidates=list(map(move, found.candidates)))
