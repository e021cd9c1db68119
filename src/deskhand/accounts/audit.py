"""The audit log: who changed or approved what. It holds no credential and no customer's words."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from deskhand.accounts.roles import Actor
from deskhand.base.jsontext import JsonObject
from deskhand.base.pagination import Page, PageRequest, fetch_page
from deskhand.base.schema import BigInt, moment, reference, table

_URL_WITH_QUERY = re.compile(r"\A(https?://[^\s?#]+[?#])\S+\Z", re.IGNORECASE)

audit = table(
    "audit",
    reference("account_id", "accounts"),
    moment("at"),
    sa.Column("actor", sa.Text, nullable=False),  # a name, so that it outlives the person or token
    sa.Column("role", sa.Text, nullable=False),
    sa.Column("staff_id", BigInt),
    sa.Column("event", sa.Text, nullable=False),
    sa.Column("subject", sa.Text, nullable=False),
    sa.Column("details", sa.JSON, nullable=False),
    sa.Index(None, "account_id", "id"),
)


@dataclass(frozen=True)
class AuditEntry:
    id: int
    at: datetime
    actor: str
    role: str
    staff_id: int | None
    event: str  # such as "tool.updated"
    subject: str
    details: JsonObject


def record(conn: sa.Connection, actor: Actor, event: str, subject: str, **details: object) -> None:
    """Add an entry in the caller's transaction."""
    who = {"actor": actor.name, "role": actor.role, "staff_id": actor.staff_id}
    what = _without_queries({"event": event, "subject": subject, "details": details})
    conn.execute(audit.insert(), {"account_id": actor.account_id, **who, **what})


def _without_queries(value: Any) -> Any:
    """Mask the query of each URL. It may hold a key, and a document can be named by its URL."""
    if isinstance(value, dict):
        return {name: _without_queries(each) for name, each in value.items()}
    if isinstance(value, list):
        return [_without_queries(each) for each in value]
    return _URL_WITH_QUERY.sub(r"\1***", value) if isinstance(value, str) else value


def diff(
    before: JsonObject, after: JsonObject, changed: list[str], with_values: Collection[str]
) -> JsonObject:
    """Return the details of a change. Only name a field in `with_values` that holds no secret."""
    shown = (name for name in changed if name in with_values)
    values = {name: {"old": before[name], "new": after[name]} for name in shown}
    return {"changed": changed, "values": values}


def list_audit(conn: sa.Connection, account_id: int, window: PageRequest) -> Page[AuditEntry]:
    shown = (column for column in audit.c if column is not audit.c.account_id)
    query = sa.select(*shown).filter_by(account_id=account_id)
    page = fetch_page(conn, query, audit.c.id, window, newest_first=True)
    return page.map(lambda row: AuditEntry(*row))
