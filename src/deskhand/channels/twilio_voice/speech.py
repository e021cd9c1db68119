"""From Markdown to words for a voice. A parser needs the whole text, and a caller cannot wait."""

import regex

_ADDRESS = r"<?\b(?:https?://|www\.)"
_SILENT = [
    regex.compile(pattern, regex.MULTILINE | regex.IGNORECASE)
    for pattern in (
        r"^ *```.*$",
        r"^[ |:*_=-]+$",  # a rule, or the line under a table's head
        r"^ *(?:(?:#{1,6}|[-*+•>]) +)+",
        r"^ *\| *| *\| *$",
        r"\]\((?:[^()\n]|\([^()\n]*\))*\)",
        _ADDRESS + r"\S*[^\s.,;:!?)\]]",
        r"[\[\]`]|~~|(?<![\d*])\*++|\*++(?!\d)",  # the star of 2*3 stays
        r"(?<![^\W_]|_)_++|_++(?![^\W_])",
        r"[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\ufe0f\u20e3]\u200d?",
    )
]
# An end of the text whose meaning depends on what follows. These are matched from the right.
_UNSETTLED = regex.compile(
    rf"(?ri)(?:{_ADDRESS}\S*|\]\((?:[^()\n]|\([^()\n]*\))*(?:\([^()\n]*)?|(?<=^|\n) *```.*"
    r"|\b(?:ht{0,2}|https?(?::/?)?|w{1,3})|[\s*_~`|#<>+•:=\]-]+)"
)


def aloud(text: str) -> str:
    """For plain text, of which every character counts. The end of a line becomes a pause."""
    text = regex.sub(r"<(?=[/!?a-zA-Z])", " ", text)  # a voice would obey it as SSML
    text = regex.sub(r"(?<=[^\s.,;:!?])[^\S\n]*\n(?=\s*\S)", ". ", text)
    return " ".join(text.split())


def speakable(markdown: str) -> str:
    for pattern in _SILENT:
        markdown = pattern.sub("", markdown)
    return aloud(regex.sub(r" *\| *", ", ", markdown))


def speakable_so_far(unfinished: str) -> str:
    """A start of what `speakable` will give, however the text goes on."""
    while tail := _UNSETTLED.match(unfinished):
        unfinished = unfinished[: tail.start()]
    return speakable(unfinished)
