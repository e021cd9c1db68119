"""Finds the phrases that show what a message does, such as to greet, complain or admit ignorance.

There is one file for each language, and `en.toml` explains the lists. All languages are searched
at once, in time that is linear in the message. The grammar is in `dialogue_acts.py`.
"""

import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from deskhand.language.common_words import COURTESIES
from deskhand.language.tags import LANGUAGES
from deskhand.language.vocabulary import VOCABULARIES, spell_out, split_alternatives
from deskhand.language.words import PAUSE, split_words

_GAP = " … "
_MAX_GAP = 6  # words
# The cues that the vocabulary gives, each with its roles there.
_FROM_VOCABULARY = {
    "yes": {"yes", "yes_or_if", "confirm", "agree", "proceed"},
    "small_talk": {"greeting", "farewell", "polite", "praise", "ok"},
    "filler": {"beside", "opener", "filler", "regret", "hedge"},
    "greeting": {"greeting"},
    "no": {"no"},
}


class Cue(NamedTuple):
    role: str
    start: int
    end: int  # past its last word


class _Part(NamedTuple):
    """A stretch of a pattern between two gaps."""

    role: str
    pattern: str
    position: int
    is_last: bool


@dataclass(slots=True)
class _Node:
    """A node of the trie of words."""

    children: dict[str, "_Node"] = field(default_factory=dict)
    parts: tuple[_Part, ...] = ()  # that end here

    def add(self, words: Sequence[str], part: _Part) -> None:
        node = self
        for word in words:
            node = node.children.get(word) or node.children.setdefault(word, _Node())
        if part not in node.parts:
            node.parts += (part,)


def find_cues(words: Sequence[str]) -> Iterator[Cue]:
    """Yield the cues among the words that `split_words` gave. They may overlap."""
    begun: dict[tuple[str, int], tuple[int, int]] = {}  # the spans of patterns that await a part
    root = _load_trie()
    for start, word in enumerate(words):
        node, end = root.children.get(word), start + 1
        while node:
            for role, pattern, position, is_last in node.parts:
                first = start
                if position:
                    if not (span := begun.get((pattern, position))):
                        continue
                    first, reached = span
                    if not 0 <= start - reached <= _MAX_GAP or PAUSE in words[reached:start]:
                        continue
                if is_last:
                    yield Cue(role, first, end)
                else:
                    begun[pattern, position + 1] = first, end
            node = node.children.get(words[end]) if end < len(words) else None
            end += 1


@cache
def _load_trie() -> _Node:
    root = _Node()
    for name in ("common", *LANGUAGES):
        data = tomllib.loads((files(__name__) / f"{name}.toml").read_text("utf-8"))
        short: dict[str, str] = {}
        for key, listed in data["short"].items():  # each may use those above it
            short[key] = f"({'|'.join(split_alternatives(listed.format_map(short)))})"
        for role, listed in (data["customer"] | data["assistant"]).items():
            for pattern in split_alternatives(listed):
                stretches = pattern.format_map(short).split(_GAP)
                for position, stretch in enumerate(stretches):
                    part = _Part(role, pattern, position, position == len(stretches) - 1)
                    for phrase in spell_out(stretch, data.get("respellings", {})):
                        root.add(phrase.split(), part)
    whole = {role: _Part(role, "", 0, True) for role in _FROM_VOCABULARY}
    for vocabulary in VOCABULARIES.values():
        for phrase, roles in vocabulary.answers.roles.items():
            for role, theirs in _FROM_VOCABULARY.items():
                if roles & theirs:
                    root.add(phrase.split(), whole[role])
    for phrase in COURTESIES:
        root.add(split_words(phrase)[:-1], whole["small_talk"])
    return root
