"""Bar charts, laid out in percent, so that their text keeps its size on any screen."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from babel.dates import format_skeleton
from babel.numbers import format_compact_decimal, format_decimal, format_percent

from deskhand.assistants.figures import Figures, Period
from deskhand.console.shell.visit import Visit

_NONE = "–"


@dataclass(frozen=True)
class Bar:
    day: str
    value: str
    height: float  # from 0 to 1


@dataclass(frozen=True)
class Chart:
    name: str
    title: str
    note: str
    total: str
    top: str  # the value of a full bar
    bars: list[Bar]


def charts_of(visit: Visit, period: Period) -> list[Chart]:
    locale, total = visit.language, period.total

    def count(value: float) -> str:
        if value < 1_000_000:
            return format_decimal(value, locale=locale)
        return format_compact_decimal(value, locale=locale, fraction_digits=2)

    def day_of(day: date) -> str:
        return format_skeleton("MMMEd", day, locale=locale)

    def chart(
        name: str,
        title: str,
        note: str,
        pick: Callable[[Figures], float | None],
        write: Callable[[float], str] = count,
    ) -> Chart:
        def shown(value: float | None) -> str:
            return _NONE if value is None else write(value)

        values = {day: pick(figures) for day, figures in period.days.items()}
        top = max(1, *(value or 0 for value in values.values()))
        bars = [Bar(day_of(day), shown(value), (value or 0) / top) for day, value in values.items()]
        return Chart(name, title, note, shown(pick(total)), write(top), bars)

    return [
        chart(
            "conversations",
            visit._("Conversations"),
            visit._("By the day on which they began"),
            lambda figures: figures.conversations,
        ),
        chart(
            "share",
            visit._("Handled without staff"),
            visit._("Never handed over or taken over"),
            lambda figures: figures.share_without_staff,
            lambda value: format_percent(value, locale=locale),
        ),
        chart(
            "failures",
            visit._("Tool failures"),
            visit._("Failed or unknown. All calls: {count}", count=count(total.calls)),
            lambda figures: figures.failures,
        ),
        chart(
            "latency",
            visit._("Tool latency"),
            visit._("Half of the calls were quicker"),
            lambda figures: figures.median_ms,
            lambda value: f"{count(value)} ms",
        ),
        chart(
            "tokens",
            visit._("Model tokens"),
            visit._("Read and written"),
            lambda figures: figures.tokens,
        ),
    ]
