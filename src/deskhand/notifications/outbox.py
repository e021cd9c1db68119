"""Sends notifications, retries them until the schedule runs out, and logs each attempt.

A subscription has at most one job, however many notifications wait. So a dead receiver takes one
place in the worker, and delays nobody else.
"""

import time
from dataclasses import dataclass, fields
from datetime import datetime, timedelta
from uuid import UUID, uuid4

import sqlalchemy as sa

from deskhand.actions.restore_points import NOT_SENT_AGAIN
from deskhand.base import clock, retry
from deskhand.base.errors import NotFound
from deskhand.base.jobs.periodic import INTERVAL_SECONDS
from deskhand.base.jobs.queue import Job, RetryLater, enqueue
from deskhand.base.jsontext import JsonObject
from deskhand.base.pagination import Page, PageRequest, fetch_page
from deskhand.base.secrets import Vault
from deskhand.base.write_probe import wait_until_writable, write_when_possible
from deskhand.conversations.tables import conversations
from deskhand.notifications import store
from deskhand.notifications.senders import Notification, SendResult, send
from deskhand.notifications.store import Subscription
from deskhand.notifications.tables import attempts, notifications, subscriptions
from deskhand.services import Services

_n = notifications.c
_KEPT_FOR = timedelta(days=30)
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
    **dict(_n.items()),
    **dict(attempts.c.items()),
    "conversation_id": conversations.c.uuid,
    "ok": attempts.c.error.is_(None),
    "next_attempt_at": sa.case((attempts.c.attempt == _n.attempts, _n.due_at)),
}
_ALL = sa.select(*(_COLUMNS[each.name] for each in fields(Delivery))).select_from(
    attempts.join(notifications).outerjoin(conversations)
)


@dataclass(frozen=True)
class NotificationsDue(Job):
    kind = "notices_due"
    subscription_id: int

    @property
    def key(self) -> str:
        return f"notices:{self.subscription_id}"


def schedule_sending(conn: sa.Connection, which: sa.ColumnElement[bool]) -> None:
    """Enqueue a job for each of these subscriptions that has none and is not paused."""
    paused_until = subscriptions.c.paused_until
    free = paused_until.is_(None) | (paused_until <= _soon())
    idle = subscriptions.update().where(which, free, ~subscriptions.c.sending)
    for id in conn.scalars(idle.values(sending=True).returning(subscriptions.c.id)).all():
        enqueue(conn, NotificationsDue(id))


def schedule_retries(conn: sa.Connection) -> None:
    """Enqueue jobs for the subscriptions that have a retry due soon."""
    _end_waits_past_horizon(conn)
    own = _n.subscription_id == subscriptions.c.id
    schedule_sending(conn, sa.exists().where(own, _n.due_at <= _soon()))


def _end_waits_past_horizon(conn: sa.Connection) -> None:
    """Make due what was scheduled before the clock was set back."""
    now, horizon = clock.now(), clock.horizon()
    latest = sa.select(attempts.c.at).where(attempts.c.subscription_id == subscriptions.c.id)
    paused_at = latest.order_by(attempts.c.id.desc()).limit(1).scalar_subquery()
    paused = subscriptions.update().where(subscriptions.c.paused_until > now, paused_at > horizon)
    conn.execute(paused.values(paused_until=None))
    waiting = notifications.update().where(_n.created_at > horizon, _n.due_at.is_not(None))
    conn.execute(waiting.values(created_at=now, due_at=now))


def _soon() -> datetime:
    """Return how far ahead a job waits. `schedule_retries` finds what is due later."""
    return clock.now() + timedelta(seconds=INTERVAL_SECONDS)


async def send_due(app: Services, job: NotificationsDue) -> None:
    """Send a subscription's notifications that are due, the earliest first."""
    while found := await app.db.write(_next_due, app.vault, job.subscription_id):
        await wait_until_writable(app.db)
        # Giving up would have it sent again.
        await write_when_possible(app.db, _record, app.vault, *found, *await _send(app, *found))


async def send_test(app: Services, subscription: Subscription) -> Delivery:
    """Send the event `test` at once, in one attempt."""
    notification = await app.db.write(_add_test, subscription.id)
    return await _attempt_now(app, subscription, notification)


async def resend(app: Services, subscription: Subscription, delivery_id: int) -> Delivery:
    """Make one more attempt at a notification, at once."""
    notification = await app.db.read(_get_notification, subscription.id, delivery_id)
    return await _attempt_now(app, subscription, notification)


async def _attempt_now(
    app: Services, subscription: Subscription, notification: Notification
) -> Delivery:
    sent = await _send(app, subscription, notification)
    if delivery := await app.db.write(_record, app.vault, subscription, notification, *sent):
        return delivery
    raise NotFound("There is no such delivery.")


def _add_test(conn: sa.Connection, subscription_id: int) -> Notification:
    event_id = f"evt_{uuid4().hex}"
    payload = {"type": "test", "timestamp": clock.now().isoformat(), "data": {}}
    insert = notifications.insert().values(
        subscription_id=subscription_id, event_id=event_id, event="test", payload=payload
    )
    id = conn.execute(insert.returning(_n.id)).scalar_one()
    return Notification(id, event_id, payload)


def _next_due(
    conn: sa.Connection, vault: Vault, id: int
) -> tuple[Subscription, Notification] | None:
    pause = sa.select(subscriptions.c.paused_until).filter_by(id=id)
    paused_until = conn.scalar(pause.with_for_update())
    waiting = notifications.select().filter_by(subscription_id=id).where(_n.due_at.is_not(None))
    first = conn.execute(waiting.order_by(_n.due_at, _n.id).limit(1)).first()
    if first is None or (due_at := max(first.due_at, paused_until or first.due_at)) > _soon():
        conn.execute(subscriptions.update().filter_by(id=id).values(sending=False))
        return None
    if due_at > clock.now():
        raise RetryLater(0.5)  # briefly, so that a new notification need not wait for this one
    return store.load(conn, vault, id), Notification(first.id, first.event_id, first.payload)


async def _send(
    app: Services, subscription: Subscription, notification: Notification
) -> tuple[SendResult, int]:
    """Make one attempt. Return how it went, and how many milliseconds it took."""
    began = time.monotonic()
    result = await send(app, subscription, notification)
    return result, round((time.monotonic() - began) * 1000)


def _record(
    conn: sa.Connection,
    vault: Vault,
    subscription: Subscription,
    notification: Notification,
    result: SendResult,
    duration_ms: int,
) -> Delivery | None:
    """Record an attempt, and schedule the retry if it failed."""
    now, backoff = clock.now(), retry.NOTIFICATION
    asked = min(max(result.retry_after or 0, 0), backoff.max_retry_after)
    paused_until = now + timedelta(seconds=asked) if asked else None
    state = {"problem": result.error, "paused_until": paused_until}
    conn.execute(subscriptions.update().filter_by(id=subscription.id).values(state))
    this = notifications.select().filter_by(id=notification.id)
    row = conn.execute(this.with_for_update()).first()
    if row is None:
        return None  # erased or deleted meanwhile
    due_at = None
    if result.error and row.due_at and not result.permanent and row.attempts < backoff.retries:
        due_at = now + timedelta(seconds=backoff.pause(row.attempts, asked))
    number = row.attempts + 1
    conn.execute(notifications.update().filter_by(id=row.id).values(attempts=number, due_at=due_at))
    if result.gone:
        store.update(conn, vault, subscription, {"enabled": False})
    insert = attempts.insert().values(
        notice_id=notification.id,
        subscription_id=subscription.id,
        attempt=number,
        status=result.status,
        error=result.error,
        duration_ms=duration_ms,
    )
    id = conn.execute(insert.returning(attempts.c.id)).scalar_one()
    return Delivery(*conn.execute(_ALL.where(attempts.c.id == id)).one())


def hold_waiting(conn: sa.Connection, *only: sa.ColumnElement[bool]) -> int:
    """Give up on notifications that wait, and return how many. Their log offers to resend them."""
    waiting = notifications.update().where(_n.due_at.is_not(None), *only)
    given_up = waiting.values(due_at=None, attempts=_n.attempts + 1)
    rows = conn.execute(given_up.returning(_n.id, _n.subscription_id, _n.attempts)).all()
    for id, subscription_id, number in sorted(rows):
        attempt = {"notice_id": id, "subscription_id": subscription_id, "attempt": number}
        conn.execute(attempts.insert().values(error=NOT_SENT_AGAIN, duration_ms=0, **attempt))
    return len(rows)


def list_deliveries(
    conn: sa.Connection, subscription_id: int, window: PageRequest
) -> Page[Delivery]:
    query = _ALL.where(attempts.c.subscription_id == subscription_id)
    page = fetch_page(conn, query, attempts.c.id, window, newest_first=True)
    return page.map(lambda row: Delivery(*row))


def _get_notification(conn: sa.Connection, subscription_id: int, delivery_id: int) -> Notification:
    query = sa.select(_n.id, _n.event_id, _n.payload).join(attempts)
    query = query.where(attempts.c.id == delivery_id, attempts.c.subscription_id == subscription_id)
    row = conn.execute(query).first()
    if row is None:
        raise NotFound("There is no such delivery.")
    return Notification(*row)


def delete_old_notifications(conn: sa.Connection) -> None:
    old = sa.select(_n.id).where(_n.created_at < clock.now() - _KEPT_FOR)
    conn.execute(notifications.delete().where(_n.id.in_(old.limit(_DELETE_BATCH))))
