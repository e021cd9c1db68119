"""Passwords: their rules, their hashes, and changing or resetting one."""

import asyncio
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from typing import Annotated

import sqlalchemy as sa
from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from pydantic import AfterValidator, Field

from deskhand.accounts import logins
from deskhand.accounts.links import RESET
from deskhand.accounts.logins import Login
from deskhand.accounts.roles import Actor
from deskhand.accounts.staff import audit_member, get_member
from deskhand.accounts.tables import staff
from deskhand.base.db import Database
from deskhand.base.errors import Invalid, NotFound
from deskhand.base.rate_limits import RateLimit
from deskhand.base.validation import Input

MIN_PASSWORD_LENGTH = 8

# A hash takes 64 MB, and a flood of sign-ins must not hold up the threads of other work.
_HASHING = ThreadPoolExecutor(2, "password")
_ATTEMPTS = RateLimit("password change", 10, timedelta(minutes=5))


def _long_enough(password: str) -> str:
    if len(password) < MIN_PASSWORD_LENGTH:
        raise ValueError(f"Use at least {MIN_PASSWORD_LENGTH} characters.")
    return password


TypedPassword = Annotated[str, Field(max_length=1024, repr=False)]


Password = Annotated[TypedPassword, AfterValidator(_long_enough)]


class NewPassword(Input):
    password: Password


async def hash_password(password: str) -> str:
    return await asyncio.wrap_future(_HASHING.submit(PasswordHasher().hash, _normalize(password)))


async def verify_password(password_hash: str | None, password: str) -> bool:
    """Check a password. Without a hash it takes as long, which hides who has an account."""
    if password_hash is None:
        await hash_password(password)
        return False
    check = _HASHING.submit(PasswordHasher().verify, password_hash, _normalize(password))
    try:
        return await asyncio.wrap_future(check)
    except VerificationError:
        return False


def _normalize(password: str) -> str:
    """Normalize a password, since devices differ in whether "ü" is one character or two."""
    return unicodedata.normalize("NFC", password)


class PasswordChange(NewPassword):
    current: TypedPassword


async def change_password(db: Database, login: Login, change: PasswordChange) -> None:
    def count_attempt(conn: sa.Connection) -> str | None:
        _ATTEMPTS.spend(conn, login.staff_id)
        query = sa.select(staff.c.password_hash).filter_by(id=login.staff_id)
        return conn.execute(query).scalar()

    if not await verify_password(await db.write(count_attempt), change.current):
        raise Invalid("This is not your current password.", field="current")
    password_hash = await hash_password(change.password)
    await db.write(_store_password, login.staff_id, password_hash, keep=login.id)


async def set_password(db: Database, email: str, new: NewPassword) -> None:
    staff_id = await db.read(_staff_id_by_email, email)
    await db.write(_store_password, staff_id, await hash_password(new.password), by_command=True)


def issue_reset_link(conn: sa.Connection, email: str) -> str:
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
        return logins.create(conn, staff_id, browser)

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
    logins.revoke_all(conn, staff_id, but=keep)
    RESET.withdraw(conn, staff_id=staff_id)
    _audit(conn, "staff.password_changed", staff_id, by_command)


def _audit(conn: sa.Connection, event: str, staff_id: int, by_command: bool) -> None:
    account_id = conn.execute(sa.select(staff.c.account_id).filter_by(id=staff_id)).scalar_one()
    member = get_member(conn, account_id, staff_id)
    by = Actor(account_id, member.role, member.name, staff_id)
    if by_command:
        by = Actor(account_id, "admin", "deskhand reset-password")
    audit_member(conn, by, event, member)
