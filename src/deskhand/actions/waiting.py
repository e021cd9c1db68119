"""Calls that wait for a person: the customer's yes, staff's approval, or a code by e-mail.

`hold` puts the question, and `resume` is the one way back to the top of the path.
"""

from dataclasses import replace
from uuid import uuid4

import sqlalchemy as sa

from deskhand.actions import approvals, challenges
from deskhand.actions.approvals import Approval
from deskhand.actions.calls import ValidCall
from deskhand.actions.ledger import fingerprint
from deskhand.actions.outcome_notices import owning_up
from deskhand.actions.verdicts import Wait
from deskhand.base.jobs.queue import enqueue
from deskhand.conversations import log, store
from deskhand.conversations.conversation import Conversation
from deskhand.conversations.entries import Decider, Message, Step, ToolCall
from deskhand.conversations.ownership import TurnDue, end_turn
from deskhand.conversations.sentences import Phrasebook
from deskhand.tools.safety import bound_value


def hold(
    conn: sa.Connection,
    conversation: Conversation,
    call: ValidCall,
    wait: Wait,
    phrasebook: Phrasebook,
) -> None:
    """Store what the call waits for, tell the customer, and end the turn."""
    say, asked_id = phrasebook.say, None
    if wait.on == "email_code":
        address = challenges.offer(conn, call)
        text = say("code_sent", email=address) if address else say("proof_offer")
    else:
        approval = _approval_for(conn, conversation, call, wait.on, phrasebook)
        text = say("staff_asked", action=approval.title)
        if wait.on == "customer":
            opening, asked_id = say("confirm_again" if wait.again else "confirm"), approval.id
            text = f"{opening}\n\n{approval.summary}\n\n{say('confirm_how')}"
    text = " ".join([*owning_up(conn, conversation, phrasebook), text])
    end_turn(conn, conversation, Message("system", text, approval_id=asked_id), call.entry.step.saw)


def _approval_for(
    conn: sa.Connection,
    conversation: Conversation,
    call: ValidCall,
    by: Decider,
    phrasebook: Phrasebook,
) -> Approval:
    """A customer has one open question at a time, so that a "yes" can mean only one thing."""
    bound = call.policy.safety.bound
    arguments = call.arguments | {k: bound_value(v, conversation) for k, v in bound.items()}
    for each in approvals.pending(conn, conversation.id):
        same = (each.tool_id, each.fingerprint) == (call.policy.tool_id, fingerprint(arguments))
        if each.by == by and same:
            return each
        if each.by == by == "customer":
            approvals.end(conn, each, "lapsed")
    return approvals.create(conn, conversation, call, arguments, by, phrasebook)


def resume(
    conn: sa.Connection,
    conversation_id: int,
    call_seq: int,
    *,
    approval_id: int | None = None,
    action_id: int | None = None,
) -> None:
    """Make an earlier call again, as a new entry that passes the checks like any other."""
    conversation = store.lock(conn, conversation_id)
    (earlier,) = (entry.body for entry in log.read(conn, conversation_id, call_seq - 1, 1))
    assert isinstance(earlier, ToolCall)
    step = Step(conversation.last_seq, guided=earlier.step.guided)
    call = replace(earlier, call_id=f"call_{uuid4().hex[:24]}", step=step)
    log.append(conn, conversation_id, replace(call, approval_id=approval_id, action_id=action_id))
    if earlier.trigger != "model":
        enqueue(conn, TurnDue(conversation_id))  # the customer has no part in it
        return
    due = step.saw if conversation.owner == "assistant" else conversation.due_seq
    store.change(conn, conversation_id, due_seq=due, status="open")
    if conversation.origin != "terminal":
        enqueue(conn, TurnDue(conversation_id))
