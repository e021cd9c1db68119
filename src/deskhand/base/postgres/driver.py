"""A connection of psycopg that pipelines prepared statements, and can wait without blocking.

A statement without a result is held back, and travels with the next one that has a result, or with
the commit. Its error is raised there too.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import psycopg
from psycopg import pq
from psycopg.abc import RV, PQGen
from psycopg.adapt import PyFormat, Transformer
from psycopg.waiting import Ready, Wait

Query = tuple[str, Sequence[Any]]  # with the values of its parameters

_FAILED = pq.ExecStatus.FATAL_ERROR


@dataclass(frozen=True)
class _Prepared:
    name: bytes
    converter: psycopg.abc.Transformer  # which remembers the types of the columns


class PipelinedConnection(psycopg.Connection[Any]):
    """An ordinary connection, until it is given its own way to wait."""

    wait_for_socket: Callable[[int, Wait], Ready] | None = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._statements: dict[str, _Prepared] = {}
        self._unsent: list[Query] = []

    def run(self, sql: str, values: Sequence[Any], returns_rows: bool) -> list[Any]:
        """Run a statement whose parameters are written $1, $2 and so on. Return its rows."""
        if self.wait_for_socket is None:
            cursor = psycopg.RawCursor(self).execute(sql, values)
            return cursor.fetchall() if returns_rows else []
        if returns_rows:
            return self.fetch_all([(sql, values)])[0]
        self._unsent.append((sql, values))
        return []

    def fetch_all(self, queries: Sequence[Query]) -> list[list[Any]]:
        """Return the rows of each query, all in one round trip."""
        self._unsent += queries
        fetched = []
        for (sql, _), result in zip(queries, self.flush()[-len(queries) :], strict=True):
            converter = self._statements[sql].converter
            converter.set_pgresult(result, set_loaders=converter.pgresult is None)
            fetched.append(converter.load_rows(0, result.ntuples, tuple))
        return fetched

    def flush(self) -> list[pq.abc.PGresult]:
        """Send all statements that were held back, and return their results."""
        pgconn, unsent, self._unsent = self.pgconn, self._unsent, []
        for sql, _ in unsent:
            if sql not in self._statements:
                self._prepare(sql)
        texts = [
            self._statements[sql].converter.dump_sequence(values, [PyFormat.TEXT] * len(values))
            for sql, values in unsent
        ]
        pgconn.enter_pipeline_mode()
        for (sql, _), values in zip(unsent, texts, strict=True):
            pgconn.send_query_prepared(self._statements[sql].name, values)
        return self._finish_pipeline()

    def abort(self) -> None:
        """Drop what was held back, and roll back. Unlike `rollback`, it keeps what is prepared."""
        self._unsent.clear()
        if self.pgconn.transaction_status != pq.TransactionStatus.IDLE:
            self.pgconn.enter_pipeline_mode()
            self.pgconn.send_query_params(b"ROLLBACK", None)
            self._finish_pipeline()

    def cursor(self, *args: Any, **kwargs: Any) -> Any:
        if self._unsent:
            self.flush()
        return super().cursor(*args, **kwargs)

    def wait(self, gen: PQGen[RV], *args: Any, **kwargs: Any) -> RV:
        if self.wait_for_socket is None:
            return super().wait(gen, *args, **kwargs)
        try:
            wanted = next(gen)
            while True:
                wanted = gen.send(self.wait_for_socket(self.pgconn.socket, wanted))
        except StopIteration as end:
            result: RV = end.value
            return result

    def _prepare(self, sql: str) -> None:
        name = b"deskhand_%d" % len(self._statements)
        self.pgconn.enter_pipeline_mode()
        self.pgconn.send_prepare(name, sql.encode())
        self._finish_pipeline()
        self._statements[sql] = _Prepared(name, Transformer(self))

    def _finish_pipeline(self) -> list[pq.abc.PGresult]:
        """Return the results of what was sent, or raise the first error."""
        pgconn, results = self.pgconn, list[pq.abc.PGresult]()
        assert self.wait_for_socket
        pgconn.pipeline_sync()
        while pgconn.flush():
            self.wait_for_socket(self.pgconn.socket, Wait.RW)
            pgconn.consume_input()
        while not results or results[-1].status != pq.ExecStatus.PIPELINE_SYNC:
            while pgconn.is_busy():
                self.wait_for_socket(self.pgconn.socket, Wait.R)
                pgconn.consume_input()
            if result := pgconn.get_result():
                results.append(result)
            elif self.closed:
                raise psycopg.OperationalError(pgconn.get_error_message())
        pgconn.exit_pipeline_mode()
        for result in results:
            if result.status == _FAILED:
                raise psycopg.errors.error_from_result(result)
        return results[:-1]
