"""The metadata and column types that all tables share. Each feature declares its own tables."""

from datetime import UTC, datetime

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from deskhand.base import clock

metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)

# SQLite counts up only a column that is declared as INTEGER, which there has 64 bits.
BigInt = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


class Moment(sa.TypeDecorator[datetime]):
    """An aware datetime. It is stored as UTC without a zone, since SQLite would drop that."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, _: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, _: sa.Dialect) -> datetime | None:
        return value and datetime.combine(value, value.time(), UTC)  # quicker than `replace`


def table(name: str, *parts: sa.schema.SchemaItem) -> sa.Table:
    """Declare a table whose ids are never used again, because outside programs remember them."""
    key = sa.Column("id", BigInt, primary_key=True)
    return sa.Table(name, metadata, key, *parts, sqlite_autoincrement=True)


def reference(
    name: str, target: str, *, nullable: bool = False, on_delete: str | None = "CASCADE"
) -> sa.Column[int]:
    """Declare a foreign key to the `id` of the table `target`."""
    foreign_key = sa.ForeignKey(f"{target}.id", ondelete=on_delete)
    return sa.Column(name, BigInt, foreign_key, nullable=nullable)


def moment(name: str) -> sa.Column[datetime]:
    """Declare a timestamp that defaults to now."""
    return sa.Column(name, Moment, nullable=False, default=clock.now)


def upsert(conn: sa.Connection, into: sa.Table) -> sqlite.Insert | postgresql.Insert:
    """Return an insert that has `on_conflict_do_update` and `on_conflict_do_nothing`."""
    return sqlite.insert(into) if conn.dialect.name == "sqlite" else postgresql.insert(into)
