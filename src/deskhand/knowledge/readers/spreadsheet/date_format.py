"""Writes the dates, times and durations of a sheet. A date is written as in ISO 8601."""

import re
from datetime import date, datetime, timedelta
from typing import NamedTuple

_EPOCH = date(1899, 12, 30)
_EPOCH_1904 = date(1904, 1, 1)
_DAYS = range(-693_000, 2_957_000)  # the years 1 to 9999, in either epoch
_SECONDS = {"h": 3600, "m": 60, "s": 1}
_DATE_SUFFIX = re.compile(r"^(?:[.日月年일월년]|\s?(?:г|р|r)\.)")


class Token(NamedTuple):
    """A piece of a number format's code."""

    kind: str
    text: str


def iso_to_days(text: str, from_1904: bool = False) -> float:
    """Return a date or a time in ISO 8601 as the number of days that a sheet keeps for it."""
    epoch = _EPOCH_1904 if from_1904 else _EPOCH
    moment = datetime.fromisoformat(f"{epoch}T{text}" if text[2:3] == ":" else text)
    return (moment.replace(tzinfo=None) - datetime.fromisoformat(str(epoch))) / timedelta(days=1)


def write_date(days: float, tokens: list[Token], from_1904: bool) -> str | None:
    """Write the parts of a date and time that a format shows, or None if it is out of range."""
    tokens = _name_units(tokens)
    dated = [at for at, token in enumerate(tokens) if token.kind == "day"]
    if not _DAYS.start < days < _DAYS.stop:
        return None
    places = sum(token.kind == "digit" for token in tokens)
    sign, days = ("-", -days) if days < 0 and not dated else ("", days)
    seconds, fraction = divmod(round(days * 86400 * 10**places), 10**places)
    parts = _write_time(seconds, f"{fraction:0{places}}", tokens)
    if dated:
        whole = seconds // 86400
        # Excel counts a 29 February 1900, which did not exist.
        day = (
            _EPOCH_1904 + timedelta(whole)
            if from_1904
            else _EPOCH + timedelta(whole + (0 <= whole < 60))
        )
        first, last = dated[0], dated[-1]
        shown = _write_day(day, [tokens[at].text for at in dated])
        if any(token.kind in ("time", "elapsed") for token in tokens[first:last]):
            shown += f" {seconds // 3600 % 24:02}:{seconds // 60 % 60:02}"
        parts[first:] = [shown, _DATE_SUFFIX.sub("", "".join(parts[last + 1 :]))]
    return sign + " ".join("".join(parts).split())


def _name_units(tokens: list[Token]) -> list[Token]:
    """Tell the parts of a day from those of a time: "m" is minutes beside hours or seconds."""
    units = [at for at, token in enumerate(tokens) if token.kind in ("date", "elapsed")]
    letters = ["", *(tokens[at].text.lower().strip("[")[0] for at in units), ""]
    named = list(tokens)
    for at, before, letter, after in zip(units, letters, letters[1:], letters[2:], strict=False):
        kind, text = tokens[at]
        is_minutes = letter == "m" and len(text) < 3 and (before == "h" or after == "s")
        if kind == "date":
            kind = "time" if letter in "hs" or is_minutes else "day"
        named[at] = Token(kind, text.lower().strip("[]"))
    return named


def _write_time(seconds: int, fraction: str, tokens: list[Token]) -> list[str]:
    has_noon, digits = any(token.kind == "noon" for token in tokens), iter(fraction)
    parts = []
    for kind, text in tokens:
        if kind in ("time", "elapsed"):
            count = seconds // _SECONDS[text[0]]
            if kind == "time" and text[0] == "h":
                count = (count % 12 or 12) if has_noon else count % 24
            elif kind == "time":
                count %= 60
            text = str(count).zfill(min(len(text), 2))
        elif kind == "noon":
            text = "AM" if seconds % 86400 < 43200 else "PM"
        elif kind == "digit":
            text = next(digits)
        parts.append(text)
    return parts


def _write_day(day: date, codes: list[str]) -> str:
    """Write no more than the format shows: a weekday or a yearly date has an arbitrary year."""
    weekdays = [code for code in codes if code[0] in "an" or code.startswith("ddd")]
    shown = "".join(sorted({code[0] for code in codes if code not in weekdays}))
    text = {
        "": "",
        "d": str(day.day),
        "m": f"{day:%B}",
        "y": str(day.year),
        "dm": f"{day.day} {day:%B}",
        "my": day.isoformat()[:7],
    }.get(shown, day.isoformat())
    return f"{day:%A} {text}".strip() if weekdays else text
