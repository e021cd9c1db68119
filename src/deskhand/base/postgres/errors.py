"""Sorts PostgreSQL's errors: which transactions to retry, and which errors mean an outage."""

import sqlalchemy as sa

ATTEMPTS = 4
_DEADLOCK, _READ_ONLY, _NO_SUCH_STATEMENT = "40P01", "25006", "26000"


def had_no_effect(error: sa.exc.DBAPIError) -> bool:
    """Return whether a transaction that failed so before its commit may simply run again."""
    return error.connection_invalidated or _code(error) in (_DEADLOCK, _NO_SUCH_STATEMENT)


def drop_if_stale(conn: sa.Connection, error: sa.exc.DBAPIError, began: float) -> bool:
    """Drop a session that refused to write, if it is older than the transaction. Say if it was.

    A session stays read-only after the database has recovered, so only a new one's refusal counts.
    """
    is_stale = _code(error) == _READ_ONLY and conn.info["opened_at"] < began
    if is_stale:
        conn.invalidate()
    return is_stale


def as_operational(conn: sa.Connection, error: sa.exc.DBAPIError) -> sa.exc.OperationalError | None:
    """Drop a connection that the error has made useless. Return the outage that it stands for."""
    if _code(error) in (_READ_ONLY, _NO_SUCH_STATEMENT):
        conn.invalidate()
    # A hosted database turns read-only when its disk is full, and in a failover.
    if _code(error) == _READ_ONLY and error.orig:
        return sa.exc.OperationalError(None, None, error.orig)
    return None


def _code(error: sa.exc.DBAPIError) -> str | None:
    return getattr(error.orig, "sqlstate", None)
