"""Turns text into words for a voice. Markdown is read by the line, as a caller cannot wait."""

from collections.abc import Iterator
from itertools import groupby

import regex

from deskhand.base.markdown import AMOUNT, FENCE, HEADING, LANGUAGE, are_bullets, inline

LONGEST_ADDRESS = 60  # of a longer one, only the host is spoken
_ADDRESS = regex.compile(r"(?i)https?://(?P<rest>(?P<host>[a-z0-9.:-]+)[!-~]*)(?<![.,;:!?)>])")
_EMOJI = regex.compile(
    r"(?![©®™‼⁉↔✖\u2795-\u2797])"  # these are signs
    r"[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\ufe0f\u20e3]\u200d?"
)
_RULE = regex.compile(r"-{3,}|(?=.*\|)(?=.*--)[ |:-]+")  # also the line under a table's head
_BULLET = regex.compile(r"[-*•][ \t]+(?=\S)")
_PART_OF_SUM = regex.compile(r"[+=]")
_MONEY = regex.compile(r"\p{Sc}|\p{N} ?(?:[A-Z]{3}|[Ee]uro)|[A-Z]{3} ?\p{N}")
# Where a line that is still being written may begin to mean something else.
_AMBIGUOUS = regex.compile(
    r"(?i)^\s*[-*•#|:`]|(?<![a-z0-9])[*_~`]|\[|https?://[!-~]*$|(?:ht{0,2}|https?(?::/?)?)$"
)


def verbatim(text: str) -> str:
    """Prepare a text to be spoken with nothing left out. The end of a line becomes a pause."""
    text = regex.sub(r"<(?=[/!?a-zA-Z])", "< ", text)  # a voice would obey it as SSML
    text = regex.sub(r"(?<=[^\s.,;:!?])[^\S\n]*\n(?=\s*\S)", ". ", text)
    return " ".join(text.split())


def speakable(text: str) -> str:
    """Return a person's or the server's text without emoji, and with addresses as one says them."""
    return verbatim(_EMOJI.sub("", _ADDRESS.sub(_spoken_address, text)))


def _spoken_address(address: regex.Match[str]) -> str:
    return address["rest" if len(address["rest"]) <= LONGEST_ADDRESS else "host"]


def speakable_markdown(markdown: str) -> str:
    """Return a model's text without its markup."""
    return speakable("\n".join(_lines(markdown)))


def speakable_so_far(unfinished: str) -> str:
    """Return a start of what `speakable_markdown` will give, however the text goes on."""
    *done, line = unfinished.split("\n")
    for run in _lists(done):
        amounts = [at for at in run if AMOUNT.match(done[at])]
        if amounts and run[-1] == len(done) - 1:  # how the list goes on decides on its signs
            return speakable_markdown("\n".join(done[: amounts[0]]))
    while ambiguous := _AMBIGUOUS.search(line):
        line = line[: ambiguous.start()]
    return speakable_markdown("\n".join([*done, line]))


def _lists(lines: list[str]) -> Iterator[list[int]]:
    """Yield the positions of each run of items and blank lines."""
    inside = [not line or bool(_BULLET.match(line)) for line in map(str.strip, lines)]
    return (list(run) for is_list, run in groupby(range(len(lines)), inside.__getitem__) if is_list)


def _list_item_lines(lines: list[str]) -> Iterator[int]:
    """Yield the positions of the lines whose marker is no sign, even before an amount."""
    for run in _lists(lines):
        items = [lines[at] for at in run if lines[at]]
        before = lines[run[0] - 1] if run[0] else ""
        after = "".join(lines[run[-1] + 1 : run[-1] + 2])
        is_sum = _PART_OF_SUM.match(before) or _PART_OF_SUM.match(after)
        is_bill = _MONEY.search(f"{before}\n{after}") and any(item[0] == "-" for item in items)
        if len(items) > 1 and not (is_sum or is_bill) and are_bullets(items, before):
            yield from run


def _lines(markdown: str) -> Iterator[str]:
    lines, in_code = [line.strip() for line in markdown.split("\n")], False
    listed = set(_list_item_lines(lines))
    for at, line in enumerate(lines):
        if fence := FENCE.match(line):
            in_code = not in_code
            yield "" if LANGUAGE.fullmatch(fence["info"].strip()) else fence["info"]
        elif in_code:
            yield line
        elif not _RULE.fullmatch(line):
            yield "".join(token.content for token in inline(_without_marker(line, at in listed)))


def _without_marker(line: str, is_listed: bool) -> str:
    if heading := HEADING.match(line):
        return line[heading.end() :]
    if (bullet := _BULLET.match(line)) and (is_listed or not AMOUNT.match(line)):
        return line[bullet.end() :]
    if line.startswith("|") and line.endswith("|"):
        return regex.sub(r" *\| *", ", ", line.strip("| "))
    return line
