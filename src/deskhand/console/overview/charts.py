"""Builds the Overview's bar charts. Heights are relative, so text keeps its size on any screen."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from deskhand.analytics.statistics import Day
from deskhand.console.overview.formats import NONE, Formats


@dataclass(frozen=True)
class Bar:
    day: date
    label: str
    value: str
    parts: Mapping[str, float]  # stacked from below. A full bar has 1.


@dataclass(frozen=True)
class Chart:
    top: str  # the value of a full bar
    bars: list[Bar]


def build_charts(days: Sequence[Day], formats: Formats) -> dict[str, Chart]:
    def chart(write: Callable[[float], str], *fields: str) -> Chart:
        values = [{name: getattr(day, name) for name in fields} for day in days]
        totals = [None if None in each.values() else sum(each.values()) for each in values]
        top = max(total or 0 for total in totals)
        bars = [
            Bar(
                day.day,
                formats.day(day.day),
                NONE if total is None else write(total),
                {name: value / top for name, value in parts.items() if value},
            )
            for day, parts, total in zip(days, values, totals, strict=True)
        ]
        return Chart(write(top) if top else "", bars)

    return {
        "conversations": chart(
            formats.count, "resolved", "handed_over", "unanswered", "no_request"
        ),
        "failures": chart(formats.count, "failed_calls"),
        "latency": chart(formats.duration, "tool_latency_ms"),
        "cost": chart(formats.count, "tokens"),
    }
