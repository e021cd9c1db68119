"""Gives a message's days and times to parameters."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta

from deskhand.keyless.draft import Draft
from deskhand.keyless.glossary import concepts
from deskhand.keyless.moments import Moments, find_moments, month_meant, spelled_out
from deskhand.keyless.parameters import Kind, Parameter
from deskhand.keyless.wishes import corrects
from deskhand.keyless.words import NUMBER_WORDS, spoken, whole

_LENGTH = whole(
    rf"(?<!in )(?P<count>\d\d?|an?|eine|{'|'.join(NUMBER_WORDS)}) "
    r"(?:nights?|nacht|nächte|(?P<weeks>weeks?|wochen?))"
)
_END = whole(r"until|till|through|check(?:ing)?[- ]?out|leav\w+|return\w*|back|end|bis|abreise\w*")
_BYGONE = whole(
    r"happened|occurred|incident|accident|loss|lost|bought|purchased?|noticed|was|were|did|"
    r"passiert\w*|(?:schadens?|unfall|kauf|verlust|ablese|vorfalls?)(?:datum|tag)?|gekauft|"
    r"verloren|aufgetreten|bemerkt|wurde|war"
)
_PAST_TENSE = whole(r"was|were|had|did|\w{3,}ed|war|waren|wurden?|hatten?|\w*ge\w{3,}(?:t|en)")
_SPAN = re.compile(r"\| ?(?:-|to|until|till|through|bis(?: einschließlich)?) ?\|")
_AND = re.compile(r"\| (?:and|und) \|")
_ONE = whole(r"for the (?:day|night)")
_RECENT = timedelta(days=90)
_REPLACES = whole(r"instead of|rather than|(?:an)?statt|not|nicht")


def moments_for(parameters: Sequence[Parameter], text: str, today: date) -> Moments:
    """Looks back if the parameters ask when something happened, or the message tells of it."""
    text = spelled_out(text)
    dated = [p for p in parameters if p.kind in (Kind.DAY, Kind.MOMENT) and "birth" not in p.cues]
    ahead, back = find_moments(text, today), find_moments(text, today, past=True)
    if dated and all(_BYGONE.search(f"{spoken(p.name)} {p.description}") for p in dated):
        return back
    # Told in the past tense, 3 May is last week and not in 51 weeks.
    recent = all(today - day < _RECENT for day in back.days)
    distant = all(day - today > _RECENT for day in ahead.days)
    return back if recent and distant and _PAST_TENSE.search(text) else ahead


def fill_moments(
    draft: Draft, parameters: Sequence[Parameter], moments: Moments, now: datetime
) -> None:
    days = [day.isoformat() for day in moments.days]
    clocks = [f"{clock:%H:%M}" for clock in moments.clocks]
    dated = [p for p in parameters if p.kind in (Kind.DAY, Kind.MOMENT)]
    if birth := next((p for p in dated if "birth" in p.cues), None):
        dated.remove(birth)
        if past := [day for day in days if day < now.date().isoformat()]:
            draft.days[birth.name] = past[0]
            days.remove(past[0])
    names = [p.name for p in dated]
    if len(names) == 1:
        days = _take_stay(draft, parameters, days, moments.rest)
    if not days and corrects(moments.rest) and (month := month_meant(moments.rest)):
        _move_to(month, draft.days, names, now.date())
    if days or not moments.days:
        _place(draft, draft.days, names, days, moments.mentions_day, moments.rest)
    if len(names) == 2 and names[0] in draft.days and len(days) < 2:
        if length := _LENGTH.search(moments.rest):
            stay = timedelta(days=_days_in(length))
            draft.days[names[1]] = (date.fromisoformat(draft.days[names[0]]) + stay).isoformat()
        elif len(clocks) == 2:
            draft.days.setdefault(names[1], draft.days[names[0]])
    timed = [p.name for p in parameters if p.kind in (Kind.CLOCK, Kind.MOMENT)]
    length_of = next((p for p in parameters if _unit_of(p)), None)
    if len(timed) == 1 and len(clocks) == 2 and _SPAN.search(moments.rest):
        start, end = (clock.hour * 60 + clock.minute for clock in moments.clocks)
        if length_of and start < end and (end - start) % _unit_of(length_of) == 0:
            draft.arguments[length_of.name] = (end - start) // _unit_of(length_of)
            clocks = clocks[:1]
    _place(draft, draft.clocks, timed, clocks, moments.mentions_clock, moments.rest)
    write_moments(draft, parameters, now)


def _take_stay(
    draft: Draft, parameters: Sequence[Parameter], days: list[str], rest: str
) -> list[str]:
    """Counts the nights or days of "for a week" or "Monday to Thursday". Returns the days left."""
    counts = (p for p in parameters if p.kind is Kind.INTEGER)
    stay = next((p for p in counts if concepts(p.name) & {"night", "day"}), None)
    if stay and _ONE.search(rest):
        draft.arguments[stay.name] = 1
    if stay and len(days) == 2 and any(each.search(rest) for each in (_SPAN, _END, _AND)):
        first, last = map(date.fromisoformat, days)
        if last < first <= last + timedelta(weeks=1):  # two weekdays, each read as the next such
            last += timedelta(weeks=1)
        nights, in_days = (last - first).days, "day" in concepts(stay.name)
        if nights > 0 and (not _AND.search(rest) or _END.search(rest) or (in_days and nights == 1)):
            draft.arguments[stay.name] = nights + in_days
        return days[:1]
    if stay and (length := _LENGTH.search(rest)) and length["weeks"]:
        draft.arguments[stay.name] = _days_in(length)
    return days


def _days_in(length: re.Match[str]) -> int:
    count = length["count"].lower()
    number = int(count) if count.isdecimal() else NUMBER_WORDS.get(count, 1)
    return number * (7 if length["weeks"] else 1)


def _move_to(month: int, halves: dict[str, str], names: list[str], today: date) -> None:
    """After "I meant December", the days of the month stay."""
    for name in halves.keys() & names:
        day = date.fromisoformat(halves[name]).day
        with suppress(ValueError):  # such as 31 February
            passed = (month, day) < (today.month, today.day)
            halves[name] = date(today.year + passed, month, day).isoformat()


def _unit_of(parameter: Parameter) -> int:
    """In minutes, if the parameter is a length of time, and else 0."""
    if parameter.kind not in (Kind.INTEGER, Kind.NUMBER):
        return 0
    return 1 if "minute" in parameter.cues else 60 * ("hour" in parameter.cues)


def write_moments(draft: Draft, parameters: Sequence[Parameter], now: datetime) -> None:
    """Turns the halves that are known into arguments."""
    for parameter in parameters:
        day, clock = draft.days.get(parameter.name), draft.clocks.get(parameter.name)
        if parameter.kind is Kind.MOMENT:
            if day and clock:
                local = datetime.combine(date.fromisoformat(day), time.fromisoformat(clock))
                draft.arguments[parameter.name] = local.replace(tzinfo=now.tzinfo).isoformat()
        elif day or clock:
            draft.arguments[parameter.name] = day or clock


def _place(
    draft: Draft,
    halves: dict[str, str],
    names: list[str],
    found: list[str],
    mentioned: bool,
    rest: str,
) -> None:
    if len(found) == 2 and (len(names) == 1 or _REPLACES.search(rest)):
        # "Friday instead of Thursday"
        known = {str(halves.get(name) or draft.arguments.get(name)): name for name in names}
        old, new = found if found[0] in known else reversed(found)
        if old in known:
            halves[known[old]] = new
            return
        if len(names) == 1 and re.search(r"\b(?:from|vo[nm]) \|.*\b(?:to|auf) (?:\w+ )?\|", rest):
            found = found[1:]
    if len(found) == len(names):
        halves.update(zip(names, found, strict=True))
    elif len(found) == 1 and names:
        usual = names[-1] if _END.search(rest) else names[0]
        halves[draft.asked if draft.asked in names else usual] = found[0]
    elif mentioned and len(names) == 1:
        # An unclear correction must not leave the old value standing.
        halves.pop(names[0], None)
        draft.arguments.pop(names[0], None)
