"""Adds, reads and locks accounts."""

import sqlalchemy as sa

from deskhand.accounts.tables import accounts


def add_account(conn: sa.Connection, name: str) -> int:
    return int(conn.execute(accounts.insert().returning(accounts.c.id), {"name": name}).one().id)


def lock_account(conn: sa.Connection, account_id: int) -> None:
    """Lock an account for this transaction, before counting or comparing its rows.

    Rows that refer to the account can still be inserted.
    """
    conn.execute(sa.select(accounts.c.id).filter_by(id=account_id).with_for_update(key_share=True))


def has_accounts(conn: sa.Connection) -> bool:
    return conn.scalar(sa.select(accounts.c.id).limit(1)) is not None


def get_account_name(conn: sa.Connection, account_id: int) -> str:
    return str(conn.scalar(sa.select(accounts.c.name).filter_by(id=account_id)))


def account_names(conn: sa.Connection) -> dict[int, str]:
    rows = conn.execute(sa.select(accounts.c.id, accounts.c.name).order_by(accounts.c.id))
    return {row.id: row.name for row in rows}
