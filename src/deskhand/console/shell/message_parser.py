"""Parses a finished English message back into catalog entries and their values.

Features raise and store plain English, so translating needs the values found again. A message is
read as a sequence of entries. Nothing here backtracks: values are users' text, and may be long or
hostile.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

PLACEHOLDER = re.compile(r"\{(\w+)\}")
MAX_CHARACTERS = 50_000
_MAX_SENTENCES = 60
_BREAK = re.compile(r"(?<=[.?!])\s+|\n\s*")
_NESTED_MESSAGE = re.compile(r"(?<= )\{(?:cause|problem)\}$")


@dataclass(frozen=True)
class EntryMatch:
    """A catalog entry that was found in a message, with the values of its placeholders."""

    entry: str
    values: dict[str, str]
    gap: str = ""  # the white space after it

    @property
    def vagueness(self) -> int:
        """Count the characters that only a value explains. A quotation may fill its line."""
        values = self.values.items()
        return sum(len(text) for name, text in values if name != "quote" or "\n" in text)


class EntryPattern:
    """Matches one catalog entry. One that ends in {cause} or {problem} leads in another message."""

    def __init__(self, entry: str) -> None:
        self.entry = entry
        self.leads_in = bool(_NESTED_MESSAGE.search(entry))
        parts = PLACEHOLDER.split(_NESTED_MESSAGE.sub("", entry))
        self._words, self._names = parts[::2], parts[1::2]
        self.longest_words = max(self._words, key=len)

    @property
    def is_sentence(self) -> bool:
        """Whether it is a whole sentence. A label such as "{count} calls" would fit too much."""
        return self.leads_in or self.entry.endswith((".", "?", "!", "{quote}", "{quote})"))

    def fullmatch(self, text: str) -> EntryMatch | None:
        return next((match for match, _ in self.matches(text, 0, {len(text): ""})), None)

    def matches(
        self, text: str, start: int, ends: dict[int, str]
    ) -> Iterator[tuple[EntryMatch, int]]:
        """Yield each way to read this at `start`, and where the text goes on after it.

        `ends` has the places at which a sentence may end, with the white space that follows.
        """
        if not text.startswith(self._words[0], start):
            return
        at, values = start + len(self._words[0]), dict[str, str]()
        inner = self._names if self.leads_in else self._names[:-1]
        for name, words in zip(inner, self._words[1:], strict=False):
            found = text.find(words, at)
            if found < 0 or values.setdefault(name, text[at:found]) != text[at:found]:
                return
            at = found + len(words)
        if self.leads_in:
            yield EntryMatch(self.entry, values), at
        elif not self._names:
            if at in ends:
                yield EntryMatch(self.entry, {}, ends[at]), at + len(ends[at])
        else:
            name, words = self._names[-1], self._words[-1]
            for end, gap in ends.items():
                if text.endswith(words, at, end):
                    value = text[at : end - len(words)]
                    if values.get(name, value) == value:
                        yield EntryMatch(self.entry, values | {name: value}, gap), end + len(gap)


def parse_message(message: str, sentences: Iterable[EntryPattern]) -> Sequence[EntryMatch]:
    """Return the entries that make up the whole message, or none if a part of it is unknown.

    Of several readings, the one that leaves least to values wins.
    """
    if len(message) > MAX_CHARACTERS:
        return ()
    candidates = [each for each in sentences if each.longest_words in message]
    breaks = islice(_BREAK.finditer(message), _MAX_SENTENCES)
    ends = {each.start(): each[0] for each in breaks} | {len(message): ""}
    # By where they stop: how vague the best reading so far is, and its entries.
    readings: dict[int, tuple[int, tuple[EntryMatch, ...]]] = {0: (0, ())}
    for _ in range(2 * _MAX_SENTENCES):
        start = min(readings, default=len(message))
        if start == len(message):
            break
        so_far, before = readings.pop(start)
        for pattern in candidates:
            for match, stop in pattern.matches(message, start, ends):
                vagueness = so_far + match.vagueness
                if stop > start and (stop not in readings or vagueness < readings[stop][0]):
                    readings[stop] = (vagueness, (*before, match))
    return readings.get(len(message), (0, ()))[1]


def parse_phrase(phrase: str, patterns: Iterable[EntryPattern]) -> EntryMatch | None:
    """Return the entry that fits a part of a sentence best."""
    matches = (each.fullmatch(phrase) for each in patterns if not each.leads_in)
    return min(filter(None, matches), key=lambda match: match.vagueness, default=None)
