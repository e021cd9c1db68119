"""Deletes many rows in short transactions, so that other writes get their turn in between."""

from collections.abc import Callable

import sqlalchemy as sa

from deskhand.base.db import Database

BATCH = 1000


def delete_batch(
    conn: sa.Connection, table: sa.Table, condition: sa.ColumnElement[bool], size: int = BATCH
) -> bool:
    """Delete some of the rows that meet a condition. Return whether more may be left."""
    some = sa.select(*table.primary_key).where(condition).limit(size)
    # The condition is tested again, since on PostgreSQL a row can change in between.
    deleting = table.delete().where(sa.tuple_(*table.primary_key).in_(some), condition)
    return conn.execute(deleting).rowcount == size


async def until_done(db: Database, work: Callable[[sa.Connection], bool]) -> None:
    """Repeat a transaction for as long as it returns True."""
    while await db.write(work):
        pass
