"""What the values in a message say about the tool that it is for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from deskhand.keyless import words
from deskhand.keyless.glossary import concepts
from deskhand.keyless.moments import Moments, find_moments
from deskhand.keyless.names import holds_address
from deskhand.keyless.parameters import Kind, Parameter, parameters_of, thing_named
from deskhand.keyless.suppliers import identifiers_of, suppliers
from deskhand.keyless.tokens import looks_like
from deskhand.keyless.wishes import is_about_mine
from deskhand.llm.interface import ToolSpec

_MONEY = re.compile(r"\d ?(?:€|eur|dollar|pound|chf)|[€$£] ?\d", re.I)
_LABEL = (
    r"(?:(?:my|our|the|meine?|unsere?|die) )?(?:\w+ (?:number|no\.?|id)|[\w.-]*(?:nummer|nr\.?))"
)
SENTENCE_END = re.compile(r"(?<=\w{3}[.!?])\s+")
_NUMBER = re.compile(r"number|nummer|reference", re.I)
_BEFORE_NUMBER = re.compile(r"([^\W\d]+)(?: is| ist|:)? \d")
_AFTER_NUMBER = re.compile(rf"\b(?:\d+|{'|'.join(words.NUMBER_WORDS)}) ([^\W\d]+)", re.I)


@dataclass(frozen=True)
class Evidence:
    message: str
    moments: Moments
    emails: list[str]
    phones: list[str]
    codes: list[str]

    @classmethod
    def of(cls, message: str, today: date) -> "Evidence":
        moments = find_moments(message, today)
        phones = [phone for phone in words.find_phones(moments.rest) if phone[0] in "+0("]
        codes = [c for c in words.find_codes(moments.rest) if not c.isalpha()]
        codes = [code for code in codes if code not in " ".join(phones)]
        return cls(message, moments, words.find_emails(message), phones, codes)

    def wish(self, common: set[str]) -> str:
        """The message without its values, and without labels that only say who is writing."""
        bare = self.message
        for value in (*self.emails, *self.phones, *self.codes):
            written = re.escape(value)
            labelled = rf"{_LABEL}(?: is| ist| lautet|:)? {written}|{written} (?:is|ist) {_LABEL}"
            match = re.search(labelled, bare, re.I)
            says_who = match and (value not in self.codes or concepts(match[0]) & common)
            bare = bare.replace(match[0] if match and says_who else value, "")
        return bare

    def plain_sentences(self) -> str:
        """The sentences that bring no identifier and do not speak of one."""
        values = (*self.emails, *self.phones, *self.codes)
        sentences = SENTENCE_END.split(self.message)
        plain = (s for s in sentences if not (any(v in s for v in values) or _NUMBER.search(s)))
        return " ".join(plain)

    def support(self, tool: ToolSpec, tools: Sequence[ToolSpec]) -> float:
        """Whether the tool, or a lookup that it would begin with, has a place for each value."""
        own = parameters_of(tool)
        lookups = [each for p in identifiers_of(tool) for each in suppliers(p, tool, tools)[:1]]
        through = [self._identifying(parameters_of(each)) for each in lookups]
        kinds, moments = {parameter.kind for parameter in own}, self.moments
        score = _placed(
            kinds,
            (_MONEY.search(moments.rest), {Kind.NUMBER}, 0.12),
            (holds_address(moments.rest), {Kind.ADDRESS}, 0.25),
            (moments.mentions_day, {Kind.DAY, Kind.MOMENT}, 0.08),
            (moments.mentions_clock, {Kind.CLOCK, Kind.MOMENT}, 0.06),
            (moments.mentions_day and moments.mentions_clock, {Kind.CLOCK, Kind.MOMENT}, 0.12),
        )
        dated = sum(p.kind in (Kind.DAY, Kind.MOMENT) for p in own)
        score += 0.15 * (len(moments.days) == dated == 2)
        beside = (*_BEFORE_NUMBER.findall(moments.rest), *_AFTER_NUMBER.findall(moments.rest))
        labels = concepts(" ".join(beside))
        labels |= {"guest"} if "adult" in labels else set()
        counts = (p for p in own if p.kind in (Kind.INTEGER, Kind.NUMBER))
        score += 0.15 * any(labels & thing_named(p) for p in counts)
        # A lookup is likelier if the message gives the very identifier that it needs.
        needed = [p.kind for p in own if p.required]
        contact = needed == [Kind.EMAIL] * len(self.emails) + [Kind.PHONE] * len(self.phones)
        score += 0.1 * bool(needed and contact and not tool.writes and is_about_mine(self.message))
        return score + max([self._identifying(own), *(0.7 * each for each in through if each > 0)])

    def _identifying(self, parameters: Sequence[Parameter]) -> float:
        coded = [p for p in parameters if p.kind is Kind.CODE]
        shaped = any(looks_like(p, code) for p in coded for code in self.codes)
        return 0.15 * shaped + _placed(
            {parameter.kind for parameter in parameters},
            (self.emails, {Kind.EMAIL}, 0.12),
            (self.phones, {Kind.PHONE}, 0.12),
            (self.codes, {Kind.CODE}, 0.12),
        )


def _placed(kinds: set[Kind], *evidence: tuple[object, set[Kind], float]) -> float:
    return sum(w if kinds & wanted else -w / 3 for given, wanted, w in evidence if given)
