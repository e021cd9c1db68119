"""How a tool has fared of late."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import median

import sqlalchemy as sa

from deskhand.tools.tables import calls
from deskhand.tools.views import ToolView

RECENT_CALLS = 100
_ROWS_READ = 3 * RECENT_CALLS  # leaves room for the connection tests among them


@dataclass(frozen=True)
class Record:
    calls: int
    success_rate: float
    median_ms: int | None  # None if no request went out


def recent_records(
    conn: sa.Connection, account_id: int, tools: Iterable[ToolView]
) -> dict[int, Record]:
    """By tool id, for those that a conversation has called. Connection tests do not count,
    and nor does a call that was refused or waits for an approval.
    """
    return {tool.id: record for tool in tools if (record := _record(conn, account_id, tool))}


def _record(conn: sa.Connection, account_id: int, tool: ToolView) -> Record | None:
    newest = conn.execute(
        sa.select(calls.c.outcome, calls.c.duration_ms, calls.c.conversation_id, calls.c.at)
        .where(calls.c.account_id == account_id, calls.c.tool == tool.slug)
        .order_by(calls.c.id.desc())
        .limit(_ROWS_READ)
    )
    # Calls from before the tool was made belong to a deleted one with the same slug.
    rows = [row for row in newest if row.conversation_id and row.at >= tool.created_at]
    rows = [row for row in rows if row.outcome != "refused"][:RECENT_CALLS]
    if not rows:
        return None
    durations = [row.duration_ms for row in rows if row.outcome != "invalid"]
    successes = sum(row.outcome == "ok" for row in rows)
    return Record(len(rows), successes / len(rows), round(median(durations)) if durations else None)
