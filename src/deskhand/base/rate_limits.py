"""Rate limits. They are counted in the database, so they hold across restarts and servers."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta

import sqlalchemy as sa

from deskhand.base import clock
from deskhand.base.batch_delete import delete_batch
from deskhand.base.errors import RateLimited
from deskhand.base.schema import Moment, metadata, upsert
from deskhand.base.secrets import digest

throttles = sa.Table(
    "throttles",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),  # a digest, since it may hold an address
    sa.Column("used", sa.Integer, nullable=False),
    sa.Column("until", Moment, nullable=False, index=True),
)


@dataclass(frozen=True)
class RateLimit:
    """Allows each caller `times` uses in a fixed period."""

    name: str
    times: int
    period: timedelta
    refusal: str | None = None  # in place of the usual message

    def spend(self, conn: sa.Connection, who: object, amount: int = 1) -> None:
        """Count uses, or raise RateLimited. They only count if the transaction commits."""
        used, until = self.add(conn, who, amount)
        if used > self.times:
            seconds = max(math.ceil((until - clock.now()).total_seconds()), 1)
            message = self.refusal or f"That was too often. Try again in {seconds} seconds."
            raise RateLimited(message, retry_after=seconds)

    def add(self, conn: sa.Connection, who: object, amount: int) -> tuple[int, datetime]:
        """Count uses that have happened. Return the period's total, and its end."""
        now, key = clock.now(), self._key(who)
        conn.execute(throttles.delete().where(throttles.c.key == key, self._has_ended()))
        first = upsert(conn, throttles).values(key=key, used=amount, until=now + self.period)
        count = first.on_conflict_do_update(
            index_elements=["key"], set_={"used": throttles.c.used + amount}
        )
        used, until = conn.execute(count.returning(throttles.c.used, throttles.c.until)).one()
        return used, until

    def is_used_up(self, conn: sa.Connection, who: object) -> bool:
        current = throttles.c.key == self._key(who), ~self._has_ended()
        return (conn.scalar(sa.select(throttles.c.used).where(*current)) or 0) >= self.times

    def reset(self, conn: sa.Connection, who: object) -> None:
        conn.execute(throttles.delete().filter_by(key=self._key(who)))

    def _has_ended(self) -> sa.ColumnElement[bool]:
        """Match a period that is over, or that began before the clock was set back."""
        until = throttles.c.until
        return (until <= clock.now()) | (until > clock.horizon() + self.period)

    def _key(self, who: object) -> str:
        return digest(f"{self.name}:{who}")


def delete_expired_counts(conn: sa.Connection) -> bool:
    return delete_batch(conn, throttles, throttles.c.until <= clock.now())
