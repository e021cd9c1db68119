"""Parses dates, times and durations in English and German, and assigns them to slots.

Date libraries guess where a sentence is unclear, and a guess here would become a booking.
This reads the plain forms only. Whatever is left is asked for.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import TypeVar

from deskhand.keyless.english_or_german import guess_language
from deskhand.keyless.glossary import concepts
from deskhand.keyless.intents import is_correction
from deskhand.keyless.slots import DATE_TYPES, NUMBER_TYPES, TIME_TYPES, Slot, SlotType
from deskhand.keyless.state import DraftCall
from deskhand.keyless.words import MASK, NUMBER_WORDS, humanize, index_words, word_re

_MONTHS = index_words(
    "january,januar,jänner,jan february,februar,feb march,märz,mar april,apr may,mai june,juni,jun "
    "july,juli,jul august,aug september,sept,sep october,oktober,oct,okt november,nov "
    "december,dezember,dec,dez",
    start=1,
)
_WEEKDAYS = index_words(
    "monday,montag tuesday,tue,tues,dienstag wednesday,wed,wensday,mittwoch "
    "thursday,thu,thurs,donnerstag friday,fri,freitag saturday,samstag,sonnabend sunday,sonntag"
)
_NEAR_DAYS = index_words(
    "vorgestern yesterday,gestern today,tonight,heute "
    "tomorrow,tomorow,tommorow,tommorrow,tmrw,morgen",
    start=-2,
)
_MONTH, _WEEKDAY = "|".join(_MONTHS), "|".join(_WEEKDAYS)
_COUNT = rf"\d{{1,3}}|an?|einem|einer|{'|'.join(NUMBER_WORDS)}"
_ORDINAL = r"(?P<day>\d\d?)(?:\.|st|nd|rd|th)?"
_YEAR = r"(?:,? (?P<year>(?:19|20)\d\d))?"
_LATE = re.compile(r"tonight|evening|afternoon|abends?\b|nachmittags?\b", re.I)
_EARLY = re.compile(r"(?<!good )morning|\bmorgens|\bfrüh\b|vormittags?\b", re.I)
_AM = re.compile(r"(?<= )am(?= )")  # "für 2 am Montag" names no hour
_NO_DAY = word_re(r"good (?:morning|afternoon|evening)|guten (?:morgen|abend)|am morgen")
_LATER_WEEK = word_re(r"(?:next|(?P<second>über)?nächste[rn]?|kommende[rn]?) (?:week|woche)")
_EARLIER_WEEK = word_re(r"(?:last|letzte[rn]?|vorige[rn]?|vergangene[rn]?) (?:week|woche)")
_UNTIL = r" ?(?:-|\u2013|to|until|till|through|bis(?: zum)?) ?(?:the )?"
_DAY = r"\d\d?(?:\.|st|nd|rd|th)?"
# A range names its month, or its half of the day, only once.
_RANGES = [
    (word_re(rf"({_DAY}){_UNTIL}({_DAY}) ?(?:of )?({_MONTH})"), r"\1 \3 - \2 \3"),
    (
        word_re(rf"({_MONTH}) ({_DAY}){_UNTIL}({_DAY})(?! ?(?:[ap]m|uhr|{_MONTH}))"),
        r"\2 \1 - \3 \1",
    ),
    (word_re(rf"(\d\d?\.){_UNTIL}(\d\d?\.)(\d\d?\.(?:\d{{4}})?)"), r"\1\3 - \2\3"),
    (word_re(rf"(\d\d?(?::\d\d)?){_UNTIL}(\d\d?(?::\d\d)?) ?(uhr)"), r"\1 \3 - \2 \3"),
    (word_re(rf"([1-7](?::\d\d)?){_UNTIL}([2-9](?::\d\d)?) ?(pm)"), r"\1 \3 - \2 \3"),
]
_FORTNIGHT = word_re("a fortnight")
_LAST_AFTERNOON_HOUR = 5
_BARE_MONTH = word_re(rf"(?<!not )(?<!nicht )(?<!statt )(?<!of )(?-i:(?!may))(?:{_MONTH})(?! i\b)")

T = TypeVar("T")


@dataclass(frozen=True)
class ParsedDates:
    days: list[date]
    clocks: list[time]
    mentions_day: bool  # also true if it was unclear which
    mentions_time: bool
    rest: str  # the text with them blanked out, so that the 20 of 20:00 is no number of guests


def _expand_ranges(text: str) -> str:
    """Write both ends of a range in full: "3 to 5 May" becomes "3 May - 5 May"."""
    text = _FORTNIGHT.sub("2 weeks", text)
    for pattern, replacement in _RANGES:
        text = pattern.sub(replacement, text)
    return text


def parse_dates(text: str, today: date, *, past: bool = False) -> ParsedDates:
    """Find a text's dates and times. With `past`, "3 May" is the last such day, not the next."""
    text = _NO_DAY.sub(lambda match: MASK * len(match[0]), text)
    late, early = bool(_LATE.search(text)), bool(_EARLY.search(text))
    days, rest = _extract(text, _DATES, lambda match: _calendar_day(match, today, past))
    relative, rest = _extract(rest, _RELATIVE_DAYS, lambda match: _relative_day(match, today))
    weekdays, dayless = _extract(rest, _NAMED_DAYS, lambda match: _weekday(match, today, past))
    german = guess_language([text], "en") == "de"
    timed = _AM.sub(MASK * len("am"), dayless) if german else dayless
    clocks, rest = _extract(timed, _TIMES, lambda match: _parse_time(match, late=late, early=early))
    days += relative
    # In "Friday, 6 November" the weekday only describes the date.
    described = {day.weekday() for _, day in days}
    for place, day in weekdays:
        if day.weekday() not in described:
            # In "Friday to Monday" the Monday is the one after that Friday.
            ends_range = days and day < days[-1][1] and re.search(f"{_UNTIL}$", text[:place])
            days.append((place, day + timedelta(weeks=1) if ends_range else day))
    return ParsedDates(_in_order(days), _in_order(clocks), dayless != text, rest != timed, rest)


def _corrected_month(text: str) -> int | None:
    """Return the month of a correction that names no day, ignoring the month that it takes back."""
    months = {_MONTHS[name.lower()] for name in _BARE_MONTH.findall(text)}
    return months.pop() if len(months) == 1 else None


def _extract(
    text: str, patterns: list[re.Pattern[str]], read: Callable[[re.Match[str]], T | None]
) -> tuple[list[tuple[int, T]], str]:
    found = []
    for pattern in patterns:
        for match in pattern.finditer(text):
            with suppress(ValueError):  # such as 31 February
                if (value := read(match)) is not None:
                    found.append((match.start(), value))
        text = pattern.sub(lambda match: MASK * len(match[0]), text)
    return found, text


def _in_order(found: list[tuple[int, T]]) -> list[T]:
    return list(dict.fromkeys(value for _, value in sorted(found, key=lambda pair: pair[0])))


_DATES = [
    word_re(r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)"),
    word_re(r"(?P<day>\d\d?)\.(?P<month>0?[1-9]|1[0-2])\.(?P<year>\d{4})?"),
    # In "for 4 November 5" either number could be the day. It is blanked out and asked for.
    word_re(rf"\d\d? (?:{_MONTH}) \d\d?(?:st|nd|rd|th)?(?! ?(?:[ap]m|uhr))"),
    word_re(rf"{_ORDINAL} ?(?:of )?(?P<month>{_MONTH})(?! (?:be|not|have|work)\b){_YEAR}"),
    word_re(rf"(?P<month>{_MONTH})\.? (?:the )?{_ORDINAL}(?! ?(?:[ap]m|uhr)){_YEAR}"),
    word_re(
        r"(?:the|am|den) (?P<day>\d\d?)(?:st|nd|rd|th|(?<!the \d)(?<!the \d\d)\.)(?! one| floor)"
    ),
]
_SPAN = rf"(?P<count>{_COUNT}) (?:days?|tag(?:en)?|(?P<weeks>weeks?|wochen?))"
_RELATIVE_DAYS = [
    word_re(r"(?P<after>day after tomorrow|übermorgen)"),
    word_re(r"(?P<before>day before yesterday)|last night"),
    word_re(rf"{_SPAN} (?P<ago>ago)"),
    word_re(rf"(?P<ago>vor) {_SPAN}"),
    word_re(rf"(?:in )?{_SPAN} from (?:today|now)"),
    word_re(rf"(?:(?:heute|today) )?in {_SPAN}"),
    word_re(rf"(?P<near>heute(?= morgen)|{'|'.join(_NEAR_DAYS)})(?: morgen)?"),
    word_re(r"this (?:morning|afternoon|evening)"),
]
_NAMED_DAYS = [
    word_re(
        r"(?:(?P<last>last|letzten|vergangenen|vorigen) |"
        r"(?P<next>next|nächste[nr]|kommende[nr]) )?"
        rf"(?P<name>{_WEEKDAY})(?: ?(?:morgen|abend|(?:vor|nach)?mittag))?"
    )
]
_HOUR = rf"(?P<hour>\d\d?|{'|'.join(NUMBER_WORDS)})"
_OFFSETS = {"halb": -30, "half past": 30, "half": 30, "quarter past": 15, "quarter to": -15}
_OFFSETS |= {"viertel nach": 15, "viertel vor": -15}
_TIMES = [
    word_re(rf"(?P<offset>{'|'.join(_OFFSETS)}) {_HOUR}(?: ?(?P<half>[ap])\.?m\.?| uhr)?"),
    word_re(rf"{_HOUR}(?:[:.](?P<minute>\d\d))? ?(?:(?P<half>[ap])\.?m\.?|uhr|o'clock)"),
    word_re(r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::00|h)?"),
    # Not before a capitalised word, as in "at 12 Main Street" or "um 20 Euro".
    word_re(rf"(?:at|um|gegen) {_HOUR}(?:\.(?P<minute>\d\d))?(?! (?-i:[A-ZÄÖÜ][a-zäöüß]))"),
    word_re(r"(?P<noon>noon|midday|mittags)"),
]


def _calendar_day(match: re.Match[str], today: date, past: bool) -> date | None:
    if not match.groupdict():
        return None
    day = int(match["day"])
    if "month" not in match.groupdict():
        if past:
            previous = today.replace(day=1) - timedelta(days=1)
            return (today if day <= today.day else previous).replace(day=day)
        following = today.replace(day=1) + timedelta(days=31)
        return (today if day >= today.day else following).replace(day=day)
    month = _MONTHS.get(match["month"].lower()) or int(match["month"])
    passed = (month, day) < (today.month, today.day)
    to_come = (month, day) > (today.month, today.day)
    year = match["year"] or (today.year - to_come if past else today.year + passed)
    return date(int(year), month, day)


def _relative_day(match: re.Match[str], today: date) -> date:
    parts = match.groupdict()
    if "count" in parts:
        return today + timedelta(days=_days_in(match) * (-1 if "ago" in parts else 1))
    if "before" in parts:
        return today - timedelta(days=2 if parts["before"] else 1)
    near = _NEAR_DAYS.get(parts.get("near", "").lower(), 0)
    return today + timedelta(days=2 if "after" in parts else near)


def _weekday(match: re.Match[str], today: date, past: bool) -> date | None:
    ahead = (_WEEKDAYS.get(match["name"].lower(), today.weekday()) - today.weekday()) % 7
    if _EARLIER_WEEK.search(match.string):
        return today + timedelta(days=(today.weekday() + ahead) % 7 - today.weekday() - 7)
    if match["last"] or (past and ahead and not match["next"]):
        return today + timedelta(days=ahead - 7)
    if week := _LATER_WEEK.search(match.string):
        monday = today + timedelta(days=(14 if week["second"] else 7) - today.weekday())
        return monday + timedelta(days=(today.weekday() + ahead) % 7)
    if match["next"]:
        return today + timedelta(days=ahead or 7)
    return today + timedelta(days=ahead) if ahead else None  # today, or in a week?


def _parse_time(match: re.Match[str], *, late: bool, early: bool) -> time | None:
    parts = match.groupdict()
    if "noon" in parts:
        return time(12)
    written = parts["hour"].lower()
    hour, minute = NUMBER_WORDS.get(written) or int(written), int(parts.get("minute") or 0)
    if offset := _OFFSETS.get(parts.get("offset", "").lower()):
        hour, minute = divmod(hour * 60 + offset, 60)
        hour = hour or 12
    if half := parts.get("half"):
        late, early = half.lower() == "p", half.lower() == "a"
    if hour > 12 or written.startswith("0"):
        return time(hour, minute)
    if half:
        return time(hour % 12 + 12 * late, minute)
    if late != early:
        return None if hour == 12 else time(hour + 12 * late, minute)
    if 1 <= hour <= _LAST_AFTERNOON_HOUR and not early:
        return time(hour + 12, minute)
    # "At 7" and "7:30" may be in the morning or in the evening.
    german = "uhr" in match[0].lower() or match.string[: match.start()].lower().endswith("um ")
    earliest = 7 if german else 9 if minute else 10
    return time(hour, minute) if hour >= earliest else None


# The rest assigns what was parsed to slots.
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
_RANGE = re.compile(r"\| ?(?:-|to|until|till|through|bis(?: einschließlich)?) ?\|")
_AND = re.compile(r"\| (?:and|und) \|")
_ONE = word_re(r"for the (?:day|night)")
_RECENT = timedelta(days=90)
_REPLACES = word_re(r"instead of|rather than|(?:an)?statt|not|nicht")


def parse_slot_dates(slots: list[Slot], text: str, today: date) -> ParsedDates:
    """Parse dates, as past ones if the slots or the text are about something that happened."""
    text = _expand_ranges(text)
    dated = [s for s in slots if s.kind in DATE_TYPES and "birth" not in s.cues]
    ahead, back = parse_dates(text, today), parse_dates(text, today, past=True)
    if dated and all(_PAST_EVENT.search(f"{humanize(s.name)} {s.description}") for s in dated):
        return back
    # Told in the past tense, 3 May is last week and not in 51 weeks.
    recent = all(today - day < _RECENT for day in back.days)
    distant = all(day - today > _RECENT for day in ahead.days)
    return back if recent and distant and _PAST_TENSE.search(text) else ahead


def fill_date_slots(draft: DraftCall, slots: list[Slot], dates: ParsedDates, now: datetime) -> None:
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
    if not days and is_correction(dates.rest) and (month := _corrected_month(dates.rest)):
        _change_month(month, draft.days, names, now.date())
    if days or not dates.days:
        _assign(draft, names, days, dates, times=False)
    if len(names) == 2 and names[0] in draft.days and len(days) < 2:
        if length := _LENGTH.search(dates.rest):
            stay = timedelta(days=_days_in(length))
            draft.days[names[1]] = (date.fromisoformat(draft.days[names[0]]) + stay).isoformat()
        elif len(clocks) == 2:
            draft.days.setdefault(names[1], draft.days[names[0]])
    timed = [s.name for s in slots if s.kind in TIME_TYPES]
    length_of = next((s for s in slots if _unit_in_minutes(s)), None)
    if len(timed) == 1 and len(clocks) == 2 and _RANGE.search(dates.rest):
        start, end = (clock.hour * 60 + clock.minute for clock in dates.clocks)
        if length_of and start < end and (end - start) % _unit_in_minutes(length_of) == 0:
            draft.arguments[length_of.name] = (end - start) // _unit_in_minutes(length_of)
            clocks = clocks[:1]
    _assign(draft, timed, clocks, dates, times=True)
    write_date_arguments(draft, slots, now)


def _fill_duration(draft: DraftCall, slots: list[Slot], days: list[str], rest: str) -> list[str]:
    """Fill the nights or days from "for a week" or "Monday to Thursday". Return the dates left."""
    counts = (s for s in slots if s.kind is SlotType.INTEGER)
    stay = next((s for s in counts if concepts(s.name) & {"night", "day"}), None)
    if stay and _ONE.search(rest):
        draft.arguments[stay.name] = 1
    if stay and len(days) == 2 and any(each.search(rest) for each in (_RANGE, _END, _AND)):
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


def write_date_arguments(draft: DraftCall, slots: list[Slot], now: datetime) -> None:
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
    draft: DraftCall, names: list[str], found: list[str], dates: ParsedDates, *, times: bool
) -> None:
    parts, rest = draft.clocks if times else draft.days, dates.rest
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
    elif (dates.mentions_time if times else dates.mentions_day) and len(names) == 1:
        # An unclear correction must not leave the old value standing.
        parts.pop(names[0], None)
        draft.arguments.pop(names[0], None)
