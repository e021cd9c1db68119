"""Divides the erasure of conversations into short transactions, so that nobody waits for it.

A conversation and its log go together, since its readers expect no gaps. What is bulky and not
needed to read the log goes first.
"""

from collections.abc import Sequence
from itertools import accumulate

import sqlalchemy as sa

from deskhand.base.db import Database
from deskhand.base.files import ABANDONED, files
from deskhand.conversations.search_index import unindex_batch
from deskhand.conversations.tables import conversations
from deskhand.tools.tables import calls

_MAX_CONVERSATIONS = 50
_MAX_ENTRIES = 500
_MAX_CALLS = 100
_MAX_FILES = 100
_MAX_FILE_BYTES = 4_000_000

CANDIDATES = sa.select(conversations.c.id, conversations.c.last_seq).limit(_MAX_CONVERSATIONS + 1)


def choose_batch(conn: sa.Connection, candidates: sa.Select[int, int]) -> tuple[list[int], bool]:
    """Return as many of some `CANDIDATES` as one transaction may erase, and whether that is all."""
    rows = conn.execute(candidates).all()
    ids = _up_to(_MAX_ENTRIES, rows[:_MAX_CONVERSATIONS])
    return ids, len(ids) == len(rows)


def erase_bulk(conn: sa.Connection, ids: list[int]) -> bool:
    """Erase a batch of the conversations' search entries, traces or files.

    Return False if none are left, so that the conversations can follow in this transaction.
    """
    theirs = files.c.conversation_id.in_(ids)
    return unindex_batch(conn, ids) or _erase_calls(conn, ids) or _erase_files(conn, theirs)


async def erase_abandoned_files(db: Database) -> bool:
    """Erase the files that only erased conversations had kept. Return whether there were any."""
    found = await db.read(lambda conn: conn.scalar(sa.select(sa.exists().where(ABANDONED))))
    while found and await db.write(_erase_files, ABANDONED):
        pass
    return bool(found)


def _erase_calls(conn: sa.Connection, ids: list[int]) -> bool:
    batch = sa.select(calls.c.id).where(calls.c.conversation_id.in_(ids)).limit(_MAX_CALLS)
    return conn.execute(calls.delete().where(calls.c.id.in_(batch))).rowcount == _MAX_CALLS


def _erase_files(conn: sa.Connection, which: sa.ColumnElement[bool]) -> bool:
    sizes = sa.select(files.c.id, sa.func.length(files.c.content)).limit(_MAX_FILES + 1)
    rows = conn.execute(sizes.where(which)).all()
    batch = _up_to(_MAX_FILE_BYTES, rows[:_MAX_FILES])
    conn.execute(files.delete().where(files.c.id.in_(batch)))
    return len(batch) < len(rows)


def _up_to(limit: int, rows: Sequence[sa.Row[int, int]]) -> list[int]:
    """Return the first ids whose sizes add up to no more than the limit, and at least one."""
    totals = accumulate(size for _, size in rows)
    fitting = sum(total <= limit for total in totals)
    return [id for id, _ in rows[: max(fitting, 1)]]
