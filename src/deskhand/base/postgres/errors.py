"""Sorts PostgreSQL's errors: which transactions to retry, and which errors mean an outage."""

import time

import sqlalchemy as sa

_ATTEMPTS = 4
_DEADLOCK, _READ_ONLY, _NO_SUCH_STATEMENT = "40P01", "25006", "26000"


class Retries:
    """Decides for one transaction whether it runs again."""

    def __init__(self) -> None:
        self._began, self._failures = time.monotonic(), 0

    def raise_unless_repeatable(
        self, conn: sa.Connection, error: sa.exc.DBAPIError, is_committing: bool = False
    ) -> None:
        """Drop a connection that the error has made useless. Return if it surely had no effect."""
        code = getattr(error.orig, "sqlstate", None)
        # A hosted database turns read-only when its disk is full, and in a failover.
        if code == _READ_ONLY and error.orig:
            # A session stays so after the database has recovered. Only a new one's refusal counts.
            is_stale = conn.info["opened_at"] < self._began
            conn.invalidate()
            if is_stale:
                return
            raise sa.exc.OperationalError(None, None, error.orig) from error
        if code == _NO_SUCH_STATEMENT:
            conn.invalidate()
        self._failures += 1
        is_unknown = is_committing and error.connection_invalidated
        had_no_effect = error.connection_invalidated or code in (_DEADLOCK, _NO_SUCH_STATEMENT)
        if is_unknown or self._failures == _ATTEMPTS or not had_no_effect:
            raise error
