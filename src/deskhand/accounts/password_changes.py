"""Replacing a password, which signs its owner out everywhere else."""

from datetime import timedelta

import sqlalchemy as sa

from deskhand.accounts import logins
from deskhand.accounts.links import RESET
from deskhand.accounts.logins import Login
from deskhand.accounts.passwords import NewPassword, TypedPassword, hash_password, matches
from deskhand.accounts.roles import Actor
from deskhand.accounts.staff import audit_member, get_member
from deskhand.accounts.tables import staff
from deskhand.base.db import Database
from deskhand.base.errors import Invalid, NotFound
from deskhand.base.throttle import Limit

_ATTEMPTS = Limit("password change", 10, timedelta(minutes=5))


class PasswordChange(NewPassword):
    current: TypedPassword


async def change_password(db: Database, login: Login, change: PasswordChange) -> None:
    def count_attempt(conn: sa.Connection) -> str | None:
        _ATTEMPTS.spend(conn, login.staff_id)
        query = sa.select(staff.c.password_hash).filter_by(id=login.staff_id)
        return conn.execute(query).scalar()

    if not await matches(await db.write(count_attempt), change.current):
        raise Invalid("This is not your current password.", field="current")
    await db.write(
        _store_password, login.staff_id, await hash_password(change.password), keep=login.id
    )


async def set_password(db: Database, email: str, new: NewPassword) -> None:
    staff_id = await db.read(_staff_id_by_email, email)
    await db.write(_store_password, staff_id, await hash_password(new.password), by_command=True)


def reset_link(conn: sa.Connection, email: str) -> str:
    """Create a link with which someone chooses a new password, and return its path."""
    staff_id = _staff_id_by_email(conn, email)
    RESET.withdraw(conn, staff_id=staff_id)
    _audit(conn, "staff.reset_link_issued", staff_id, by_command=True)
    return RESET.issue(conn, staff_id=staff_id)


def email_to_reset(conn: sa.Connection, token: str) -> str:
    query = sa.select(staff.c.email).filter_by(id=RESET.find(conn, token).staff_id)
    return str(conn.scalar(query))


async def reset_by_link(db: Database, token: str, new: NewPassword, browser: str) -> str:
    """Set a new password through a reset link, and return a login token."""
    await db.read(RESET.find, token)
    password_hash = await hash_password(new.password)

    def reset(conn: sa.Connection) -> str:
        staff_id = RESET.use(conn, token).staff_id
        _store_password(conn, staff_id, password_hash)
        return logins.begin(conn, staff_id, browser)

    return await db.write(reset)


def _staff_id_by_email(conn: sa.Connection, email: str) -> int:
    staff_id: int | None = conn.scalar(sa.select(staff.c.id).filter_by(email=email.strip().lower()))
    if staff_id is None:
        raise NotFound(f"Nobody signs in as {email}.")
    return staff_id


def _store_password(
    conn: sa.Connection,
    staff_id: int,
    password_hash: str,
    keep: int | None = None,
    *,
    by_command: bool = False,
) -> None:
    """Store a new password, and sign its owner out everywhere but in the login `keep`."""
    conn.execute(staff.update().filter_by(id=staff_id).values(password_hash=password_hash))
    logins.end_all(conn, staff_id, but=keep)
    RESET.withdraw(conn, staff_id=staff_id)
    _audit(conn, "staff.password_changed", staff_id, by_command)


def _audit(conn: sa.Connection, event: str, staff_id: int, by_command: bool) -> None:
    account_id = conn.execute(sa.select(staff.c.account_id).filter_by(id=staff_id)).scalar_one()
    member = get_member(conn, account_id, staff_id)
    by = Actor(account_id, member.role, member.name, staff_id)
    if by_command:
        by = Actor(account_id, "admin", "deskhand reset-password")
    audit_member(conn, by, event, member)
