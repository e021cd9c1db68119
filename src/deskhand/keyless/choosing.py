"""Which tool a message is for: by meaning, shared words, the values it brings, and its verb."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from deskhand.keyless import words
from deskhand.keyless.acts import (
    Act,
    act_of,
    acts_in,
    only_asks,
    orders_something,
    subject_of,
    tells_of_an_order,
    tells_of_trouble,
)
from deskhand.keyless.evidence import SENTENCE_END, Evidence
from deskhand.keyless.glossary import concepts
from deskhand.keyless.meaning import Meaning
from deskhand.keyless.parameters import GENERIC, parameters_of, thing_named
from deskhand.keyless.prompts import Prompts
from deskhand.keyless.seeking import search_parameter, sought
from deskhand.keyless.suppliers import identifiers_of, suppliers
from deskhand.llm.interface import ToolSpec

POSSIBLE = 0.33  # a fit below this is none
LIKELY = 0.55
_NEUTRAL = (
    "Could somebody do that for me please",
    "Wie sieht es denn bei euch damit aus?",
    "That is not what I expected today.",
    "Ich hätte da noch eine Sache.",
)
_VACANCIES = concepts("slot vacancy")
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
    prepared: Sequence[ToolSpec],
) -> Choice | None:
    """The model is asked only when there is no embedder.

    `sequels` would go on from the last result, as a booking does from free times. For the
    `prepared` tools, a result has given an identifier.
    """
    ranked = await rank(tools, message, today, meaning)
    if ranked is None:
        tool = await prompts.choose(tools, message)
        return Choice(tool, LIKELY) if tool else None
    ranked = [
        Choice(
            each.tool, each.fit + max(0.3 * (each.tool in sequels), 0.1 * (each.tool in prepared))
        )
        for each in ranked
    ]
    ranked.sort(key=lambda each: -each.fit)
    if ranked[0].fit < POSSIBLE:
        return None
    best = ranked[0]
    goal = next((each for each in ranked if _is_the_goal(each, best, message, tools)), None)
    return goal or await _wished_beyond(best, tools, message, today, meaning) or best


async def _wished_beyond(
    best: Choice, tools: Sequence[ToolSpec], message: str, today: date, meaning: Meaning
) -> Choice | None:
    """In "When will it come? I lost the number, my mail is …" the lookup is only the way."""
    wish = Evidence.of(message, today).plain_sentences()
    if best.tool.writes or wish == message or not words.content_words(wish):
        return None
    first = max(await rank(tools, wish, today, meaning) or [best], key=lambda each: each.fit)
    leads_there = _supplies(best.tool, first.tool, tools) and first.fit >= POSSIBLE
    return Choice(first.tool, best.fit) if leads_there else None


def _supplies(lookup: ToolSpec, tool: ToolSpec, tools: Sequence[ToolSpec]) -> bool:
    return any(lookup in suppliers(each, tool, tools) for each in identifiers_of(tool))


def _is_the_goal(choice: Choice, best: Choice, message: str, tools: Sequence[ToolSpec]) -> bool:
    """A lookup that lists a thing is only the way to the lookup of that thing."""
    tool, said = choice.tool, concepts(message)
    if tool.writes or choice.fit < max(LIKELY, best.fit - 0.25):
        return False
    named = said & (subject_of(tool) - subject_of(best.tool)) and not said & subject_of(best.tool)
    return bool(named) and _supplies(best.tool, tool, tools)


async def rank(
    tools: Sequence[ToolSpec], message: str, today: date, meaning: Meaning
) -> list[Choice] | None:
    evidence = Evidence.of(message, today)
    needed = Counter(thing for t in tools for p in identifiers_of(t) for thing in thing_named(p))
    titled_things = {thing for tool in tools for thing in subject_of(tool)}
    bare = evidence.wish({"customer", *(t for t in needed if t not in titled_things)})
    sentences = [s for s in SENTENCE_END.split(bare) if len(words.content_words(s)) > 1]
    said = [bare, *sentences[:_MAX_SENTENCES]]
    vocabulary = [_vocabulary(t) for t in tools]
    spread = Counter(concept for each in vocabulary for concept in each)
    used, acts = concepts(bare) - GENERIC, acts_in(message)
    used |= concepts("available") if used & _VACANCIES else set()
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
        fit += evidence.support(tool, tools)
        fit += 0.05 * (tool.writes and orders_something(message))
        fit += 0.25 * (tells_of_trouble(message) and bool(own & {"problem", "repair"}))
        fit -= 0.15 * (act_of(tool) is Act.CREATE and tells_of_an_order(message))
        fit -= 0.1 * (tool.writes and only_asks(message))
        if search_parameter(tool) and sought(message):
            # The name of the thing drowns the rest of the question.
            fit = max(fit + 0.1, POSSIBLE + 0.15)
        ranked.append(Choice(tool, fit))
    return ranked or None


def _vocabulary(tool: ToolSpec) -> set[str]:
    options = " ".join(str(option) for p in parameters_of(tool) for option in p.options)
    return concepts(f"{tool.name} {tool.title} {tool.description} {options}")


def _descriptions(tool: ToolSpec) -> list[str]:
    sentences = SENTENCE_END.split(tool.description)[:_MAX_SENTENCES]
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
        return 0.2 if act in acts else -0.25 if act is Act.CANCEL or acts == {Act.LOOK} else -0.07
    if act is Act.LOOK:
        return -0.1 if writing else 0.06 * (act in acts)
    if any(act_of(other) in writing - {act} for other in tools):
        return -0.1
    return 0.1 if act in acts else -0.15 * (Act.LOOK in acts)
