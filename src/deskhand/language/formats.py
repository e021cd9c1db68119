"""Writes dates, times and numbers as a language does, with Babel's data."""

import re
from datetime import date, datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

from babel import dates, numbers

_NAME_DIRECTIVE = re.compile(r"%%|%([aAbBh])")
_DAY_DIRECTIVE = re.compile(r"%-?[de]")


def format_day(day: date, language: str) -> str:
    return dates.format_date(day, "full", locale=language)


def format_moment(moment: datetime, language: str) -> str:
    """Return the day, the time on a 24-hour clock and, if the moment has one, its zone."""
    clock = moment.time().isoformat("seconds" if moment.second else "minutes")
    zone = f" ({_zone_name(moment, language)})" if moment.tzinfo else ""
    return f"{format_day(moment.date(), language)}, {clock}{zone}"


def _zone_name(moment: datetime, language: str) -> str:
    """Return the zone's abbreviation where the language uses one, and else its city."""
    name = moment.tzname() or ""
    has_city = isinstance(moment.tzinfo, ZoneInfo) and "/" in moment.tzinfo.key.removeprefix("Etc/")
    if not has_city or (language in ("en", "de") and name.isalpha()):
        return name
    own = dates.get_timezone_name(moment, "short", locale=language)
    if own.isalpha():
        return own
    return dates.get_timezone_location(moment, locale=language, return_city=True)


def format_plain_number(number: float, language: str) -> str:
    """Return a number with the language's decimal sign. It may be an id, so nothing is grouped."""
    return str(number).replace(".", numbers.get_decimal_symbol(language))


def format_amount(amount: Decimal, language: str) -> str:
    """Return an amount with its digits grouped, and with exactly the decimals that it has."""
    whole, _, decimals = f"{abs(amount):f}".partition(".")
    text = numbers.format_decimal(int(whole), locale=language)
    if decimals:
        text += numbers.get_decimal_symbol(language) + decimals
    return f"-{text}" if amount < 0 else text


def with_local_names(pattern: str, day: date, language: str) -> str:
    """Return a `strftime` pattern with the names of the weekday and the month filled in."""
    # Ukrainian and Polish inflect a month that follows a day.
    month = "M" if _DAY_DIRECTIVE.search(pattern) else "L"
    fields = {"a": "EEE", "A": "EEEE", "b": month * 3, "h": month * 3, "B": month * 4}

    def name(directive: re.Match[str]) -> str:
        return dates.format_date(day, fields[directive[1]], language) if directive[1] else "%%"

    return _NAME_DIRECTIVE.sub(name, pattern)
