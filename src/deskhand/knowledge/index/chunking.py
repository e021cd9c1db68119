"""Cuts sections into chunks that fit the embedder's window, at the strongest break that will do.

A table's row is a chunk of its own: it keeps its labels, and its words mix with no other row's.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

import regex

from deskhand.knowledge.readers.interface import CELL_SEPARATOR, MAX_ROW_LENGTH, Section
from deskhand.knowledge.readers.markup import without_addresses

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
        return len(text) if too_long else self.count(without_addresses(text))


WITHOUT_EMBEDDER = TokenBudget(600, lambda text: len(text.encode()))


@dataclass(frozen=True)
class Chunk:
    section: int
    headings: tuple[str, ...]
    page: int | None
    text: str
    passage: str  # what is embedded: the text's words under as much of its headings as fits


def chunk_sections(title: str, sections: Iterable[Section], budget: TokenBudget) -> Iterator[Chunk]:
    for number, section in enumerate(sections):
        label = _label((title, *section.headings), budget)
        room = TokenBudget(budget.window - budget.count(label), budget.count)
        # A heading with nothing under it may be all that there is to say, like a price.
        text = section.text.strip() or "".join(section.headings[-1:]).strip()
        text = _PADDING.sub(lambda gap: "\n\n" if "\n" in gap[0] else " ", text)
        for part, embedded in _parts(text, room) if text else ():
            passage = label + without_addresses(embedded).strip()
            yield Chunk(number, section.headings, section.page, part, passage)


def _parts(text: str, budget: TokenBudget) -> Iterator[tuple[str, str]]:
    """Yield each part of a text, with as much of it as can be embedded."""
    paragraphs = _pieces(text, 0) if CELL_SEPARATOR in text else [text]
    for are_rows, group in groupby(paragraphs, _is_row):
        if are_rows:
            yield from ((row, _start_of(row, budget)) for row in group)
        else:
            yield from ((part, part) for part in _split("".join(group), budget, 0))


def _is_row(paragraph: str) -> bool:
    if CELL_SEPARATOR not in paragraph or "\n" in paragraph.strip():
        return False
    return len(without_addresses(paragraph.strip())) <= MAX_ROW_LENGTH


def _start_of(row: str, budget: TokenBudget) -> str:
    """Return as much of a row as fits. Its start says what it is about; keywords find the rest."""
    row = without_addresses(row).strip()
    while len(row) > 1 and (size := budget.measure(row)) > budget.window:
        row = row[: max(len(row) * budget.window // size, 1)]
    return row


def _label(headings: tuple[str, ...], budget: TokenBudget) -> str:
    """Return the innermost headings that fit a third of the window."""
    room = TokenBudget(budget.window // 3, budget.count)
    label = ""
    words = (without_addresses(heading).strip() for heading in reversed(headings))
    for heading in dict.fromkeys(each[:_MAX_LABEL_LENGTH] for each in words):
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
