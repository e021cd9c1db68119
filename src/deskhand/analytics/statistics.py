"""Reads an account's statistics of the last days."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import accumulate
from typing import get_args
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from deskhand.analytics.counting import NANO, account_zone, catch_up
from deskhand.analytics.daily_counts import Counts, Figure, read_days, sum_counts
from deskhand.analytics.outcomes import HandoffReason
from deskhand.assistants.tables import assistants
from deskhand.base import clock
from deskhand.base.db import Database
from deskhand.tools.tables import tools
from deskhand.tools.traces import deleted_tools

MAX_DAYS = 366
_MAX_RANKED = 10
_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Ratings:
    good: int
    bad: int


@dataclass(frozen=True)
class Figures:
    conversations: int
    resolved: int
    unanswered: int
    handed_over: int
    no_request: int
    handoff_reasons: dict[HandoffReason, int]
    ratings: Ratings
    first_answer_ms: int | None  # the three times are medians
    to_person_ms: int | None
    tool_latency_ms: int | None
    calls: int
    failed_calls: int
    tokens: int
    cost: float | None  # in US dollars. None if the price of any request is unknown.
    known_cost: float  # of the requests whose price is known


@dataclass(frozen=True)
class Day(Figures):
    day: date


@dataclass(frozen=True)
class ModelCost:
    assistant_id: int
    assistant: str
    model: str
    input_tokens: int
    output_tokens: int
    cost: float | None
    detail: str  # by which its conversations are listed


@dataclass(frozen=True)
class FailingTool:
    tool_id: int | None  # None if it was deleted
    tool: str
    failures: int
    calls: int
    detail: str


@dataclass(frozen=True)
class RefusingRule:
    tool_id: int | None
    tool: str  # the one that was called
    require: str
    refusals: int
    detail: str


@dataclass(frozen=True)
class Statistics(Figures):
    timezone: str
    complete: bool  # False while many conversations are being counted, as after an upgrade
    by_day: list[Day]
    by_model: list[ModelCost]
    failing_tools: list[FailingTool]
    refusing_rules: list[RefusingRule]


async def load_statistics(db: Database, account_id: int, days: int) -> Statistics:
    """Return the statistics of that many days up to today, without staff's own trials."""
    return await db.read(_read_statistics, account_id, days, await catch_up(db, account_id))


def last_days(zone: ZoneInfo, count: int) -> list[date]:
    today = clock.now().astimezone(zone).date()
    return [today - back * _DAY for back in reversed(range(count))]


def _read_statistics(
    conn: sa.Connection, account_id: int, count: int, complete: bool
) -> Statistics:
    zone = account_zone(conn, account_id)
    days = last_days(zone, count)
    stored = read_days(conn, account_id, days[0], days[-1])
    total = sum_counts(stored.values())
    failing, refusing = _rank_tools(conn, account_id, total)
    return Statistics(
        **vars(_figures(total)),
        timezone=zone.key,
        complete=complete,
        by_day=[Day(**vars(_figures(stored.get(day, {}))), day=day) for day in days],
        by_model=_costs_by_model(conn, account_id, total),
        failing_tools=failing,
        refusing_rules=refusing,
    )


def _figures(counts: Counts) -> Figures:
    def total(figure: Figure) -> int:
        return sum(counts.get(figure, {}).values())

    def part(figure: Figure, detail: str) -> int:
        return counts.get(figure, {}).get(detail, 0)

    return Figures(
        conversations=total("conversations"),
        resolved=part("conversations", "resolved"),
        unanswered=part("conversations", "unanswered"),
        handed_over=part("conversations", "handed_over"),
        no_request=part("conversations", "no_request"),
        handoff_reasons={reason: part("handoffs", reason) for reason in get_args(HandoffReason)},
        ratings=Ratings(part("ratings", "good"), part("ratings", "bad")),
        first_answer_ms=_median(counts.get("first_answer", {})),
        to_person_ms=_median(counts.get("to_person", {})),
        tool_latency_ms=_median(counts.get("latency", {})),
        calls=total("calls"),
        failed_calls=total("failures"),
        tokens=total("input_tokens") + total("output_tokens"),
        cost=None if total("unpriced") else total("cost") / NANO,
        known_cost=total("cost") / NANO,
    )


def _median(histogram: Mapping[str, int]) -> int | None:
    if not (values := sorted(histogram, key=int)):
        return None
    reached = list(accumulate(histogram[value] for value in values))
    middle = (reached[-1] - 1) // 2, reached[-1] // 2
    return round(sum(int(values[bisect_right(reached, rank)]) for rank in middle) / 2)


def _costs_by_model(conn: sa.Connection, account_id: int, total: Counts) -> list[ModelCost]:
    read, written = total.get("input_tokens", {}), total.get("output_tokens", {})
    cost, unpriced = total.get("cost", {}), total.get("unpriced", {})
    query = sa.select(assistants.c.id, assistants.c.definition["name"].as_string())
    names: dict[int, str] = dict(conn.execute(query.filter_by(account_id=account_id)).all())
    found = []
    for detail in sorted({*read, *unpriced}, key=lambda d: (-cost.get(d, 0), -read.get(d, 0), d)):
        id, _, model = detail.partition(" ")
        price = None if detail in unpriced else cost.get(detail, 0) / NANO
        tokens = read.get(detail, 0), written.get(detail, 0)
        found.append(ModelCost(int(id), names[int(id)], model, *tokens, price, detail))
    return found


def _rank_tools(
    conn: sa.Connection, account_id: int, total: Counts
) -> tuple[list[FailingTool], list[RefusingRule]]:
    failures, refusals = _most(total.get("failures", {})), _most(total.get("refusals", {}))
    if not failures and not refusals:
        return [], []
    query = sa.select(tools.c.id, tools.c.slug).filter_by(account_id=account_id)
    known: dict[str, tuple[int | None, str]] = {
        str(id): (None, slug) for id, slug in deleted_tools(conn, account_id).items()
    } | {str(id): (id, slug) for id, slug in conn.execute(query)}

    def named(tool: str) -> tuple[int | None, str]:
        return known.get(tool, (None, f"#{tool}" if tool.isdigit() else tool))

    def rule(detail: str, count: int) -> RefusingRule:
        tool, _, require = detail.partition(" ")
        return RefusingRule(*named(tool), require, count, detail)

    failing = [FailingTool(*named(t), count, total["calls"][t], t) for t, count in failures]
    return failing, [rule(*each) for each in refusals]


def _most(counts: Mapping[str, int]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda each: (-each[1], each[0]))[:_MAX_RANKED]
