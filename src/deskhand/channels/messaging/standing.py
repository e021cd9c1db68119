"""Follows a platform that itself says who answers, in whatever order its events come.

Only a change there moves a conversation here. A mere repeat must not undo what the platform has
yet to hear of, such as our handoff. The thread's route keeps the newest standing.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from deskhand.channels.messaging import threads
from deskhand.channels.messaging.events import Answerer, Standing
from deskhand.channels.messaging.tables import threads as table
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
    route = threads.load(conn, id).route
    known, seen_at = route.get("standing"), route.get("seen_at", 0)
    at = seen_at if told.at is None else told.at
    newest: Answerer = told.answerer if at >= seen_at else route["standing"]
    overtaken = at < route.get("moved_at", 0)
    route |= {"standing": newest, "seen_at": max(at, seen_at)}
    if newest != known or (is_change and not overtaken):
        route["moved_at"] = route["seen_at"]
    conn.execute(table.update().filter_by(conversation_id=id).values(route=route))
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
