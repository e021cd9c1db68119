"""Takes a call's values from a message. The model may point at words, but never supply them."""

import re
from collections.abc import Sequence
from datetime import date, datetime, time
from typing import Any

from deskhand.llm.guided import words
from deskhand.llm.guided.draft import Draft
from deskhand.llm.guided.moments import Moments, find_moments
from deskhand.llm.guided.parameters import Kind, Parameter
from deskhand.llm.guided.prompts import Prompts

_MAX_CANDIDATES = 12


async def fill(
    draft: Draft, parameters: Sequence[Parameter], message: str, now: datetime, prompts: Prompts
) -> Draft:
    """A copy of the draft, with what the message adds or corrects."""
    draft = draft.model_copy(deep=True)
    moments = find_moments(message, now.date())
    asked = next((p for p in parameters if p.name == draft.asked), None)
    if asked and (answer := _plain_answer(asked, message, moments)) is not None:
        draft.arguments[asked.name] = answer
        return draft
    _fill_moments(draft, parameters, moments, now)
    candidates = {}
    for parameter in parameters:
        if parameter.kind is Kind.MESSAGE and parameter.required:
            draft.arguments.setdefault(parameter.name, message)
        elif parameter.kind is Kind.TEXT:
            if parameter.name not in draft.arguments:
                candidates[parameter.name] = list[Any]()
        elif found := _candidates(parameter, message, moments):
            candidates[parameter.name] = found
    if candidates:
        picked = await prompts.extract(parameters, candidates, message)
        _accept(draft, parameters, _grounded(picked, candidates, message), message)
    return draft


def _candidates(parameter: Parameter, message: str, moments: Moments) -> list[Any]:
    found: Sequence[Any] = []
    match parameter.kind:
        case Kind.EMAIL:
            found = words.find_emails(message)
        case Kind.PHONE:
            found = words.find_phones(moments.rest)
        case Kind.CODE:
            found = words.find_codes(moments.rest)
        case Kind.NUMBER:
            found = words.find_numbers(moments.rest)
        case Kind.INTEGER:
            found = [n for n in words.find_numbers(moments.rest) if isinstance(n, int)]
        case Kind.CHOICE:
            found = [o for o in parameter.options if _mentions(message, str(o))]
    return list(dict.fromkeys(found))[:_MAX_CANDIDATES]


def _mentions(message: str, option: str) -> bool:
    return any(words.find_quote(form, message) for form in (option, words.spoken(option)))


def _plain_answer(asked: Parameter, message: str, moments: Moments) -> Any:
    """The asked value, where the message is so simple that it takes no model to see it."""
    bare = message.strip(" .!")
    match asked.kind:
        case Kind.YES_NO:
            return words.yes_or_no(bare)
        case Kind.MESSAGE:
            return message
        case Kind.TEXT:
            return bare if len(bare.split()) == 1 and bare[-1].isalnum() else None
        case Kind.CODE if bare.isdecimal():
            return bare
    found = _candidates(asked, message, moments)
    if bare in found:
        return bare
    alone = len(found) == 1 and not (moments.days or moments.clocks)
    return found[0] if alone and len(bare.split()) <= 2 else None


def _grounded(
    picked: dict[str, Any], candidates: dict[str, list[Any]], message: str
) -> dict[str, Any]:
    values = {}
    for name, allowed in candidates.items():
        value = picked.get(name)
        if allowed:
            if value in allowed:
                values[name] = allowed[allowed.index(value)]
        elif isinstance(value, str) and (quote := words.find_quote(value, message)):
            values[name] = quote
    return values


def _accept(
    draft: Draft, parameters: Sequence[Parameter], values: dict[str, Any], message: str
) -> None:
    """A small model puts one value in several fields. Said once, it counts for one."""
    taken: list[str] = []
    for parameter in sorted(parameters, key=lambda p: (p.name != draft.asked, not p.required)):
        if parameter.name not in values:
            continue
        value = str(values[parameter.name])
        uses = sum(words.find_quote(value, other) is not None for other in taken)
        if uses < max(1, len(words.whole(re.escape(value)).findall(message))):
            draft.arguments[parameter.name] = values[parameter.name]
            taken.append(value)


def _fill_moments(
    draft: Draft, parameters: Sequence[Parameter], moments: Moments, now: datetime
) -> None:
    for kind, halves, mentioned, found in (
        (Kind.DAY, draft.days, moments.mentions_day, [day.isoformat() for day in moments.days]),
        (
            Kind.CLOCK,
            draft.clocks,
            moments.mentions_clock,
            [f"{clock:%H:%M}" for clock in moments.clocks],
        ),
    ):
        names = [p.name for p in parameters if p.kind in (kind, Kind.MOMENT)]
        if len(found) == len(names):
            halves.update(zip(names, found, strict=True))
        elif len(found) == 1 and names:
            halves[draft.asked if draft.asked in names else names[0]] = found[0]
        elif mentioned and len(names) == 1:
            # An unclear correction must not leave the old value standing.
            halves.pop(names[0], None)
            draft.arguments.pop(names[0], None)
    for parameter in parameters:
        day, clock = draft.days.get(parameter.name), draft.clocks.get(parameter.name)
        if parameter.kind is Kind.MOMENT:
            if day and clock:
                local = datetime.combine(date.fromisoformat(day), time.fromisoformat(clock))
                draft.arguments[parameter.name] = local.replace(tzinfo=now.tzinfo).isoformat()
        elif day or clock:
            draft.arguments[parameter.name] = day or clock
