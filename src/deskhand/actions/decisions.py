"""Acts on the answer to an approval. Only a person's answer comes here, never a model's."""

from typing import Literal

import sqlalchemy as sa

from deskhand.accounts import audit
from deskhand.accounts.roles import Actor
from deskhand.actions import approvals, tables, waiting
from deskhand.actions.approvals import Approval
from deskhand.base.db import Database
from deskhand.base.errors import Conflict, NotFound
from deskhand.base.fields import Input
from deskhand.conversations import log, store
from deskhand.conversations.entries import Message
from deskhand.conversations.ownership import end_turn
from deskhand.conversations.sentences import PhrasebookFor, SentenceKey

_GONE = {
    "approved": "This was already approved.",
    "declined": "This was already declined.",
    "expired": "This request has expired.",
    "lapsed": "This request has lapsed: it was replaced, its tool was edited, or staff took over.",
}


class Decision(Input):
    decision: Literal["approve", "decline"]


def decide(
    conn: sa.Connection, phrasebook_for: PhrasebookFor, actor: Actor, id: int, yes: bool
) -> Approval:
    """For staff, and for a backend that passes its customer's answer on."""
    approval = approvals.find(conn, actor, id)
    actor.require("backend" if approval.by == "customer" else "operator")
    decided = _decide(conn, phrasebook_for, approval, yes, actor.name)
    where = {"approval_id": id, "conversation_id": str(approval.conversation_uuid)}
    audit.record(conn, actor, f"approval.{decided.status}", approval.tool, **where)
    return decided


def decide_as_customer(
    conn: sa.Connection,
    phrasebook_for: PhrasebookFor,
    conversation_id: int,
    id: int,
    yes: bool,
    in_message: int | None = None,
) -> Approval:
    """By a button, or by the plain answer in a message."""
    approval = approvals.in_conversation(conn, conversation_id, id)
    if approval.by != "customer":
        raise NotFound("There is no such approval.")
    return _decide(conn, phrasebook_for, approval, yes, None, in_message)


def _decide(
    conn: sa.Connection,
    phrasebook_for: PhrasebookFor,
    stale: Approval,
    yes: bool,
    who: str | None,
    in_message: int | None = None,
) -> Approval:
    conversation = store.lock(conn, stale.conversation_id)
    approval = approvals.load(conn, stale.id)
    if approval.status != "pending":
        raise Conflict(_GONE[approval.status])
    decided = approvals.end(conn, approval, "approved" if yes else "declined", who)
    if yes:
        waiting.resume(conn, conversation.id, approval.call_seq, approval_id=approval.id)
        return decided
    key: SentenceKey = "declined" if approval.by == "customer" else "staff_declined"
    message = Message("system", phrasebook_for(conn, conversation).say(key, action=approval.title))
    if in_message:
        end_turn(conn, conversation, message, in_message)
    elif conversation.owner == "assistant":
        log.append(conn, conversation.id, message)
    return decided


def tell_if_too_late(
    conn: sa.Connection, phrasebook_for: PhrasebookFor, conversation_id: int, id: int
) -> None:
    """For a button that stays on the screen. A second press of one that worked needs no word."""
    conversation = store.lock(conn, conversation_id)
    if conversation.owner == "assistant" and approvals.load(conn, id).status in (
        "expired",
        "lapsed",
    ):
        text = phrasebook_for(conn, conversation).say("too_late")
        log.append(conn, conversation_id, Message("system", text))


async def end_overdue(db: Database, phrasebook_for: PhrasebookFor) -> None:
    for id in await db.read(approvals.overdue):
        await db.write(_end_overdue, phrasebook_for, id)


def _end_overdue(conn: sa.Connection, phrasebook_for: PhrasebookFor, id: int) -> None:
    conversation = store.lock(conn, approvals.load(conn, id).conversation_id)
    if conn.scalar(sa.select(tables.approvals.c.status).filter_by(id=id)) != "pending":
        return  # another server was quicker
    approval = approvals.load(conn, id)
    approvals.end(conn, approval, approval.status)
    if approval.by == "staff" and conversation.owner == "assistant":
        text = phrasebook_for(conn, conversation).say("staff_silent", action=approval.title)
        log.append(conn, conversation.id, Message("system", text))
