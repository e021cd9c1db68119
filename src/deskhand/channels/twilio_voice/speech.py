"""From text to words for a voice. Markdown is read by the line, since a caller cannot wait."""

from collections.abc import Iterator

import regex

from deskhand.base.markdown import AMOUNT, FENCE, HEADING, LANGUAGE, inline

LONGEST_ADDRESS = 60  # of a longer one, only the host is spoken
_ADDRESS = regex.compile(r"(?i)https?://(?P<rest>(?P<host>[a-z0-9.:-]+)[!-~]*)(?<![.,;:!?)>])")
_EMOJI = regex.compile(
    r"(?![©®™‼⁉↔✖\u2795-\u2797])"  # these are signs
    r"[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\ufe0f\u20e3]\u200d?"
)
_RULE = regex.compile(r"-{3,}|(?=.*\|)(?=.*--)[ |:-]+")  # also the line under a table's head
_BULLET = regex.compile(r"[-*•][ \t]+(?=\S)")
# Where a line that is still being written may begin to mean something else.
_UNSETTLED = regex.compile(
    r"(?i)^\s*[-*•#|:`]|(?<![a-z0-9])[*_~`]|\[|https?://[!-~]*$|(?:ht{0,2}|https?(?::/?)?)$"
)


def aloud(text: str) -> str:
    """Return a text of which every character counts. The end of a line becomes a pause."""
    text = regex.sub(r"<(?=[/!?a-zA-Z])", "< ", text)  # a voice would obey it as SSML
    text = regex.sub(r"(?<=[^\s.,;:!?])[^\S\n]*\n(?=\s*\S)", ". ", text)
    return " ".join(text.split())


def speakable(text: str) -> str:
    """Return a person's or the server's text without emoji, and with addresses as one says them."""
    return aloud(_EMOJI.sub("", _ADDRESS.sub(_spoken_address, text)))


def _spoken_address(address: regex.Match[str]) -> str:
    return address["rest" if len(address["rest"]) <= LONGEST_ADDRESS else "host"]


def speakable_markdown(markdown: str) -> str:
    """Return a model's text without its markup."""
    return speakable("\n".join(_lines(markdown)))


def speakable_so_far(unfinished: str) -> str:
    """Return a start of what `speakable_markdown` will give, however the text goes on."""
    done, newline, line = unfinished.rpartition("\n")
    while unsettled := _UNSETTLED.search(line):
        line = line[: unsettled.start()]
    return speakable_markdown(done + newline + line)


def _lines(markdown: str) -> Iterator[str]:
    in_code = False
    for line in map(str.strip, markdown.split("\n")):
        if fence := FENCE.match(line):
            in_code = not in_code
            yield "" if LANGUAGE.fullmatch(fence["info"].strip()) else fence["info"]
        elif in_code:
            yield line
        elif not _RULE.fullmatch(line):
            yield "".join(token.content for token in inline(_without_marker(line)))


def _without_marker(line: str) -> str:
    if heading := HEADING.match(line):
        return line[heading.end() :]
    if (bullet := _BULLET.match(line)) and not AMOUNT.match(line):
        return line[bullet.end() :]
    if line.startswith("|") and line.endswith("|"):
        return regex.sub(r" *\| *", ", ", line.strip("| "))
    return line
