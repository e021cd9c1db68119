"""From Markdown to text with spans, and from there to pieces that fit a channel's limit."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal

import regex
from markdown_it.tree import SyntaxTreeNode

from deskhand.base.markdown import parse

Style = Literal["bold", "italic", "strike", "code", "pre", "link"]
Marks = Mapping[Style, str]  # what a dialect writes on both sides of a span
Size = Callable[[str], int]

_STYLES: dict[str, Style] = {
    "strong": "bold",
    "heading": "bold",
    "em": "italic",
    "s": "strike",
    "code_inline": "code",
    "fence": "pre",
    "code_block": "pre",
}
_BETWEEN = {"table": "\n", "thead": "\n", "tbody": "\n", "tr": " | ", "list_item": "\n"}
_BETWEEN |= {"root": "\n\n", "blockquote": "\n\n", "bullet_list": "\n", "ordered_list": "\n"}
_BREAKS = (re.compile(r"\n\n"), re.compile(r"\n"), re.compile(r"[.!?] "), re.compile(r"\s"))


@dataclass(frozen=True)
class Span:
    style: Style
    start: int
    end: int
    url: str | None = None


@dataclass(frozen=True)
class Styled:
    text: str
    spans: tuple[Span, ...] = ()


def utf16_units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def utf8_bytes(text: str) -> int:
    return len(text.encode())


def with_spans(markdown: str) -> Styled:
    """For a channel that takes the formatting beside the text."""
    return _Writer(None).written(markdown)


def with_marks(markdown: str, marks: Marks) -> Styled:
    """For a channel with a dialect of its own, or with none. A link's address is spelt out."""
    return Styled(_Writer(marks).written(markdown).text)


class _Writer:
    def __init__(self, marks: Marks | None) -> None:
        self._marks = marks
        self._text = ""
        self._spans: list[Span] = []

    def written(self, markdown: str) -> Styled:
        self._write(SyntaxTreeNode(parse(markdown)), depth=0)
        # Text that Markdown takes for a mere definition is still a reply.
        return Styled(self._text, tuple(self._spans)) if self._text.strip() else Styled(markdown)

    def _write(self, node: SyntaxTreeNode, depth: int) -> None:
        style, start = _STYLES.get(node.type), len(self._text)
        self._text += (mark := self._marks.get(style, "") if self._marks and style else "")
        if node.type in ("softbreak", "hardbreak"):
            self._text += "\n"
        elif node.type == "hr":
            self._text += "---"
        elif node.type == "list_item":
            self._text += "  " * (depth - 1) + (f"{node.info}. " if node.info else "• ")
        elif node.type == "blockquote":
            self._text += "> "
        elif not node.is_root and not node.children:
            self._text += node.content.removesuffix("\n")
        for position, child in enumerate(node.children):
            self._text += _BETWEEN.get(node.type, "") if position else ""
            self._write(child, depth + node.type.endswith("_list"))
        self._text += mark
        if node.type == "link":
            self._link(start, str(node.attrs["href"]), labelled=node.info != "auto")
        elif style and len(self._text) > start:
            self._spans.append(Span(style, start, len(self._text)))

    def _link(self, start: int, url: str, *, labelled: bool) -> None:
        label = self._text[start:]
        if not labelled or label == url:
            return
        if self._marks is None and label and url.startswith("http"):
            self._spans.append(Span("link", start, len(self._text), url))
        else:
            self._text += f" ({url})"


def split(whole: Styled, limit: int, size: Size) -> Iterator[Styled]:
    """Cuts at a paragraph, line, sentence or word where it can. Only blank pieces are dropped."""
    text, start = whole.text, 0
    while start < len(text):
        end = start + _length_of_piece(text[start : start + limit + 1], limit, size)
        spans = (
            replace(span, start=max(span.start, start) - start, end=min(span.end, end) - start)
            for span in whole.spans
            if span.start < end and span.end > start
        )
        if text[start:end].strip():
            yield Styled(text[start:end], tuple(spans))
        start = end


def _length_of_piece(text: str, limit: int, size: Size) -> int:
    most = bisect_right(range(1, len(text) + 1), limit, key=lambda length: size(text[:length]))
    if most == len(text):
        return most
    for pattern in _BREAKS:
        if ends := [found.end() for found in pattern.finditer(text, most // 2, most)]:
            return ends[-1]
    whole_characters = (found.end() for found in regex.finditer(r"\X", text))
    return max((end for end in whole_characters if end <= most), default=most)
