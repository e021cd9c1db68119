"""Finds out whether the database takes writes, so that nothing is done that could not be stored.

A write that succeeds proves little: on a full disk, a small one still fits into a page that is
there. So after a failure, only a probe of the size of a whole turn ends the doubt.
"""

import asyncio
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Concatenate

import sqlalchemy as sa

from deskhand.base.db import Database, P, T
from deskhand.base.logs import log_bug
from deskhand.base.schema import table

_PROBE_BYTES = 256 * 1024
_PROBE_SECONDS = 1  # the shortest time between two probes
_ATTEMPTS = 5
_STOPPING_SECONDS = 7  # between attempts, so that a server that stops gives up in half a minute

write_probes = table("write_probes", sa.Column("filler", sa.LargeBinary))


async def can_write(db: Database) -> bool:
    """Return whether the database takes writes. That costs nothing while there is no doubt."""
    if not db.is_in_doubt():
        return True
    async with db.probing:
        if db.is_in_doubt() and time.monotonic() - db.probed_at >= _PROBE_SECONDS:
            try:
                await db.write(_probe)
                db.write_failed = False
            except sa.exc.OperationalError as error:
                log_bug(error)
            db.probed_at = time.monotonic()
    return not db.write_failed


async def wait_until_writable(db: Database) -> None:
    """Wait until the database takes writes, or the server stops."""
    while not (await can_write(db) or db.signals.closed):  # noqa: ASYNC110  (nothing announces it)
        await asyncio.sleep(_PROBE_SECONDS)


async def write_when_possible(
    db: Database,
    work: Callable[Concatenate[sa.Connection, P], T],
    /,
    *args: P.args,
    **kwargs: P.kwargs,
) -> T:
    """Write what must not be lost, such as a reply that was paid for, however long that takes.

    The work must be safe to repeat. It fails only if it keeps failing while probes succeed.
    """
    for _ in range(_ATTEMPTS - 1):
        with suppress(sa.exc.OperationalError):
            return await db.write(work, *args, **kwargs)
        await asyncio.sleep(_STOPPING_SECONDS if db.signals.closed else _PROBE_SECONDS)
        await wait_until_writable(db)
    return await db.write(work, *args, **kwargs)


def _probe(conn: sa.Connection) -> None:
    conn.execute(write_probes.insert(), {"filler": secrets.token_bytes(_PROBE_BYTES)})
    conn.execute(write_probes.delete())
