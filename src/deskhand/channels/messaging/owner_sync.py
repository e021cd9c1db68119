"""Keeps a conversation's owner in step with a platform that tracks it too, such as Chatwoot.

Events can come in any order, so the thread keeps the newest report. Only a change there moves a
conversation here: a mere repeat must not undo what the platform has yet to hear of, such as our
handoff.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from deskhand.channels.messaging import threads
from deskhand.channels.messaging.events import OwnerReport, PlatformOwner
from deskhand.conversations import store
from deskhand.conversations.ownership import enqueue_turn, set_owner, set_status


def apply_change(conn: sa.Connection, id: int, report: OwnerReport) -> None:
    """Follow a change of owner on the platform, unless a later one has overtaken it."""
    newest, overtaken = _record_report(conn, id, report, is_change=True)
    if not overtaken:
        _apply(conn, id, newest)


@contextmanager
def around_customer_message(conn: sa.Connection, id: int, report: OwnerReport) -> Iterator[None]:
    """Wrap the storing of a customer's message. One that is already closed there gets no answer."""
    newest, _ = _record_report(conn, id, report, is_change=False)
    if newest == "closed":
        set_status(conn, store.lock(conn, id), "open")
    elif store.lock(conn, id).status == "closed":
        _apply(conn, id, newest)
    yield
    if newest == "closed":
        _apply(conn, id, newest)


@contextmanager
def around_staff_message(conn: sa.Connection, id: int, report: OwnerReport) -> Iterator[None]:
    """Wrap the storing of staff's reply, which silences the assistant unless it is overtaken."""
    newest, overtaken = _record_report(conn, id, report, is_change=True)
    yield
    if overtaken or newest == "closed":
        _apply(conn, id, newest)


def _record_report(
    conn: sa.Connection, id: int, report: OwnerReport, *, is_change: bool
) -> tuple[PlatformOwner, bool]:
    """Record a report. Return the newest owner, and whether we have acted on a later report."""
    thread = threads.load(conn, id)
    at = thread.owner_reported_at if report.at is None else report.at
    known, reported_at = thread.platform_owner, max(at, thread.owner_reported_at)
    newest = known if known and at < reported_at else report.owner
    overtaken = at < thread.owner_changed_at
    threads.update(conn, id, platform_owner=newest, owner_reported_at=reported_at)
    if newest != known or (is_change and not overtaken):
        threads.update(conn, id, owner_changed_at=reported_at)
    if newest != known:
        _apply(conn, id, newest)
    return newest, overtaken


def _apply(conn: sa.Connection, id: int, to: PlatformOwner) -> None:
    conversation = store.lock(conn, id)
    if to == "closed":
        set_status(conn, conversation, "closed")
    else:
        reopened = set_status(conn, conversation, "open")
        enqueue_turn(conn, set_owner(conn, reopened, to, "manual", echo=True))
