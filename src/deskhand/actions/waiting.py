"""Holds a call that waits for a person: the customer's yes, staff's approval, or an e-mail code.

`hold` stores the request and puts the question. The answer arrives in `decisions` or
`email_verification`, which call `resume` to send the call through the checks again.
"""

from dataclasses import replace

import sqlalchemy as sa

from deskhand.actions import approvals, call_history, challenges
from deskhand.actions.approvals import Approval
from deskhand.actions.calls import ValidCall
from deskhand.actions.outcome_notices import describe_request, notice_for_unsent, tell, tell_unsent
from deskhand.actions.similarity import fingerprint, have_same_subject
from deskhand.actions.verdicts import Wait
from deskhand.base.jobs.queue import enqueue
from deskhand.conversations import log, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Decider, Message, Note, ToolCall, ToolResult
from deskhand.conversations.ownership import TurnDue, end_turn
from deskhand.conversations.phrasebook import SentenceKey, load_phrasebook
from deskhand.language.withdrawal import is_correction
from deskhand.language.yes_no import plain_answer, tries_to_answer
from deskhand.tools.tables import tools


def hold(
    conn: sa.Connection, conversation: Conversation, call: ValidCall, wait: Wait, is_last: bool
) -> None:
    """Store what the call waits for, and tell the customer.

    A question ends the turn at once. A request to staff lets the step's other calls go on.
    """
    phrasebook, saw = load_phrasebook(conn, conversation.id), call.entry.step.saw
    if wait.on == "email_code":
        address = challenges.offer(conn, call)
        text = phrasebook.say("code_sent" if address else "proof_offer", email=address or "")
        end_turn(conn, conversation, Message("system", text), saw)
        return
    arguments, by, repeats = call.arguments | call.bound(conversation), wait.on, wait.repeats
    pending = approvals.list_pending_for_person(conn, conversation)
    own = (conversation.id, by, call.policy.tool_id, fingerprint(arguments), repeats)
    same = (
        e for e in pending if (e.conversation_id, e.by, e.tool_id, e.fingerprint, e.repeats) == own
    )
    if (approval := next(same, None)) is None:
        _lapse_replaced(conn, conversation, call, by, pending)
        approval = approvals.create(conn, conversation, call, by, repeats)
    call_history.link_approval(conn, call, approval.id)
    if approval.by == "customer":
        ask(conn, conversation, approval, saw)
        return
    text = describe_request(conn, conversation, "staff_asked", approval.title, approval.details)
    message = Message("system", f"{text}\n\n{phrasebook.say('withdraw_how')}", notice="waiting")
    if is_last:
        tell_unsent(conn, conversation)
        end_turn(conn, conversation, message, saw)
    else:
        log.append(conn, conversation.id, message)


def ask(conn: sa.Connection, conversation: Conversation, approval: Approval, saw: int) -> None:
    """Ask the customer to confirm a request. After an unclear answer, ask for a plain yes or no."""
    say = load_phrasebook(conn, conversation.id).say
    opening = say("confirm_again" if approval.repeats else "confirm")
    since = max(approval.call_seq, conversation.answered_seq)
    if any(
        tries_to_answer(text, *approval.names)
        and plain_answer(text, *approval.names, repeat=bool(approval.repeats)) is None
        for text in log.customer_texts_after(conn, conversation, since).values()
    ):
        opening = f"{say('confirm_unclear')} {opening}"
    text = f"{opening}\n\n{approval.summary}\n\n{say('confirm_how')}"
    end_turn(conn, conversation, Message("system", text, approval_id=approval.id), saw)


def _lapse_replaced(
    conn: sa.Connection,
    conversation: Conversation,
    call: ValidCall,
    by: Decider,
    pending: list[Approval],
) -> None:
    amended = _find_amended(conn, conversation, call, pending)
    for each in pending:
        is_duplicate = (each.tool_id, each.likeness) == (call.policy.tool_id, call.likeness)
        # A customer has one open question at a time, so that a "yes" can mean only one thing.
        if is_duplicate or each in amended or each.by == by == "customer":
            # No notice is needed if the new question plainly takes the old one's place.
            alike = each in amended and have_same_subject(each.arguments, call.arguments)
            is_obvious = is_duplicate or (each.by == "customer" and alike)
            is_here = each.conversation_id == conversation.id
            _lapse(conn, each, notify=not (is_here and is_obvious))


def _find_amended(
    conn: sa.Connection, conversation: Conversation, call: ValidCall, pending: list[Approval]
) -> list[Approval]:
    """Return the requests that this call corrects, as "sorry, 45" does a refund of 40.

    The customer's words decide whether it is a correction or one more request. Where they do
    not, it corrects those that are about the same order or person.
    """
    earlier = [each for each in pending if each.tool_id == call.policy.tool_id]
    here = [each for each in earlier if each.conversation_id == conversation.id]
    start = here[0].call_seq if here else conversation.answered_seq
    said = log.customer_texts_after(conn, conversation, start) if earlier else {}
    # Requests of the same turn do not correct each other.
    beside = [each for each in here if each.call_seq > max(said, default=0)]
    earlier, here = ([each for each in some if each not in beside] for some in (earlier, here))
    latest = here[-1].call_seq if here else start
    corrects = is_correction([text for seq, text in said.items() if seq > latest])
    if corrects is False:
        return []
    alike = [each for each in earlier if have_same_subject(each.arguments, call.arguments)]
    return alike or (here[-1:] if corrects else [])


def _lapse(conn: sa.Connection, stale: Approval, *, notify: bool) -> None:
    conversation = store.lock(conn, stale.conversation_id)
    if (approval := approvals.load(conn, stale.id)).status != "pending":
        return
    approvals.set_status(conn, approval, "lapsed", reason="replaced")
    if notify:
        key: SentenceKey = "request_replaced" if approval.by == "staff" else "action_not_sent"
        tell(conn, conversation, notice_for_unsent(conn, conversation, approval.request, key))


def return_to_queue(
    conn: sa.Connection, conversation: Conversation, approval: Approval, reason: str, is_last: bool
) -> None:
    """Put a refused request back in staff's queue. The customer already knows that it waits."""
    approvals.set_status(conn, approval, "pending")
    seq = log.append(conn, conversation.id, Note("system", reason, alarming=True))
    news = log.read_all(conn, conversation.id, conversation.answered_seq)
    has_more_to_say = any(
        (isinstance(body, Message) and body.author == "customer")
        or (isinstance(body, ToolResult) and body.outcome in ("ok", "failed"))
        for body in (entry.body for entry in news)
    )
    if conversation.awaits_assistant and is_last and not has_more_to_say:
        store.update(conn, conversation.id, answered_seq=seq)


def get_tool_slug(conn: sa.Connection, tool_id: int | None) -> str | None:
    """Return a tool's present name, or None if it was deleted."""
    slug: str | None = conn.scalar(sa.select(tools.c.slug).filter_by(id=tool_id))
    return slug


def resume(
    conn: sa.Connection,
    conversation_id: int,
    call_seq: int,
    tool_id: int | None,
    *,
    approval_id: int | None = None,
    action_id: int | None = None,
) -> None:
    """Append an earlier call again as a new entry, and enqueue the turn that runs it."""
    conversation = store.lock(conn, conversation_id)
    earlier = log.entry_at(conn, conversation_id, call_seq).body
    assert isinstance(earlier, ToolCall)
    step = replace(earlier.step, saw=conversation.last_seq, opaque=None)
    slug = get_tool_slug(conn, tool_id) or earlier.tool
    call = replace(earlier, call_id=ToolCall.new_id(), tool=slug, step=step)
    call = replace(call, approval_id=approval_id, action_id=action_id)
    seq = log.append(conn, conversation_id, call)
    call_history.link_resumed_call(conn, conversation_id, call_seq, approval_id, seq)
    if earlier.trigger != "model":
        enqueue(conn, TurnDue(conversation_id))  # the customer has no part in it
        return
    due = step.saw if conversation.owner == "assistant" else conversation.due_seq
    store.update(conn, conversation_id, due_seq=due, status="open")
    if conversation.origin != "terminal":
        enqueue(conn, TurnDue(conversation_id))
