"""Acts on the answer to an approval. Only a person's answer comes here, never a model's."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

import sqlalchemy as sa
from pydantic import Field

from deskhand.accounts import audit
from deskhand.accounts.roles import Actor
from deskhand.actions import approvals, tables, waiting
from deskhand.actions.approvals import Approval
from deskhand.actions.challenges import OFFER_LIFETIME
from deskhand.actions.outcome_notices import Statement, about_unsent, tell_unsent
from deskhand.actions.review_queue import ToolFor, obstacle
from deskhand.actions.verdicts import CUSTOMER_WROTE
from deskhand.actions.withdrawal import is_withdrawn, says_nothing_else
from deskhand.actions.yes_no import only_agrees
from deskhand.base import clock
from deskhand.base.db import Database
from deskhand.base.errors import Conflict, NotFound
from deskhand.base.fields import Input
from deskhand.conversations import log, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Message
from deskhand.conversations.ownership import end_turn
from deskhand.conversations.sentences import SentenceKey, load_phrasebook
from deskhand.conversations.tables import conversations

_GONE = {
    "approved": "This was already approved.",
    "declined": "This was already declined.",
    "expired": "This request has expired.",
    "lapsed": "This request has lapsed.",
    "replaced": "This request has lapsed: a newer one replaces it.",
    "withdrawn": "The customer has withdrawn this request.",
    "tool_changed": "This request has lapsed: its tool was changed or deleted.",
    "taken_over": "This request has lapsed: staff took over.",
}
_WHY_NOT: dict[str, SentenceKey] = {
    "withdrawn": "request_withdrawn",
    "tool_changed": "request_changed",
}


class Decision(Input):
    decision: Literal["approve", "decline"]
    seen_seq: int | None = Field(
        None, ge=0, lt=2**31, description="Staff's approval is refused if the customer wrote since."
    )


def decide(
    conn: sa.Connection,
    tool_for: ToolFor,
    actor: Actor,
    id: int,
    decision: Decision,
) -> Approval:
    """Take the decision of staff, or of a backend that passes its customer's answer on."""
    found = approvals.find(conn, actor, id)
    actor.require("backend" if found.by == "customer" else "operator")
    conversation, approval = _still_open(conn, found)
    yes = decision.decision == "approve"
    if yes and approval.by == "staff":
        _require_still_wanted(conn, conversation, approval, decision.seen_seq)
        if reason := obstacle(conn, tool_for, conversation, approval):
            raise Conflict(reason)
    decided = _answer(conn, conversation, approval, yes, actor.name)
    where = {"approval_id": id, "conversation_id": str(approval.conversation_uuid)}
    audit.record(conn, actor, f"approval.{decided.status}", approval.tool, **where)
    return decided


def decide_as_customer(
    conn: sa.Connection,
    conversation_id: int,
    id: int,
    yes: bool,
    in_message: int | None = None,
) -> Approval:
    """Take the customer's answer: a button, or the plain yes or no in a message."""
    found = approvals.in_conversation(conn, conversation_id, id)
    if found.by != "customer":
        raise NotFound("There is no such approval.")
    conversation, approval = _still_open(conn, found)
    if in_message and log.said_after(conn, conversation, in_message):
        raise Conflict(CUSTOMER_WROTE)
    return _answer(conn, conversation, approval, yes, None, in_message)


def _still_open(conn: sa.Connection, stale: Approval) -> tuple[Conversation, Approval]:
    conversation = store.lock(conn, stale.conversation_id)
    approval = approvals.load(conn, stale.id)
    if approval.status != "pending":
        raise Conflict(_GONE[approval.reason or approval.status])
    return conversation, approval


def _require_still_wanted(
    conn: sa.Connection, conversation: Conversation, approval: Approval, seen_seq: int | None
) -> None:
    """Refuse after a message that takes the request back, or that nobody has read yet."""
    if is_withdrawn(approval, *approvals.messages_since(conn, approval)):
        raise Conflict(_GONE["withdrawn"])
    if seen_seq is None:
        seen_seq = (
            conversation.answered_seq if conversation.awaits_assistant else conversation.last_seq
        )
    unread = log.said_after(conn, conversation, max(seen_seq, approval.call_seq)).values()
    if not all(only_agrees(text, *approval.names) for text in unread):
        raise Conflict(CUSTOMER_WROTE)


def _answer(
    conn: sa.Connection,
    conversation: Conversation,
    approval: Approval,
    yes: bool,
    who: str | None,
    in_message: int | None = None,
) -> Approval:
    decided = approvals.set_status(conn, approval, "approved" if yes else "declined", who)
    if yes:
        call = conversation.id, approval.call_seq, approval.tool_id
        waiting.resume(conn, *call, approval_id=approval.id)
    else:
        _tell_of_end(conn, conversation, decided, in_message)
    return decided


def withdraw_if_asked(conn: sa.Connection, conversation_id: int) -> bool:
    """End the requests that the customer's messages take back. Return whether there were any."""
    conversation = store.lock(conn, conversation_id)
    pending = approvals.pending_of_person(conn, conversation)
    withdrawn = [e for e in pending if is_withdrawn(e, *approvals.messages_since(conn, e))]
    if not withdrawn:
        return False
    unanswered = log.said_after(conn, conversation, conversation.answered_seq).values()
    is_all = conversation.unanswered and all(says_nothing_else(t, withdrawn) for t in unanswered)
    withdraw(conn, conversation, withdrawn, conversation.due_seq if is_all else None)
    return True


def withdraw(
    conn: sa.Connection,
    conversation: Conversation,
    requests: Sequence[Approval],
    in_message: int | None = None,
) -> None:
    """End requests that the customer no longer wants. With `in_message`, that answers it."""
    for request in requests:
        with suppress(Conflict):  # staff have just decided it in another conversation
            its_own, approval = _still_open(conn, request)
            ended = approvals.set_status(conn, approval, "lapsed", reason="withdrawn")
            if its_own.id != conversation.id:
                _tell_of_end(conn, its_own, ended)
            answered = in_message if request is requests[-1] else None
            _tell_of_end(conn, conversation, ended, answered)


def _tell_of_end(
    conn: sa.Connection,
    conversation: Conversation,
    approval: Approval,
    in_message: int | None = None,
) -> None:
    """Say why a request will not be carried out, and what was held back behind it."""
    if approval.by == "customer" or in_message:
        tell_unsent(conn, store.load(conn, conversation.id))
    message = _statement(conn, conversation, approval).message
    if in_message:
        end_turn(conn, conversation, message, in_message)
    else:
        log.append(conn, conversation.id, message)


def _statement(conn: sa.Connection, conversation: Conversation, ended: Approval) -> Statement:
    phrasebook, declined = load_phrasebook(conn, conversation.id), ended.status == "declined"
    key = _WHY_NOT.get(ended.reason or "", "action_not_sent")
    if ended.by == "staff" and not ended.reason:
        key = "staff_declined" if declined else "staff_silent"
    statement = about_unsent(conn, conversation, phrasebook, ended.request, key)
    if ended.by == "staff" or ended.reason:
        return statement
    return statement.after(phrasebook.say("declined" if declined else "confirm_expired"))


def tell_if_too_late(conn: sa.Connection, conversation_id: int, id: int) -> None:
    """Answer a button that has outlived its request. A second press needs no word."""
    conversation = store.lock(conn, conversation_id)
    if approvals.load(conn, id).status in ("expired", "lapsed"):
        text = load_phrasebook(conn, conversation.id).say("too_late")
        log.append(conn, conversation_id, Message("system", text))


async def end_overdue(db: Database) -> None:
    """Tell of requests that have expired or lapsed, and of unsent writes that no turn came to."""
    for id in await db.read(approvals.overdue):
        await db.write(_end_overdue, id)
    for id in await db.read(_left_untold):
        await db.write(_tell_untold, id)


def _end_overdue(conn: sa.Connection, id: int) -> None:
    conversation = store.lock(conn, approvals.load(conn, id).conversation_id)
    if conn.scalar(sa.select(tables.approvals.c.status).filter_by(id=id)) != "pending":
        return  # another server was quicker
    approval = approvals.load(conn, id)
    approvals.set_status(conn, approval, approval.status, reason=approval.reason)
    _tell_of_end(conn, conversation, approval)


def _tell_untold(conn: sa.Connection, conversation_id: int) -> None:
    tell_unsent(conn, store.lock(conn, conversation_id))


def _left_untold(conn: sa.Connection) -> list[int]:
    c, a = conversations.c, tables.approvals.c
    asking = sa.exists().where(
        a.conversation_id == c.id, a.status == "pending", a.decider == "customer"
    )
    quiet = (c.updated_at < clock.now() - OFFER_LIFETIME) & ~asking
    over = (c.owner == "staff") | (c.status == "closed") | quiet
    return list(conn.scalars(sa.select(c.id).where(c.untold_from >= 0, over).limit(1000)))
