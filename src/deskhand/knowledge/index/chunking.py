"""Cuts sections into chunks that fit the embedder's window, at the strongest break that will do."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import regex

from deskhand.knowledge.readers.interface import Section

_BREAKS = [
    regex.compile(pattern)
    for pattern in (
        r"\n[^\S\n]*\n\s*",  # paragraphs
        # Sentences, but not "z. B." or "am 3. Mai"; and lines that start an item or a row.
        r"(?<=(?:\w{3}|[^\w\s])[.!?؟।][\"'“”»)]?)\s+(?!\s|\p{Ll})|[。！？]\s*|\n(?!\p{Ll})",
        r"[,;:]\s+|[，、；]",
        r"\s+",
    )
]
_PADDING = regex.compile(r"\s{20,}")  # could fill a whole chunk, and providers refuse a blank one
_MAX_TOKEN_LENGTH = 16  # in characters: a longer text cannot fit, and is not worth counting
_MAX_LABEL_LENGTH = 500


@dataclass(frozen=True)
class TokenBudget:
    window: int
    count: Callable[[str], int]

    def measure(self, text: str) -> int:
        too_long = len(text) > self.window * _MAX_TOKEN_LENGTH
        return len(text) if too_long else self.count(text)


WITHOUT_EMBEDDER = TokenBudget(600, lambda text: len(text.encode()))


@dataclass(frozen=True)
class Chunk:
    section: int
    headings: tuple[str, ...]
    page: int | None
    text: str
    passage: str  # what is embedded: the text under as much of its headings as fits


def chunk_sections(title: str, sections: Iterable[Section], budget: TokenBudget) -> Iterator[Chunk]:
    for number, section in enumerate(sections):
        label = _label((title, *section.headings), budget)
        room = TokenBudget(budget.window - budget.count(label), budget.count)
        # A heading with nothing under it may be all that there is to say, like a price.
        text = section.text.strip() or "".join(section.headings[-1:]).strip()
        text = _PADDING.sub(lambda gap: "\n\n" if "\n" in gap[0] else " ", text)
        for part in _split(text, room, 0) if text else ():
            yield Chunk(number, section.headings, section.page, part, label + part.strip())


def _label(headings: tuple[str, ...], budget: TokenBudget) -> str:
    """Return the innermost headings that fit a third of the window."""
    room = TokenBudget(budget.window // 3, budget.count)
    label = ""
    for heading in dict.fromkeys(h.strip()[:_MAX_LABEL_LENGTH] for h in reversed(headings)):
        if heading and room.measure(f"{heading}\n{label}") > room.window:
            return label or f"{next(_split(heading, room, 1)).strip()}\n"
        label = f"{heading}\n{label}" if heading else label
    return label


def _split(text: str, budget: TokenBudget, level: int) -> Iterator[str]:
    """Yield parts that fit the window, and that add up to the text."""
    if len(text) == 1 or budget.measure(text) <= budget.window:
        yield text
        return
    fitting: list[tuple[str, int]] = []
    for piece in _pieces(text, level):
        size = budget.measure(piece)
        if size <= budget.window:
            fitting.append((piece, size))
        else:
            yield from _pack(fitting, budget.window)
            fitting = []
            yield from _split(piece, budget, level + 1)
    yield from _pack(fitting, budget.window)


def _pieces(text: str, level: int) -> Iterator[str]:
    if level < len(_BREAKS):
        cuts = [match.end() for match in _BREAKS[level].finditer(text)]
    else:
        cuts = [len(text) // 2]
    return (text[start:end] for start, end in pairwise([0, *cuts, len(text)]) if start < end)


def _pack(pieces: list[tuple[str, int]], window: int) -> Iterator[str]:
    """Join pieces into parts of similar size, since a short remainder would mean little alone."""
    total = sum(size for _, size in pieces)
    aim = total / max(math.ceil(total / window), 1)
    part, used = "", 0
    for piece, size in pieces:
        if part and (used + size > window or used >= aim):
            yield part
            part, used = "", 0
        part, used = part + piece, used + size
    if part:
        yield part
