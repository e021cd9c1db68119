"""Creates an account with its first admin."""

import sqlalchemy as sa

from deskhand.accounts import logins
from deskhand.accounts.links import SETUP
from deskhand.accounts.passwords import Password, hash_password
from deskhand.accounts.staff import add_member
from deskhand.accounts.store import add_account, has_accounts
from deskhand.base.db import Database
from deskhand.base.validation import Email, Input, Line


class NewAccount(Input):
    account: Line
    email: Email
    password: Password
    name: Line | None = None  # the admin's


async def create_account(db: Database, new: NewAccount) -> int:
    return await db.write(insert_account, new, await hash_password(new.password))


def insert_account(conn: sa.Connection, new: NewAccount, password_hash: str) -> int:
    return _insert(conn, new, password_hash)[0]


def _insert(conn: sa.Connection, new: NewAccount, password_hash: str) -> tuple[int, int]:
    SETUP.withdraw(conn)
    account_id = add_account(conn, new.account)
    name = new.name or new.email.lower().partition("@")[0]
    return account_id, add_member(conn, account_id, new.email, name, "admin", password_hash)


def issue_setup_link(conn: sa.Connection) -> str | None:
    """Return a path that creates the first account, or None. It replaces any earlier one."""
    SETUP.withdraw(conn)
    return None if has_accounts(conn) else SETUP.issue(conn)


async def complete_setup(db: Database, token: str, new: NewAccount, browser: str) -> str:
    """Create the first account through its setup link, and return the admin's login token."""
    await db.read(SETUP.find, token)
    password_hash = await hash_password(new.password)

    def create(conn: sa.Connection) -> str:
        SETUP.use(conn, token)
        _, admin_id = _insert(conn, new, password_hash)
        return logins.create(conn, admin_id, browser)

    return await db.write(create)
