"""Asks for consent, and acts on the answer. Only a person's answer comes here, never a model's."""

from dataclasses import replace
from datetime import timedelta
from typing import Literal

import sqlalchemy as sa

from deskhand.accounts import audit
from deskhand.accounts.roles import Actor
from deskhand.actions import approvals, tables
from deskhand.actions.approvals import Approval
from deskhand.actions.calls import Request, call_again
from deskhand.actions.ledger import fingerprint
from deskhand.actions.statements import owning_up
from deskhand.actions.summary import summary_of
from deskhand.base import clock
from deskhand.base.db import Database
from deskhand.base.errors import Conflict, NotFound
from deskhand.base.fields import Input
from deskhand.conversations import log, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import ApprovalChange, ApprovalStatus, Decider, Message
from deskhand.conversations.ownership import end_turn
from deskhand.conversations.sentences import SentenceKey, Voice, VoiceFor

_MINUTES = {"customer": 60, "staff": 3 * 24 * 60}
_GONE = {
    "approved": "This was already approved.",
    "declined": "This was already declined.",
    "expired": "This request has expired.",
    "lapsed": "This request has lapsed: it was replaced, its tool was edited, or staff took over.",
}


class Decision(Input):
    decision: Literal["approve", "decline"]


def ask(
    conn: sa.Connection,
    conversation: Conversation,
    request: Request,
    by: Decider,
    voice: Voice,
    *,
    again: bool,
) -> None:
    approval = _still_waiting(conn, conversation, request, by) or _new(
        conn, conversation, request, by, voice
    )
    lines = owning_up(conn, conversation, voice)
    if by == "customer":
        opening = " ".join([*lines, voice.say("confirm_again" if again else "confirm")])
        text = f"{opening}\n\n{approval.summary}\n\n{voice.say('confirm_how')}"
        message = Message("system", text, approval_id=approval.id)
    else:
        waiting = voice.say("staff_asked", action=approval.title)
        message = Message("system", " ".join([*lines, waiting]))
    end_turn(conn, conversation, message, request.open_call.call.step.saw)


def _still_waiting(
    conn: sa.Connection, conversation: Conversation, request: Request, by: Decider
) -> Approval | None:
    """A customer has one open question at a time, so that a "yes" can mean only one thing."""
    for each in approvals.pending(conn, conversation.id):
        same = (each.tool_id, each.fingerprint) == (
            request.rules.tool_id,
            fingerprint(request.arguments),
        )
        if each.by == by and same:
            return each
        if each.by == by == "customer":
            _end(conn, each, "lapsed")
    return None


def _new(
    conn: sa.Connection, conversation: Conversation, request: Request, by: Decider, voice: Voice
) -> Approval:
    minutes = request.rules.safety.approval_minutes or _MINUTES[by]
    values = {
        "account_id": conversation.account_id,
        "conversation_id": conversation.id,
        "call_seq": request.open_call.seq,
        "decider": by,
        "tool": request.spec.name,
        "tool_id": request.rules.tool_id,
        "revision": request.rules.revision,
        "title": request.spec.title,
        "fingerprint": fingerprint(request.arguments),
        "summary": summary_of(request, voice, for_customer=by == "customer"),
        "arguments": request.arguments,
        "expires_at": clock.now() + timedelta(minutes=minutes),
    }
    insert = tables.approvals.insert().returning(tables.approvals.c.id)
    approval = approvals.load(conn, conn.execute(insert, values).scalar_one())
    _write_down(conn, replace(approval, status="pending"))
    return approval


def decide(conn: sa.Connection, voice_for: VoiceFor, actor: Actor, id: int, yes: bool) -> Approval:
    """For staff, and for a backend that passes its customer's answer on."""
    approval = approvals.find(conn, actor, id)
    actor.require("backend" if approval.by == "customer" else "operator")
    decided = _decide(conn, voice_for, approval, yes, actor.name)
    where = {"approval_id": id, "conversation_id": str(approval.conversation_uuid)}
    audit.record(conn, actor, f"approval.{decided.status}", approval.tool, **where)
    return decided


def decide_as_customer(
    conn: sa.Connection,
    voice_for: VoiceFor,
    conversation_id: int,
    id: int,
    yes: bool,
    in_message: int | None = None,
) -> Approval:
    """By a button, or by the plain answer in a message."""
    approval = approvals.in_conversation(conn, conversation_id, id)
    if approval.by != "customer":
        raise NotFound("There is no such approval.")
    return _decide(conn, voice_for, approval, yes, None, in_message)


def _decide(
    conn: sa.Connection,
    voice_for: VoiceFor,
    stale: Approval,
    yes: bool,
    who: str | None,
    in_message: int | None = None,
) -> Approval:
    conversation = store.lock(conn, stale.conversation_id)
    approval = approvals.load(conn, stale.id)
    if approval.status != "pending":
        raise Conflict(_GONE[approval.status])
    decided = _end(conn, approval, "approved" if yes else "declined", who)
    if yes:
        call_again(conn, conversation.id, approval.call_seq, approval_id=approval.id)
        return decided
    key: SentenceKey = "declined" if approval.by == "customer" else "staff_declined"
    message = Message("system", voice_for(conn, conversation).say(key, action=approval.title))
    if in_message:
        end_turn(conn, conversation, message, in_message)
    elif conversation.owner == "assistant":
        log.append(conn, conversation.id, message)
    return decided


def tell_if_too_late(
    conn: sa.Connection, voice_for: VoiceFor, conversation_id: int, id: int
) -> None:
    """For a button that stays on the screen. A second press of one that worked needs no word."""
    conversation = store.lock(conn, conversation_id)
    if conversation.owner == "assistant" and approvals.load(conn, id).status in (
        "expired",
        "lapsed",
    ):
        text = voice_for(conn, conversation).say("too_late")
        log.append(conn, conversation_id, Message("system", text))


async def end_overdue(db: Database, voice_for: VoiceFor) -> None:
    for id in await db.read(approvals.overdue):
        await db.write(_end_overdue, voice_for, id)


def _end_overdue(conn: sa.Connection, voice_for: VoiceFor, id: int) -> None:
    conversation = store.lock(conn, approvals.load(conn, id).conversation_id)
    if conn.scalar(sa.select(tables.approvals.c.status).filter_by(id=id)) != "pending":
        return  # another server was quicker
    approval = approvals.load(conn, id)
    _end(conn, approval, approval.status)
    if approval.by == "staff" and conversation.owner == "assistant":
        text = voice_for(conn, conversation).say("staff_silent", action=approval.title)
        log.append(conn, conversation.id, Message("system", text))


def _end(
    conn: sa.Connection, approval: Approval, status: ApprovalStatus, who: str | None = None
) -> Approval:
    row = tables.approvals.update().filter_by(id=approval.id)
    conn.execute(row.values(status=status, decided_by=who))
    _write_down(conn, ended := replace(approval, status=status, decided_by=who))
    return ended


def _write_down(conn: sa.Connection, approval: Approval) -> None:
    a = approval
    change = ApprovalChange(a.id, a.by, a.status, a.tool, a.summary, a.decided_by)
    log.append(conn, approval.conversation_id, change)
