"""Writes Markdown that Chatwoot shows as we do.

Its renderers follow CommonMark, and its web pages also replace "+-", "--" and "(c)", so each sign
that they would touch is escaped.
"""

from itertools import zip_longest

import regex
from markdown_it.tree import SyntaxTreeNode

from deskhand.base.markdown import find_links, parse
from deskhand.channels.rendering import JOINER, list_marker

_SIGN = regex.compile(
    r"""[\\`*\[\]<~] | (?<![^\W_])_ | _(?![^\W_]) | &(?=\#?\w+;) | (?<=:)/(?=/)
    | (?<=\+)- | (?<=-)- | (?<=\.)\. | (?<=,), | (?<=[!?]{3})[!?] | (?i:\((?=(?:c|r|p|tm)\)))
    | (?<=^[ \t]*) (?: > | [=|:](?=[ \t=|:-]*$) | [-+\#](?![^\s\#|:-]) )
    | (?<=^[ \t]*[0-9]+) [.)](?!\S)
    """,
    regex.VERBOSE | regex.MULTILINE,
)
# A line that is indented further would be code, in which an escape shows.
_INDENT = regex.compile(r"(?m)^[ \t]*\t[ \t]*|^ {4,}")
_AFTER_ADDRESS = regex.compile(r"[.,;:!?]?(?:\s|$)")
_SIMPLE_ADDRESS = regex.compile(r"(?i)(?!.*xn--)(?:https?://)?(?:[a-z0-9]+[-_./:?=&#@]?)+")


def from_plain(text: str) -> str:
    """Return Markdown that shows the text as it is."""
    pieces = list(find_links(text.replace("\r\n", "\n").replace("\r", "\n")))
    written = ""
    for position, (piece, url) in enumerate(pieces):
        if url is None:
            written += _escape(piece)
        else:
            following = "".join(each for each, _ in pieces[position + 1 : position + 3])
            written = _append_address(written, piece, url, following)
    return _INDENT.sub(lambda indent: "\u00a0" * len(indent[0]), written)


def from_markdown(markdown: str) -> str:
    """Return Markdown with the same formatting, in which all else is escaped."""
    return _blocks(SyntaxTreeNode(parse(markdown)), "\n\n")


def _escape(text: str) -> str:
    return _SIGN.sub(r"\\\g<0>", text)


def _append_address(before: str, text: str, url: str, following: str) -> str:
    """Leave an address bare where Chatwoot finds its end, and would not decode it."""
    if _SIMPLE_ADDRESS.fullmatch(text) and _AFTER_ADDRESS.match(following):
        return before + text
    return _append_link(before, _escape(text), url)


def _append_link(before: str, label: str, url: str) -> str:
    # An image would be fetched from wherever the model was talked into pointing it.
    before = before[:-1] + "\\!" if regex.search(r"(?r)(?<!\\)(?:\\\\)*!\Z", before) else before
    target = regex.sub(r"[\\()<>`]|&(?=#?\w+;)", r"\\\g<0>", url)
    return f"{before}[{label}]({target})"


def _blocks(node: SyntaxTreeNode, between: str) -> str:
    written = ""
    for child in node.children:
        blank = child.meta.get("after_blank") or child.type in ("hr", "table")
        written += ("\n\n" if blank else between) if written else ""
        written += _block(child)
    return written


def _block(node: SyntaxTreeNode) -> str:
    match node.type:
        case "inline":
            return _INDENT.sub("", _inline(node))
        case "heading":
            return f"{node.markup} {_blocks(node, '')}"
        case "hr":
            return "---"
        case "fence":
            ticks = "`" * max([2, *map(len, regex.findall("`+", node.content))]) + "`"
            return f"{ticks}\n{node.content.removesuffix(chr(10))}\n{ticks}"
        case "table":
            head, *body = (row for part in node.children for row in part.children)
            return "\n".join([_row(head), "|" + "---|" * len(head.children), *map(_row, body)])
        case "list_item":
            marker = list_marker(node, node.markup)
            tight = all(each.type == "paragraph" or each.tag == "ul" for each in node.children)
            text = _blocks(node, "\n" if tight and marker else "\n\n")
            return marker + text.replace("\n", "\n" + " " * len(marker))
    return _blocks(node, "\n")


def _row(row: SyntaxTreeNode) -> str:
    cells = (_blocks(cell, "").replace("|", "\\|") for cell in row.children)
    return f"| {' | '.join(cells)} |"


def _inline(node: SyntaxTreeNode) -> str:
    written = ""
    for child, following in zip_longest(node.children, node.children[1:]):
        match child.type:
            case "text":
                written += _escape(child.content)
            case "softbreak":
                written += "\n"
            case "code_inline":
                written += f"{JOINER * written.endswith('`')}`{child.content}`"
            case "link" if child.info == "auto":
                ends = following is None and node.type == "inline"
                ends = ends or (following is not None and following.type == "softbreak")
                after = following.content if following and following.type == "text" else "*"
                address, url = child.children[0].content, str(child.attrs["href"])
                written = _append_address(written, address, url, "" if ends else after + "*")
            case "link":
                written = _append_link(written, _inline(child), str(child.attrs["href"]))
            case _:
                written += f"{child.markup}{_inline(child)}{child.markup}"
    return written
