"""Makes changes that count or compare an account's rows take turns."""

import sqlalchemy as sa

from deskhand.accounts.tables import accounts


def lock_account(conn: sa.Connection, account_id: int) -> None:
    """Until the transaction ends. Rows that refer to the account can still be inserted."""
    conn.execute(sa.select(accounts.c.id).filter_by(id=account_id).with_for_update(key_share=True))
