"""Follows a platform that itself says who answers, in whatever order its events come.

Only a change there moves a conversation here. A mere repeat must not undo what the platform has
yet to hear of, such as our handoff. The thread's route keeps the newest standing.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from deskhand.channels.messaging import threads
from deskhand.channels.messaging.events import Answerer, Standing
from deskhand.conversations import store
from deskhand.conversations.ownership import set_owner, set_status, wake_assistant


def follow_change(conn: sa.Connection, id: int, standing: Standing) -> None:
    newest, overtaken = _follow(conn, id, standing, is_change=True)
    if not overtaken:
        _move(conn, id, newest)


@contextmanager
def around_customer(conn: sa.Connection, id: int, standing: Standing) -> Iterator[None]:
    """A message that the platform has already closed is stored without an answer."""
    newest, _ = _follow(conn, id, standing, is_change=False)
    if newest == "closed":
        set_status(conn, store.lock(conn, id), "open")
    elif store.lock(conn, id).status == "closed":
        _move(conn, id, newest)
    yield
    if newest == "closed":
        _move(conn, id, newest)


@contextmanager
def around_staff(conn: sa.Connection, id: int, standing: Standing) -> Iterator[None]:
    """A person's reply silences the assistant, unless a later change has overtaken it."""
    newest, overtaken = _follow(conn, id, standing, is_change=True)
    yield
    if overtaken or newest == "closed":
        _move(conn, id, newest)


def _follow(
    conn: sa.Connection, id: int, told: Standing, *, is_change: bool
) -> tuple[Answerer, bool]:
    """Gives the newest standing, and whether we have already acted on a later one."""
    thread = threads.load(conn, id)
    at = thread.owner_reported_at if told.at is None else told.at
    known, reported_at = thread.platform_owner, max(at, thread.owner_reported_at)
    newest = known if known and at < reported_at else told.answerer
    overtaken = at < thread.owner_changed_at
    threads.update(conn, id, platform_owner=newest, owner_reported_at=reported_at)
    if newest != known or (is_change and not overtaken):
        threads.update(conn, id, owner_changed_at=reported_at)
    if newest != known:
        _move(conn, id, newest)
    return newest, overtaken


def _move(conn: sa.Connection, id: int, to: Answerer) -> None:
    conversation = store.lock(conn, id)
    if to == "closed":
        set_status(conn, conversation, "closed")
    else:
        reopened = set_status(conn, conversation, "open")
        wake_assistant(conn, set_owner(conn, reopened, to, "manual", echo=True))
