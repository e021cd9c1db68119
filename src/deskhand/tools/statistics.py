"""Says which calls the figures count, and how each tool has fared of late."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import median

import sqlalchemy as sa

from deskhand.conversations.conversation import CUSTOMER_ORIGINS
from deskhand.conversations.tables import conversations
from deskhand.tools.tables import calls

RECENT_CALLS = 100

WITH_A_CUSTOMER = conversations.c.origin.in_(CUSTOMER_ORIGINS)
# The calls of the business's own tools for customers. The join drops connection tests. One that
# waited is stored as refused, and counts as the call that it goes on as.
COUNTED_CALLS = (
    sa.select(calls.c.outcome, calls.c.sent, calls.c.duration_ms)
    .join_from(calls, conversations)
    .where(
        WITH_A_CUSTOMER,
        calls.c.tool_id.is_not(None) | calls.c.sent,
        calls.c.outcome != "refused",
        ~calls.c.replayed,
    )
)


@dataclass(frozen=True)
class Record:
    calls: int
    success_rate: float
    median_ms: int | None  # None if no request went out


def recent_records(
    conn: sa.Connection, account_id: int, tool_ids: Iterable[int]
) -> dict[int, Record]:
    """Return the statistics of each tool's latest calls, by its id, if any of them count."""
    return {id: stats for id in tool_ids if (stats := _tool_stats(conn, account_id, id))}


def _tool_stats(conn: sa.Connection, account_id: int, tool_id: int) -> Record | None:
    its_own = COUNTED_CALLS.where(calls.c.account_id == account_id, calls.c.tool_id == tool_id)
    rows = conn.execute(its_own.order_by(calls.c.id.desc()).limit(RECENT_CALLS)).all()
    if not rows:
        return None
    durations = [row.duration_ms for row in rows if row.sent]
    successes = sum(row.outcome == "ok" for row in rows)
    return Record(len(rows), successes / len(rows), round(median(durations)) if durations else None)
