"""Erases what is older than the server's settings allow, a little at a time."""

from datetime import datetime, timedelta

import sqlalchemy as sa

from deskhand.accounts.signup import account_names
from deskhand.actions.tables import actions, approvals
from deskhand.base import clock
from deskhand.base.db import Database
from deskhand.base.settings import Settings
from deskhand.conversations.tables import contacts, conversations
from deskhand.tools.tables import calls

_BATCH = 200
_c = conversations.c
_UNDECIDED = sa.exists().where(
    actions.c.conversation_id == _c.id, actions.c.outcome == "unknown"
) | sa.exists().where(approvals.c.conversation_id == _c.id, approvals.c.status == "pending")


async def apply_retention(db: Database, settings: Settings) -> None:
    periods = (
        (settings.keep_conversations_days, _erase_conversations),
        (settings.keep_calls_days, _erase_calls),
    )
    for days, erase in periods:
        for account_id in await db.read(account_names) if days else ():
            while await db.write(erase, account_id, clock.now() - timedelta(days=days)):
                pass


def _erase_conversations(conn: sa.Connection, account_id: int, before: datetime) -> bool:
    """Closed ones that staff need not decide on. A contact goes with their last conversation."""
    old = _c.account_id == account_id, _c.status == "closed", _c.updated_at < before, ~_UNDECIDED
    batch = sa.select(_c.id).where(*old).limit(_BATCH).with_for_update(skip_locked=True)
    erasing = conversations.delete().where(_c.id.in_(conn.scalars(batch).all()))
    theirs = conn.scalars(erasing.returning(_c.contact_id)).all()
    alone = ~sa.exists().where(_c.contact_id == contacts.c.id)
    conn.execute(contacts.delete().where(contacts.c.id.in_(theirs), alone))
    return bool(theirs)


def _erase_calls(conn: sa.Connection, account_id: int, before: datetime) -> bool:
    oldest = sa.select(calls.c.id).filter_by(account_id=account_id).order_by(calls.c.id)
    erasing = calls.delete().where(calls.c.id.in_(oldest.limit(_BATCH)), calls.c.at < before)
    return bool(conn.execute(erasing).rowcount)
