"""A new account, with its first admin."""

import asyncio
from typing import Annotated

import sqlalchemy as sa
from argon2 import PasswordHasher
from pydantic import AfterValidator, Field

from deskhand.accounts.tables import accounts, staff
from deskhand.base.db import Database
from deskhand.base.errors import Conflict
from deskhand.base.fields import Email, Input, Line

MIN_PASSWORD_LENGTH = 8


def _long_enough(password: str) -> str:
    if len(password) < MIN_PASSWORD_LENGTH:
        raise ValueError(f"Use at least {MIN_PASSWORD_LENGTH} characters.")
    return password


Password = Annotated[str, Field(max_length=1024, repr=False), AfterValidator(_long_enough)]


class NewAccount(Input):
    account: Line
    email: Email
    password: Password


async def create_account(db: Database, new: NewAccount) -> int:
    password_hash = await asyncio.to_thread(PasswordHasher().hash, new.password)
    return await db.write(insert_account, new, password_hash)


def insert_account(conn: sa.Connection, new: NewAccount, password_hash: str) -> int:
    email = new.email.lower()
    if conn.scalar(sa.select(staff.c.id).where(staff.c.email == email)):
        raise Conflict(f"{email} already belongs to an account.", field="email")
    insert = accounts.insert().returning(accounts.c.id)
    account_id: int = conn.execute(insert, {"name": new.account}).scalar_one()
    admin = {"email": email, "name": email.partition("@")[0], "password_hash": password_hash}
    conn.execute(staff.insert(), {"account_id": account_id, "role": "admin", **admin})
    return account_id


def account_names(conn: sa.Connection) -> dict[int, str]:
    rows = conn.execute(sa.select(accounts.c.id, accounts.c.name).order_by(accounts.c.id))
    return {row.id: row.name for row in rows}
