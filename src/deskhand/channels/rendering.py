"""Converts Markdown to text with formatting spans, and splits it to fit a channel's limit."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

import regex
from markdown_it.tree import SyntaxTreeNode

from deskhand.base.markdown import parse

Style = Literal["bold", "italic", "strike", "code", "pre", "link"]
Size = Callable[[str], int]

JOINER = "\u2060"  # has no width, and keeps a platform from taking a sign for its markup

_STYLES: dict[str, Style] = {
    "strong": "bold",
    "heading": "bold",
    "em": "italic",
    "s": "strike",
    "code_inline": "code",
    "fence": "pre",
}
# The best first. A number stays with its sign, its other digits and its unit.
_BREAKS = [
    regex.compile(pattern)
    for pattern in (
        r"\n\n",
        r"\n",
        r"(?<!\p{N})[.!?] |[。\uff01\uff1f]",
        r"(?<=[\p{L},;:])\s(?!\p{N})|[、\uff0c]",
        r"(?<=\p{L})\s",
    )
]
_LAST_BREAKS = [
    regex.compile(pattern)
    for pattern in (r"\s|(?<=[\p{Lo}\p{Mn}])(?=\p{Lo})", r"\X(?<![\p{N}\p{P}\p{S}])", r"\X")
]


@dataclass(frozen=True)
class Span:
    style: Style
    start: int
    end: int
    url: str | None = None


@dataclass(frozen=True)
class StyledText:
    text: str
    spans: tuple[Span, ...] = ()


def utf16_units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def utf8_bytes(text: str) -> int:
    return len(text.encode())


def parse_markdown(markdown: str, *, links: bool = True) -> StyledText:
    """Return the text with its formatting beside it. Without `links`, addresses are spelt out."""
    return _SpanWriter(links).convert(markdown)


def to_plain_text(styled: StyledText) -> str:
    """Return the text for a channel that has no formatting. What is struck out keeps its marks."""
    text = styled.text
    edges = [at for span in styled.spans if span.style == "strike" for at in (span.start, span.end)]
    for at in sorted(edges, reverse=True):
        text = f"{text[:at]}~~{text[at:]}"
    return text


def strip_markdown(markdown: str) -> str:
    """Return a model's text as a person would type it, with each link's address spelt out."""
    return to_plain_text(parse_markdown(markdown, links=False))


class _SpanWriter:
    def __init__(self, links: bool) -> None:
        self._links = links
        self._text = ""
        self._spans: list[Span] = []

    def convert(self, markdown: str) -> StyledText:
        self._write(SyntaxTreeNode(parse(markdown)), depth=0)
        return StyledText(self._text, tuple(self._spans))

    def _write(self, node: SyntaxTreeNode, depth: int) -> None:
        start = len(self._text)
        if node.type == "softbreak":
            self._text += "\n"
        elif node.type == "hr":
            self._text += "---"
        elif node.type == "list_item":
            self._text += "  " * (depth - 1) + list_marker(node, "•")
        elif not node.is_root and not node.children:
            self._text += node.content.removesuffix("\n")
        for position, child in enumerate(node.children):
            if position and node.type == "tr":
                self._text += " | "
            elif position and child.block:
                self._text += "\n\n" if child.meta.get("after_blank") else "\n"
            self._write(child, depth + node.type.endswith("_list"))
        if node.type == "link":
            self._link(start, str(node.attrs["href"]), labelled=node.info != "auto")
        elif node.type in _STYLES and len(self._text) > start:
            self._spans.append(Span(_STYLES[node.type], start, len(self._text)))

    def _link(self, start: int, url: str, *, labelled: bool) -> None:
        if not labelled or self._text[start:] == url:
            return
        if self._links and url.startswith("http"):
            self._spans.append(Span("link", start, len(self._text), url))
        else:
            self._text += f" ({url})"


def list_marker(item: SyntaxTreeNode, bullet: str) -> str:
    """Return what stands before a list's item, unless that is part of its text."""
    if item.tag != "li":
        return ""
    return f"{item.info}. " if item.info else f"{bullet} "


def split(whole: StyledText, limit: int, size: Size) -> Iterator[StyledText]:
    """Split text at a paragraph, line, sentence or word if possible. Drop only blank pieces."""
    text, start = whole.text, 0
    while start < len(text):
        end = start + _length_of_piece(text[start : start + limit + 1], limit, size)
        spans = (
            replace(span, start=max(span.start, start) - start, end=min(span.end, end) - start)
            for span in whole.spans
            if span.start < end and span.end > start
        )
        if text[start:end].strip():
            yield StyledText(text[start:end], tuple(spans))
        start = end


def _length_of_piece(text: str, limit: int, size: Size) -> int:
    most = bisect_right(range(1, len(text) + 1), limit, key=lambda length: size(text[:length]))
    if most == len(text):
        return most
    searches = [(each, most // 2) for each in _BREAKS] + [(each, 0) for each in _LAST_BREAKS]
    for pattern, start in searches:
        ends = (found.end() for found in pattern.finditer(text, start))
        if end := max((end for end in ends if end <= most), default=0):
            return end
    return most
