"""A circuit breaker: pauses a tool that keeps failing, so that nobody waits for its timeout."""

from datetime import timedelta

import sqlalchemy as sa

from deskhand.base import clock
from deskhand.base.statements import Statement
from deskhand.tools.interface import Result
from deskhand.tools.tables import tools

FAILURE_THRESHOLD = 5
PAUSE = timedelta(seconds=30)

_BY_ID = tools.c.id == sa.bindparam("tool")
_PAUSED_UNTIL = Statement(sa.select(tools.c.paused_until).where(_BY_ID))
_RESET = Statement(
    tools.update().where(_BY_ID, tools.c.failures > 0).values(failures=0, paused_until=None)
)


def record_outcome(conn: sa.Connection, tool_id: int, result: Result) -> None:
    """Count a failure, or reset the count. A backend that refuses a request counts as up."""
    if not result.attempts:
        return
    answered = result.outcome in ("ok", "refused")  # a rule can withhold a good answer
    if answered or result.error_in_body or 400 <= (result.status or 0) < 500:
        _RESET.run(conn, tool=tool_id)
        return
    update = tools.update().filter_by(id=tool_id)
    failures = conn.scalar(update.values(failures=tools.c.failures + 1).returning(tools.c.failures))
    if (failures or 0) >= FAILURE_THRESHOLD:
        conn.execute(update.values(paused_until=clock.now() + PAUSE))


def is_paused(conn: sa.Connection, tool_id: int) -> bool:
    until = _PAUSED_UNTIL.scalar(conn, tool=tool_id)
    return until is not None and until - PAUSE <= clock.now() < until  # the clock can go back


def failing_ids(conn: sa.Connection, account_id: int) -> set[int]:
    """Return the tools that tripped the breaker and, paused or not, have not recovered since."""
    failing = tools.c.account_id == account_id, tools.c.failures >= FAILURE_THRESHOLD
    return set(conn.scalars(sa.select(tools.c.id).where(*failing)))
