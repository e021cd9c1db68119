"""Lets `limit`, `offset` and the like be names, as they are in Shopify's Liquid.

python-liquid reserves them everywhere, which would refuse `?limit={{ limit }}` and
`response.offset`. They pass its parser with a full-width first letter, which keeps every position.
"""

import re
from collections.abc import Iterator

from liquid import Token
from liquid.token import TOKEN_EXPRESSION

_NAMES = "limit|offset|cols|required|with|as"
_PROPERTIES = (
    f"{_NAMES}|true|false|nil|null|empty|blank|and|or|contains|not|in|reversed|continue|for|if|else"
)
_KEYWORD = re.compile(
    r"""^[ \t]*#[^\n]*|"[^"]*"|'[^']*'|"""
    rf"(?P<word>(?<=[\w\]?]\.)(?:{_PROPERTIES})|(?<![\w-])(?:{_NAMES})(?![ \t]*:))(?![\w?-])",
    re.MULTILINE,
)
_TO_FULL_WIDTH = 0xFEE0
_DISGUISES = {
    word: chr(ord(word[0]) + _TO_FULL_WIDTH) + word[1:] for word in _PROPERTIES.split("|")
}
_ORIGINALS = {disguise: word for word, disguise in _DISGUISES.items()}


def disguising_keywords(tokens: Iterator[Token]) -> Iterator[Token]:
    """Let `limit`, `offset` and the like be names, as they are in Shopify's Liquid.

    python-liquid reserves them everywhere, which would refuse `?limit={{ limit }}` and
    `response.offset`. They pass its parser with a full-width first letter, so positions stay.
    """
    for token in tokens:
        if token.kind == TOKEN_EXPRESSION:
            text = _KEYWORD.sub(lambda found: _DISGUISES.get(found["word"], found[0]), token.value)
            yield token._replace(value=text)
        else:
            yield token


def undisguised(name: str) -> str:
    return _ORIGINALS.get(name, name)
