"""Stored requests that wait for consent."""

from dataclasses import dataclass, fields
from datetime import datetime
from uuid import UUID

import sqlalchemy as sa

from deskhand.accounts.roles import Actor
from deskhand.actions.tables import approvals
from deskhand.base import clock
from deskhand.base.errors import NotFound
from deskhand.base.jsontext import JsonObject
from deskhand.base.paging import Page, Window, fetch_page
from deskhand.base.schema import Moment
from deskhand.conversations.entries import ApprovalStatus, Decider
from deskhand.conversations.store import visible_to
from deskhand.conversations.tables import conversations, entries
from deskhand.tools.tables import tools

_a = approvals.c
_UNEDITED = sa.exists().where(tools.c.id == _a.tool_id, tools.c.revision == _a.revision)
_TAKEN_OVER = sa.exists().where(
    entries.c.conversation_id == _a.conversation_id,
    entries.c.seq > _a.call_seq,
    entries.c.kind == "owner_change",
)
# Worked out on each reading, so that nobody can approve before a chore has noticed.
_STATUS = sa.case(
    (_a.status != "pending", _a.status),
    (_a.expires_at <= sa.bindparam("now", callable_=clock.now, type_=Moment), "expired"),
    (~_UNEDITED | ((_a.decider == "customer") & _TAKEN_OVER), "lapsed"),
    else_="pending",
)


@dataclass(frozen=True)
class Approval:
    id: int
    conversation_id: int
    conversation_uuid: UUID
    call_seq: int
    by: Decider
    status: ApprovalStatus
    tool: str
    tool_id: int
    revision: int
    title: str
    fingerprint: str
    summary: str
    arguments: JsonObject  # with the bound ones
    created_at: datetime
    expires_at: datetime
    decided_by: str | None


_OTHERS = {"conversation_uuid": conversations.c.uuid, "by": _a.decider, "status": _STATUS}
_APPROVALS = sa.select(
    *(_OTHERS[f.name] if f.name in _OTHERS else _a[f.name] for f in fields(Approval))
).join_from(approvals, conversations)


def load(conn: sa.Connection, id: int) -> Approval:
    return _one(conn, _a.id == id)


def find(conn: sa.Connection, actor: Actor, id: int) -> Approval:
    return _one(conn, _a.id == id, visible_to(actor))


def in_conversation(conn: sa.Connection, conversation_id: int, id: int) -> Approval:
    return _one(conn, _a.id == id, _a.conversation_id == conversation_id)


def pending(conn: sa.Connection, conversation_id: int) -> list[Approval]:
    query = _APPROVALS.where(_a.conversation_id == conversation_id, _STATUS == "pending")
    return [Approval(*row) for row in conn.execute(query.order_by(_a.id))]


def overdue(conn: sa.Connection) -> list[int]:
    """Those that have expired or lapsed, and whose log does not say so yet."""
    query = sa.select(_a.id).where(_a.status == "pending", _STATUS != "pending")
    return list(conn.scalars(query.limit(1000)))


def list_approvals(
    conn: sa.Connection,
    actor: Actor,
    window: Window,
    conversation: UUID | None = None,
    status: ApprovalStatus | None = None,
    by: Decider | None = None,
) -> Page[Approval]:
    query = _APPROVALS.where(_a.account_id == actor.account_id, visible_to(actor))
    if conversation:
        query = query.where(conversations.c.uuid == conversation)
    if status:
        query = query.where(_a.status.in_(("pending", status)), _STATUS.in_([status]))
    if by:
        query = query.where(_a.decider == by)
    page = fetch_page(conn, query, _a.id, window)
    return page.map(lambda row: Approval(*row))


def _one(conn: sa.Connection, *conditions: sa.ColumnElement[bool]) -> Approval:
    row = conn.execute(_APPROVALS.where(*conditions)).first()
    if row is None:
        raise NotFound("There is no such approval.")
    return Approval(*row)
