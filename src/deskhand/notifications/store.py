"""Reads and writes subscriptions. A webhook and an alert differ only in kind and config."""

from dataclasses import dataclass, field, fields
from datetime import datetime
from itertools import chain
from typing import Any, Literal

import sqlalchemy as sa

from deskhand.accounts.store import lock_account
from deskhand.base.errors import Conflict, NotFound
from deskhand.base.jsontext import JsonObject
from deskhand.base.pagination import Page, PageRequest, fetch_page
from deskhand.base.secrets import Vault
from deskhand.conversations.events import EventName, set_subscribed_events
from deskhand.notifications.tables import notifications, subscriptions

SubscriptionKind = Literal["webhook", "email", "telegram"]
Family = Literal["webhook", "alert"]

FAMILIES: tuple[Family, ...] = ("alert", "webhook")
MAX_SUBSCRIPTIONS = 100  # in one account, webhooks and alerts together


@dataclass(frozen=True)
class Subscription:
    id: int
    account_id: int
    kind: SubscriptionKind
    events: list[EventName]
    enabled: bool
    config: JsonObject = field(repr=False)
    problem: str | None
    created_at: datetime


_ALL = sa.select(*(subscriptions.c[each.name] for each in fields(Subscription)))


def _select(account_id: int, family: Family | None) -> sa.Select[*tuple[Any, ...]]:
    query = _ALL.where(subscriptions.c.account_id == account_id)
    is_webhook = subscriptions.c.kind == "webhook"
    return query.where(is_webhook if family == "webhook" else ~is_webhook) if family else query


def _from_row(vault: Vault, row: sa.Row[*tuple[Any, ...]]) -> Subscription:
    return Subscription(**row._asdict() | {"config": vault.open(row.config)})


def load(conn: sa.Connection, vault: Vault, id: int) -> Subscription:
    return _from_row(vault, conn.execute(_ALL.where(subscriptions.c.id == id)).one())


def get_subscription(
    conn: sa.Connection, vault: Vault, account_id: int, id: int, family: Family | None = None
) -> Subscription:
    row = conn.execute(_select(account_id, family).where(subscriptions.c.id == id)).first()
    if row is None:
        raise NotFound(f"There is no such {family or 'notification'}.")
    return _from_row(vault, row)


def list_subscriptions(
    conn: sa.Connection, vault: Vault, account_id: int, family: Family, window: PageRequest
) -> Page[Subscription]:
    page = fetch_page(conn, _select(account_id, family), subscriptions.c.id, window)
    return page.map(lambda row: _from_row(vault, row))


def insert(conn: sa.Connection, vault: Vault, account_id: int, values: JsonObject) -> Subscription:
    lock_account(conn, account_id)  # so that of two changes at once the second sees the first
    count = sa.select(sa.func.count()).where(subscriptions.c.account_id == account_id)
    if conn.execute(count).scalar_one() >= MAX_SUBSCRIPTIONS:
        raise Conflict(f"An account can have {MAX_SUBSCRIPTIONS} webhooks and alerts. Delete one.")
    row = values | {"account_id": account_id, "config": vault.seal(values["config"])}
    id = conn.execute(subscriptions.insert().returning(subscriptions.c.id), row).scalar_one()
    _update_wanted_events(conn, account_id)
    return load(conn, vault, id)


def update(
    conn: sa.Connection, vault: Vault, old: Subscription, values: JsonObject
) -> Subscription:
    if "config" in values:
        values = values | {"config": vault.seal(values["config"])}
    conn.execute(subscriptions.update().filter_by(id=old.id).values(values))
    if values.get("enabled") is False:
        waiting = notifications.update().where(notifications.c.due_at.is_not(None))
        conn.execute(waiting.filter_by(subscription_id=old.id).values(due_at=None))
    _update_wanted_events(conn, old.account_id)
    return get_subscription(conn, vault, old.account_id, old.id)


def delete(conn: sa.Connection, old: Subscription) -> None:
    conn.execute(subscriptions.delete().filter_by(id=old.id))
    _update_wanted_events(conn, old.account_id)


def _update_wanted_events(conn: sa.Connection, account_id: int) -> None:
    lock_account(conn, account_id)
    active = sa.select(subscriptions.c.events).filter_by(account_id=account_id, enabled=True)
    set_subscribed_events(conn, account_id, list(chain.from_iterable(conn.scalars(active))))
