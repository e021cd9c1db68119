"""Logins to the console. They are kept on the server, so that they can be revoked."""

import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta

import sqlalchemy as sa

from deskhand.accounts.roles import Actor
from deskhand.accounts.tables import accounts, logins, staff
from deskhand.base import clock
from deskhand.base.secrets import digest

LIFETIME = timedelta(days=30)


@dataclass(frozen=True)
class Login:
    """A signed-in staff member, as a request's cookie identifies them."""

    id: int
    actor: Actor
    account_name: str
    staff_id: int


@dataclass(frozen=True)
class ActiveLogin:
    """One browser in which someone is signed in."""

    login_id: int
    user_agent: str
    since: datetime


def create(conn: sa.Connection, staff_id: int, browser: str = "") -> str:
    """Sign a staff member in, and return the cookie's value."""
    token = secrets.token_urlsafe(32)
    values = {"staff_id": staff_id, "digest": digest(token), "browser": browser[:300]}
    conn.execute(logins.insert(), values)
    return token


def find(conn: sa.Connection, token: str) -> Login | None:
    actor = (staff.c.account_id, staff.c.role, staff.c.name, staff.c.id)
    query = (
        sa.select(logins.c.id, accounts.c.name, *actor)
        .select_from(logins.join(staff).join(accounts))
        .where(logins.c.digest == digest(token), _unexpired())
    )
    row = conn.execute(query).first()
    return Login(row[0], Actor(*row[2:]), row[1], row[-1]) if row else None


def list_active(conn: sa.Connection, staff_id: int) -> list[ActiveLogin]:
    query = sa.select(logins.c.id, logins.c.browser, logins.c.created_at).where(_unexpired())
    rows = conn.execute(query.filter_by(staff_id=staff_id).order_by(logins.c.id.desc()))
    return [ActiveLogin(*row) for row in rows]


def revoke(conn: sa.Connection, staff_id: int, login_id: int) -> None:
    conn.execute(logins.delete().filter_by(staff_id=staff_id, id=login_id))


def revoke_all(conn: sa.Connection, staff_id: int, *, but: int | None = None) -> None:
    conn.execute(logins.delete().filter_by(staff_id=staff_id).where(logins.c.id != but))


def delete_expired_logins(conn: sa.Connection) -> None:
    conn.execute(logins.delete().where(~_unexpired()))


def _unexpired() -> sa.ColumnElement[bool]:
    return logins.c.created_at > clock.now() - LIFETIME
