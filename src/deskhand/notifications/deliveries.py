"""Reads the delivery log, which has a row for each attempt, and deletes its old rows."""

from dataclasses import dataclass, fields
from datetime import datetime, timedelta
from uuid import UUID

import sqlalchemy as sa

from deskhand.base import clock
from deskhand.base.errors import NotFound
from deskhand.base.jsontext import JsonObject
from deskhand.base.pagination import Page, PageRequest, fetch_page
from deskhand.conversations.tables import conversations
from deskhand.notifications.senders import Notification
from deskhand.notifications.tables import attempts, notifications

KEPT_FOR = timedelta(days=30)
_DELETE_BATCH = 1000


@dataclass(frozen=True)
class Delivery:
    id: int
    event_id: str
    event: str
    conversation_id: UUID | None
    attempt: int
    at: datetime
    ok: bool
    status: int | None
    error: str | None
    duration_ms: int
    next_attempt_at: datetime | None
    payload: JsonObject


_COLUMNS = {
    **dict(notifications.c.items()),
    **dict(attempts.c.items()),
    "conversation_id": conversations.c.uuid,
    "ok": attempts.c.error.is_(None),
    "next_attempt_at": sa.case(
        (attempts.c.attempt == notifications.c.attempts, notifications.c.due_at)
    ),
}
_ALL = sa.select(*(_COLUMNS[each.name] for each in fields(Delivery))).select_from(
    attempts.join(notifications).outerjoin(conversations)
)


def load(conn: sa.Connection, id: int) -> Delivery:
    return Delivery(*conn.execute(_ALL.where(attempts.c.id == id)).one())


def list_deliveries(
    conn: sa.Connection, subscription_id: int, window: PageRequest
) -> Page[Delivery]:
    query = _ALL.where(attempts.c.subscription_id == subscription_id)
    page = fetch_page(conn, query, attempts.c.id, window, newest_first=True)
    return page.map(lambda row: Delivery(*row))


def get_notification(conn: sa.Connection, subscription_id: int, delivery_id: int) -> Notification:
    query = sa.select(notifications.c.id, notifications.c.event_id, notifications.c.payload).join(
        attempts
    )
    query = query.where(attempts.c.id == delivery_id, attempts.c.subscription_id == subscription_id)
    row = conn.execute(query).first()
    if row is None:
        raise NotFound("There is no such delivery.")
    return Notification(*row)


def delete_old_notifications(conn: sa.Connection) -> None:
    old = sa.select(notifications.c.id).where(notifications.c.created_at < clock.now() - KEPT_FOR)
    conn.execute(notifications.delete().where(notifications.c.id.in_(old.limit(_DELETE_BATCH))))
