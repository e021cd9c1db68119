"""Parses dates and times of day in English and German sentences.

Date libraries guess where a sentence is unclear, and a guess here would become a booking.
This reads the plain forms only. Whatever is left is asked for.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, time, timedelta
from typing import TypeVar

from deskhand.keyless.words import MASK, NUMBER_WORDS, index_words, word_re
from deskhand.language.detection import guess_language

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


def expand_ranges(text: str) -> str:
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


def corrected_month(text: str) -> int | None:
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
        count = parts["count"].lower()
        days = int(count) if count.isdecimal() else NUMBER_WORDS.get(count, 1)
        days *= -1 if "ago" in parts else 1
        return today + timedelta(days=days * (7 if parts["weeks"] else 1))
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
