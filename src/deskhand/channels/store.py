"""Reads and writes channels and their health. A config is encrypted as a whole."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from deskhand.assistants.tables import assistants
from deskhand.base import clock, etags
from deskhand.base.db import publish_on_commit
from deskhand.base.errors import NotFound
from deskhand.base.jsontext import JsonObject
from deskhand.base.pagination import Page, PageRequest, fetch_page
from deskhand.base.secrets import Vault
from deskhand.channels.tables import channels

TOPIC = "channels"

_ASSISTANT = sa.select(assistants.c.deleted_at).where(assistants.c.id == channels.c.assistant_id)
_ALL = sa.select(channels, _ASSISTANT.scalar_subquery().label("assistant_deleted_at"))
_NOT_DELETED = _ALL.where(channels.c.deleted_at.is_(None))
_NO_ASSISTANT = (
    "Its assistant was deleted, so its customers go to your team. Choose another assistant."
)


@dataclass(frozen=True)
class Channel:
    """A channel that an account has set up, with its config decrypted."""

    id: int
    account_id: int
    assistant_id: int
    kind: str
    name: str
    enabled: bool
    token: str = field(repr=False)
    config: JsonObject = field(repr=False)
    revision: int
    created_at: datetime
    updated_at: datetime
    known_as: str | None
    problem: str | None  # of whatever cause
    problem_at: datetime | None
    standing_problem_at: datetime | None
    assistant_deleted_at: datetime | None
    heard_at: datetime | None

    @property
    def etag(self) -> str:
        return etags.etag(self.id, self.revision)


def insert(conn: sa.Connection, vault: Vault, account_id: int, values: JsonObject) -> Channel:
    own = {"account_id": account_id, "token": secrets.token_urlsafe(24)}
    publish_on_commit(conn, TOPIC)
    statement = channels.insert().values(_sealed(vault, values) | own)
    return _load(conn, vault, conn.execute(statement.returning(channels.c.id)).scalar_one())


def update(conn: sa.Connection, vault: Vault, id: int, values: JsonObject) -> Channel:
    changes = {"revision": channels.c.revision + 1, "updated_at": clock.now()}
    changes |= _sealed(vault, values)
    publish_on_commit(conn, TOPIC)
    before = _load(conn, vault, id)
    has_new_config = values["config"] != before.config
    if has_new_config or values.get("enabled", before.enabled) != before.enabled:
        record_health(conn, id, None, known_as=None)  # it has to be checked anew
    if has_new_config:
        record_standing_problem(conn, id, None)
    conn.execute(channels.update().filter_by(id=id).values(changes))
    return _load(conn, vault, id)


def mark_deleted(conn: sa.Connection, vault: Vault, id: int) -> None:
    update(conn, vault, id, {"config": {}, "enabled": False, "deleted_at": clock.now()})


def lock_channel(conn: sa.Connection, vault: Vault, account_id: int, id: int) -> Channel:
    """Lock and return a channel. A change writes the whole config, so two must not overlap."""
    conn.execute(sa.select(channels.c.id).filter_by(id=id).with_for_update(key_share=True))
    return get_channel(conn, vault, account_id, id)


def get_channel(conn: sa.Connection, vault: Vault, account_id: int, id: int) -> Channel:
    row = conn.execute(_NOT_DELETED.filter_by(account_id=account_id, id=id)).first()
    if row is None:
        raise NotFound(f"There is no channel {id}.")
    return _from_row(vault, row)


def get_channel_name(conn: sa.Connection, id: int | None) -> str | None:
    """Return a channel's name, even if it was deleted, since its conversations stay."""
    name: str | None = conn.scalar(sa.select(channels.c.name).filter_by(id=id))
    return name


def list_enabled(conn: sa.Connection, vault: Vault, kinds: Collection[str]) -> list[Channel]:
    """List the enabled channels of these kinds, in all accounts."""
    query = _NOT_DELETED.where(channels.c.enabled, channels.c.kind.in_(kinds))
    return [_from_row(vault, row) for row in conn.execute(query)]


def record_health(conn: sa.Connection, /, id: int, problem: str | None, **more: object) -> None:
    """Record the result of the latest check or delivery. None means that it worked."""
    health = {"problem": problem, "problem_at": clock.now() if problem else None}
    conn.execute(channels.update().filter_by(id=id).values(**health, **more))


def record_standing_problem(conn: sa.Connection, id: int, problem: str | None) -> None:
    """Record a fault that neither a check of the credentials nor a delivered message clears."""
    health = {"standing_problem": problem, "standing_problem_at": clock.now() if problem else None}
    conn.execute(channels.update().filter_by(id=id).values(health))
    publish_on_commit(conn, health_topic(id))


def health_topic(id: int) -> str:
    return f"channel health:{id}"


def get_by_token(conn: sa.Connection, vault: Vault, kind: str, token: str) -> Channel:
    """Return the enabled channel that a URL's token names, or raise NotFound."""
    row = conn.execute(_NOT_DELETED.filter_by(kind=kind, token=token, enabled=True)).first()
    if row is None:
        raise NotFound("There is no such channel, or it is switched off.")
    return _from_row(vault, row)


def list_channels(
    conn: sa.Connection, vault: Vault, account_id: int, window: PageRequest
) -> Page[Channel]:
    page = fetch_page(conn, _NOT_DELETED.filter_by(account_id=account_id), channels.c.id, window)
    return page.map(lambda row: _from_row(vault, row))


def _load(conn: sa.Connection, vault: Vault, id: int) -> Channel:
    return _from_row(vault, conn.execute(_ALL.where(channels.c.id == id)).one())


def _sealed(vault: Vault, values: JsonObject) -> JsonObject:
    return values | {"config": vault.seal(values["config"])}


def _from_row(vault: Vault, row: sa.Row[*tuple[Any, ...]]) -> Channel:
    values = {each.name: row._mapping[each.name] for each in fields(Channel)}
    if row.assistant_deleted_at:
        values |= {"problem": _NO_ASSISTANT, "problem_at": row.assistant_deleted_at}
    elif not row.problem:
        values |= {"problem": row.standing_problem, "problem_at": row.standing_problem_at}
    return Channel(**values | {"config": vault.open(row.config)})
