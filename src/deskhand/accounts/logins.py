"""Logins to the console. They are kept on the server, so that they can be revoked."""

import secrets
from dataclasses import dataclass
from datetime import timedelta

import sqlalchemy as sa

from deskhand.accounts.roles import Actor
from deskhand.accounts.tables import accounts, logins, staff
from deskhand.base import clock
from deskhand.base.secrets import digest

LIFETIME = timedelta(days=30)


@dataclass(frozen=True)
class Login:
    id: int
    actor: Actor
    account_name: str


def begin(conn: sa.Connection, staff_id: int, browser: str = "") -> str:
    """Gives the cookie's value."""
    token = secrets.token_urlsafe(32)
    values = {"staff_id": staff_id, "digest": digest(token), "browser": browser[:300]}
    conn.execute(logins.insert(), values)
    return token


def find(conn: sa.Connection, token: str) -> Login | None:
    actor = (staff.c.account_id, staff.c.role, staff.c.name, staff.c.id)
    query = (
        sa.select(logins.c.id, accounts.c.name, *actor)
        .select_from(logins.join(staff).join(accounts))
        .where(logins.c.digest == digest(token), logins.c.created_at > clock.now() - LIFETIME)
    )
    row = conn.execute(query).first()
    return Login(row[0], Actor(*row[2:]), row[1]) if row else None
