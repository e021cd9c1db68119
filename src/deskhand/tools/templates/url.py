"""Renders a URL: a fixed origin, then a path and query that no value can break out of."""

import re
from collections.abc import Collection, Mapping
from typing import Any
from urllib.parse import quote, unquote, unquote_plus

from liquid.builtin.content import ContentNode
from yarl import URL

from deskhand.tools.templates import limits
from deskhand.tools.templates.errors import RenderError, invalid_at
from deskhand.tools.templates.filters import track_filter
from deskhand.tools.templates.parser import OPENER
from deskhand.tools.templates.pieces import Composed, Output, UrlEncoded, Written, as_text
from deskhand.tools.templates.template import Template

_ORIGIN = re.compile(r"\s*(https?://[^/?#]*)", re.IGNORECASE)
_HOST = re.compile(r"[a-z0-9._:-]+")
_STRAY_PERCENT = re.compile(r"%(?![0-9A-Fa-f]{2})")
_AMPERSAND_IN_TEXT = re.compile(r"&(?![^&=\s]+=)")
# RFC 3986, section 3.4, and the brackets of `filter[name]=`, which backends expect as written.
_PATH_SYNTAX = "%/:@!$&'()*+,;="
_QUERY_SYNTAX = _PATH_SYNTAX + "?[]"


class UrlTemplate(Template):
    def __init__(self, source: str, names: Collection[str]) -> None:
        super().__init__(source.rstrip(), names, track_filter)
        self.origin, self._origin_length = _parse_origin(self.source)
        for node in self._parsed.nodes:
            if isinstance(node, ContentNode) and "#" in node.text:
                hidden = OPENER.search(self.source, node.token.start_index)
                if hidden:
                    problem = "Nothing after '#' is sent. Write %23 if you mean the character."
                    raise invalid_at(self.source, hidden.start(), problem)

    def render(self, values: Mapping[str, Any], *, allow_empty: bool = False) -> str:
        """Render the URL. With `allow_empty`, a value in the path may be empty."""
        first, *others = self._run(values).pieces
        assert isinstance(first, str)
        writer = _UrlWriter(allow_empty)
        with self._as_render_error():
            for piece in (first[self._origin_length :], *others):
                if isinstance(piece, str):
                    writer.literal(piece)
                else:
                    writer.output(piece)
            url = self.origin + writer.finish()
        limits.require(len(url), limits.MAX_URL, "characters in a URL")
        return url


def _parse_origin(source: str) -> tuple[str, int]:
    found = _ORIGIN.match(source)
    liquid = OPENER.search(source)
    fixed_until = found.end() if found else len(source.partition("/")[0])
    if liquid and liquid.start() < fixed_until:
        problem = "Scheme, host and port must be fixed. Use Liquid only after the '/' behind them."
        raise invalid_at(source, liquid.start(), problem)
    if not found:
        raise invalid_at(source, 0, "The URL must start with https://.")
    if "@" in found[1]:
        problem = "A URL may not hold a user name or password. Use basic authentication."
        raise invalid_at(source, source.index("@"), problem)
    try:
        url = URL(found[1])
        if _HOST.fullmatch(url.raw_host or ""):
            return str(url.origin()), found.end()
    except ValueError:
        pass
    raise invalid_at(source, source.index("://") + 3, "The host or port is not valid.")


class _UrlWriter:
    """Writes what follows the origin."""

    def __init__(self, allow_empty: bool) -> None:
        self._allow_empty = allow_empty
        self._segments = [""]
        self._variable_in_segment: dict[int, str] = {}
        self._query: list[str] | None = None
        self._in_query_value = False
        self._in_fragment = False

    def literal(self, text: str) -> None:
        if self._in_fragment:
            return
        text, hash_sign, _ = _STRAY_PERCENT.sub("%25", text).partition("#")
        self._in_fragment = bool(hash_sign)
        if self._query is None:
            path, question_mark, text = text.partition("?")
            same_segment, *new_segments = quote(path, safe=_PATH_SYNTAX).split("/")
            self._segments[-1] += same_segment
            self._segments += new_segments
            if not question_mark:
                return
            self._query = []
        self._query.append(quote(text, safe=_QUERY_SYNTAX))
        _, ampersand, pair = text.rpartition("&")
        self._in_query_value = "=" in pair or (self._in_query_value and not ampersand)

    def output(self, output: Output) -> None:
        value = output.value
        if self._in_fragment:
            return
        if isinstance(value, Composed):
            self._composed(value, output.variable)
            return
        text = unquote_plus(value) if isinstance(value, UrlEncoded) else as_text(value, ",")
        limits.require(len(text), limits.MAX_URL, "characters in a URL")
        if self._query is not None:
            self._query.append(quote(text, safe=""))
            return
        if not text and not self._allow_empty:
            raise _empty_segment_error(output.variable)
        self._segments[-1] += quote(text, safe="")
        self._watch_segment(output.variable)

    def _composed(self, value: Composed, variable: str) -> None:
        """Write pieces. The admin's text keeps its meaning, as in `{{ ids | join: '&id=' }}`."""
        is_text = self._in_query_value and value != "&"
        if not value:
            self._watch_segment(variable)
        for piece in value.pieces:
            if isinstance(piece, Output):
                self.output(Output(piece.value, piece.variable or variable))
                continue
            text = piece.replace("#", "%23")
            if is_text:
                text = _AMPERSAND_IN_TEXT.sub("%26", text)
            if isinstance(value, Written):
                self.literal(text.replace("+", "%2B") if is_text else text)
            else:
                # A value decides where and how often this text stands.
                first = len(self._segments) - 1
                self.literal(text.replace("?", "%3F"))
                for index in range(first, len(self._segments)):
                    self._watch_segment(variable, index)

    def _watch_segment(self, variable: str, index: int | None = None) -> None:
        if self._query is None:
            index = len(self._segments) - 1 if index is None else index
            self._variable_in_segment[index] = variable

    def finish(self) -> str:
        for index, variable in self._variable_in_segment.items():
            segment = unquote(self._segments[index])
            if segment in (".", ".."):
                raise RenderError(
                    f"'{variable}' may not make a part of the URL's path '{segment}'."
                )
            if not segment and not self._allow_empty:
                raise _empty_segment_error(variable)
        path = "/".join(self._segments) or "/"
        query = "".join(self._query or ())
        return f"{path}?{query}" if query else path


def _empty_segment_error(variable: str) -> RenderError:
    return RenderError(f"'{variable}' is part of the URL's path, so it may not be empty.")
