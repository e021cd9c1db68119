"""How an account's assistants did, day by day. What staff tried out themselves is left out."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from deskhand.base import clock
from deskhand.conversations.conversation import TRIALS
from deskhand.conversations.tables import conversations, entries, usage
from deskhand.tools.tables import calls

_REAL = conversations.c.origin.not_in(TRIALS)
_DAY = timedelta(days=1)


def _within(table: sa.Table, moment: str) -> sa.ColumnElement[bool]:
    return sa.and_(
        table.c.account_id == sa.bindparam("account"),
        table.c[moment] >= sa.bindparam("start"),
        table.c[moment] < sa.bindparam("end"),
    )


_WENT_TO_STAFF = conversations.c.staff_active_at.is_not(None) & sa.exists().where(
    entries.c.conversation_id == conversations.c.id, entries.c.kind == "owner_change"
)
_CONVERSATIONS = sa.select(sa.func.count(), sa.func.count().filter(~_WENT_TO_STAFF)).where(
    _within(conversations, "created_at"), _REAL, conversations.c.last_seq > 0
)
# A connection test has no conversation, so the join drops it.
_DURATIONS = (
    sa.select(calls.c.duration_ms)
    .join_from(calls, conversations)
    .where(_within(calls, "at"), _REAL)
)
_CALLS = _DURATIONS.with_only_columns(
    sa.func.count(), sa.func.count().filter(calls.c.outcome.in_(("failed", "unknown")))
)
# The tokens of an erased conversation were still paid for.
_TOKENS = (
    sa.select(sa.func.sum(usage.c.input_tokens + usage.c.output_tokens))
    .outerjoin_from(usage, conversations)
    .where(_within(usage, "at"), _REAL | conversations.c.id.is_(None))
)


@dataclass(frozen=True)
class Figures:
    conversations: int  # that began in this time
    without_staff: int
    calls: int
    failures: int
    median_ms: int | None  # of the calls
    tokens: int

    @property
    def share_without_staff(self) -> float | None:
        return self.without_staff / self.conversations if self.conversations else None


@dataclass(frozen=True)
class Period:
    total: Figures
    days: dict[date, Figures]


def last_days(conn: sa.Connection, account_id: int, count: int, zone: ZoneInfo) -> Period:
    """Up to and with today. Each day is a range of an index, so older rows cost nothing."""

    def between(first: date, last: date) -> Figures:
        start, end = (datetime.combine(day, time(), zone) for day in (first, last + _DAY))
        return _figures(conn, {"account": account_id, "start": start, "end": end})

    today = clock.now().astimezone(zone).date()
    days = [today - back * _DAY for back in reversed(range(count))]
    return Period(between(days[0], today), {day: between(day, day) for day in days})


def _figures(conn: sa.Connection, span: dict[str, object]) -> Figures:
    begun, without_staff = conn.execute(_CONVERSATIONS, span).one()
    made, failures = conn.execute(_CALLS, span).one()
    middle = _DURATIONS.order_by(calls.c.duration_ms).offset(made // 2).limit(1)
    median = conn.scalar(middle, span) if made else None
    return Figures(begun, without_staff, made, failures, median, conn.scalar(_TOKENS, span) or 0)
