"""Erases what is older than the server's settings allow, a little at a time."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

import sqlalchemy as sa

from deskhand.accounts.store import account_names
from deskhand.actions.tables import NEEDS_FOLLOW_UP, actions, approvals
from deskhand.analytics.gaps.questions import erase_questions
from deskhand.base import clock
from deskhand.base.db import Database
from deskhand.base.settings import Settings
from deskhand.conversations.tables import contacts, conversations
from deskhand.operations.erasure import CANDIDATES, choose_batch, erase_abandoned_files, erase_bulk
from deskhand.tools.tables import calls

_BATCH = 200
_c = conversations.c
_UNSETTLED_WRITE = sa.exists().where(actions.c.conversation_id == _c.id, NEEDS_FOLLOW_UP)
_PENDING = sa.exists().where(approvals.c.conversation_id == _c.id, approvals.c.status == "pending")
_UNDECIDED = _UNSETTLED_WRITE | _PENDING
_ALONE = ~sa.exists().where(_c.contact_id == contacts.c.id)


async def apply_retention(db: Database, settings: Settings) -> None:
    days = settings.keep_conversations_days
    lost_conversations = await _erase_old(db, days, _erase_conversations)
    if lost_conversations:
        orphans = await db.read(_list_orphaned_contacts, _cutoff(days))
        for start in range(0, len(orphans), _BATCH):
            await db.write(_erase_contacts_without_conversations, orphans[start : start + _BATCH])
    lost_files = await erase_abandoned_files(db)
    lost_calls = await _erase_old(db, settings.keep_calls_days, _erase_calls)
    if lost_conversations or lost_files or lost_calls:
        await db.purge_erased_rows()


def _cutoff(days: int) -> datetime:
    """Count whole days, so that the erased rows' old copies are purged only once a day."""
    return clock.now().replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=days)


async def _erase_old(
    db: Database, days: int, erase: Callable[[sa.Connection, int, datetime], bool]
) -> bool:
    """Erase each account's old rows in batches. Return whether there were any."""
    erased = False
    for account_id in await db.read(account_names) if days else ():
        while await db.write(erase, account_id, _cutoff(days)):
            erased = True
    return erased


def _erase_conversations(conn: sa.Connection, account_id: int, before: datetime) -> bool:
    """Erase closed conversations that need no decision, and contacts left with none."""
    old = _c.account_id == account_id, _c.status == "closed", _c.updated_at < before, ~_UNDECIDED
    oldest = CANDIDATES.where(*old).order_by(_c.updated_at).with_for_update(skip_locked=True)
    ids, _ = choose_batch(conn, oldest)
    if ids and not erase_bulk(conn, ids):
        erase_questions(conn, account_id, ids)
        erasing = conversations.delete().where(_c.id.in_(ids)).returning(_c.contact_id)
        _erase_contacts_without_conversations(conn, conn.scalars(erasing).all())
    return bool(ids)


def _list_orphaned_contacts(conn: sa.Connection, before: datetime) -> Sequence[int]:
    """Return old contacts without a conversation, as when theirs was moved to another contact."""
    old = sa.select(contacts.c.id).where(contacts.c.created_at < before)
    return conn.scalars(old.where(_ALONE)).all()


def _erase_contacts_without_conversations(conn: sa.Connection, ids: Sequence[int]) -> None:
    """Lock such contacts, look again, and erase them.

    One statement would miss a conversation that begins just now, and erase it with its contact.
    """
    batch = sa.select(contacts.c.id).where(contacts.c.id.in_(ids), _ALONE)
    locked = conn.scalars(batch.with_for_update(skip_locked=True)).all()
    conn.execute(contacts.delete().where(contacts.c.id.in_(locked), _ALONE))


def _erase_calls(conn: sa.Connection, account_id: int, before: datetime) -> bool:
    oldest = sa.select(calls.c.id).filter_by(account_id=account_id).order_by(calls.c.id)
    erasing = calls.delete().where(calls.c.id.in_(oldest.limit(_BATCH)), calls.c.at < before)
    return bool(conn.execute(erasing).rowcount)
