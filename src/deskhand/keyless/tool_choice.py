"""Decides whether a message is for a tool, for the knowledge base, or a follow-up to a call."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from deskhand.keyless import words
from deskhand.keyless.dates import ParsedDates, parse_dates
from deskhand.keyless.entities import has_address
from deskhand.keyless.glossary import concepts
from deskhand.keyless.identifiers import find_lookups, matches_format, required_identifiers
from deskhand.keyless.intents import (
    Intent,
    asks_about_policy,
    asks_about_the_business,
    find_intents,
    find_search_term,
    is_about_own_case,
    is_correction,
    is_pure_question,
    is_question,
    makes_request,
    mentions_placed_order,
    reports_problem,
    requests_lookup,
    tool_intent,
    tool_subject,
)
from deskhand.keyless.prompts import Prompter
from deskhand.keyless.similarity import Similarity
from deskhand.keyless.slots import (
    DATE_TYPES,
    ID_WORDS,
    NUMBER_TYPES,
    TIME_TYPES,
    Slot,
    SlotType,
    search_slot,
    tool_slots,
)
from deskhand.keyless.state import DraftCall
from deskhand.keyless.words import word_re
from deskhand.llm.interface import ToolSpec

_POSSIBLE = 0.33  # a fit below this is none
LIKELY = 0.55
_NEUTRAL = (
    "Could somebody do that for me please",
    "Wie sieht es denn bei euch damit aus?",
    "That is not what I expected today.",
    "Ich hätte da noch eine Sache.",
)
_VACANCIES = concepts("slot vacancy")
_BASELINE_SIMILARITY = 0.2
_MAX_OPTIONS = 8
_MAX_SENTENCES = 4
_MONEY = re.compile(r"\d ?(?:€|eur|dollar|pound|chf)|[€$£] ?\d", re.I)
_LABEL = (
    r"(?:(?:my|our|the|meine?|unsere?|die) )?(?:\w+ (?:number|no\.?|id)|[\w.-]*(?:nummer|nr\.?))"
)
_SENTENCE_END = re.compile(r"(?<=\w{3}[.!?])\s+")
_NUMBER = re.compile(r"number|nummer|reference", re.I)
_BEFORE_NUMBER = re.compile(r"([^\W\d]+)(?: is| ist|:)? \d")
_AFTER_NUMBER = re.compile(rf"\b(?:\d+|{'|'.join(words.NUMBER_WORDS)}) ([^\W\d]+)", re.I)
_ASIDES = word_re(
    r"sorry|actually|meant?|instead|rather|better|wait|oh|oops|make|try|typo|wrong|okay|ok|"
    r"entschuldigung|meinte|lieber|besser|statt|stattdessen|sondern|ach|moment|vertippt|sieht"
)
_PICKS = word_re(r"first|second|third|take|book|reserve|erste[ns]?|zweite[ns]?|nehmen?|buchen?")
_WORTH_ASKING = 0.38
_CERTAIN = 0.7


class ToolChoice(NamedTuple):
    tool: ToolSpec
    fit: float


async def choose_tool(
    tools: list[ToolSpec],
    message: str,
    today: date,
    similarity: Similarity,
    prompter: Prompter,
    next_tools: list[ToolSpec],
    ready_tools: list[ToolSpec],
) -> ToolChoice | None:
    """Rank the tools by similarity, shared words, values and intent, and return the best.

    The LLM is asked only when there is no embedder. `next_tools` would go on from the last result,
    as a booking does from free times. For the `ready_tools`, a result has given an identifier.
    """
    ranked = await _rank(tools, message, today, similarity)
    if ranked is None:
        tool = await prompter.choose(tools, message)
        return ToolChoice(tool, LIKELY) if tool else None
    for place, each in enumerate(ranked):
        bonus = max(0.3 * (each.tool in next_tools), 0.1 * (each.tool in ready_tools))
        ranked[place] = ToolChoice(each.tool, each.fit + bonus)
    ranked.sort(key=lambda each: -each.fit)
    if (best := ranked[0]).fit < _POSSIBLE:
        return None
    goal = next((each for each in ranked if _is_goal(each, best, message, tools)), None)
    return goal or await _goal_behind_lookup(best, tools, message, today, similarity) or best


async def _goal_behind_lookup(
    best: ToolChoice, tools: list[ToolSpec], message: str, today: date, similarity: Similarity
) -> ToolChoice | None:
    """Find the tool that the best lookup serves, as in "When will it come? My mail is …"."""
    request = _Entities.extract(message, today).plain_sentences()
    if best.tool.writes or request == message or not words.content_words(request):
        return None
    first = max(await _rank(tools, request, today, similarity) or [best], key=lambda each: each.fit)
    leads_there = _supplies(best.tool, first.tool, tools) and first.fit >= _POSSIBLE
    return ToolChoice(first.tool, best.fit) if leads_there else None


def _supplies(lookup: ToolSpec, tool: ToolSpec, tools: list[ToolSpec]) -> bool:
    return any(lookup in find_lookups(each, tool, tools) for each in required_identifiers(tool))


def _is_goal(choice: ToolChoice, best: ToolChoice, message: str, tools: list[ToolSpec]) -> bool:
    """Return whether the best lookup only lists the thing that this lookup is about."""
    tool, said = choice.tool, concepts(message)
    if tool.writes or choice.fit < max(LIKELY, best.fit - 0.25):
        return False
    listed = tool_subject(best.tool)
    named = said & (tool_subject(tool) - listed) and not said & listed
    return bool(named) and _supplies(best.tool, tool, tools)


async def _rank(
    tools: list[ToolSpec], message: str, today: date, similarity: Similarity
) -> list[ToolChoice] | None:
    entities = _Entities.extract(message, today)
    needed = {thing for t in tools for s in required_identifiers(t) for thing in s.subject}
    titled_things = {thing for tool in tools for thing in tool_subject(tool)}
    bare = entities.without_values({"customer", *(needed - titled_things)})
    sentences = [s for s in _SENTENCE_END.split(bare) if len(words.content_words(s)) > 1]
    said = [bare, *sentences[:_MAX_SENTENCES]]
    vocabulary = [_vocabulary(t) for t in tools]
    spread = Counter(concept for each in vocabulary for concept in each)
    used, intents = concepts(bare) - ID_WORDS, find_intents(message)
    used |= concepts("available") if used & _VACANCIES else set()
    ranked = []
    for tool, own in zip(tools, vocabulary, strict=True):
        alike = await similarity.compare([*said, *_NEUTRAL], _descriptions(tool))
        if alike is None:
            return None
        # A terse description, or one of rare words, is a little like every message.
        bias = (alike[len(said) :].mean(axis=0) - _BASELINE_SIMILARITY).clip(min=0)
        alike = alike[: len(said)] - bias
        titled = concepts(f"{tool.name} {tool.title}")
        shared = sum((1.5 if c in titled else 1) / spread[c] ** 0.5 for c in used & own)
        fit = float(alike.max()) + min(0.28, 0.09 * shared) + _intent_score(tool, intents, tools)
        fit += entities.score(tool, tools)
        fit += 0.05 * (tool.writes and makes_request(message))
        fit += 0.25 * (reports_problem(message) and bool(own & {"problem", "repair"}))
        fit -= 0.15 * (tool_intent(tool) is Intent.CREATE and mentions_placed_order(message))
        fit -= 0.1 * (tool.writes and is_pure_question(message))
        if search_slot(tool) and find_search_term(message):
            # The name of the thing drowns the rest of the question.
            fit = max(fit + 0.1, _POSSIBLE + 0.15)
        ranked.append(ToolChoice(tool, fit))
    return ranked or None


def _vocabulary(tool: ToolSpec) -> set[str]:
    options = " ".join(str(option) for s in tool_slots(tool) for option in s.options)
    return concepts(f"{tool.name} {tool.title} {tool.description} {options}")


def _descriptions(tool: ToolSpec) -> list[str]:
    sentences = _SENTENCE_END.split(tool.description)[:_MAX_SENTENCES]
    options = [words.humanize(str(o)) for s in tool_slots(tool) for o in s.options]
    kinds = [f"{tool.title}: {option}" for option in options[:_MAX_OPTIONS]]
    return [tool.title, f"{tool.title}. {tool.description}", *filter(None, sentences), *kinds]


def _intent_score(tool: ToolSpec, intents: set[Intent], tools: list[ToolSpec]) -> float:
    intent, writing = tool_intent(tool), intents - {Intent.LOOKUP}
    cancels = Intent.CANCEL in {intent, *find_intents(tool.description)}
    if writing == {Intent.CANCEL} and tool.writes and not cancels:
        return -0.5
    if intent in (Intent.CANCEL, Intent.CHANGE):  # these are never meant without being said
        penalty = -0.25 if intent is Intent.CANCEL or intents == {Intent.LOOKUP} else -0.07
        return 0.2 if intent in intents else penalty
    if intent is Intent.LOOKUP:
        return -0.1 if writing else 0.06 * (intent in intents)
    if any(tool_intent(other) in writing - {intent} for other in tools):
        return -0.1
    return 0.1 if intent in intents else -0.15 * (Intent.LOOKUP in intents)


@dataclass(frozen=True)
class _Entities:
    message: str
    dates: ParsedDates
    emails: list[str]
    phones: list[str]
    codes: list[str]

    @classmethod
    def extract(cls, message: str, today: date) -> "_Entities":
        dates = parse_dates(message, today)
        phones = [phone for phone in words.find_phones(dates.rest) if phone[0] in "+0("]
        codes = [code for code in words.find_ids(dates.rest) if code not in " ".join(phones)]
        return cls(message, dates, words.find_emails(message), phones, codes)

    def without_values(self, common: set[str]) -> str:
        """Return the message without its values, or labels that only say who is writing."""
        bare = self.message
        for value in (*self.emails, *self.phones, *self.codes):
            written = re.escape(value)
            labelled = rf"{_LABEL}(?: is| ist| lautet|:)? {written}|{written} (?:is|ist) {_LABEL}"
            match = re.search(labelled, bare, re.I)
            says_who = match and (value not in self.codes or concepts(match[0]) & common)
            bare = bare.replace(match[0] if match and says_who else value, "")
        return bare

    def plain_sentences(self) -> str:
        """Return the sentences that bring no identifier and do not speak of one."""
        values = (*self.emails, *self.phones, *self.codes)
        sentences = _SENTENCE_END.split(self.message)
        plain = (s for s in sentences if not (any(v in s for v in values) or _NUMBER.search(s)))
        return " ".join(plain)

    def score(self, tool: ToolSpec, tools: list[ToolSpec]) -> float:
        """Score how well the values fit the slots of the tool, or of a lookup that it needs."""
        own = tool_slots(tool)
        lookups = [t for s in required_identifiers(tool) for t in find_lookups(s, tool, tools)[:1]]
        through = [self._identifier_score(tool_slots(each)) for each in lookups]
        kinds, dates = {slot.kind for slot in own}, self.dates
        score = _slot_score(
            kinds,
            (_MONEY.search(dates.rest), {SlotType.NUMBER}, 0.12),
            (has_address(dates.rest), {SlotType.ADDRESS}, 0.25),
            (dates.mentions_day, DATE_TYPES, 0.08),
            (dates.mentions_time, TIME_TYPES, 0.06),
            (dates.mentions_day and dates.mentions_time, TIME_TYPES, 0.12),
        )
        dated = sum(s.kind in DATE_TYPES for s in own)
        score += 0.15 * (len(dates.days) == dated == 2)
        beside = (*_BEFORE_NUMBER.findall(dates.rest), *_AFTER_NUMBER.findall(dates.rest))
        labels = concepts(" ".join(beside))
        labels |= {"guest"} if "adult" in labels else set()
        counts = (s for s in own if s.kind in NUMBER_TYPES)
        score += 0.15 * any(labels & s.subject for s in counts)
        # A lookup is likelier if the message gives the very identifier that it needs.
        needed = [s.kind for s in own if s.required]
        given = [SlotType.EMAIL] * len(self.emails) + [SlotType.PHONE] * len(self.phones)
        if needed and needed == given and not tool.writes and is_about_own_case(self.message):
            score += 0.1
        return score + max([self._identifier_score(own), *(0.7 * n for n in through if n > 0)])

    def _identifier_score(self, slots: list[Slot]) -> float:
        coded = [s for s in slots if s.kind is SlotType.CODE]
        shaped = any(matches_format(s, code) for s in coded for code in self.codes)
        return 0.15 * shaped + _slot_score(
            {slot.kind for slot in slots},
            (self.emails, {SlotType.EMAIL}, 0.12),
            (self.phones, {SlotType.PHONE}, 0.12),
            (self.codes, {SlotType.CODE}, 0.12),
        )


def _slot_score(kinds: set[SlotType], *evidence: tuple[object, set[SlotType], float]) -> float:
    return sum(w if kinds & wanted else -w / 3 for given, wanted, w in evidence if given)


def has_values_for(message: str, tool: ToolSpec, today: date) -> bool:
    """Return whether the message has a code, contact detail or date for one of the tool's slots."""
    dates = parse_dates(message, today)
    kinds = {slot.kind for slot in tool_slots(tool)}
    if dates.mentions_day and kinds & DATE_TYPES:
        return True
    identified = kinds & {SlotType.CODE, SlotType.PHONE, SlotType.EMAIL, SlotType.INTEGER}
    return bool(identified and (words.find_ids(dates.rest) or words.find_emails(message)))


def _has_amount_for(message: str, tool: ToolSpec, today: date) -> bool:
    """Return whether it gives an amount: a price for 3 square metres is computed, not quoted."""
    amounts = (s for s in tool_slots(tool) if s.kind in NUMBER_TYPES)
    needed = any(s.required and not s.is_identifier for s in amounts)
    return needed and any(map(str.isdecimal, parse_dates(message, today).rest))


def has_only_values(message: str, today: date) -> bool:
    """Return whether the message names no subject, like "And on Friday?" or "I meant AB-17"."""
    rest = _ASIDES.sub("", parse_dates(message, today).rest)
    for code in words.find_codes(rest):
        rest = rest.replace(code, "")
    return not [word for word in words.content_words(rest) if word not in words.NUMBER_WORDS]


def replaces_code(message: str, draft: DraftCall, today: date) -> bool:
    """Return whether the message requests nothing new, and has a code like one of the draft's."""
    asks = is_question(message) or makes_request(message) or find_intents(message)
    if asks and not (is_correction(message) and not find_intents(message) and "?" not in message):
        return False
    used = {words.word_shape(value) for value in draft.arguments.values() if isinstance(value, str)}
    codes = _Entities.extract(message, today).codes
    return any(words.word_shape(code) in used for code in codes)


def picks_option(message: str, today: date) -> bool:
    """Return whether the message picks from a list, like "I'll take the second" or "10:30"."""
    points = _PICKS.search(message) or parse_dates(message, today).mentions_time
    return bool(points) and find_intents(message) <= {Intent.CREATE} and "?" not in message


def prefers_tool(
    message: str, tool: ToolSpec, fit: float, knowledge: float | None, today: date
) -> bool:
    """Return whether the tool beats the knowledge base. `knowledge` is the best quote's fit."""
    intent, own_case = tool_intent(tool), is_about_own_case(message)
    if not is_question(message):
        return fit >= _WORTH_ASKING if knowledge is None else fit + 0.1 > knowledge
    if requests_lookup(message) and not tool.writes and fit >= _WORTH_ASKING + 0.1:
        return True
    if knowledge is None and search_slot(tool) and find_search_term(message):
        return True
    if not tool.writes and knowledge is None and has_values_for(message, tool, today):
        return True
    if not tool.writes and fit >= _WORTH_ASKING and _has_amount_for(message, tool, today):
        return True
    if asks_about_policy(message):
        free = not tool.writes and not any(s.required for s in tool_slots(tool))
        return knowledge is None and fit >= (LIKELY if free else _CERTAIN)
    # "Do you buy used ones?" orders nothing.
    if tool.writes and asks_about_the_business(message):
        return False
    asked_for = intent in find_intents(message)
    if knowledge is None:
        if tool.writes:
            return fit >= (LIKELY if asked_for or own_case else _CERTAIN)
        # The name of a product drowns the rest of a question about it.
        required = [s for s in tool_slots(tool) if s.required]
        searches = any(s.kind is SlotType.TEXT for s in required)
        coded = any(not code.isalnum() for code in words.find_codes(message) if code[0].isalpha())
        named = searches and bool(concepts(message) & concepts(tool.description))
        own_case = own_case and (fit >= LIKELY or all(s.is_identifier for s in required))
        return fit >= (LIKELY if asked_for else _CERTAIN) or own_case or named or coded
    if tool.writes:
        return asked_for and (own_case or intent is Intent.CREATE) and fit > knowledge
    return fit + 0.1 > knowledge if own_case else fit >= _CERTAIN and fit > knowledge + 0.05
