"""Which tool a message is for: by meaning, shared words, the values it brings, and its verb."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from deskhand.llm.guided import words
from deskhand.llm.guided.acts import (
    Act,
    act_of,
    acts_in,
    only_asks,
    orders_something,
    tells_of_trouble,
)
from deskhand.llm.guided.glossary import concepts
from deskhand.llm.guided.meaning import Meaning
from deskhand.llm.guided.moments import find_moments
from deskhand.llm.guided.parameters import Kind, parameters_of
from deskhand.llm.guided.prompts import Prompts
from deskhand.llm.guided.tokens import looks_like
from deskhand.llm.seam import ToolSpec

POSSIBLE = 0.33  # a fit below this is none
LIKELY = 0.55
_TIE = 0.02
_SENTENCE_END = re.compile(r"(?<=\w{3}[.!?])\s+")
_MONEY = re.compile(r"\d ?(?:€|eur|dollar)|[€$£] ?\d", re.I)
_NEUTRAL = (
    "Could somebody do that for me please",
    "Wie sieht es denn bei euch damit aus?",
    "That is not what I expected today.",
    "Ich hätte da noch eine Sache.",
)
_USUAL_LIKENESS = 0.2
_MAX_OPTIONS = 8
_MAX_SENTENCES = 4


@dataclass(frozen=True)
class Choice:
    tool: ToolSpec
    fit: float


async def choose(
    tools: Sequence[ToolSpec],
    message: str,
    today: date,
    meaning: Meaning,
    prompts: Prompts,
    *,
    sequels: Sequence[ToolSpec],
) -> Choice | None:
    """The model is asked only about a tie, or when there is no embedder.

    `sequels` would go on from the last result, as a booking does from free times.
    """
    ranked = await rank(tools, message, today, meaning)
    if ranked is None:
        tool = await prompts.choose(tools, message)
        return Choice(tool, LIKELY) if tool else None
    ranked = [Choice(each.tool, each.fit + 0.3 * (each.tool in sequels)) for each in ranked]
    best = max(ranked, key=lambda each: each.fit)
    if best.fit < POSSIBLE:
        return None
    tied = [each.tool for each in ranked if best.fit - each.fit < _TIE]
    if len(tied) > 1 and best.fit >= LIKELY:
        return Choice(await prompts.choose(tools, message, tied) or best.tool, best.fit)
    return best


async def rank(
    tools: Sequence[ToolSpec], message: str, today: date, meaning: Meaning
) -> list[Choice] | None:
    moments = find_moments(message, today)
    values = (
        *words.find_emails(message),
        *words.find_phones(moments.rest),
        *(code for code in words.find_codes(moments.rest) if not code.isalpha()),
    )
    bare = message
    for value in values:
        bare = bare.replace(value, "")
    sentences = [s for s in _SENTENCE_END.split(bare) if len(words.content_words(s)) > 1]
    said = [bare, *sentences[:_MAX_SENTENCES]]
    vocabulary = [_vocabulary(t) for t in tools]
    spread = Counter(concept for each in vocabulary for concept in each)
    used, acts = concepts(bare), acts_in(message)
    ranked = []
    for tool, own in zip(tools, vocabulary, strict=True):
        alike = await meaning.compare([*said, *_NEUTRAL], _descriptions(tool))
        if alike is None:
            return None
        # A terse description, or one of rare words, is a little like every message.
        bias = (alike[len(said) :].mean(axis=0) - _USUAL_LIKENESS).clip(min=0)
        alike = alike[: len(said)] - bias
        titled = concepts(f"{tool.name} {tool.title}")
        shared = sum((1.5 if c in titled else 1) / spread[c] ** 0.5 for c in used & own)
        fit = float(alike.max()) + min(0.28, 0.09 * shared) + _by_verb(tool, acts, tools)
        fit += _by_values(tool, message, moments.rest, moments.mentions_day, moments.mentions_clock)
        fit += 0.05 * (tool.writes and orders_something(message))
        fit += 0.25 * (tells_of_trouble(message) and bool(own & {"problem", "repair"}))
        fit -= 0.1 * (tool.writes and only_asks(message))
        ranked.append(Choice(tool, fit))
    return ranked or None


def _vocabulary(tool: ToolSpec) -> set[str]:
    options = " ".join(str(option) for p in parameters_of(tool) for option in p.options)
    return concepts(f"{tool.name} {tool.title} {tool.description} {options}")


def _descriptions(tool: ToolSpec) -> list[str]:
    sentences = _SENTENCE_END.split(tool.description)[:_MAX_SENTENCES]
    options = [words.spoken(str(o)) for p in parameters_of(tool) for o in p.options]
    kinds = [f"{tool.title}: {option}" for option in options[:_MAX_OPTIONS]]
    return [tool.title, f"{tool.title}. {tool.description}", *filter(None, sentences), *kinds]


def _by_verb(tool: ToolSpec, acts: set[Act], tools: Sequence[ToolSpec]) -> float:
    act, writing = act_of(tool), acts - {Act.LOOK}
    if (
        writing == {Act.CANCEL}
        and tool.writes
        and Act.CANCEL not in {act, *acts_in(tool.description)}
    ):
        return -0.5
    if act in (Act.CANCEL, Act.CHANGE):  # these are never meant without being said
        return 0.2 if act in acts else -0.25 if act is Act.CANCEL else -0.07
    if act is Act.LOOK:
        return -0.1 if writing else 0.06 * (act in acts)
    if any(act_of(other) in writing - {act} for other in tools):
        return -0.1
    return 0.1 if act in acts else -0.15 * (Act.LOOK in acts)


def _by_values(tool: ToolSpec, message: str, rest: str, day: bool, clock: bool) -> float:
    """For each kind of value in the message, whether the tool has a place for it."""
    parameters = parameters_of(tool)
    kinds = {parameter.kind for parameter in parameters}
    phones = [phone for phone in words.find_phones(rest) if phone[0] in "+0("]
    codes = [c for c in words.find_codes(rest) if not c.isalpha() and c not in " ".join(phones)]
    evidence = (
        (words.find_emails(message), {Kind.EMAIL}, 0.12),
        (phones, {Kind.PHONE}, 0.12),
        (codes, {Kind.CODE}, 0.12),
        (_MONEY.search(rest), {Kind.NUMBER}, 0.12),
        (day, {Kind.DAY, Kind.MOMENT}, 0.08),
        (clock, {Kind.CLOCK, Kind.MOMENT}, 0.06),
    )
    score = sum(w if kinds & wanted else -w / 3 for given, wanted, w in evidence if given)
    shaped = any(looks_like(p, code) for p in parameters if p.kind is Kind.CODE for code in codes)
    return score + 0.15 * shaped
