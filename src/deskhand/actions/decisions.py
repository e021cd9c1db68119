"""Ends a waiting request: it is approved, declined, withdrawn, or expires.

An approved call goes back to `waiting.resume`. Only a person can approve, and never a model.
"""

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
from deskhand.actions.outcome_notices import notice_for_unsent, tell_unsent
from deskhand.actions.review_queue import ToolFinder, find_obstacle
from deskhand.actions.verdicts import CUSTOMER_WROTE
from deskhand.base import clock
from deskhand.base.db import Database
from deskhand.base.errors import Conflict, NotFound
from deskhand.base.validation import Input
from deskhand.conversations import log, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Message
from deskhand.conversations.ownership import end_turn
from deskhand.conversations.phrasebook import load_phrasebook
from deskhand.conversations.sentences import SentenceKey
from deskhand.conversations.tables import ASSISTANT_MAY_SPEAK, conversations
from deskhand.language.withdrawal import only_withdraws, withdraws
from deskhand.language.yes_no import only_agrees, plain_answer

_ALREADY_ENDED = {
    "approved": "This was already approved.",
    "declined": "This was already declined.",
    "expired": "This request has expired.",
    "lapsed": "This request has lapsed.",
    "replaced": "This request has lapsed: a newer one replaces it.",
    "withdrawn": "The customer has withdrawn this request.",
    "tool_changed": "This request has lapsed: its tool was changed or deleted.",
    "taken_over": "This request has lapsed: staff took over.",
    "restored": "This request has lapsed: a backup was restored, and it may have been sent since. "
    "It is now an action with an unknown outcome.",
}
_LAPSE_SENTENCES: dict[str, SentenceKey] = {
    "withdrawn": "request_withdrawn",
    "tool_changed": "request_changed",
}


class Decision(Input):
    decision: Literal["approve", "decline"]
    seen_seq: int | None = Field(
        None, ge=0, lt=2**31, description="Staff's approval is refused if the customer wrote since."
    )


def decide(
    conn: sa.Connection, find_tool: ToolFinder, actor: Actor, id: int, decision: Decision
) -> Approval:
    """Apply the decision of staff, or of a backend that passes on its customer's answer."""
    found = approvals.find(conn, actor, id)
    actor.require("backend" if found.by == "customer" else "operator")
    conversation, approval = _lock_pending(conn, found)
    yes = decision.decision == "approve"
    if yes and approval.by == "staff":
        _require_still_wanted(conn, conversation, approval, decision.seen_seq)
        if reason := find_obstacle(conn, find_tool, conversation, approval):
            raise Conflict(reason)
    decided = _apply_decision(conn, conversation, approval, yes, actor.name)
    where = {"approval_id": id, "conversation_id": str(approval.conversation_uuid)}
    audit.record(conn, actor, f"approval.{decided.status}", approval.tool, **where)
    return decided


def decide_as_customer(
    conn: sa.Connection, conversation_id: int, id: int, yes: bool, in_message: int | None = None
) -> Approval:
    """Apply the customer's answer: a button, or the plain yes or no at position `in_message`."""
    found = approvals.load_whole(conn, id)
    if (found.conversation_id, found.by) != (conversation_id, "customer"):
        raise NotFound("There is no such approval.")
    conversation, approval = _lock_pending(conn, found)
    if in_message and log.customer_texts_after(conn, conversation, in_message):
        raise Conflict(CUSTOMER_WROTE)
    return _apply_decision(conn, conversation, approval, yes, None, in_message)


def _lock_pending(conn: sa.Connection, stale: Approval) -> tuple[Conversation, Approval]:
    conversation = store.lock(conn, stale.conversation_id)
    approval = approvals.load(conn, stale.id)
    if approval.status != "pending":
        raise Conflict(_ALREADY_ENDED[approval.reason or approval.status])
    return conversation, approval


def _require_still_wanted(
    conn: sa.Connection, conversation: Conversation, approval: Approval, seen_seq: int | None
) -> None:
    """Refuse after a message that takes the request back, or that nobody has read yet."""
    if is_withdrawn(approval, *approvals.messages_since(conn, approval)):
        raise Conflict(_ALREADY_ENDED["withdrawn"])
    if seen_seq is None:
        seen_seq = (
            conversation.answered_seq if conversation.awaits_assistant else conversation.last_seq
        )
    unread = log.customer_messages_after(conn, conversation, max(seen_seq, approval.call_seq))
    if any(each.files or not only_agrees(each.text, *approval.names) for each in unread.values()):
        raise Conflict(CUSTOMER_WROTE)


def _apply_decision(
    conn: sa.Connection,
    conversation: Conversation,
    approval: Approval,
    yes: bool,
    who: str | None,
    in_message: int | None = None,
) -> Approval:
    decided = approvals.set_status(conn, approval, "approved" if yes else "declined", who)
    if yes:
        saw = store.load(conn, conversation.id).last_seq
        for each in approvals.list_requests(conn, approval):
            call = conversation.id, each.call_seq, each.tool_id
            waiting.resume(conn, *call, approval_id=each.id, saw=saw)
    else:
        _tell_not_carried_out(conn, conversation, decided, in_message)
    return decided


def is_withdrawn(approval: Approval, here: Sequence[Message], elsewhere: Sequence[Message]) -> bool:
    """Return whether the messages since a request take it back.

    `elsewhere` are those of the person's other conversations, where they have to name it.
    """
    prompt, answers_another = "", False
    for message in here:
        if message.author != "customer":
            prompt, answers_another = message.text, message.approval_id not in (None, approval.id)
        elif approval.also and plain_answer(message.text, approval.tool, *approval.also):
            pass  # "yes, cancel it" agrees to a part of the list
        elif withdraws(message.text, approval, prompt, must_name=answers_another):
            return True
    theirs = (message.text for message in elsewhere if message.author == "customer")
    return any(withdraws(text, approval, must_name=True) for text in theirs)


def withdraw_if_asked(conn: sa.Connection, conversation_id: int) -> bool:
    """End the requests that the customer's messages take back. Return whether there were any."""
    conversation = store.lock(conn, conversation_id)
    pending = approvals.list_pending_for_person(conn, conversation)
    withdrawn = [e for e in pending if is_withdrawn(e, *approvals.messages_since(conn, e))]
    if not withdrawn:
        return False
    unanswered = log.customer_texts_after(conn, conversation, conversation.answered_seq).values()
    is_all = conversation.unanswered and all(only_withdraws(t, withdrawn) for t in unanswered)
    withdraw(conn, conversation, withdrawn, conversation.due_seq if is_all else None)
    return True


def withdraw(
    conn: sa.Connection,
    conversation: Conversation,
    requests: Sequence[Approval],
    in_message: int | None = None,
) -> None:
    """End requests that the customer no longer wants. The notice answers `in_message`, if given."""
    for request in requests:
        with suppress(Conflict):  # staff have just decided it in another conversation
            its_own, approval = _lock_pending(conn, request)
            ended = approvals.set_status(conn, approval, "lapsed", reason="withdrawn")
            if its_own.id != conversation.id:
                _tell_not_carried_out(conn, its_own, ended)
            answered = in_message if request is requests[-1] else None
            _tell_not_carried_out(conn, conversation, ended, answered)


def _tell_not_carried_out(
    conn: sa.Connection,
    conversation: Conversation,
    approval: Approval,
    in_message: int | None = None,
) -> None:
    """Say why a request will not be carried out, after the notices that are still due."""
    if approval.by == "customer" or in_message:
        tell_unsent(conn, store.load(conn, conversation.id))
    first, *others = approvals.list_requests(conn, approval)
    notices = [_build_notice(conn, conversation, first)]
    notices += [_build_notice(conn, conversation, each, with_cause=False) for each in others]
    *earlier, message = notices
    for each in earlier:
        log.append(conn, conversation.id, each)
    if in_message and not _has_unanswered_files(conn, conversation):
        end_turn(conn, conversation, message, in_message)
    else:
        log.append(conn, conversation.id, message)


def _has_unanswered_files(conn: sa.Connection, conversation: Conversation) -> bool:
    unanswered = log.customer_messages_after(conn, conversation, conversation.answered_seq)
    return any(each.files for each in unanswered.values())


def _build_notice(
    conn: sa.Connection, conversation: Conversation, ended: Approval, *, with_cause: bool = True
) -> Message:
    declined = ended.status == "declined"
    key = _LAPSE_SENTENCES.get(ended.reason or "", "action_not_sent")
    if ended.by == "staff" and not ended.reason:
        key = "staff_declined" if declined else "staff_silent"
    cause: list[SentenceKey] = []
    if ended.by == "customer" and not ended.reason and with_cause:
        cause = ["declined" if declined else "confirm_expired"]
    return notice_for_unsent(conn, conversation, ended.request, key, cause)


def tell_if_too_late(conn: sa.Connection, conversation_id: int, id: int) -> None:
    """Tell a customer whose button press came too late. A second press gets no answer."""
    conversation = store.lock(conn, conversation_id)
    approval = approvals.load(conn, id)
    if approval.reason == "restored":  # so "nothing was done" may be false
        for each in approvals.list_requests(conn, approval):
            log.append(conn, conversation_id, notice_for_unsent(conn, conversation, each.request))
    elif approval.status in ("expired", "lapsed"):
        text = load_phrasebook(conn, conversation.id).say("too_late")
        log.append(conn, conversation_id, Message("system", text))


async def expire_requests(db: Database) -> None:
    """Close expired and lapsed requests, and send the notices that no turn came to send."""
    for id in await db.read(approvals.list_overdue):
        await db.write(_expire, id)
    for id in await db.read(_list_with_unsent):
        await db.write(lambda conn, id: tell_unsent(conn, store.lock(conn, id)), id)


def _expire(conn: sa.Connection, id: int) -> None:
    conversation = store.lock(conn, approvals.load(conn, id).conversation_id)
    if conn.scalar(sa.select(tables.approvals.c.status).filter_by(id=id)) != "pending":
        return  # another server was quicker
    approval = approvals.load(conn, id)
    approvals.set_status(conn, approval, approval.status, reason=approval.reason)
    _tell_not_carried_out(conn, conversation, approval)


def _list_with_unsent(conn: sa.Connection) -> list[int]:
    c, a = conversations.c, tables.approvals.c
    asking = sa.exists().where(
        a.conversation_id == c.id, a.status == "pending", a.decider == "customer"
    )
    quiet = (c.updated_at < clock.now() - OFFER_LIFETIME) & ~asking
    over = ~ASSISTANT_MAY_SPEAK | (c.status == "closed") | quiet
    return list(conn.scalars(sa.select(c.id).where(c.untold_from >= 0, over).limit(1000)))
