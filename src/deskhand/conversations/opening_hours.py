"""Parses staff's opening hours, by weekday with exceptions by date, and finds the next opening."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime, time, timedelta
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
DAYS = tuple(name[:3] for name in _WEEKDAYS)
_TIME = r"(\d{1,2})(?:[:.]([0-5]\d))?"
_SPAN = re.compile(rf"\s*{_TIME}\s*[-–]\s*{_TIME}\s*", re.ASCII)
_DAY = timedelta(days=1)
_DAYS_AHEAD = 400


def _parse_day(name: str) -> str:
    name = name.strip().lower()
    if name in DAYS or name in _WEEKDAYS:
        return name[:3]
    try:
        return date.fromisoformat(name).isoformat()
    except ValueError:
        raise ValueError("Use a weekday (mon to sun), or a date such as 2026-12-24.") from None


def _parse_span(text: str) -> str:
    match = _SPAN.fullmatch(text)
    parts = [int(part or 0) for part in match.groups()] if match else []
    if not parts or parts[0] > 23 or parts[2:] > [24, 0] or parts[:2] == parts[2:]:
        raise ValueError("Write a span as 09:00-17:00, or 00:00-24:00 for the whole day.")
    return "{:02}:{:02}-{:02}:{:02}".format(*parts)


def _split_spans(spans: Any) -> Any:
    if isinstance(spans, str):
        return [span for span in re.split("[,;]", spans) if span.strip()]
    return [] if spans is None else spans


OpeningHours = dict[
    Annotated[str, AfterValidator(_parse_day)],
    Annotated[
        list[Annotated[str, AfterValidator(_parse_span)]],
        Field(max_length=24),
        BeforeValidator(_split_spans),
    ],
]


def is_closed(hours: Mapping[str, Sequence[str]], now: datetime) -> bool:
    """Return whether staff are away. `now` is local time."""
    local = now.replace(tzinfo=None)
    spans = _spans_from(hours, now.date() - _DAY, days=2) if hours else [(local, local + _DAY)]
    return not any(start <= local < end for start, end in spans)


def closed_until(hours: Mapping[str, Sequence[str]], now: datetime) -> datetime | None:
    """Return when staff are back, or None if they are in, or never return. `now` is local time."""
    for start, end in _spans_from(hours, now.date() - _DAY):
        if end > now.replace(tzinfo=None):
            return start.replace(tzinfo=now.tzinfo) if start > now.replace(tzinfo=None) else None
    return None


def _spans_from(
    hours: Mapping[str, Sequence[str]], first: date, days: int = _DAYS_AHEAD
) -> Iterator[tuple[datetime, datetime]]:
    # With only holidays named, every other day is open.
    usual = [] if any(day in hours for day in DAYS) else ["00:00-24:00"]
    for day in (first + _DAY * offset for offset in range(days)):
        midnight = datetime.combine(day, time())
        for span in sorted(hours.get(day.isoformat(), hours.get(DAYS[day.weekday()], usual))):
            start, end = (_since_midnight(part) for part in span.split("-"))
            yield midnight + start, midnight + (end if end > start else end + _DAY)


def _since_midnight(text: str) -> timedelta:
    return timedelta(hours=int(text[:2]), minutes=int(text[3:]))
