"""Markdown from a model or a person. Markup in it stays text, and no image is loaded."""

from markdown_it import MarkdownIt
from markdown_it.token import Token

_LINK_SCHEMES = ("https://", "http://", "mailto:", "tel:")


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(_LINK_SCHEMES)


PARSER = _Parser("js-default", {"breaks": True, "linkify": True, "maxNesting": 20}).disable("image")


def parse(text: str) -> list[Token]:
    tokens = PARSER.parse(text)
    for block in tokens:
        block.attrs.pop("style", None)  # a table's alignment, which a content policy refuses
        _keep_products(block.children or [])
    return tokens


def _keep_products(inline: list[Token]) -> None:
    """Stars inside a word are arithmetic, as in 2*3*4, and not emphasis."""
    opened: list[tuple[Token, bool]] = []
    for before, token in zip([None, *inline], inline, strict=False):
        if token.type in ("em_open", "strong_open"):
            last = before.content[-1:] if before else ""
            opened.append((token, last.isascii() and (last.isalnum() or last == ")")))
        elif token.type in ("em_close", "strong_close"):
            opening, inside_word = opened.pop()
            for mark in (opening, token) if inside_word else ():
                mark.type, mark.content, mark.nesting = "text", mark.markup, 0


def to_html(text: str) -> str:
    tokens = parse(text)
    for link in (t for block in tokens for t in block.children or () if t.type == "link_open"):
        link.attrs |= {"target": "_blank", "rel": "noopener noreferrer nofollow"}
    html: str = PARSER.renderer.render(tokens, PARSER.options, {})
    return html
