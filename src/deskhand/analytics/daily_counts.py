"""Keeps one row of sums for each account and day, so that a period costs the same at any volume."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from datetime import date
from typing import Literal, NamedTuple

import sqlalchemy as sa

from deskhand.analytics.tables import daily_counts
from deskhand.base.schema import upsert

# Each figure is split by a detail.
ConversationFigure = Literal[
    "conversations",  # by outcome
    "handoffs",  # by reason
    "ratings",  # by score
    "first_answer",  # by milliseconds, rounded
    "to_person",  # likewise
    "calls",  # by tool
    "failures",  # by tool
    "latency",  # by milliseconds, rounded
    "refusals",  # by tool and rule
]
# By assistant and model. `cost` is in billionths of a dollar, and `unpriced` counts requests.
UsageFigure = Literal["input_tokens", "output_tokens", "cost", "unpriced"]
Figure = ConversationFigure | UsageFigure
Counts = dict[Figure, dict[str, int]]


class Key(NamedTuple):
    day: date
    figure: Figure
    detail: str


def add_to_days(conn: sa.Connection, account_id: int, changes: Mapping[Key, int]) -> None:
    """Add the changes, which may be negative, to their days."""
    by_day: dict[date, list[Key]] = defaultdict(list)
    for key, change in changes.items():
        if change:
            by_day[key.day].append(key)
    for day in sorted(by_day):  # so that two servers lock them in the same order
        row = {"account_id": account_id, "day": day}
        conn.execute(upsert(conn, daily_counts).on_conflict_do_nothing(), row | {"counts": {}})
        locked = sa.select(daily_counts.c.counts).filter_by(**row).with_for_update()
        counts: Counts = conn.execute(locked).scalar_one()
        for key in by_day[day]:
            details = counts.setdefault(key.figure, {})
            if total := details.pop(key.detail, 0) + changes[key]:
                details[key.detail] = total
        conn.execute(daily_counts.update().filter_by(**row).values(counts=counts))


def read_days(conn: sa.Connection, account_id: int, first: date, last: date) -> dict[date, Counts]:
    """Return the counts of the days that have any."""
    query = sa.select(daily_counts.c.day, daily_counts.c.counts).filter_by(account_id=account_id)
    return dict(conn.execute(query.where(daily_counts.c.day.between(first, last))).all())


def sum_counts(days: Iterable[Counts]) -> Counts:
    total: dict[Figure, Counter[str]] = defaultdict(Counter)
    for counts in days:
        for figure, details in counts.items():
            total[figure].update(details)
    return dict(total)
