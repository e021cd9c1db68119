"""Finds the arguments that a model made up: values that no customer, result or proof gave."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass
from decimal import Decimal
from functools import cache
from itertools import accumulate, chain
from typing import Any, NamedTuple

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


@dataclass(frozen=True)
class _Value:
    text: str
    is_number: bool


class _Finder:
    """Looks for many values at once, so that each text is read only once.

    A value occurs as whole tokens in any case, as the same number, or as the same phone. In a long
    value, spaces and dashes are ignored.
    """

    def __init__(self, values: Iterable[_Value]) -> None:
        self._numbers: defaultdict[Decimal, list[_Value]] = defaultdict(list)
        self._short: defaultdict[tuple[str, ...], list[_Value]] = defaultdict(list)
        self._long: defaultdict[str, list[_Value]] = defaultdict(list)
        self._phones: defaultdict[int, list[_Value]] = defaultdict(list)
        # By how a value begins, so that most places in a text take one look-up.
        self._token_counts: defaultdict[str, set[int]] = defaultdict(set)
        self._lengths: defaultdict[str, set[int]] = defaultdict(set)
        self._parse_phone = cache(_parse_phone)
        for value in values:
            self._add(value)

    def _add(self, value: _Value) -> None:
        if value.is_number:
            self._numbers[Decimal(value.text)].append(value)
        if _PHONE.fullmatch(value.text):
            self._phones[_last_digits(value.text)].append(value)
        tokens = _tokens(value.text)
        if len(joined := "".join(map(_without_dashes, tokens))) >= _LONG_ENOUGH_TO_JOIN:
            self._long[joined].append(value)
            self._lengths[joined[:_LONG_ENOUGH_TO_JOIN]].add(len(joined))
        elif tokens:
            self._short[tuple(tokens)].append(value)
            self._token_counts[tokens[0]].add(len(tokens))

    def find(self, texts: Iterable[str]) -> set[_Value]:
        found: set[_Value] = set()
        for text in texts:
            tokens = _tokens(text)
            spelled = {*self._find_short(tokens), *self._find_long(tokens)}
            found.update(e for e in spelled if not e.text.startswith("-") or e.text in text)
            found.update(self._find_numbers(tokens), self._find_phones(text))
        return found

    def _find_short(self, tokens: list[str]) -> Iterator[_Value]:
        for at, token in enumerate(tokens):
            for count in self._token_counts.get(token, ()):
                yield from self._short.get(tuple(tokens[at : at + count]), ())

    def _find_long(self, tokens: list[str]) -> Iterator[_Value]:
        bare = list(map(_without_dashes, tokens)) if self._long else []
        run, edges = "".join(bare), set(accumulate(map(len, bare), initial=0))
        for at in edges:
            for length in self._lengths.get(run[at : at + _LONG_ENOUGH_TO_JOIN], ()):
                if at + length in edges:
                    yield from self._long.get(run[at : at + length], ())

    def _find_numbers(self, tokens: list[str]) -> Iterator[_Value]:
        for token in filter(_NUMBER.fullmatch, tokens) if self._numbers else ():
            yield from self._numbers.get(Decimal(token.replace(",", ".")), ())

    def _find_phones(self, text: str) -> Iterator[_Value]:
        for phone in _possible_phones(text) if self._phones else ():
            alike = self._phones.get(_last_digits(phone), ())
            yield from (each for each in alike if self._is_same_phone(each.text, phone))

    def _is_same_phone(self, one: str, other: str) -> bool:
        """Compare two phone numbers. One must name its country, and the other is read as local."""
        for full, rest in ((one, other), (other, one)):
            if number := self._parse_phone(full, None):
                return number == self._parse_phone(rest, number.region)
        return False


def find_ungrounded(
    names: Sequence[str],
    arguments: JsonObject,
    log: Sequence[Entry],
    proven: ContactDetails,
    documents: Sequence[str] = (),
) -> list[str]:
    """Return the parameters that hold a value which nobody gave, in words or in a document."""
    values = {
        name: {_Value(str(e), not isinstance(e, str)) for e in _leaves(arguments.get(name))}
        for name in names
    }
    missing = {value for each in values.values() for value in each if value.text.strip()}
    finder = _Finder(missing)
    for said, echoed in chain(
        [(list(astuple(proven)), None)], _evidence(log), [(list(documents), None)]
    ):
        if given := finder.find(map(str, _leaves(said))) & missing:
            missing -= given - finder.find(map(str, _leaves(echoed)))
        if not missing:
            break
    return [name for name in names if values[name] & missing]


def _evidence(log: Sequence[Entry]) -> Iterator[tuple[Any, JsonObject | None]]:
    """Yield each message and result, newest first, with the arguments that a result may echo."""
    given = {each.seq: each.body.arguments for each in log if isinstance(each.body, ToolCall)}
    for entry in reversed(log):
        match entry.body:
            case Message(author="customer", text=text) | Update(text=text):
                yield text, None
            case ToolResult(outcome="ok", text=text, call_seq=seq):
                yield _parse_or_keep(text), given.get(seq)


def _possible_phones(text: str) -> set[str]:
    """Return the possible phone numbers. A run of digits without a country code may hold two."""
    found = set()
    for run in set(_PHONE.findall(text)):
        groups = run.split()
        for start in range(1 if _INTERNATIONAL.match(run) else len(groups)):
            found |= {"".join(groups[start:end]) for end in range(start + 1, len(groups) + 1)}
    return {each for each in found if sum(map(str.isdigit, each)) in _PHONE_DIGITS}


def _last_digits(phone: str) -> int:
    """Return the end of a phone number, which is the same however it is written."""
    return int("".join(filter(str.isdigit, phone))[-6:])


class _Phone(NamedTuple):
    e164: str
    region: str


def _parse_phone(text: str, region: str | None) -> _Phone | None:
    try:
        number = phonenumbers.parse(_INTERNATIONAL.sub("+", text), region)
    except phonenumbers.NumberParseException:
        return None
    e164 = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
    return _Phone(e164, phonenumbers.region_code_for_country_code(number.country_code or 0))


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
