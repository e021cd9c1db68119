"""Writes as staff see them, and their decision on one whose outcome is unknown."""

from dataclasses import dataclass, fields
from datetime import datetime
from uuid import UUID

import sqlalchemy as sa
from pydantic import Field

from deskhand.accounts import audit
from deskhand.accounts.roles import Actor
from deskhand.actions import waiting
from deskhand.actions.tables import actions
from deskhand.base.errors import Conflict, NotFound
from deskhand.base.fields import Input
from deskhand.base.jsontext import JsonObject
from deskhand.base.paging import Page, Window, fetch_page
from deskhand.conversations import log, store
from deskhand.conversations.entries import Message, Outcome, Resolution, Settlement, ToolCall
from deskhand.conversations.sentences import PhrasebookFor, SentenceKey
from deskhand.conversations.tables import conversations

_SETTLED: dict[Resolution, tuple[Outcome, SentenceKey]] = {
    "done": ("ok", "action_done"),
    "not_done": ("failed", "action_failed"),
}


class Finding(Input):
    resolution: Resolution
    call_seq: int | None = Field(None, description="Refuses if the action was sent again since.")


@dataclass(frozen=True)
class Write:
    id: int
    conversation_id: UUID
    call_seq: int
    tool: str
    title: str
    arguments: JsonObject
    outcome: Outcome | None  # None while it is under way
    idempotency_key: str
    resolution: Resolution | None
    settled_by: str | None
    created_at: datetime


_WRITES = sa.select(
    *(
        conversations.c.uuid if field.name == "conversation_id" else actions.c[field.name]
        for field in fields(Write)
    )
).join_from(actions, conversations)


def list_writes(
    conn: sa.Connection,
    account_id: int,
    window: Window,
    outcome: Outcome | None = None,
    conversation: UUID | None = None,
) -> Page[Write]:
    query = _WRITES.where(actions.c.account_id == account_id)
    if outcome:
        query = query.where(actions.c.outcome == outcome)
    if conversation:
        query = query.where(conversations.c.uuid == conversation)
    page = fetch_page(conn, query, actions.c.id, window, newest_first=True)
    return page.map(lambda row: Write(*row))


def get_write(conn: sa.Connection, account_id: int, id: int) -> Write:
    row = conn.execute(
        _WRITES.where(actions.c.account_id == account_id, actions.c.id == id)
    ).first()
    if row is None:
        raise NotFound(f"There is no action {id}.")
    return Write(*row)


def settle(
    conn: sa.Connection, phrasebook_for: PhrasebookFor, actor: Actor, id: int, finding: Finding
) -> Write:
    actor.require("operator")
    found = store.find(conn, actor, get_write(conn, actor.account_id, id).conversation_id)
    conversation = store.lock(conn, found.id)
    write = get_write(conn, actor.account_id, id)
    resolution, outdated = finding.resolution, finding.call_seq not in (None, write.call_seq)
    if write.outcome != "unknown" or write.resolution or outdated:
        raise Conflict("Only an unknown outcome can be settled, and only once.")
    row = actions.update().filter_by(id=id).values(resolution=resolution, settled_by=actor.name)
    log.append(conn, conversation.id, Settlement(id, write.tool, resolution, actor.name))
    if resolution == "resend":
        conn.execute(row)
        waiting.resume(conn, conversation.id, write.call_seq, action_id=id)
    else:
        outcome, key = _SETTLED[resolution]
        conn.execute(row.values(outcome=outcome, doubted=False))
        (entry,) = log.read(conn, conversation.id, write.call_seq - 1, 1)
        asked_for = isinstance(entry.body, ToolCall) and entry.body.trigger == "model"
        if asked_for and conversation.owner == "assistant":
            text = phrasebook_for(conn, conversation).say(key, action=write.title or write.tool)
            log.append(conn, conversation.id, Message("system", text))
    where = {"action_id": id, "conversation_id": str(conversation.uuid)}
    audit.record(conn, actor, f"action.{resolution}", write.tool, **where)
    return get_write(conn, actor.account_id, id)
