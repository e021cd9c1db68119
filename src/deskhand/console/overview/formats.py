"""Formats the numbers of the Overview page in the reader's language."""

from dataclasses import dataclass
from datetime import date

from babel.dates import format_skeleton
from babel.numbers import format_compact_decimal, format_currency, format_decimal, format_percent

NONE = "–"
_UNITS = (("h", 3_600_000), ("min", 60_000), ("s", 1_000))


@dataclass(frozen=True)
class Formats:
    locale: str

    def count(self, value: float) -> str:
        if value < 1_000_000:
            return format_decimal(value, locale=self.locale)
        return format_compact_decimal(value, locale=self.locale, fraction_digits=2)

    def share(self, part: int, whole: int) -> str:
        """Format a share, without rounding to 0% or 100%."""
        if not whole:
            return NONE
        share = part / whole
        return format_percent(
            min(max(share, 0.01), 0.99) if share % 1 else share, locale=self.locale
        )

    def duration(self, milliseconds: float | None) -> str:
        if milliseconds is None:
            return NONE
        name, size = next((unit for unit in _UNITS if milliseconds >= unit[1]), ("ms", 1))
        return f"{format_decimal(milliseconds / size, '#,##0.#', locale=self.locale)} {name}"

    def money(self, dollars: float) -> str:
        """Format US dollars, with enough digits that a small cost does not look free."""
        digits = 2 if dollars >= 1 or not dollars else 4
        shown = max(round(dollars, digits), 0.0001) if dollars else 0
        return format_currency(shown, "USD", locale=self.locale, decimal_quantization=False)

    def day(self, day: date) -> str:
        return format_skeleton("MMMEd", day, locale=self.locale)
