"""Sorts PostgreSQL's errors: which transactions to retry, and which errors mean an outage."""

import time

import sqlalchemy as sa

_ATTEMPTS = 4
_DEADLOCK, _READ_ONLY, _NO_SUCH_STATEMENT = "40P01", "25006", "26000"


class Retries:
    """Decides for one transaction whether it runs again.

    A session from before it may be cut or read-only although the database has recovered, and a pool
    holds many of those. So they are dropped, and only a new session's failure counts.
    """

    def __init__(self) -> None:
        self._began, self._failures, self._is_session_old = time.monotonic(), 0, False

    def attempt_on(self, conn: sa.Connection) -> None:
        self._is_session_old = conn.info["opened_at"] < self._began

    def raise_unless_repeatable(
        self, conn: sa.Connection, error: sa.exc.DBAPIError, is_committing: bool = False
    ) -> None:
        """Drop a connection that the error has made useless. Return if it surely had no effect."""
        code, is_cut = getattr(error.orig, "sqlstate", None), error.connection_invalidated
        if code in (_READ_ONLY, _NO_SUCH_STATEMENT):
            conn.invalidate()
        if is_cut and is_committing:
            raise error
        if self._is_session_old and (is_cut or code == _READ_ONLY):
            return
        # A hosted database turns read-only when its disk is full, and in a failover.
        if code == _READ_ONLY and error.orig:
            raise sa.exc.OperationalError(None, None, error.orig) from error
        self._failures += 1
        if self._failures == _ATTEMPTS or not (is_cut or code in (_DEADLOCK, _NO_SUCH_STATEMENT)):
            raise error
