"""Finds the arguments that a model made up: values that no customer, result or proof gave."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import astuple
from decimal import Decimal
from functools import cached_property
from itertools import accumulate
from typing import Any

import phonenumbers

from deskhand.base.errors import Invalid
from deskhand.base.jsontext import JsonObject, named_leaves, parse_json
from deskhand.conversations.conversation import ContactDetails
from deskhand.conversations.entries import Entry, Message, ToolCall, ToolResult, Update

# An e-mail address, or a word with all that is joined to it, as in SN-48213, 20:00 and 12.50.
_TOKEN = re.compile(
    r"[\w.+-]{1,64}+@[\w-]++(?>(?:\.[\w-]++)+)"
    r"|[\u3040-\u30ff\u4e00-\u9fff]"  # these scripts put no space around a number
    r"|(?>(?:[^\W\u3040-\u30ff\u4e00-\u9fff]|(?<=\w)[-/](?=\w)|(?<=\d)[:.,](?=\d))+)"
)
_NUMBER = re.compile(r"\d+(?:[.,]\d{1,2})?", re.ASCII)
_LONG_ENOUGH_TO_JOIN = 7  # like a phone number. "2, 4 pm" must not ground 24.
_PHONE = re.compile(r"\+?\(?\d[\d ().\u00a0/-]{5,40}\d")
_INTERNATIONAL = re.compile(r"^\(?(?:\+|00)")
_PHONE_DIGITS = range(7, 18)


class TokenizedText:
    """A text in which values are looked for. It is tokenised once, however many there are."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = _tokens(text)
        self._spaced = f" {' '.join(self._tokens)} "

    def has(self, value: Any) -> bool:
        """Return whether a value occurs as whole tokens in any case, or as the same phone."""
        text = str(value)
        if not isinstance(value, str) and Decimal(text) in self._numbers:
            return True
        wanted = _tokens(text)
        if not wanted or (text.startswith("-") and text not in self._text):
            return not text.strip()
        joined = "".join(map(_without_dashes, wanted))
        if f" {' '.join(wanted)} " in self._spaced or self._has_run(joined):
            return True
        return bool(_PHONE.fullmatch(text)) and any(_same_phone(text, p) for p in self._phones)

    def _has_run(self, joined: str) -> bool:
        """Return whether a long value occurs when spaces and dashes inside it are ignored."""
        text, edges = self._run
        at = text.find(joined) if len(joined) >= _LONG_ENOUGH_TO_JOIN else -1
        while at >= 0 and not (at in edges and at + len(joined) in edges):
            at = text.find(joined, at + 1)
        return at >= 0

    @cached_property
    def _run(self) -> tuple[str, set[int]]:
        bare = list(map(_without_dashes, self._tokens))
        return "".join(bare), set(accumulate(map(len, bare), initial=0))

    @cached_property
    def _numbers(self) -> set[Decimal]:
        return {Decimal(each.replace(",", ".")) for each in self._tokens if _NUMBER.fullmatch(each)}

    @cached_property
    def _phones(self) -> set[str]:
        """The possible phone numbers. A run of digits without a country code may hold two."""
        found = set()
        for run in _PHONE.findall(self._text):
            groups = run.split()
            for start in range(1 if _INTERNATIONAL.match(run) else len(groups)):
                found |= {"".join(groups[start:end]) for end in range(start + 1, len(groups) + 1)}
        return {each for each in found if sum(map(str.isdigit, each)) in _PHONE_DIGITS}


def find_ungrounded(
    names: Sequence[str], arguments: JsonObject, log: Sequence[Entry], proven: ContactDetails
) -> list[str]:
    """Return those of the parameters that hold a value which nobody gave."""
    evidence = [([TokenizedText(each) for each in astuple(proven) if each], []), *_evidence(log)]

    def is_given(value: Any) -> bool:
        return any(
            any(each.has(value) for each in said) and not any(each.has(value) for each in echoed)
            for said, echoed in evidence
        )

    return [name for name in names if not all(map(is_given, _leaves(arguments.get(name))))]


def _evidence(log: Sequence[Entry]) -> Iterator[tuple[list[TokenizedText], list[TokenizedText]]]:
    """Yield the texts of each message and result, with the arguments that a result may echo."""
    given: dict[int, JsonObject] = {}
    for entry in log:
        match entry.body:
            case Message(author="customer", text=text) | Update(text=text):
                yield [TokenizedText(text)], []
            case ToolCall(arguments=arguments):
                given[entry.seq] = arguments
            case ToolResult(outcome="ok", text=text, call_seq=seq):
                yield _tokenize_leaves(_parse_or_keep(text)), _tokenize_leaves(given.get(seq))


def _same_phone(one: str, other: str) -> bool:
    """Compare two phone numbers. One must name its country, and the other is read as local."""
    for full, rest in ((one, other), (other, one)):
        with suppress(phonenumbers.NumberParseException):
            number = phonenumbers.parse(_INTERNATIONAL.sub("+", full))
            region = phonenumbers.region_code_for_country_code(number.country_code or 0)
            return number == phonenumbers.parse(_INTERNATIONAL.sub("+", rest), region)
    return False


def _tokenize_leaves(data: Any) -> list[TokenizedText]:
    return [TokenizedText(str(leaf)) for leaf in _leaves(data)]


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(unicodedata.normalize("NFKC", text).casefold())


def _without_dashes(token: str) -> str:
    return token if "@" in token else token.replace("-", "").replace("/", "")


def _parse_or_keep(text: str) -> Any:
    with suppress(Invalid):
        return parse_json(text)
    return text


def _leaves(data: Any) -> Iterator[Any]:
    return (leaf for _, leaf in named_leaves(data) if not isinstance(leaf, bool | None))
