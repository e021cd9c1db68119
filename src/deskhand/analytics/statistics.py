"""Daily statistics of an account's conversations, calls and tokens, without staff's own trials."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from statistics import mean
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from deskhand.actions.tables import actions, approvals
from deskhand.base import clock
from deskhand.conversations.tables import conversations, entries, usage
from deskhand.tools.tables import calls
from deskhand.tools.traces import COUNTED_CALLS, WITH_A_CUSTOMER

_DAY = timedelta(days=1)


def _within(table: sa.Table, moment: str) -> sa.ColumnElement[bool]:
    return sa.and_(
        table.c.account_id == sa.bindparam("account"),
        table.c[moment] >= sa.bindparam("start"),
        table.c[moment] < sa.bindparam("end"),
    )


def _has(table: sa.Table, condition: sa.ColumnElement[bool]) -> sa.Exists:
    return sa.exists().where(table.c.conversation_id == conversations.c.id, condition)


_NEEDED_STAFF = sa.or_(
    conversations.c.staff_active_at.is_not(None) & _has(entries, entries.c.kind == "owner_change"),
    _has(approvals, approvals.c.decider == "staff"),
    _has(actions, (actions.c.outcome == "unknown") | actions.c.settled_by.is_not(None)),
)
_CONVERSATIONS = sa.select(sa.func.count(), sa.func.count().filter(~_NEEDED_STAFF)).where(
    _within(conversations, "created_at"), WITH_A_CUSTOMER, conversations.c.last_seq > 0
)
_CALLS = COUNTED_CALLS.where(_within(calls, "at"))
_COUNTS = _CALLS.with_only_columns(
    sa.func.count(),
    sa.func.count().filter(calls.c.outcome.in_(("failed", "unknown"))),
    sa.func.count().filter(calls.c.sent),
)
_DURATIONS = (
    _CALLS.with_only_columns(calls.c.duration_ms).where(calls.c.sent).order_by(calls.c.duration_ms)
)
# The tokens of an erased conversation were still paid for.
_TOKENS = sa.select(sa.func.sum(usage.c.input_tokens + usage.c.output_tokens)).where(
    _within(usage, "at"), ~usage.c.trying_out
)


@dataclass(frozen=True)
class Statistics:
    conversations: int  # that began in this time
    without_staff: int
    calls: int
    failures: int
    sent: int  # the calls whose request left
    median_ms: int | None  # of those
    tokens: int

    @property
    def share_without_staff(self) -> float | None:
        return self.without_staff / self.conversations if self.conversations else None


@dataclass(frozen=True)
class Period:
    total: Statistics
    days: dict[date, Statistics]


def daily_statistics(conn: sa.Connection, account_id: int, count: int, zone: ZoneInfo) -> Period:
    """Return the statistics of `count` days up to today. Older rows cost nothing, by an index."""

    def between(first: date, last: date) -> Statistics:
        start, end = (datetime.combine(day, time(), zone) for day in (first, last + _DAY))
        return _read_statistics(conn, {"account": account_id, "start": start, "end": end})

    today = clock.now().astimezone(zone).date()
    days = [today - back * _DAY for back in reversed(range(count))]
    return Period(between(days[0], today), {day: between(day, day) for day in days})


def _read_statistics(conn: sa.Connection, span: dict[str, object]) -> Statistics:
    begun, without_staff = conn.execute(_CONVERSATIONS, span).one()
    made, failures, sent = conn.execute(_COUNTS, span).one()
    tokens = conn.scalar(_TOKENS, span) or 0
    return Statistics(
        begun, without_staff, made, failures, sent, _median_ms(conn, span, sent), tokens
    )


def _median_ms(conn: sa.Connection, span: dict[str, object], count: int) -> int | None:
    middle = _DURATIONS.offset((count - 1) // 2).limit(2 - count % 2)
    durations = conn.scalars(middle, span).all() if count else ()
    return round(mean(durations)) if durations else None
