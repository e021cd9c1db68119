"""Loads the words by which customers agree, refuse and withdraw: one file for each language.

A file lists phrases by the role that they play in a message. `en.toml` explains the notation and
the roles, and `common.toml` has what all languages share. The grammar is in `yes_no.py`,
`withdrawal.py`, `endings.py` and `verbs.py`.
"""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any, NamedTuple

from deskhand.language.tags import LANGUAGES
from deskhand.language.words import fold

Roles = frozenset[str]

_TAKE_A_SUFFIX = ("verb:", "confirm", "proceed", "perform", "withdraw", "cancel", "give_up")
_IN_A_GOODBYE = ("polite", "farewell", "praise", "ok", "agree", "no", "opener", "pause")
_NOTATION = re.compile(r"([()\[\]|\n])")
_ALTERNATIVE = re.compile(r" \| |\n")
_DRAWN_OUT = re.compile(r"(\w)\1\1|([aeiouаео])\2$")  # "okkk" and "noo", but not "ook" or "noon"
_REPEATED = re.compile(r"(\w)\1+")


class Phrase(NamedTuple):
    text: str
    roles: Roles  # none, if the language does not know the word


class Phrases:
    """One language's phrases with their roles."""

    def __init__(
        self, by_role: Mapping[str, Sequence[str]], suffixes: Mapping[str, Sequence[str]]
    ) -> None:
        self.roles: dict[str, Roles] = {}
        for role, phrases in by_role.items():
            only = frozenset([role])
            for phrase in phrases:
                self.roles[phrase] = only | self.roles[phrase] if phrase in self.roles else only
        self.suffixes = {each: role for role, listed in suffixes.items() for each in listed}
        self._most_words: dict[str, int] = {}
        for first, *others in map(str.split, self.roles):
            self._most_words[first] = max(self._most_words.get(first, 0), 1 + len(others))
        answers = (*by_role.get("yes", ()), *by_role.get("no", ()), *by_role.get("ok", ()))
        self._drawn_out = {_REPEATED.sub(r"\1", each): each for each in answers if len(each) > 1}

    def read(self, words: Sequence[str], verbs: frozenset[str] = frozenset()) -> Iterator[Phrase]:
        """Yield the phrases of a message, always the longest: "no problem" is not a "no".

        `verbs` are further words that can take a suffix.
        """
        start = 0
        while start < len(words):
            for length in range(self._most_words.get(words[start], 0), 0, -1):
                if roles := self.roles.get(text := " ".join(words[start : start + length])):
                    yield Phrase(text, roles)
                    start += length
                    break
            else:
                yield from self._read_unlisted(words[start], verbs)
                start += 1

    def _read_unlisted(self, word: str, verbs: frozenset[str]) -> list[Phrase]:
        """Read "resérvala" as a verb and a pronoun, and "yesss" as "yes"."""
        for suffix in filter(word.endswith, self.suffixes):
            stem = word.removesuffix(suffix)
            roles = self.roles.get(stem, frozenset())
            if stem in verbs or any(each.startswith(_TAKE_A_SUFFIX) for each in roles):
                return [Phrase(stem, roles), Phrase(suffix, frozenset([self.suffixes[suffix]]))]
        if _DRAWN_OUT.search(word) and (plain := self._drawn_out.get(_REPEATED.sub(r"\1", word))):
            return [Phrase(plain, self.roles[plain])]
        return [Phrase(word, frozenset())]


@dataclass(frozen=True)
class Vocabulary:
    answers: Phrases
    withdrawals: Phrases
    endings: Phrases
    titles: dict[str, list[str]]  # how a tool's title names an action, and its other words
    false_friends: list[str]
    conjugation: dict[str, list[str]]
    verb_comes_last: bool


def expand(notation: str) -> list[str]:
    """Return the phrases that "that (is|looks) [all] right | fine" stands for."""
    # For each open bracket: its finished alternatives, and the beginnings of the present one.
    stack: list[tuple[list[str], list[str]]] = []
    done: list[str] = []
    begun = [""]
    for part in filter(None, _NOTATION.split(notation)):
        if part in "([":
            stack.append((done, begun))
            done, begun = [""] if part == "[" else [], [""]
        elif part in ")]":
            inner = done + begun
            done, begun = stack.pop()
            begun = [start + end for start in begun for end in inner]
        elif part in "|\n":
            done += begun
            begun = [""]
        else:
            begun = [start + part for start in begun]
    if stack:
        raise ValueError(f"A bracket is not closed in: {notation}")
    return [" ".join(words) for each in done + begun if (words := each.split())]


def _read_file(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__name__) / f"{name}.toml").read_text("utf-8"))


def spell_out(notation: str, respellings: Mapping[str, str]) -> list[str]:
    """Return the folded phrases that a notation stands for, in each way that people type them."""
    spellings = {fold(notation), fold(notation.translate(str.maketrans(dict(respellings))))}
    typed = {each.replace("'", apostrophe) for each in spellings for apostrophe in (" ", "")}
    return [phrase for each in sorted(typed) for phrase in expand(each)]


def split_alternatives(notation: str) -> list[str]:
    """Return the parts of a list that a new line, or a "|" between spaces, separates."""
    return _ALTERNATIVE.split(notation.strip())


def _load(language: str, common: dict[str, Any]) -> Vocabulary:
    data = _read_file(language)
    short = data.get("conjugation", {}) | data.get("short", {})
    short = {name: f"({'|'.join(split_alternatives(each))})" for name, each in short.items()}

    def phrases(notation: str) -> list[str]:
        return spell_out(notation.format_map(short), data.get("respellings", {}))

    def section(name: str) -> dict[str, list[str]]:
        own, shared = data.get(name, {}), common.get(name, {})
        return {key: phrases(f"{own.get(key, '')}|{shared.get(key, '')}") for key in own | shared}

    named, titles = {}, section("titles")
    for name, action in data["actions"].items():
        titles[name] = phrases(action["titles"])
        named[f"verb:{name}"] = phrases(action["verbs"])
        named[f"noun:{name}"] = phrases(action["nouns"])
    for name, (singular, plural) in data["things"].items():
        named[f"thing:{name}"], named[f"things:{name}"] = phrases(singular), phrases(plural)
    answers, suffixes = section("answers"), section("suffixes")
    return Vocabulary(
        answers=Phrases(answers | named, suffixes),
        withdrawals=Phrases(section("withdrawals") | named, suffixes),
        endings=Phrases({role: answers[role] for role in _IN_A_GOODBYE} | section("endings"), {}),
        titles=titles,
        false_friends=phrases(data["false_friends"]),
        conjugation={fold(end): forms for end, forms in section("conjugation").items()},
        verb_comes_last=data.get("verb_comes_last", False),
    )


_COMMON = _read_file("common")
VOCABULARIES = {language: _load(language, _COMMON) for language in LANGUAGES}
