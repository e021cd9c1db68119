"""Assigns a message's dates, times and durations to slots."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta

from deskhand.keyless.date_parser import ParsedDates, corrected_month, expand_ranges, parse_dates
from deskhand.keyless.glossary import concepts
from deskhand.keyless.intents import is_correction
from deskhand.keyless.slots import DATE_TYPES, NUMBER_TYPES, TIME_TYPES, Slot, SlotType
from deskhand.keyless.state import DraftCall
from deskhand.keyless.words import NUMBER_WORDS, humanize, word_re

_LENGTH = word_re(
    rf"(?<!in )(?P<count>\d\d?|an?|eine|{'|'.join(NUMBER_WORDS)}) "
    r"(?:nights?|nacht|nächte|(?P<weeks>weeks?|wochen?))"
)
_END = word_re(
    r"until|till|through|check(?:ing)?[- ]?out|leav\w+|return\w*|back|end|bis|abreise\w*"
)
_PAST_EVENT = word_re(
    r"happened|occurred|incident|accident|loss|lost|bought|purchased?|noticed|was|were|did|"
    r"passiert\w*|(?:schadens?|unfall|kauf|verlust|ablese|vorfalls?)(?:datum|tag)?|gekauft|"
    r"verloren|aufgetreten|bemerkt|wurde|war"
)
_PAST_TENSE = word_re(r"was|were|had|did|\w{3,}ed|war|waren|wurden?|hatten?|\w*ge\w{3,}(?:t|en)")
_SPAN = re.compile(r"\| ?(?:-|to|until|till|through|bis(?: einschließlich)?) ?\|")
_AND = re.compile(r"\| (?:and|und) \|")
_ONE = word_re(r"for the (?:day|night)")
_RECENT = timedelta(days=90)
_REPLACES = word_re(r"instead of|rather than|(?:an)?statt|not|nicht")


def parse_slot_dates(slots: Sequence[Slot], text: str, today: date) -> ParsedDates:
    """Parse dates, as past ones if the slots or the text are about something that happened."""
    text = expand_ranges(text)
    dated = [s for s in slots if s.kind in DATE_TYPES and "birth" not in s.cues]
    ahead, back = parse_dates(text, today), parse_dates(text, today, past=True)
    if dated and all(_PAST_EVENT.search(f"{humanize(s.name)} {s.description}") for s in dated):
        return back
    # Told in the past tense, 3 May is last week and not in 51 weeks.
    recent = all(today - day < _RECENT for day in back.days)
    distant = all(day - today > _RECENT for day in ahead.days)
    return back if recent and distant and _PAST_TENSE.search(text) else ahead


def fill_date_slots(
    draft: DraftCall, slots: Sequence[Slot], dates: ParsedDates, now: datetime
) -> None:
    days = [day.isoformat() for day in dates.days]
    clocks = [f"{clock:%H:%M}" for clock in dates.clocks]
    dated = [s for s in slots if s.kind in DATE_TYPES]
    if birth := next((s for s in dated if "birth" in s.cues), None):
        dated.remove(birth)
        if past := [day for day in days if day < now.date().isoformat()]:
            draft.days[birth.name] = past[0]
            days.remove(past[0])
    names = [s.name for s in dated]
    if len(names) == 1:
        days = _fill_duration(draft, slots, days, dates.rest)
    if not days and is_correction(dates.rest) and (month := corrected_month(dates.rest)):
        _change_month(month, draft.days, names, now.date())
    if days or not dates.days:
        _assign(draft, draft.days, names, days, dates.mentions_day, dates.rest)
    if len(names) == 2 and names[0] in draft.days and len(days) < 2:
        if length := _LENGTH.search(dates.rest):
            stay = timedelta(days=_days_in(length))
            draft.days[names[1]] = (date.fromisoformat(draft.days[names[0]]) + stay).isoformat()
        elif len(clocks) == 2:
            draft.days.setdefault(names[1], draft.days[names[0]])
    timed = [s.name for s in slots if s.kind in TIME_TYPES]
    length_of = next((s for s in slots if _unit_in_minutes(s)), None)
    if len(timed) == 1 and len(clocks) == 2 and _SPAN.search(dates.rest):
        start, end = (clock.hour * 60 + clock.minute for clock in dates.clocks)
        if length_of and start < end and (end - start) % _unit_in_minutes(length_of) == 0:
            draft.arguments[length_of.name] = (end - start) // _unit_in_minutes(length_of)
            clocks = clocks[:1]
    _assign(draft, draft.clocks, timed, clocks, dates.mentions_time, dates.rest)
    write_date_arguments(draft, slots, now)


def _fill_duration(
    draft: DraftCall, slots: Sequence[Slot], days: list[str], rest: str
) -> list[str]:
    """Fill the nights or days from "for a week" or "Monday to Thursday". Return the dates left."""
    counts = (s for s in slots if s.kind is SlotType.INTEGER)
    stay = next((s for s in counts if concepts(s.name) & {"night", "day"}), None)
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


def _change_month(month: int, parts: dict[str, str], names: list[str], today: date) -> None:
    """Move the dates to another month and keep their days, as after "I meant December"."""
    for name in parts.keys() & names:
        day = date.fromisoformat(parts[name]).day
        with suppress(ValueError):  # such as 31 February
            passed = (month, day) < (today.month, today.day)
            parts[name] = date(today.year + passed, month, day).isoformat()


def _unit_in_minutes(slot: Slot) -> int:
    """Return the slot's unit in minutes if it is a length of time, and else 0."""
    if slot.kind not in NUMBER_TYPES:
        return 0
    return 1 if "minute" in slot.cues else 60 * ("hour" in slot.cues)


def write_date_arguments(draft: DraftCall, slots: Sequence[Slot], now: datetime) -> None:
    """Turn the dates and times that the draft has collected into its arguments."""
    for slot in slots:
        day, clock = draft.days.get(slot.name), draft.clocks.get(slot.name)
        if slot.kind is SlotType.DATETIME:
            if day and clock:
                local = datetime.combine(date.fromisoformat(day), time.fromisoformat(clock))
                draft.arguments[slot.name] = local.replace(tzinfo=now.tzinfo).isoformat()
        elif day or clock:
            draft.arguments[slot.name] = day or clock


def _assign(
    draft: DraftCall,
    parts: dict[str, str],
    names: list[str],
    found: list[str],
    mentioned: bool,
    rest: str,
) -> None:
    if len(found) == 2 and (len(names) == 1 or _REPLACES.search(rest)):
        # "Friday instead of Thursday"
        known = {str(parts.get(name) or draft.arguments.get(name)): name for name in names}
        old, new = found if found[0] in known else reversed(found)
        if old in known:
            parts[known[old]] = new
            return
        if len(names) == 1 and re.search(r"\b(?:from|vo[nm]) \|.*\b(?:to|auf) (?:\w+ )?\|", rest):
            found = found[1:]
    if len(found) == len(names):
        parts.update(zip(names, found, strict=True))
    elif len(found) == 1 and names:
        usual = names[-1] if _END.search(rest) else names[0]
        parts[draft.asked if draft.asked in names else usual] = found[0]
    elif mentioned and len(names) == 1:
        # An unclear correction must not leave the old value standing.
        parts.pop(names[0], None)
        draft.arguments.pop(names[0], None)
