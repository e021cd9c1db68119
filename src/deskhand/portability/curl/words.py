"""Splits commands into words as bash or cmd would. `shlex` knows neither $'...' nor cmd."""

import re
from collections.abc import Iterator

from deskhand.base.errors import Invalid

START = re.compile(r"(?:[$>] +)?curl(?:\.exe)?\s", re.IGNORECASE)

_IS_CMD = re.compile(r'\^[ \t]*\n|\A[^\'"]*\^"')
_TOKEN = re.compile(
    r"""(?P<space>[^\S\n]+|[\\`][ \t]*(?:\n|\Z)|\\[ ]+(?=-))
    |(?P<end>[\n;|]|&&|&(?=\s))
    |(?P<comment>(?<!\S)(?:\#|```)[^\n]*)
    |\$'(?P<ansi>(?:[^'\\]|\\.)*+)'
    |'(?P<single>[^']*)'
    |"(?P<double>(?:[^"\\]|\\.)*+)"
    |\\(?P<escaped>.)
    |(?P<plain>[^\s'"\\;|&$`]+|[&$`])
    |(?P<open>.)""",
    re.VERBOSE | re.DOTALL,
)
_ANSI = re.compile(r"\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{4}|[0-7]{1,3}|.)", re.DOTALL)
_STRAIGHT_QUOTES = str.maketrans("\u201c\u201d\u201e\u2018\u2019", '"""\'\'')
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\", "'": "'", '"': '"'}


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
