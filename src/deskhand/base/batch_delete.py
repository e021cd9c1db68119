"""Deletes many rows in short transactions, so that other writes get their turn in between."""

from collections.abc import Callable

import sqlalchemy as sa

from deskhand.base.db import Database

BATCH = 1000


def delete_batch(
    conn: sa.Connection, table: sa.Table, condition: sa.ColumnElement[bool], size: int = BATCH
) -> bool:
    """Delete some of the rows that meet a condition. Return whether more may be left."""
    chosen: sa.ColumnElement[bool]
    if conn.dialect.name == "sqlite":  # it would look up a key of two columns by the first alone
        rowid = sa.literal_column("rowid", sa.Integer)
        chosen = rowid.in_(sa.select(rowid).select_from(table).where(condition).limit(size))
    else:
        some = sa.select(*table.primary_key).where(condition).limit(size)
        chosen = sa.tuple_(*table.primary_key).in_(some) & condition  # a row can change meanwhile
    return conn.execute(table.delete().where(chosen)).rowcount == size


async def until_done(db: Database, work: Callable[[sa.Connection], bool]) -> None:
    """Repeat a transaction for as long as it returns True."""
    while await db.write(work):
        pass
