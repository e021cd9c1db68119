"""Who changed what, and who approved what. It holds no credential and no customer's words."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from deskhand.accounts.roles import Actor
from deskhand.base.jsontext import JsonObject
from deskhand.base.paging import Page, Window, fetch_page
from deskhand.base.schema import BigInt, moment, reference, table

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
    who = {"actor": actor.name, "role": actor.role, "staff_id": actor.staff_id}
    what = {"event": event, "subject": subject, "details": details}
    conn.execute(audit.insert(), {"account_id": actor.account_id, **who, **what})


def difference(
    before: JsonObject, after: JsonObject, changed: list[str], with_values: Collection[str]
) -> JsonObject:
    """Return the details of a change. Only name a field in `with_values` that holds no secret."""
    shown = (name for name in changed if name in with_values)
    values = {name: {"old": before[name], "new": after[name]} for name in shown}
    return {"changed": changed, "values": values}


def list_audit(conn: sa.Connection, account_id: int, window: Window) -> Page[AuditEntry]:
    shown = (column for column in audit.c if column is not audit.c.account_id)
    query = sa.select(*shown).filter_by(account_id=account_id)
    page = fetch_page(conn, query, audit.c.id, window, newest_first=True)
    return page.map(lambda row: AuditEntry(*row))
