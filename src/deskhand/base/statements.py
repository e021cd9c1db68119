"""Runs the statements of every turn directly on the database's driver.

SQLAlchemy compiles each of them once. Its own way of executing one costs several times as much as
a short query does, so it is left to all the statements that are not run hundreds of times a second.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

import sqlalchemy as sa

Row = Sequence[Any]
_Processor = Callable[[Any], Any]


@dataclass(frozen=True, eq=False)
class _Plan:
    """A statement as compiled for one kind of database, and for one set of parameters."""

    sql: str
    parameters: Sequence[str]
    constants: Mapping[str, Any]
    defaults: Sequence[tuple[str, Callable[[], Any]]]
    to_driver: Sequence[tuple[str, _Processor]]
    from_driver: Sequence[tuple[int, _Processor]]
    returns_rows: bool


class Statement:
    """A statement whose rows are plain sequences. It cannot expand a list for IN."""

    def __init__(self, clause: sa.Select[*tuple[Any, ...]] | sa.Insert | sa.Update | sa.Delete):
        self._clause = clause
        self._plans: dict[tuple[str, ...], _Plan] = {}

    def run(self, conn: sa.Connection, /, **values: Any) -> list[Row]:
        """Return the rows. As with `conn.execute`, values are parameters or columns to be set."""
        key = (conn.dialect.name, *values)
        if (plan := self._plans.get(key)) is None:
            plan = self._plans[key] = self._compile(conn.dialect, list(values))
        values.update(plan.constants)
        for name, default in plan.defaults:
            values[name] = default()
        for name, process in plan.to_driver:
            values[name] = process(values[name])
        try:
            rows = _execute(conn, plan, values)
        except conn.dialect.loaded_dbapi.Error as error:
            raise wrap_error(conn, plan.sql, error) from error
        if plan.from_driver:
            rows = list(map(list, rows))
            for row in rows:
                for index, process in plan.from_driver:
                    row[index] = process(row[index])
        return rows

    def first(self, conn: sa.Connection, /, **values: Any) -> Row | None:
        rows = self.run(conn, **values)
        return rows[0] if rows else None

    def scalar(self, conn: sa.Connection, /, **values: Any) -> Any:
        rows = self.run(conn, **values)
        return rows[0][0] if rows else None

    def _compile(self, dialect: sa.Dialect, given: list[str]) -> _Plan:
        compiled = self._clause.compile(dialect=dialect, column_keys=given)
        binds = {name: bind for bind, name in compiled.bind_names.items()}
        defaults = {
            column.key: cast(sa.ColumnDefault, column.default).arg
            for column in compiled.insert_prefetch
        }
        fixed = {name: bind.value for name, bind in binds.items() if not bind.required}
        to_driver = {
            n: b.type.dialect_impl(dialect).bind_processor(dialect) for n, b in binds.items()
        }
        types = [column.type.dialect_impl(dialect) for column in self._clause.exported_columns]
        from_driver = [each.result_processor(dialect, None) for each in types]
        sql, parameters = compiled.string, compiled.positiontup
        if parameters is None:  # PostgreSQL
            sql, parameters = sql % {name: f"${n}" for n, name in enumerate(binds, 1)}, list(binds)
        return _Plan(
            sql=sql,
            parameters=parameters,
            constants=fixed | defaults,
            defaults=[
                (name, partial(arg, None)) for name, arg in defaults.items() if callable(arg)
            ],
            to_driver=[(name, process) for name, process in to_driver.items() if process],
            from_driver=[(index, process) for index, process in enumerate(from_driver) if process],
            returns_rows=bool(types),
        )


def _execute(conn: sa.Connection, plan: _Plan, values: dict[str, Any]) -> list[Any]:
    driver: Any = conn.connection.dbapi_connection
    rows: list[Any] = driver.run(plan.sql, [values[n] for n in plan.parameters], plan.returns_rows)
    return rows


def wrap_error(conn: sa.Connection, sql: str, error: Any) -> sa.exc.StatementError:
    """Return a driver's error as SQLAlchemy would raise it, and drop a broken connection."""
    dialect, base = conn.dialect, conn.dialect.loaded_dbapi.Error
    if is_lost := dialect.is_disconnect(error, conn.connection, None):
        conn.invalidate(error)
    wrapped = sa.exc.DBAPIError.instance(sql, None, error, base, connection_invalidated=is_lost)
    return cast(sa.exc.StatementError, wrapped)
